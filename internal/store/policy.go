package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"

	"github.com/inari/inari/internal/policy"
)

// droppedKept is for how many versions the row of a dropped object stays. A node that is
// further behind reads everything.
const droppedKept = 10_000

// PolicySeen implements policy.Store.
func (s *Store) PolicySeen() int64 { return s.policySeen.Load() }

func (s *Store) seePolicy(version int64) {
	for seen := s.policySeen.Load(); seen < version && !s.policySeen.CompareAndSwap(seen, version); {
		seen = s.policySeen.Load()
	}
}

// PolicyChanges implements policy.Store.
func (s *Store) PolicyChanges(ctx context.Context, after int64) (policy.Changes, error) {
	return policyChanges(ctx, s.db, after)
}

// policyChanges is one statement, so that the version is that of the rows.
func policyChanges(ctx context.Context, db querier, after int64) (policy.Changes, error) {
	c := policy.Changes{Whole: after == 0}
	rows, err := db.QueryContext(ctx, `
		SELECT '', '', '', '', '', version, false FROM policy_version
		UNION ALL SELECT kind, database_name, name, owner, rules, since, dropped FROM policy WHERE version > $1`, after)
	if err != nil {
		return c, err
	}
	defer rows.Close()
	for rows.Next() {
		var r policy.Record
		if err := rows.Scan(&r.Kind, &r.Database, &r.Name, &r.Owner, &r.Rules, &r.Since, &r.Dropped); err != nil {
			return c, err
		}
		if r.Kind == "" {
			c.Version = r.Since
		} else {
			c.Records = append(c.Records, r)
		}
	}
	if err := rows.Err(); err != nil || c.Whole || after <= c.Version && c.Version-after < droppedKept {
		return c, err
	}
	return policyChanges(ctx, db, 0)
}

// ChangePolicy implements policy.Store.
func (s *Store) ChangePolicy(ctx context.Context, after int64, edit func(policy.Changes) ([]policy.Record, error)) error {
	return s.writeWithPolicy(ctx, nil, func(p policyWriter) error {
		changes, err := policyChanges(ctx, p.tx, after)
		if err != nil {
			return err
		}
		changes.Version = p.version - 1
		records, err := edit(changes)
		if err != nil {
			return err
		}
		return p.put(ctx, records...)
	})
}

// writeWithPolicy is write for a change that makes a new version of policy. The lock on that is
// taken last, after first has taken its own, or two transactions could deadlock. first may be nil.
func (s *Store) writeWithPolicy(ctx context.Context, first func(*sql.Tx) error, then func(policyWriter) error) error {
	var p policyWriter
	err := s.write(ctx, func(tx *sql.Tx) error {
		if first != nil {
			if err := first(tx); err != nil {
				return err
			}
		}
		p.tx = tx
		if err := tx.QueryRowContext(ctx, `UPDATE policy_version SET version = version + 1 RETURNING version`).Scan(&p.version); err != nil {
			return err
		}
		if _, err := tx.ExecContext(ctx, `DELETE FROM policy WHERE dropped AND version < $1`, p.version-droppedKept); err != nil {
			return err
		}
		return then(p)
	})
	if err == nil {
		s.seePolicy(p.version)
	}
	return err
}

// policyWriter writes the rows of one new version.
type policyWriter struct {
	tx      *sql.Tx
	version int64
}

func (p policyWriter) put(ctx context.Context, records ...policy.Record) error {
	for _, r := range records {
		_, err := p.tx.ExecContext(ctx, `
			INSERT INTO policy (kind, database_name, name, owner, rules, since, version, dropped) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
			ON CONFLICT (kind, database_name, name) DO UPDATE SET owner = $4, rules = $5, since = $6, version = $7, dropped = $8`,
			r.Kind, r.Database, r.Name, r.Owner, r.Rules, cmp.Or(r.Since, p.version), p.version, r.Dropped)
		if err != nil {
			return err
		}
	}
	return nil
}

// created starts an object with an owner and nothing else.
func (p policyWriter) created(ctx context.Context, o policy.Object, owner string) error {
	return p.put(ctx, policy.Record{Object: o, Owner: owner})
}

func (p policyWriter) dropped(ctx context.Context, o policy.Object) error {
	if _, err := checkedRecord(ctx, p.tx, o); err != nil {
		return err
	}
	return p.put(ctx, policy.Record{Object: o, Dropped: true})
}

func (p policyWriter) renamed(ctx context.Context, from, to policy.Object) error {
	r, err := checkedRecord(ctx, p.tx, from)
	if err != nil {
		return err
	}
	return p.put(ctx, policy.Record{Object: from, Dropped: true}, policy.Record{Object: to, Owner: r.Owner, Rules: r.Rules})
}

// checkedRecord returns the policy of o, unless o is newer than the check that allowed this change.
func checkedRecord(ctx context.Context, tx *sql.Tx, o policy.Object) (r policy.Record, err error) {
	err = tx.QueryRowContext(ctx, `SELECT owner, rules, since FROM policy WHERE kind = $1 AND database_name = $2 AND name = $3`,
		o.Kind, o.Database, o.Name).Scan(&r.Owner, &r.Rules, &r.Since)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return r, nil
	case err == nil && r.Since > policy.AuthorOf(ctx).Checked:
		return r, policy.StaleError(o)
	}
	return r, err
}
