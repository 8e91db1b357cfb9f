package store

import (
	"cmp"
	"context"
	"database/sql"
	"math"
	"strings"
	"time"

	"github.com/inari/inari/internal/history"
)

const historyColumns = `started, answered, ended, id, session_id, node, user_name, real_user, protocol, database_name,
	engine_type, engine, state, row_count, error_class, error, statement`

// AddHistory implements history.Store.
func (s *Store) AddHistory(ctx context.Context, entries []history.Entry) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		insert, err := tx.PrepareContext(ctx, `INSERT INTO history (`+historyColumns+`)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17)`)
		if err != nil {
			return err
		}
		defer insert.Close()
		for _, e := range entries {
			// With a context that can end, SQLite's driver would start a goroutine for each row.
			_, err := insert.ExecContext(context.WithoutCancel(ctx), e.Started.UnixMicro(), e.Answered.UnixMicro(), e.Ended.UnixMicro(),
				e.ID, e.Session, e.Node, e.User, e.RealUser, e.Protocol, e.Database, e.EngineType, e.Engine, e.State, e.Rows, e.ErrorClass, e.Error, e.Statement)
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
		}
		return nil
	})
}

var likeEscaper = strings.NewReplacer(`!`, `!!`, `%`, `!%`, `_`, `!_`)

// History implements history.Store.
func (s *Store) History(ctx context.Context, f history.Filter) ([]history.Entry, error) {
	before := int64(math.MaxInt64)
	if !f.Before.IsZero() {
		before = f.Before.UnixMicro()
	}
	return readAll(ctx, s.db, scanHistory, `SELECT `+historyColumns+` FROM history
		WHERE started <= $1 AND (started < $1 OR id < $2)
		AND ($3 = '' OR user_name = $3 OR real_user = $3) AND ($4 = '' OR user_name = $4) AND ($5 = '' OR state = $5)
		AND ($6 = '%%' OR lower(statement) LIKE lower($6) ESCAPE '!')
		ORDER BY started DESC, id DESC LIMIT $7`,
		before, f.BeforeID, f.Viewer, f.User, f.State, "%"+likeEscaper.Replace(f.Text)+"%", cmp.Or(f.Limit, math.MaxInt32))
}

func scanHistory(rows *sql.Rows, e *history.Entry) error {
	var started, answered, ended int64
	err := rows.Scan(&started, &answered, &ended, &e.ID, &e.Session, &e.Node, &e.User, &e.RealUser, &e.Protocol, &e.Database,
		&e.EngineType, &e.Engine, &e.State, &e.Rows, &e.ErrorClass, &e.Error, &e.Statement)
	e.Started, e.Answered, e.Ended = time.UnixMicro(started), time.UnixMicro(answered), time.UnixMicro(ended)
	return err
}

// TrimHistory implements history.Store.
func (s *Store) TrimHistory(ctx context.Context, before time.Time, keep int) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		var oldestKept int64
		err := tx.QueryRowContext(ctx, `SELECT coalesce((SELECT started FROM history ORDER BY started DESC LIMIT 1 OFFSET $1), 0)`, keep-1).Scan(&oldestKept)
		if err != nil {
			return err
		}
		return change(ctx, tx, nil, `DELETE FROM history WHERE started < $1`, max(oldestKept, before.UnixMicro()))
	})
}
