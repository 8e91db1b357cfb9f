package catalog

import (
	"context"
	"slices"
	"strings"

	"github.com/inari/inari/internal/sql/source"
	"github.com/inari/inari/internal/sql/sqlerr"
)

// View is a stored query, with the parts of the session that it was written under.
type View struct {
	Database, Name string
	Query          string
	// QueryColumns are the names that Query gave its columns when the view was made.
	QueryColumns []string
	Columns      []source.Column // names, types and comments
	Properties   map[string]string
	// CurrentDatabase holds the tables that Query names without one.
	CurrentDatabase string
	TimeZone        string
	Legacy          bool // ANSI mode was off
}

// Views keeps stored views, which share a database's names with the warehouse's tables.
// Names are lower case. Faults of the user's are *sqlerr.Error, of a Warehouse's classes.
type Views interface {
	// Holder says whether a view or a warehouse table has a name, which the two share.
	Holder(ctx context.Context, database, name string) (Kind, error)
	// List returns the names of a database's views, sorted.
	List(ctx context.Context, database string) ([]string, error)
	// Get returns a view, or nil if there is none of that name.
	Get(ctx context.Context, database, name string) (*View, error)
	// Create adds v. With replace, it takes the place of a view, but never of a table.
	Create(ctx context.Context, v *View, replace bool) error
	// Alter lets edit change a view's definition. It may call edit more than once.
	Alter(ctx context.Context, database, name string, edit func(*View)) error
	Rename(ctx context.Context, database, name, newDatabase, newName string) error
	Drop(ctx context.Context, database, name string) error
}

// WithViews returns a catalog that also holds stored views.
func (c *Catalog) WithViews(views Views) *Catalog {
	with := *c
	with.views = views
	return &with
}

// Views returns the keeper of stored views, or nil if there is none.
func (c *Catalog) Views() Views { return c.views }

// ViewNames lists a database's stored views, sorted.
func (c *Catalog) ViewNames(ctx context.Context, database string) ([]string, error) {
	if c.views == nil {
		return nil, nil
	}
	database = strings.ToLower(database)
	names, err := c.views.List(ctx, database)
	return c.shown(StoredView, database, names), err
}

// Relation is Table for a name that may also be a stored view's. It returns one of the two.
func (c *Catalog) Relation(ctx context.Context, current string, name ...string) (*source.Table, *View, error) {
	database, last, err := Split(current, name)
	if err != nil {
		return nil, nil, err
	}
	t, err := c.find(ctx, database, last)
	if err != nil || t != nil && t.Managed != nil {
		return t, nil, err
	}
	var v *View
	if c.views != nil && c.shows(StoredView, database, last) {
		v, err = c.views.Get(ctx, database, last)
	}
	switch {
	case err != nil:
		return nil, nil, err
	case t != nil && v != nil:
		return nil, nil, ClashError(database, last)
	case t == nil && v == nil:
		return nil, nil, c.missing(ctx, name, database, last)
	}
	return t, v, nil
}

// Kind says what holds a name.
type Kind uint8

// The kinds of thing that can hold a name.
const (
	Free Kind = iota
	ReadOnlyTable
	WarehouseTable
	StoredView
)

// KindOf says what holds a name, and opens nothing. If the lake holds it too, it gives the
// kind that can be renamed, and clash is set.
func (c *Catalog) KindOf(ctx context.Context, database, name string) (kind Kind, clash bool, err error) {
	if c.views != nil {
		if kind, err = c.views.Holder(ctx, database, name); err != nil {
			return Free, false, err
		} else if kind != Free && !c.shows(kind, database, name) {
			kind = Free
		}
	}
	inLake := false
	for _, s := range c.sources {
		if kindIn(s) == WarehouseTable && c.views != nil {
			continue // Holder has told, without listing the database
		}
		tables, err := c.tablesIn(ctx, s, database)
		if err != nil {
			return Free, false, err
		}
		if kindIn(s) == ReadOnlyTable {
			inLake = inLake || slices.Contains(tables, name)
		} else if slices.Contains(tables, name) {
			kind = WarehouseTable
		}
	}
	if inLake && kind == Free {
		return ReadOnlyTable, false, nil
	}
	return kind, inLake, nil
}

// ClashError is the error for a name that both the lake and the warehouse hold.
func ClashError(database, name string) error {
	return errClash.New("Both the lake and the warehouse hold the name %s. Rename the lake's file, or the table or view with ALTER … RENAME TO.", sqlerr.Quote(database, name))
}

// IsLakeDatabase reports whether a source that cannot be changed holds the database.
func (c *Catalog) IsLakeDatabase(ctx context.Context, database string) (bool, error) {
	names, err := c.union(nil, func(s Source) ([]string, error) {
		if kindIn(s) != ReadOnlyTable {
			return nil, nil
		}
		return s.Databases(ctx)
	})
	return slices.Contains(names, database), err
}

// Missing returns the error for a name that stands for nothing while current is the current database.
func (c *Catalog) Missing(ctx context.Context, current string, name ...string) error {
	database, last, err := Split(current, name)
	if err != nil {
		return err
	}
	return c.missing(ctx, name, database, last)
}
