package server

import (
	"cmp"
	"context"
	"net/http"
	"path/filepath"
	"slices"
	"time"

	"github.com/inari/inari/internal/catalog"
	"github.com/inari/inari/internal/catalog/lake"
	"github.com/inari/inari/internal/catalog/views"
	"github.com/inari/inari/internal/catalog/warehouse"
	"github.com/inari/inari/internal/config"
	"github.com/inari/inari/internal/engine"
	"github.com/inari/inari/internal/engine/duck"
	"github.com/inari/inari/internal/engine/fleet"
	"github.com/inari/inari/internal/frontend/hive"
	"github.com/inari/inari/internal/frontend/iceberg"
	"github.com/inari/inari/internal/policy"
	"github.com/inari/inari/internal/query"
	"github.com/inari/inari/internal/session"
)

// spillFolder starts with an underscore, so that a lake around the data folder skips it.
const spillFolder = "_spill"

// sqlService is the parts that answer SQL.
type sqlService struct {
	engines  *fleet.Fleet
	queries  *query.Service
	sessions *session.Manager
	hive     *hive.Server
	iceberg  http.Handler
}

func (s *Server) buildSQL(ctx context.Context) error {
	files, err := openLake(s.config.Lake)
	if err != nil {
		return err
	}
	db, err := s.openStore(ctx)
	if err != nil {
		return err
	}
	s.policy = policy.NewKeeper(db, s.auth)
	tables, err := s.openWarehouse(db)
	if err != nil {
		return err
	}
	s.buildMonitoring(db)
	s.routing = s.prepareSpark()
	engines, err := s.startEngines(files.Folders(), tables)
	if err != nil {
		return err
	}
	s.closers = append(s.closers, engines.Close)

	queries, err := query.New(catalog.New(files, tables).WithViews(views.New(db)), engines, s.queryConfig(s.config.Session))
	if err != nil {
		return err
	}
	s.onReload(func(config.Config) {}, "session.defaults", "session.user_defaults", "session.restricted", "session.allowed") // which Reload applies first
	endpoints, err := s.openEndpoints(ctx, db, queries)
	if err != nil {
		return err
	}
	sessions, front := s.buildSessions(queries.Backend(endpoints))
	s.sql = &sqlService{engines, queries, sessions, front, iceberg.NewHandler(iceberg.Config{Warehouse: tables, Lake: files, Policy: s.policy, Audit: s.audit, Log: s.log})}
	return nil
}

func (s *Server) queryConfig(c config.Session) query.Config {
	routing := s.routing
	if routing.Allowed = c.Allowed; s.iceberg != nil {
		c.Defaults, c.UserDefaults = s.iceberg.AddTo(c.Defaults, false), s.addIcebergToEach(c.UserDefaults)
	}
	level, _ := engine.ParseShareLevel(string(s.config.Engine.ShareLevel)) // config has checked it
	return query.Config{
		ShareLevel: level, Defaults: c.Defaults, UserDefaults: c.UserDefaults, Restricted: c.Restricted,
		EngineType: engineTypes[s.config.Engine.Type], Spark: routing, Keeper: s.policy, Audit: s.audit,
	}
}

// drain returns when the statements under way, other nodes' too, have finished, or ctx ends.
func (q *sqlService) drain(ctx context.Context) error {
	if err := q.sessions.Drain(ctx); err != nil {
		return err
	}
	return q.engines.Drain(ctx)
}

func openLake(paths map[string]config.Path) (*lake.Lake, error) {
	folders := map[string]string{}
	for database, path := range paths {
		folders[database] = string(path)
	}
	return lake.New(folders)
}

func (s *Server) startEngines(lakes []string, tables *warehouse.Warehouse) (*fleet.Fleet, error) {
	c := s.config.Engine
	launcher, err := duck.NewLauncher(duck.Config{
		ReadDirs:  append(slices.Clip(lakes), tables.Folder()),
		WriteDirs: []string{tables.StagingFolder()},
		TempDir:   filepath.Join(string(s.config.Data), spillFolder),
		MaxTemp:   int64(c.MaxSpill),
		Logger:    s.log,
	})
	if err != nil {
		return nil, err
	}
	applications, err := s.sparkLauncher()
	if err != nil {
		return nil, err
	}
	pool := engine.Config{
		Spares:        int(c.Spares),
		IdleTimeout:   time.Duration(c.IdleTimeout),
		LaunchTimeout: time.Duration(c.LaunchTimeout),
		MaxEngines:    int(c.MaxEngines),
		Memory:        int64(c.Memory),
		MemoryWait:    time.Duration(c.MemoryWait),
		Logger:        s.log,

		Spark:              applications,
		SparkLaunchTimeout: time.Duration(s.config.Spark.LaunchTimeout),
	}
	// A statement outwaits the record of a node that has died.
	patience := max(cmp.Or(pool.LaunchTimeout, engine.DefaultLaunchTimeout), cmp.Or(time.Duration(s.config.Cluster.SessionTimeout), defaultSessionTimeout)*3/2)
	engines := fleet.New(s.node, s.peers, launcher, fleet.Config{Pool: pool, Lake: lakes, Patience: patience})
	engines.Register(s.grpc)
	s.onReload(func(c config.Config) { engines.SetMaxEngines(int(c.Engine.MaxEngines)) }, "engine.max_engines")
	return engines, nil
}
