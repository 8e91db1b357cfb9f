package warehouse

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"os"
	"slices"
	"time"

	"github.com/apache/iceberg-go/table"

	"github.com/inari/inari/internal/catalog"
	"github.com/inari/inari/internal/sql/sqlerr"
)

const defaultSnapshotAge = 5 * 24 * time.Hour

var badArgument = sqlerr.Class{Name: "INVALID_PARAMETER_VALUE", State: "22023"}

// ExpireSnapshots implements catalog.Warehouse. It reads manifests only after the commit that forgets their snapshots:
// a commit that took so long would lose every race on a busy table, and hold up its writers meanwhile.
func (w *Warehouse) ExpireSnapshots(ctx context.Context, database, name string, e catalog.Expiry) (catalog.Expired, error) {
	n := tableName{database, name}
	var before *state
	after, err := w.update(ctx, n, func(now *state, _ *draft) (table.Metadata, error) {
		if _, err := w.soleFolder(ctx, now); err != nil {
			return nil, err
		}
		before = now
		return expire(now, e, time.Now())
	})
	if err != nil || after == before {
		return catalog.Expired{}, tableError(err, n)
	}
	kept, err := w.reachable(ctx, after)
	all := maps.Clone(kept)
	if err == nil {
		err = w.addReachable(ctx, before, all)
	}
	if fault, ok := errors.AsType[*sqlerr.Error](err); ok {
		err = fault.Class.New("%s The snapshots have expired, and their files are left for remove_orphan_files.", fault.Message)
	}
	if err != nil {
		return catalog.Expired{}, err
	}
	var counts [fileKinds]int64
	for path, kind := range all {
		_, used := kept[path]
		// A file that stays is left for RemoveOrphans.
		if _, own := w.ownPath(after.meta, path); own && !used && kind != metadataFile && os.Remove(path) == nil {
			counts[kind]++
		}
	}
	return catalog.Expired{
		DataFiles: counts[dataFile], PositionDeleteFiles: counts[positionDeleteFile], EqualityDeleteFiles: counts[equalityDeleteFile],
		Manifests: counts[manifestFile], ManifestLists: counts[manifestListFile], StatisticsFiles: counts[statisticsFile],
	}, nil
}

func collectable(meta table.Metadata) bool { return meta.Properties().GetBool("gc.enabled", true) }

// expire follows the retention rules of Iceberg's specification. It returns nil if nothing expires.
func expire(s *state, e catalog.Expiry, now time.Time) (table.Metadata, error) {
	properties, nowMs := s.meta.Properties(), now.UnixMilli()
	cutoff := nowMs - properties.GetInt64("history.expire.max-snapshot-age-ms", defaultSnapshotAge.Milliseconds())
	if !e.OlderThan.IsZero() {
		cutoff = e.OlderThan.UnixMilli()
	}
	minimum := cmp.Or(e.RetainLast, properties.GetInt("history.expire.min-snapshots-to-keep", 1))
	maxRefAge := properties.GetInt64("history.expire.max-ref-age-ms", math.MaxInt64)

	snapshots := map[int64]table.Snapshot{}
	for _, snapshot := range s.meta.Snapshots() {
		snapshots[snapshot.SnapshotID] = snapshot
	}
	keep, onBranch := map[int64]bool{}, map[int64]bool{}
	var staleRefs []string
	for name, ref := range s.meta.Refs() {
		if name != table.MainBranch && nowMs-snapshots[ref.SnapshotID].TimestampMs > *cmp.Or(ref.MaxRefAgeMs, &maxRefAge) {
			staleRefs = append(staleRefs, name)
			continue
		}
		if slices.Contains(e.Snapshots, ref.SnapshotID) {
			return nil, badArgument.New("The snapshot %d cannot be expired, because %s refers to it.", ref.SnapshotID, sqlerr.Quote(name))
		}
		if keep[ref.SnapshotID] = true; ref.SnapshotRefType != table.BranchRef {
			continue
		}
		branchCutoff, keeping := cutoff, true
		if ref.MaxSnapshotAgeMs != nil {
			branchCutoff = nowMs - *ref.MaxSnapshotAgeMs
		}
		for i, snapshot := range ancestry(snapshots, ref.SnapshotID) {
			keeping = keeping && (i < *cmp.Or(ref.MinSnapshotsToKeep, &minimum) || snapshot.TimestampMs >= branchCutoff)
			onBranch[snapshot.SnapshotID], keep[snapshot.SnapshotID] = true, keep[snapshot.SnapshotID] || keeping
		}
	}
	maps.DeleteFunc(snapshots, func(id int64, snapshot table.Snapshot) bool {
		return !slices.Contains(e.Snapshots, id) && (keep[id] || !onBranch[id] && snapshot.TimestampMs >= cutoff)
	})
	if len(snapshots)+len(staleRefs) == 0 {
		return nil, nil
	}
	var updates []table.Update
	for _, name := range staleRefs {
		updates = append(updates, table.NewRemoveSnapshotRefUpdate(name))
	}
	updates = append(updates, table.NewRemoveSnapshotsUpdate(slices.Collect(maps.Keys(snapshots)), false))
	return table.UpdateTableMetadata(s.meta, updates, s.location)
}

// ancestry returns a snapshot and those before it, newest first.
func ancestry(snapshots map[int64]table.Snapshot, id int64) (line []table.Snapshot) {
	for s, ok := snapshots[id]; ok && len(line) < len(snapshots); s, ok = snapshots[*s.ParentSnapshotID] {
		if line = append(line, s); s.ParentSnapshotID == nil {
			break
		}
	}
	return line
}
