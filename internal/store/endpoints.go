package store

import (
	"context"
	"database/sql"
	"errors"
	"strings"

	"github.com/inari/inari/internal/policy"
	"github.com/inari/inari/internal/query"
)

// Endpoints implements endpoint.Store.
func (s *Store) Endpoints(ctx context.Context) ([]query.Endpoint, error) {
	scan := func(rows *sql.Rows, e *query.Endpoint) error {
		return rows.Scan(&e.Name, &e.Owner, &e.Params, &e.Query, &e.Database, &e.TimeZone)
	}
	return readAll(ctx, s.db, scan, `SELECT name, owner, params, query, default_database, time_zone FROM endpoints ORDER BY id`)
}

// PutEndpoint implements endpoint.Store.
func (s *Store) PutEndpoint(ctx context.Context, e query.Endpoint, replace bool) (stored bool, err error) {
	err = s.writeEndpoints(ctx, e.Name, func(tx *sql.Tx) error {
		return change(ctx, tx, ErrExists, `
		INSERT INTO endpoints (id, name, owner, params, query, default_database, time_zone)
		VALUES ($1, $2, $3, $4, $5, $6, $7)
		ON CONFLICT (id) DO UPDATE SET name = $2, params = $4, query = $5, default_database = $6, time_zone = $7
		WHERE $8 AND endpoints.owner = $3`,
			strings.ToLower(e.Name), e.Name, e.Owner, e.Params, e.Query, e.Database, e.TimeZone, replace)
	})
	if errors.Is(err, ErrExists) {
		return false, nil
	}
	return err == nil, err
}

// DeleteEndpoint implements endpoint.Store.
func (s *Store) DeleteEndpoint(ctx context.Context, owner, name string) error {
	return s.writeEndpoints(ctx, name, func(tx *sql.Tx) error {
		return change(ctx, tx, nil, `DELETE FROM endpoints WHERE id = $1 AND owner = $2`, strings.ToLower(name), owner)
	})
}

// EndpointRevision implements endpoint.Store.
func (s *Store) EndpointRevision(ctx context.Context) (revision int64, err error) {
	err = s.db.QueryRowContext(ctx, `SELECT revision FROM endpoint_revision`).Scan(&revision)
	return revision, err
}

// writeEndpoints lets edit change one endpoint, whose policy starts and ends with it.
func (s *Store) writeEndpoints(ctx context.Context, name string, edit func(*sql.Tx) error) error {
	o := policy.Endpoint(name)
	var before, after sql.NullString // its owner
	const owner = `SELECT max(owner) FROM endpoints WHERE id = $1`
	return s.writeWithPolicy(ctx, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `UPDATE endpoint_revision SET revision = revision + 1`); err != nil {
			return err
		}
		if err := tx.QueryRowContext(ctx, owner, o.Name).Scan(&before); err != nil {
			return err
		}
		if err := edit(tx); err != nil {
			return err
		}
		return tx.QueryRowContext(ctx, owner, o.Name).Scan(&after)
	}, func(p policyWriter) error {
		switch {
		case before == after:
			return nil
		case after.Valid:
			return p.created(ctx, o, after.String)
		}
		return p.dropped(ctx, o)
	})
}
