package query

import (
	"context"
	"errors"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/inari/inari/internal/engine"
	"github.com/inari/inari/internal/policy"
	"github.com/inari/inari/internal/session"
	"github.com/inari/inari/internal/sql/sqlerr"
)

// harmless are the classes whose messages are the gateway's own, and hold nothing of any row.
var harmless = []sqlerr.Class{policy.Denied, engine.LaunchFailed, engine.Died, session.ShuttingDown}

// withhold keeps only the class of an error. A barrier keeps the user's own expressions from
// hidden values, but a filter, a mask, a view or the reading of a file can still fail on one.
func withhold(err error) error {
	fault, ok := errors.AsType[*sqlerr.Error](err)
	if !ok || slices.Contains(harmless, fault.Class) {
		return err
	}
	return fault.Class.New("The details are withheld, because they might show data that you may not see.")
}

func (x *execution) withholdIfNeeded(err error) error {
	if x.withheld {
		return withhold(err)
	}
	return err
}

// withholding is withhold for a result, whose rows may yet fail.
func withholding(ctx context.Context, result *session.Result, err error) (*session.Result, error) {
	rows := withheldRows{ctx: ctx}
	if err != nil {
		return nil, rows.fault(err)
	}
	if result.Rows != nil {
		rows.Rows = result.Rows
		result.Rows = rows
	}
	return result, nil
}

type withheldRows struct {
	engine.Rows
	ctx context.Context
}

func (r withheldRows) Next() (arrow.RecordBatch, error) {
	batch, err := r.Rows.Next()
	return batch, r.fault(err)
}

// fault lets a cancel or a timeout speak for itself.
func (r withheldRows) fault(err error) error {
	if cause := context.Cause(r.ctx); cause != nil && errors.Is(err, cause) {
		return err
	}
	return withhold(err)
}
