package query

import (
	"context"
	"crypto/sha256"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/inari/inari/internal/engine"
	"github.com/inari/inari/internal/session"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/syntax"
)

var (
	errStateLost = sqlerr.Class{Name: "ENGINE_SESSION_LOST", State: "58000"}
	errRestored  = errors.New("the Spark session is a new one")
)

// unknown stands for the value of a setting that Spark may or may not have changed.
const unknown = "\x00"

// sparkState is what the gateway knows of a session's Spark session.
type sparkState struct {
	// turn is held from a statement's first step until Spark has analysed it, since
	// steps change what the whole session sees. It guards the next two.
	turn     chan struct{}
	settings map[string]string
	slots    map[string][sha256.Size]byte

	delegating sync.Once
	token      string // Spark reads it once

	mu sync.Mutex // guards the rest
	// journal makes again the definitions that Spark holds, unless some state is beyond it.
	journal      []step
	journalBytes int
	beyond       bool
}

// remember adds a script that has run to the journal.
func (st *sparkState) remember(s *script) {
	st.mu.Lock()
	defer st.mu.Unlock()
	for _, one := range append(slices.Clip(s.steps), s.last) {
		st.journal = append(st.journal, one)
		st.journalBytes += len(one.sql)
	}
	if len(st.journal) > maxViews || st.journalBytes > maxViewBytes {
		st.journal, st.journalBytes, st.beyond = nil, 0, true
	}
}

func (st *sparkState) cannotRestore() {
	st.mu.Lock()
	defer st.mu.Unlock()
	st.beyond = true
}

// runScript brings the Spark session to what s needs, and starts its statement.
func (x *execution) runScript(ctx context.Context, s *script) (*session.Result, error) {
	result, err := x.startScript(ctx, s)
	if !x.withheld {
		return result, err
	}
	if refusal, ok := errors.AsType[analysisFault](err); ok {
		return nil, refusal.error
	}
	return withholding(ctx, result, err)
}

// analysisFault is Spark's refusal of a printed query itself, before it has read a row.
type analysisFault struct{ error }

