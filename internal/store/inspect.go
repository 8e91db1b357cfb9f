package store

import (
	"context"
	"database/sql"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"github.com/jackc/pgx/v5/stdlib"
)

// Inspect says whether Open would find a store that it can use, and changes nothing.
// For a SQLite file that is yet to be made, the error is fs.ErrNotExist.
func Inspect(ctx context.Context, location string) (string, error) {
	db, name, hasVersions, err := connectOnly(location)
	if err != nil {
		return "", err
	}
	defer db.Close()
	var tables, version int
	if err = db.QueryRowContext(ctx, hasVersions).Scan(&tables); err == nil && tables > 0 {
		err = db.QueryRowContext(ctx, `SELECT coalesce(max(version_id), 0) FROM inari_versions`).Scan(&version)
	}
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %w", name, err)
	}
	if known, _ := fs.Glob(embedded, "migrations/*.sql"); version > len(known) {
		return "", fmt.Errorf("a newer release of Inari wrote %s (its version is %d, and this release knows %d)", name, version, len(known))
	}
	return fmt.Sprintf("%s, at version %d", name, version), nil
}

func connectOnly(location string) (db *sql.DB, name, hasVersions string, err error) {
	if isPostgres(location) {
		config, err := parsePostgres(location)
		if err != nil {
			return nil, "", "", err
		}
		return stdlib.OpenDB(*config), config.Database + " on " + config.Host, `SELECT count(to_regclass('inari_versions'))`, nil
	}
	if location, err = filepath.Abs(location); err != nil {
		return nil, "", "", err
	}
	if _, err := os.Stat(location); err != nil {
		return nil, "", "", err
	}
	if err := ensureFile(location); err != nil {
		return nil, "", "", fmt.Errorf("cannot write %s: %w", location, err)
	}
	source := url.URL{Scheme: "file", Path: location, RawQuery: "_pragma=busy_timeout(30000)"}
	db, err = sql.Open("sqlite", source.String())
	return db, location, `SELECT count(*) FROM sqlite_master WHERE name = 'inari_versions'`, err
}
