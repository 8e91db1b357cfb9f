package query

import (
	"time"

	"github.com/inari/inari/internal/sql/bind"
	"github.com/inari/inari/internal/sql/duckgen"
	"github.com/inari/inari/internal/sql/plan"
	"github.com/inari/inari/internal/sql/typecheck"
)

// translate types a query and writes it for the embedded engine.
func translate(bound *bind.Bound, in scope) (*prepared, error) {
	q, err := typecheck.Query(bound, in.env())
	if err != nil {
		return nil, err
	}
	return &prepared{bound: bound, scans: q.Scans, columns: q.Columns(), sql: duckgen.Query(q)}, nil
}

func (in scope) env() plan.Env {
	return plan.Env{User: in.user, Database: in.database, Zone: in.zone, Now: time.Now(), Legacy: in.legacy, Params: in.params, Wanted: in.wanted}
}