func (x *execution) startScript(ctx context.Context, s *script) (*session.Result, error) {
	st := &x.spark
	select {
	case st.turn <- struct{}{}:
		defer func() { <-st.turn }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if !x.started && x.why != "" {
		x.report.Log("Running on Spark, because " + sentence(x.why))
	}
	x.started = true

	steps := append(slices.Clip(s.steps), step{settings: s.last.settings})
	key, identity := x.place(engine.Spark), x.sparkSession()
	x.report.RunsOn(key)
	restored := false
	var restoreErr error
	identity.Restore = func(ctx context.Context, fresh engine.Executor) error {
		run := func(sql string) error { return drain(fresh.Execute(ctx, engine.Statement{SQL: sql})) }
		err := x.restore(run)
		if err == nil {
			err = st.apply(steps, run)
		}
		if err == nil {
			err = x.access.CheckUnreplaced(ctx, s.tables)
		}
		restored, restoreErr = err == nil, err
		return err
	}
	// With no Spark session yet, Restore takes the steps. If it turns out to be new
	// half way, the step that found so has run out of order, and is taken again.
	for again := st.slots != nil; again; {
		restored = false
		err := st.apply(steps, func(sql string) error {
			err := drain(x.engines.Execute(ctx, key, engine.Statement{SQL: sql, Session: identity, Log: x.report.Log}))
			if restored {
				return errRestored
			}
			return err
		})
		if again = errors.Is(err, errRestored); err != nil && !again {
			return nil, engineFault(err)
		}
	}
	// Spark finds tables by name, and the wait for the turn, or for a launch, can be long.
	if err := x.access.CheckUnreplaced(ctx, s.tables); err != nil {
		return nil, err
	}
	result, err := x.execute(ctx, key, &prepared{sql: s.last.sql, session: identity}, x.settings.Zone(), x.report)
	if s.opaque {
		delete(st.slots, nowhere.slot)
		for key := range st.settings {
			st.settings[key] = unknown
		}
	}
	if fault, ok := errors.AsType[*sqlerr.Error](err); ok && x.withheld && s.onlyReads && restoreErr == nil && strings.HasPrefix(fault.Class.State, "42") {
		return nil, analysisFault{fault.Class.New("%s", firstLine(fault.Message))} // the plan that follows would show the rules
	} else if err != nil {
		return nil, err
	}
	result.Columns = slices.Clone(result.Rows.(engine.Described).Columns())
	if len(result.Columns) == 0 {
		return done(drain(result.Rows, nil))
	}
	names := strings.NewReplacer(s.names...)
	for i, c := range result.Columns {
		result.Columns[i].Name = names.Replace(c.Name)
	}
	return result, nil
}

// restore readies a new Spark session. If the last held what cannot be made again, the
// statement fails, since it might now mean something else, and the session starts afresh.
func (x *execution) restore(run func(sql string) error) error {
	st := &x.spark
	st.settings, st.slots = map[string]string{}, map[string][sha256.Size]byte{}
	if !x.ownCatalog() {
		st.slots[nowhere.slot] = sha256.Sum256([]byte(nowhere.sql))
	}
	// The gateway has substituted variables, and Spark would let statements read its environment.
	if err := run(setStatement("spark.sql.variable.substitute", "false")); err != nil {
		return err
	}
	st.mu.Lock()
	journal, beyond := st.journal, st.beyond
	st.mu.Unlock()
	cause := ""
	if !beyond {
		err := st.apply(journal, run)
		if fault, ok := errors.AsType[*sqlerr.Error](err); !ok || fault.Class == engine.Died || fault.Class.State == "HY008" || fault.Class.State == "HYT00" {
			return err
		}
		cause = " Making them again failed: " + firstLine(err.Error())
	}
	st.mu.Lock()
	st.journal, st.journalBytes, st.beyond = nil, 0, false
	st.mu.Unlock()
	_ = x.change(func(next *state) error {
		next.pin, next.heldReads, next.views = "", nil, maps.Clone(next.views)
		maps.DeleteFunc(next.views, func(_ string, v *tempView) bool { return v.held })
		return nil
	})
	return errStateLost.New("The session's Spark session has ended, with the variables, cached queries and temporary objects that only Spark held. "+
		"The statement did not run. Make them again, and repeat it.%s", cause)
}

// apply takes the steps whose slots do not hold them yet. A step with no SQL only sets its settings.
func (st *sparkState) apply(steps []step, run func(sql string) error) error {
	for _, one := range steps {
		digest := sha256.Sum256([]byte(one.sql))
		if one.slot != "" && st.slots[one.slot] == digest {
			continue
		}
		if err := st.configure(one.settings, run); err != nil {
			return err
		}
		if one.sql == "" {
			continue
		}
		if err := run(one.sql); err != nil {
			delete(st.slots, one.slot) // it may hold either
			return err
		}
		st.slots[one.slot] = digest
	}
	return nil
}

func (st *sparkState) configure(wanted map[string]string, run func(sql string) error) error {
	if wanted == nil {
		return nil
	}
	keys := slices.AppendSeq(slices.Collect(maps.Keys(st.settings)), maps.Keys(wanted))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		now, isSet := st.settings[key]
		value, keep := wanted[key]
		if isSet == keep && now == value {
			continue
		}
		sql := setStatement(key, value)
		if !keep {
			sql = "RESET " + sqlerr.Quote(key)
		}
		err := run(sql)
		switch fault, _ := errors.AsType[*sqlerr.Error](err); {
		case fault != nil && fault.Class.Name == "CANNOT_MODIFY_STATIC_CONFIG", fault != nil && fault.Class.Name == "CANNOT_MODIFY_CONFIG":
			delete(st.settings, key) // a RESET would fail too
			return err
		case err != nil:
			st.settings[key] = unknown
			return err
		case keep:
			st.settings[key] = value
		default:
			delete(st.settings, key)
		}
	}
	return nil
}

func setStatement(key, value string) string {
	return "SET " + sqlerr.Quote(key) + " = " + sqlerr.Quote(value)
}

// askSpark returns the rows of one of the gateway's own statements.
func (x *execution) askSpark(ctx context.Context, sql string) ([][]string, error) {
	s := x.newScript()
	if err := s.statement(ctx, sql, &syntax.Outline{}); err != nil {
		return nil, err
	}
	result, err := x.runScript(ctx, s)
	if err != nil {
		return nil, err
	}
	return textRows(result)
}
