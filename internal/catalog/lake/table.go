package lake

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/inari/inari/internal/sql/source"
	"github.com/inari/inari/internal/sql/types"
)

const (
	filesAtOnce = 4
	maxColumns  = 10_000
	maxNesting  = 64
)

// part is a file and what reading it showed.
type part struct {
	file
	layout *source.Layout // of a Parquet file
	rows   int64          // of a Parquet file
	survey *survey        // of a CSV or JSON file
	err    error          // the file's own fault, which lasts until it changes
}

func (p *part) known() bool { return p.layout != nil || p.survey != nil || p.err != nil }

// snapshot is a table as it was last found. With neither table nor err it is
// unfinished, and only saves reading some of the parts again.
type snapshot struct {
	parts []part
	table *source.Table
	err   error
}

func (s *snapshot) bytes() int {
	n := 600 * len(s.parts)
	for _, p := range s.parts {
		if p.survey != nil {
			n += 300 * p.survey.size
		}
	}
	if s.table != nil {
		n += 400 * len(s.table.Columns)
	}
	return n
}

func (s *snapshot) holdsFor(files []file) bool {
	return s != nil && (s.table != nil || s.err != nil) && slices.EqualFunc(s.parts, files, func(p part, f file) bool {
		return p.path == f.path && p.stamp.holdsAt(f.stamp) && slices.Equal(p.folders, f.folders)
	})
}

// describe fills in a blank table from its files, reading only those that have changed.
func (l *Lake) describe(ctx context.Context, blank source.Table, files []file) (*source.Table, error) {
	key := blank.Database + "\x00" + blank.Location
	if last, _ := l.cache.get(key).(*snapshot); last.holdsFor(files) {
		return last.table, last.err
	}
	release, err := l.reading.take(ctx, key)
	if err != nil {
		return nil, err
	}
	defer release()
	last, _ := l.cache.get(key).(*snapshot)
	if last.holdsFor(files) {
		return last.table, last.err
	}
	next := &snapshot{parts: last.carryOver(files)}
	defer func() { l.cache.put(key, next) }()
	if err := readParts(ctx, next.parts); err != nil {
		return nil, err
	}
	next.table, next.err = assemble(blank, next.parts)
	return next.table, next.err
}

func (s *snapshot) carryOver(files []file) []part {
	earlier := map[string]part{}
	if s != nil {
		for _, p := range s.parts {
			earlier[p.path] = p
		}
	}
	parts := make([]part, len(files))
	for i, f := range files {
		if p, ok := earlier[f.path]; ok && p.stamp.holdsAt(f.stamp) {
			parts[i] = p
		}
		parts[i].file = f
	}
	return parts
}

// readParts reads the parts that are not yet known. It returns only the errors
// that may pass, such as a cancellation or a failing disk.
func readParts(ctx context.Context, parts []part) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(filesAtOnce)
	for i := range parts {
		if p := &parts[i]; !p.known() {
			group.Go(func() error {
				err := p.read(ctx)
				if err != nil && ctx.Err() != nil {
					return context.Cause(ctx)
				}
				if _, passing := errors.AsType[*fs.PathError](err); passing {
					return unreadable(p.path, err)
				}
				p.err = err
				return nil
			})
		}
	}
	return group.Wait()
}

func (p *part) read(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	f, err := os.Open(p.path)
	if err != nil {
		return err
	}
	defer f.Close()
	switch content := (text{f, p.stamp.Size(), p.packing}); p.format {
	case source.CSV:
		p.survey, err = surveyCSV(ctx, content, filepath.Base(p.path))
	case source.JSON:
		p.survey, err = surveyJSON(ctx, content)
	default:
		p.layout, p.rows, err = readParquet(f, p.stamp.Size())
	}
	return err
}

func assemble(t source.Table, parts []part) (*source.Table, error) {
	for _, p := range parts {
		if p.err != nil {
			return nil, unreadable(p.path, p.err)
		}
	}
	if first := parts[0]; first.survey != nil {
		parts = slices.DeleteFunc(slices.Clone(parts), func(p part) bool { return p.survey.empty })
		if len(parts) == 0 {
			return nil, unreadable(first.path, errEmpty)
		}
	}
	partitions, values, err := partitionsOf(parts)
	if err != nil {
		return nil, err
	}
	var columns []types.Field
	switch parts[0].format {
	case source.CSV:
		columns, t.Comments, err = mergeCSV(parts)
	case source.JSON:
		columns, t.Comments, err = mergeJSON(parts)
	default:
		columns, err = mergeParquet(parts)
	}
	if err != nil {
		return nil, err
	}
	// As in Spark, a folder's name overrides a column of the files.
	columns = slices.DeleteFunc(columns, func(c types.Field) bool {
		return slices.ContainsFunc(partitions, func(p types.Field) bool { return strings.EqualFold(p.Name, c.Name) })
	})
	t.Format, t.Columns, t.Partitions = parts[0].format, slices.Concat(columns, partitions), len(partitions)
	for i, p := range parts {
		t.Files = append(t.Files, source.File{URL: fileURL(p.path), Size: p.stamp.Size(), Partition: values[i], Layout: p.layout, Rows: p.rows})
		if p.stamp.ModTime().After(t.Modified) {
			t.Modified = p.stamp.ModTime()
		}
	}
	return &t, nil
}
