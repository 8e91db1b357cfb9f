package warehouse

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/apache/iceberg-go"

	"github.com/inari/inari/internal/sql/source"
	"github.com/inari/inari/internal/sql/sqlerr"
)

const defaultOrphanAge = 3 * 24 * time.Hour

type fileKind int

// The first three are Iceberg's numbers for a manifest entry's content.
const (
	dataFile fileKind = iota
	positionDeleteFile
	equalityDeleteFile
	manifestFile
	manifestListFile
	statisticsFile
	metadataFile
	fileKinds
)

// reachable returns the path of every file that s uses. Paths, unlike locations, have one spelling.
func (w *Warehouse) reachable(ctx context.Context, s *state) (map[string]fileKind, error) {
	files := map[string]fileKind{}
	return files, w.addReachable(ctx, s, files)
}

// addReachable reads nothing that files already has.
func (w *Warehouse) addReachable(ctx context.Context, s *state, files map[string]fileKind) error {
	add := func(location string, kind fileKind) (isNew bool) {
		path, _ := source.LocalPath(location)
		_, seen := files[path]
		files[path] = kind
		return !seen
	}
	add(s.location, metadataFile)
	for e := range s.meta.PreviousFiles() {
		add(e.MetadataFile, metadataFile)
	}
	for f := range s.meta.Statistics() {
		add(f.StatisticsPath, statisticsFile)
	}
	for f := range s.meta.PartitionStatistics() {
		add(f.StatisticsPath, statisticsFile)
	}
	for _, snapshot := range s.meta.Snapshots() {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if !add(snapshot.ManifestList, manifestListFile) && snapshot.ManifestList != "" {
			continue
		}
		list, err := w.readManifestList(s, &snapshot)
		if err != nil {
			return err
		}
		list = slices.DeleteFunc(list, func(m iceberg.ManifestFile) bool { return !add(m.FilePath(), manifestFile) })
		manifests, err := w.readManifests(s, list, nil)
		if err != nil {
			return err
		}
		for _, m := range manifests {
			for _, e := range m.entries {
				add(e.location, fileKind(e.DataFile().ContentType()))
			}
		}
	}
	return nil
}

// RemoveOrphans implements catalog.Warehouse. To delete, olderThan must be at least a day
// ago, since a younger file may belong to a commit that is under way.
func (w *Warehouse) RemoveOrphans(ctx context.Context, database, name string, olderThan time.Time, dryRun bool) ([]string, error) {
	if olderThan.IsZero() {
		olderThan = time.Now().Add(-defaultOrphanAge)
	} else if !dryRun && time.Since(olderThan) < longestWrite {
		return nil, badArgument.New("Cannot remove orphan files with an interval less than 24 hours: they may belong to a write that is under way.")
	}
	n := tableName{database, name}
	s, err := w.load(ctx, n)
	if err != nil {
		return nil, tableError(err, n)
	}
	folder, err := w.soleFolder(ctx, s)
	if err != nil {
		return nil, err
	}
	used, err := w.reachable(ctx, s)
	if err != nil {
		return nil, err
	}
	// A file that seems to be elsewhere may be one of these, by way of a link or a host's name.
	elsewhere := map[string]bool{}
	for path := range used {
		if !within(folder, path) {
			elsewhere[filepath.Base(path)] = true
		}
	}
	var orphans []string
	err = filepath.Walk(folder, func(path string, info fs.FileInfo, err error) error {
		if _, inUse := used[path]; err == nil && !inUse && !elsewhere[info.Name()] && !strings.HasPrefix(info.Name(), ".") &&
			info.Mode().IsRegular() && info.ModTime().Before(olderThan) {
			if orphans = append(orphans, locationOf(path)); !dryRun {
				err = os.Remove(path)
			}
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return errors.Join(err, context.Cause(ctx))
	})
	return orphans, err
}

// soleFolder returns a table's folder, provided that the files there are its alone to delete.
func (w *Warehouse) soleFolder(ctx context.Context, s *state) (string, error) {
	if !collectable(s.meta) {
		return "", sqlerr.Unsupported.New("The files of %s cannot be deleted, because its property gc.enabled is false.", s.tableName)
	}
	folder, err := w.pathInside(s.meta.Location())
	if err != nil {
		return "", err
	}
	pointers, err := w.pointers(ctx)
	if err != nil {
		return "", err
	}
	if len(slices.DeleteFunc(pointers, func(p string) bool { return !within(folder, p) })) > 1 {
		return "", sqlerr.Unsupported.New("The files of %s cannot be deleted, because another table is in its folder too.", s.tableName)
	}
	return folder, nil
}
