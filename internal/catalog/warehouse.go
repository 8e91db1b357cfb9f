package catalog

import (
	"context"
	"time"

	"github.com/inari/inari/internal/sql/source"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/types"
)

// Classes of a Warehouse's errors, besides sqlerr.TableNotFound and sqlerr.SchemaNotFound.
var (
	TableExists    = sqlerr.Class{Name: "TABLE_OR_VIEW_ALREADY_EXISTS", State: "42P07"}
	SchemaExists   = sqlerr.Class{Name: "SCHEMA_ALREADY_EXISTS", State: "42P06"}
	SchemaNotEmpty = sqlerr.Class{Name: "SCHEMA_NOT_EMPTY", State: "2BP01"}
	// Conflict means that another commit changed what the statement read, and that the
	// statement changed nothing. Run it again from the start.
	Conflict = sqlerr.Class{Name: "CONCURRENT_WRITE", State: "40001"}
)

// Warehouse is the Source whose tables can be changed. A change is made wholly or not at
// all, and is on disk when its method returns. Names of databases and tables are lower
// case; names of columns match in any case. Faults of the user's are *sqlerr.Error.
//
// It shares a database's names with stored views, but lists and opens only tables.
type Warehouse interface {
	Source

	CreateDatabase(ctx context.Context, name string, properties map[string]string) error
	DatabaseProperties(ctx context.Context, name string) (map[string]string, error)
	AlterDatabase(ctx context.Context, name string, set map[string]string, unset []string) error
	// DropDatabase with cascade drops the database's tables and stored views too.
	DropDatabase(ctx context.Context, name string, cascade bool) error

	// TableAt returns t, which Table returned, as it was at another moment.
	TableAt(ctx context.Context, t *source.Table, at Moment) (*source.Table, error)
	// Partitions lists the partitions of t that have files, sorted, as "day=2024-01-31/kind=a".
	// As in Iceberg, names and values are escaped as in a URL's query.
	Partitions(t *source.Table) []string

	// Create begins a table, which exists once the Write is committed, with or without
	// rows. With replace, it takes the place of any table of that name, and keeps its history.
	Create(ctx context.Context, database, name string, d source.Definition, replace bool) (Write, error)
	// Begin begins a change to the rows of t, which is the table as the statement reads it.
	Begin(ctx context.Context, t *source.Table) (Write, error)
	// Alter makes the alterations in order, in one commit.
	Alter(ctx context.Context, database, name string, alterations ...Alteration) error
	Rename(ctx context.Context, database, name, newDatabase, newName string) error
	// Drop removes a table, and in time its files.
	Drop(ctx context.Context, database, name string) error

	// PlanCompaction returns the URLs of the files of t that are worth rewriting. The caller
	// copies the rows of t.Only(urls) into a Write, and commits it in the mode Compact.
	PlanCompaction(t *source.Table, c Compaction) []string
	// ExpireSnapshots forgets old snapshots, and deletes the files that only they used.
	ExpireSnapshots(ctx context.Context, database, name string, e Expiry) (Expired, error)
	// RemoveOrphans deletes the files in a table's folder that no snapshot uses and that were
	// last changed before olderThan, and returns their URLs. A zero time means three days ago.
	RemoveOrphans(ctx context.Context, database, name string, olderThan time.Time, dryRun bool) ([]string, error)
}

// Warehouse returns the source whose tables can be changed, or nil if there is none.
func (c *Catalog) Warehouse() Warehouse {
	for _, s := range c.sources {
		if w, ok := s.(Warehouse); ok {
			return w
		}
	}
	return nil
}

// Moment is a point in a table's history. One of its fields is set.
type Moment struct {
	Snapshot int64
	Ref      string // a branch or tag
	Time     time.Time
}

// Write is one change to one table. The caller has an engine run duckgen.Copy into the
// Target, once or not at all, and then commits. Its methods are for one goroutine.
type Write interface {
	Target() *source.Target
	// Commit makes the change visible. It may be called once.
	Commit(ctx context.Context, c Change) (Committed, error)
	// Abort deletes what was written, unless it was committed. Defer it.
	Abort()
}

// Change says what a Write's rows replace. The Write of a Create takes only Append.
type Change struct {
	Mode Mode
	// Rows is the count that the engine returned for the copy, or zero if there was none.
	Rows   int64
	Filter source.Filter
	Files  []string // URLs
	// ReadsTable says that the statement's query read the table itself. Whatever the Mode, it
	// then conflicts with any commit that changed the table's files.
	ReadsTable bool
}

// Mode is a kind of Change.
type Mode uint8

const (
	// Append replaces nothing. It conflicts only with a change of the table's definition.
	Append Mode = iota
	// Overwrite replaces the rows that pass Filter, which must be whole files. With the zero
	// Filter and no rows, it is TRUNCATE.
	Overwrite
	// OverwritePartitions replaces the partitions that the new rows fall in.
	OverwritePartitions
	// Rewrite replaces Files, which may be none. Filter passes every row that the statement
	// looked for: it conflicts with a commit that added or removed files that may hold one.
	Rewrite
	// Compact replaces Files by the same rows. It conflicts only with a change to those files.
	Compact
)

// Committed counts the data files of a commit.
type Committed struct {
	AddedFiles, RemovedFiles int
	RemovedDeleteFiles       int
	AddedRows, RemovedRows   int64
	AddedBytes, RemovedBytes int64
}

// Compaction holds the options of rewrite_data_files. Zero means Iceberg's default.
type Compaction struct {
	Filter        source.Filter
	FileSize      int64 // target-file-size-bytes; set the Target's FileSize to it too
	MinInputFiles int
	All           bool // rewrite-all
}

// Expiry holds the arguments of expire_snapshots. Zero means the table's or Iceberg's default.
type Expiry struct {
	OlderThan  time.Time
	RetainLast int
	Snapshots  []int64 // to expire whatever their age
}

// Expired counts the files that an expiry deleted.
type Expired struct {
	DataFiles, PositionDeleteFiles, EqualityDeleteFiles, Manifests, ManifestLists, StatisticsFiles int64
}

// Alteration is one of the types below. A Path is a column, then any parts within it:
// struct fields, "element", "key" or "value".
type Alteration interface{ alteration() }

type (
	// AddColumn adds a column, or a field to the struct at Parent. It goes last by default.
	AddColumn struct {
		Parent []string
		Column source.Column
		Place  Place
	}
	// DropColumn removes a column or field.
	DropColumn struct {
		Path     []string
		IfExists bool
	}
	// RenameColumn renames a column or field.
	RenameColumn struct {
		Path []string
		Name string
	}
	// AlterColumn changes those things about a column or field that are set.
	AlterColumn struct {
		Path    []string
		Type    *types.Type // the same or wider
		Comment *string
		NotNull *bool
		Place   Place
	}
	// SetProperties sets and removes properties of the table.
	SetProperties struct {
		Set   map[string]string
		Unset []string
	}
)

// Place is where a column goes among its siblings. The zero Place does not move it.
type Place struct {
	First bool
	After string
}

func (AddColumn) alteration()     {}
func (DropColumn) alteration()    {}
func (RenameColumn) alteration()  {}
func (AlterColumn) alteration()   {}
func (SetProperties) alteration() {}
