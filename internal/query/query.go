// Package query owns a statement's path: parse, bind names, check rights, route to DuckDB or
// Spark, execute, commit. It gives sessions their settings and views, and answers SHOW,
// DESCRIBE, SET, USE, GRANT and JDBC's catalog calls itself, without an engine.
package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"github.com/inari/inari/internal/audit"
	"github.com/inari/inari/internal/catalog"
	"github.com/inari/inari/internal/engine"
	"github.com/inari/inari/internal/identity"
	"github.com/inari/inari/internal/policy"
	"github.com/inari/inari/internal/query/setting"
	"github.com/inari/inari/internal/session"
)

// Engines runs statements on the engine of a share key. An *engine.Pool is one.
type Engines interface {
	Execute(ctx context.Context, key engine.Key, s engine.Statement) (engine.Rows, error)
	// End ends the engine of key, if there is one.
	End(key engine.Key)
	// Place chooses among a pool of engines for a new session.
	Place(key engine.Key, size int) engine.Key
	// Start waits until the engine of key is ready.
	Start(ctx context.Context, key engine.Key, s engine.Statement) (engine.Identity, error)
	// EndSession frees what the engine of key holds for a session.
	EndSession(key engine.Key, id string)
}

// Config holds the operator's part of sessions' settings. Any field may be left zero.
type Config struct {
	ShareLevel   engine.ShareLevel            // for sessions whose settings name none
	EngineType   setting.Type                 // likewise
	Defaults     map[string]string            // settings of every session
	UserDefaults map[string]map[string]string // by user; they win over Defaults
	// Restricted holds the keys that no client may set. An entry that ends in "*"
	// stands for every key that starts so.
	Restricted []string
	Spark      Spark

	Keeper *policy.Keeper // without one, everybody may do everything
	Audit  audit.Recorder
}

// Service runs the statements of all the sessions and endpoints of a node.
type Service struct {
	catalog     *catalog.Catalog
	engines     Engines
	policy      atomic.Pointer[setting.Policy] // for new sessions
	sparkConfig Spark
	keeper      *policy.Keeper
	trail       audit.Recorder
}

// New returns a Service. It fails if a default is one that a client would be refused.
func New(tables *catalog.Catalog, engines Engines, c Config) (*Service, error) {
	c.Spark.MaxScan = cmp.Or(c.Spark.MaxScan, defaultMaxScan)
	if c.Keeper == nil {
		c.Keeper = policy.NewKeeper(nil, identity.Open{})
	}
	if c.Audit == nil {
		c.Audit = audit.Discard{}
	}
	s := &Service{catalog: tables, engines: engines, sparkConfig: c.Spark, keeper: c.Keeper, trail: c.Audit}
	apply, err := s.Reconfigure(c)
	if err != nil {
		return nil, err
	}
	apply()
	return s, nil
}

// Reconfigure checks c's defaults and lists of keys. apply gives them to the sessions opened from then on.
func (s *Service) Reconfigure(c Config) (apply func(), err error) {
	defaults := map[string]string{}
	if c.ShareLevel != "" {
		defaults[setting.ShareLevel] = string(c.ShareLevel)
	}
	if c.EngineType != "" && c.EngineType != setting.DuckDB {
		defaults[setting.EngineType] = string(c.EngineType)
	}
	maps.Copy(defaults, c.Defaults)
	settings, err := setting.NewPolicy(defaults, c.UserDefaults, c.Restricted)
	if err != nil {
		return nil, fmt.Errorf("session %w", err)
	}
	settings.Allow(c.Spark.Allowed)
	settings.SetSite(c.Spark.Site)
	return func() { s.policy.Store(settings) }, nil
}

// execute starts p. The report may be nil.
func (s *Service) execute(ctx context.Context, key engine.Key, p *prepared, zone *time.Location, report session.Reporter) (*session.Result, error) {
	statement := engine.Statement{SQL: p.sql, FewRows: p.fewRows, Session: p.session, LakeFiles: func() []string { return catalog.LakeFiles(ctx) }}
	if report != nil {
		var announce sync.Once
		statement.Log = report.Log
		statement.Progress = func(fraction float64) {
			announce.Do(func() { // Superset shows progress only after these, which are Hive's words
				report.Log("Total jobs = 1")
				report.Log("Launching Job 1 out of 1")
			})
			report.Progress(fraction)
		}
	}
	rows, err := s.engines.Execute(ctx, key, statement)
	if err != nil {
		return nil, engineFault(err)
	}
	return &session.Result{Schema: session.Schema{Columns: p.columns, Zone: zone}, Rows: rows}, nil
}

func engineFault(err error) error {
	if errors.Is(err, engine.ErrClosed) {
		return session.ShuttingDown.New("The server is shutting down (temporarily_unavailable).")
	}
	return err
}
