// Package store keeps what must outlive a node in a SQL database.
//
// Its statements and migrations use only SQL that SQLite and PostgreSQL share. A
// migration that has been released is never changed: add another.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync/atomic"

	"github.com/pressly/goose/v3"
)

// maxConnections is for each node. Half of them at most write, so that reads never starve.
const maxConnections = 8

//go:embed migrations/*.sql
var embedded embed.FS

// Store is an open database. Its methods may be called at once.
type Store struct {
	db      *sql.DB
	entry   *sql.Stmt     // which every statement runs for each of its tables
	writers chan struct{} // holds a token for each open transaction

	policySeen atomic.Int64
}

// Open opens the store at a PostgreSQL URL or in a SQLite file, which it makes if need be, and
// brings it up to this release's version. It leaves one from a newer release untouched, and fails.
func Open(ctx context.Context, location string) (*Store, error) {
	if isPostgres(location) {
		return openPostgres(ctx, location)
	}
	return openSQLite(ctx, location)
}

func isPostgres(location string) bool {
	return strings.HasPrefix(location, "postgres://") || strings.HasPrefix(location, "postgresql://")
}

func newStore(ctx context.Context, db *sql.DB, writers int) (*Store, error) {
	db.SetMaxOpenConns(maxConnections)
	db.SetMaxIdleConns(maxConnections)
	entry, err := db.PrepareContext(ctx, entryQuery)
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &Store{db: db, entry: entry, writers: make(chan struct{}, writers)}, nil
}

// migrate must not run on two nodes at once.
func migrate(ctx context.Context, dialect goose.Dialect, db *sql.DB) error {
	if err := db.PingContext(ctx); err != nil {
		return err
	}
	migrations, err := fs.Sub(embedded, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect, db, migrations, goose.WithTableName("inari_versions"), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	found, known, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if found > known {
		return fmt.Errorf("a newer release of Inari wrote it (its version is %d, and this release knows %d); run that release, or name another store", found, known)
	}
	_, err = provider.Up(ctx)
	return err
}

// Close closes the database. It may be called twice.
func (s *Store) Close() error { return s.db.Close() }
