package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

const (
	connectTimeout = 30 * time.Second
	// migrationLock is the key of an advisory lock: "inari" in ASCII.
	migrationLock = 0x696e617269

	// The server's defaults must not weaken a commit or turn a race into a serialization
	// failure, and a node that freezes in a transaction must not hold up the others.
	sessionSettings = `
		SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
		SET default_transaction_isolation = 'read committed';
		SET idle_in_transaction_session_timeout = '1min'`
)

var errBadURL = errors.New("open the store: its URL is not of the form postgres://user:password@host:port/database?option=value, " +
	"or has an option that is not valid; within a password or any other part, write @ as %40, / as %2F, ? as %3F, # as %23 and % as %25")

func openPostgres(ctx context.Context, url string) (*Store, error) {
	config, err := parsePostgres(url)
	if err != nil {
		return nil, err
	}
	db := stdlib.OpenDB(*config, stdlib.OptionAfterConnect(func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, sessionSettings)
		return err
	}))
	if err := migratePostgres(ctx, config, db); err != nil {
		return nil, fmt.Errorf("open the store %s on %s: %w", config.Database, config.Host, errors.Join(err, db.Close()))
	}
	return newStore(ctx, db, maxConnections/2)
}

// parsePostgres never quotes the URL, nor pgx's error, which can only guess where the password is.
func parsePostgres(url string) (*pgx.ConnConfig, error) {
	// Part of such a password would pass for the host or the database, which errors do name.
	_, rest, _ := strings.Cut(url, "://")
	if at := strings.LastIndexByte(rest, '@'); at >= 0 && strings.ContainsAny(rest[:at], "@/?#") {
		return nil, errBadURL
	}
	config, err := pgx.ParseConfig(url)
	if err != nil {
		return nil, errBadURL
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTimeout)
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "inari")
	return config, nil
}

func migratePostgres(ctx context.Context, config *pgx.ConnConfig, db *sql.DB) error {
	// The lock lasts as long as this connection. Goose's own does not cover the version check.
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, `SELECT pg_advisory_lock($1)`, migrationLock); err != nil {
		return err
	}
	return migrate(ctx, goose.DialectPostgres, db)
}
