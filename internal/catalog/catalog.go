package catalog

import (
	"context"
	"slices"
	"strings"

	"github.com/inari/inari/internal/sql/source"
	"github.com/inari/inari/internal/sql/sqlerr"
)

const (
	// Name is the one catalog's name, which is Spark's for its own.
	Name = "spark_catalog"
	// DefaultDatabase always exists, and is where a session starts.
	DefaultDatabase = "default"
)

var (
	errClash     = sqlerr.Class{Name: "AMBIGUOUS_TABLE_NAME", State: "42P09"}
	errNoCatalog = sqlerr.Class{Name: "CATALOG_NOT_FOUND", State: "42P08"}
	errLongName  = sqlerr.Class{Name: "REQUIRES_SINGLE_PART_NAMESPACE", State: "42K05"}
)

// Catalog is the union of some Sources, and any stored views. It returns names in lower case. Its
// methods take them in any, but for KindOf and IsLakeDatabase, which take them as it returns them.
type Catalog struct {
	sources []Source
	views   Views // may be nil

	// These are set by Showing.
	sees  func(kind Kind, database, name string) bool
	whole *Catalog
}

// New returns the catalog of sources.
func New(sources ...Source) *Catalog { return &Catalog{sources: sources} }

// CheckName refuses any catalog's name but this one's.
func CheckName(name string) error {
	if !strings.EqualFold(name, Name) {
		return errNoCatalog.New("The catalog %s cannot be found. The only catalog is %s.", sqlerr.Quote(name), sqlerr.Quote(Name))
	}
	return nil
}

// Databases lists the databases, sorted.
func (c *Catalog) Databases(ctx context.Context) ([]string, error) {
	all, err := c.union([]string{DefaultDatabase}, func(s Source) ([]string, error) { return s.Databases(ctx) })
	return slices.DeleteFunc(all, func(name string) bool { return name != DefaultDatabase && !c.shows(Free, name, "") }), err
}

// Database returns the database that name, "db" or "spark_catalog.db", stands for.
func (c *Catalog) Database(ctx context.Context, name ...string) (string, error) {
	if len(name) == 2 && strings.EqualFold(name[0], Name) {
		name = name[1:]
	}
	database := strings.ToLower(name[0])
	if len(name) == 1 && database == DefaultDatabase {
		return database, nil
	}
	all, err := c.Databases(ctx)
	if err != nil {
		return "", err
	}
	if len(name) == 1 && slices.Contains(all, database) {
		return database, nil
	}
	missing := sqlerr.SchemaNotFound.New("The schema %s cannot be found.%s",
		sqlerr.Quote(append([]string{Name}, name...)...), sqlerr.Suggest(name[len(name)-1], all))
	if c.whole != nil {
		if _, err := c.whole.Database(ctx, name...); err == nil {
			return "", hidden{missing}
		}
	}
	return "", missing
}

// Tables lists a database's tables, sorted, broken ones too, without opening them.
func (c *Catalog) Tables(ctx context.Context, database string) ([]string, error) {
	database = strings.ToLower(database)
	return c.union(nil, func(s Source) ([]string, error) { return c.tablesIn(ctx, s, database) })
}

func (c *Catalog) tablesIn(ctx context.Context, s Source, database string) ([]string, error) {
	names, err := s.Tables(ctx, database)
	return c.shown(kindIn(s), database, names), err
}

func (c *Catalog) union(names []string, list func(Source) ([]string, error)) ([]string, error) {
	for _, s := range c.sources {
		more, err := list(s)
		if err != nil {
			return nil, err
		}
		names = append(names, more...)
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// Table returns the table that name stands for while current is the current
// database. If there is none, the error is a *MissingTableError.
func (c *Catalog) Table(ctx context.Context, current string, name ...string) (*source.Table, error) {
	database, table, err := Split(current, name)
	if err != nil {
		return nil, err
	}
	t, err := c.find(ctx, database, table)
	if t == nil && err == nil {
		err = c.missing(ctx, name, database, table)
	}
	return t, err
}

// find returns nil if there is no such table.
func (c *Catalog) find(ctx context.Context, database, table string) (*source.Table, error) {
	var found *source.Table
	for _, s := range c.sources {
		if !c.shows(kindIn(s), database, table) {
			continue
		}
		t, err := s.Table(ctx, database, table)
		switch {
		case err != nil:
			return nil, err
		case t != nil && found != nil:
			return nil, errClash.New("Both %s and %s are named %s. Rename or remove one of them.",
				found.Location, t.Location, sqlerr.Quote(database, table))
		case t != nil:
			found = t
		}
	}
	noteOpened(ctx, found)
	return found, nil
}

// Split returns the database and the table that name stands for while current is the current database.
func Split(current string, name []string) (database, table string, err error) {
	switch {
	case len(name) == 1:
		database = current
	case len(name) == 2 || len(name) == 3 && strings.EqualFold(name[0], Name):
		database = name[len(name)-2]
	default:
		return "", "", errLongName.New("%s requires a single-part namespace, but got %s.", Name, sqlerr.Quote(name[:len(name)-1]...))
	}
	return strings.ToLower(database), strings.ToLower(name[len(name)-1]), nil
}
