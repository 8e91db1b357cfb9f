package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"slices"

	"github.com/inari/inari/internal/policy"
)

// Databases lists the databases, sorted. A new store has one, "default".
func (s *Store) Databases(ctx context.Context) ([]string, error) {
	scan := func(rows *sql.Rows, name *string) error { return rows.Scan(name) }
	names, err := readAll(ctx, s.db, scan, `SELECT name FROM databases`)
	slices.Sort(names) // ORDER BY would follow PostgreSQL's locale
	return names, err
}

// Database returns a database's properties, never nil, or ErrNoDatabase.
func (s *Store) Database(ctx context.Context, name string) (map[string]string, error) {
	return scanProperties(s.db.QueryRowContext(ctx, `SELECT properties FROM databases WHERE name = $1`, name))
}

// CreateDatabase adds a database, or returns ErrExists. The policy.Author of ctx owns it. With
// none, as for a database that is already the lake's, its policy stays as it is.
func (s *Store) CreateDatabase(ctx context.Context, name string, properties map[string]string) error {
	text, err := json.Marshal(properties)
	if err != nil {
		return err
	}
	return s.writeWithPolicy(ctx, func(tx *sql.Tx) error {
		return change(ctx, tx, ErrExists, `INSERT INTO databases (name, properties) VALUES ($1, $2) ON CONFLICT DO NOTHING`, name, string(text))
	}, func(p policyWriter) error {
		if owner := policy.AuthorOf(ctx).User; owner != "" {
			return p.created(ctx, policy.Database(name), owner)
		}
		return nil
	})
}

// AlterDatabase lets edit change a database's properties, with no other change between
// the read and the write, or returns ErrNoDatabase. edit must not use the store.
func (s *Store) AlterDatabase(ctx context.Context, name string, edit func(properties map[string]string)) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		properties, err := lockDatabase(ctx, tx, name)
		if err != nil {
			return err
		}
		edit(properties)
		text, err := json.Marshal(properties)
		if err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, `UPDATE databases SET properties = $2 WHERE name = $1`, name, string(text))
		return err
	})
}

// DropDatabase removes a database, or returns ErrNoDatabase. With cascade it removes
// the database's entries too, and returns them; without, any entry means ErrNotEmpty.
func (s *Store) DropDatabase(ctx context.Context, name string, cascade bool) (dropped []Entry, err error) {
	err = s.writeWithPolicy(ctx, func(tx *sql.Tx) error {
		if _, err := lockDatabase(ctx, tx, name); err != nil {
			return err
		}
		dropped, err = readEntries(ctx, tx, `DELETE FROM entries WHERE database_name = $1 RETURNING `+entryColumns, name)
		if err != nil {
			return err
		}
		if len(dropped) > 0 && !cascade {
			return ErrNotEmpty
		}
		_, err = tx.ExecContext(ctx, `DELETE FROM databases WHERE name = $1`, name)
		return err
	}, func(p policyWriter) error {
		for _, e := range dropped { // they go with the database, however new they are
			if err := p.put(ctx, policy.Record{Object: e.object(), Dropped: true}); err != nil {
				return err
			}
		}
		return p.dropped(ctx, policy.Database(name))
	})
	if err != nil {
		return nil, err
	}
	return dropped, nil
}

// lockDatabase keeps others from dropping a database or adding names to it until tx
// ends. It is an UPDATE because SQLite has no SELECT FOR UPDATE.
func lockDatabase(ctx context.Context, tx *sql.Tx, name string) (map[string]string, error) {
	properties, err := scanProperties(tx.QueryRowContext(ctx, `UPDATE databases SET properties = properties WHERE name = $1 RETURNING properties`, name))
	if err == nil {
		_, err = checkedRecord(ctx, tx, policy.Database(name))
	}
	return properties, err
}

func scanProperties(row *sql.Row) (map[string]string, error) {
	var text []byte
	if err := row.Scan(&text); errors.Is(err, sql.ErrNoRows) {
		return nil, ErrNoDatabase
	} else if err != nil {
		return nil, err
	}
	var properties map[string]string
	if err := json.Unmarshal(text, &properties); err != nil {
		return nil, err
	}
	if properties == nil {
		properties = map[string]string{}
	}
	return properties, nil
}
