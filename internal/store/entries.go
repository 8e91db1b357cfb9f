package store

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"strings"

	"github.com/inari/inari/internal/policy"
)

// Kind says what an Entry is.
type Kind string

// The kinds of entry. They are stored, so their text is fixed.
const (
	Table Kind = "table"
	View  Kind = "view"
)

// Entry is a table or a stored view. The two share a database's names, which the store
// compares exactly: callers put them in lower case.
type Entry struct {
	Database, Name string
	Kind           Kind
	// Value is a table's metadata location, or a view's definition in a versioned
	// format of the caller's. It is UTF-8 without NUL, as JSON is.
	Value string
}

func (e Entry) object() policy.Object { return policy.Table(e.Database, e.Name) }

const entryColumns = "database_name, name, kind, value"

// entryQuery brings the policy's version too, so that no table is ever read by older rules than its own.
const entryQuery = `SELECT version, coalesce(kind, ''), coalesce(value, '') FROM policy_version LEFT JOIN entries ON database_name = $1 AND name = $2`

// Entries lists a database's entries, sorted by name. A missing database has none.
func (s *Store) Entries(ctx context.Context, database string) ([]Entry, error) {
	return readEntries(ctx, s.db, `SELECT `+entryColumns+` FROM entries WHERE database_name = $1`, database)
}

// Entry returns one entry, or ErrNoEntry, also when the database is missing.
func (s *Store) Entry(ctx context.Context, database, name string) (Entry, error) {
	e, version := Entry{Database: database, Name: name}, int64(0)
	err := s.entry.QueryRowContext(ctx, database, name).Scan(&version, &e.Kind, &e.Value)
	if s.seePolicy(version); err != nil || e.Kind == "" {
		return Entry{}, cmp.Or(err, ErrNoEntry)
	}
	return e, nil
}

// Create adds an entry, which the policy.Author of ctx owns, or returns ErrNoDatabase or ErrExists.
func (s *Store) Create(ctx context.Context, e Entry) error {
	return s.writeWithPolicy(ctx, func(tx *sql.Tx) error { return insert(ctx, tx, e) },
		func(p policyWriter) error { return p.created(ctx, e.object(), policy.AuthorOf(ctx).User) })
}

// Swap gives an entry a new value. If old has been changed, renamed or dropped since it
// was read, the error is ErrChanged.
func (s *Store) Swap(ctx context.Context, old Entry, value string) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		err := change(ctx, tx, ErrChanged, `UPDATE entries SET value = $5 WHERE database_name = $1 AND name = $2 AND kind = $3 AND value = $4`,
			old.Database, old.Name, old.Kind, old.Value, value)
		if err == nil {
			_, err = checkedRecord(ctx, tx, old.object())
		}
		return err
	})
}

// Rename moves an entry of a kind to another name, with its policy, or returns ErrNoEntry, ErrNoDatabase
// (of the new name) or ErrExists.
func (s *Store) Rename(ctx context.Context, kind Kind, database, name, newDatabase, newName string) error {
	return s.writeWithPolicy(ctx, func(tx *sql.Tx) error {
		// Databases before entries, and in order, or two transactions could deadlock.
		for _, d := range []string{min(database, newDatabase), max(database, newDatabase)} {
			if _, err := tx.ExecContext(ctx, `UPDATE databases SET properties = properties WHERE name = $1`, d); err != nil {
				return err
			}
		}
		e, err := remove(ctx, tx, kind, database, name)
		if err != nil {
			return err
		}
		if database == newDatabase && name == newName {
			return ErrExists
		}
		e.Database, e.Name = newDatabase, newName
		return insert(ctx, tx, e)
	}, func(p policyWriter) error {
		return p.renamed(ctx, policy.Table(database, name), policy.Table(newDatabase, newName))
	})
}

// Drop removes an entry of a kind and returns it as it last was, or returns ErrNoEntry.
func (s *Store) Drop(ctx context.Context, kind Kind, database, name string) (e Entry, err error) {
	err = s.writeWithPolicy(ctx, func(tx *sql.Tx) error {
		e, err = remove(ctx, tx, kind, database, name)
		return err
	}, func(p policyWriter) error { return p.dropped(ctx, e.object()) })
	return e, err
}

func insert(ctx context.Context, tx *sql.Tx, e Entry) error {
	if _, err := lockDatabase(ctx, tx, e.Database); err != nil {
		return err
	}
	return change(ctx, tx, ErrExists, `INSERT INTO entries (`+entryColumns+`) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
		e.Database, e.Name, e.Kind, e.Value)
}

func remove(ctx context.Context, tx *sql.Tx, kind Kind, database, name string) (Entry, error) {
	gone, err := readEntries(ctx, tx, `DELETE FROM entries WHERE database_name = $1 AND name = $2 AND kind = $3 RETURNING `+entryColumns, database, name, kind)
	if err != nil || len(gone) == 0 {
		return Entry{}, cmp.Or(err, ErrNoEntry)
	}
	return gone[0], nil
}

// readEntries sorts by name the rows of a query for entryColumns.
func readEntries(ctx context.Context, db querier, query string, args ...any) ([]Entry, error) {
	scan := func(rows *sql.Rows, e *Entry) error { return rows.Scan(&e.Database, &e.Name, &e.Kind, &e.Value) }
	all, err := readAll(ctx, db, scan, query, args...)
	slices.SortFunc(all, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return all, err
}
