package query

import (
	"context"
	"maps"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/inari/inari/internal/audit"
	"github.com/inari/inari/internal/catalog"
	"github.com/inari/inari/internal/engine"
	"github.com/inari/inari/internal/identity"
	"github.com/inari/inari/internal/query/setting"
	"github.com/inari/inari/internal/session"
	"github.com/inari/inari/internal/sql/sqlerr"
)

// The keys under which JDBC sends the path of its URL.
const (
	useCatalog  = "use:catalog"
	useDatabase = "use:database"
)

// Backend returns what a session.Manager needs. With nil endpoints, the statements
// about them are refused.
func (s *Service) Backend(endpoints Endpoints) session.Backend { return backend{s, endpoints} }

type backend struct {
	*Service
	endpoints Endpoints
}

// runner is one session.
type runner struct {
	backend
	id, user string
	identity identity.Identity // of user, who need not be who signed in
	protocol string
	key      engine.Key
	policy   *setting.Policy // as the session opened
	initial  *setting.Values // what RESET goes back to

	placed placement
	spark  sparkState

	changing sync.Mutex // held by whoever replaces state; never over I/O
	state    atomic.Pointer[state]
}

// state is what a session's statements can change. A statement keeps the one that
// it started with, so a change replaces the whole.
type state struct {
	database string
	settings *setting.Values
	views    views

	pin string // the kind of statement that first left something in Spark alone
	// ownName holds the catalog and database that are current in Spark's own catalog.
	ownName    []string
	useChecked bool      // by Spark
	heldReads  []standIn // that what Spark holds may read
}

func (b backend) Open(ctx context.Context, c session.Client) (session.Runner, error) {
	sent := maps.Clone(c.Settings)
	delete(sent, useCatalog)
	delete(sent, useDatabase)
	rules := b.policy.Load()
	user, settings, err := rules.Connect(c.Identity.User, sent)
	if err != nil {
		return nil, err
	}
	id, err := b.actAs(ctx, c, user)
	if err != nil {
		return nil, err
	}
	user = id.User
	key, err := settings.Engine(user, c.SessionID)
	if err != nil {
		return nil, err
	}
	r := &runner{backend: b, policy: rules, id: c.SessionID, user: user, identity: id, protocol: c.Protocol, key: key, initial: settings, spark: sparkState{turn: make(chan struct{}, 1)}}
	if b.sparkConfig.OwnCatalog && settings.Type() != setting.DuckDB {
		database, use := ownStart(c)
		r.state.Store(&state{database: database, settings: settings, ownName: use})
		return r, nil
	}
	if name := c.Settings[useCatalog]; name != "" {
		if err := catalog.CheckName(name); err != nil {
			return nil, err
		}
	}
	database := catalog.DefaultDatabase
	if name := strings.TrimSpace(c.Settings[useDatabase]); name != "" {
		if database, err = r.firstDatabase(ctx, name); err != nil {
			return nil, err
		}
	}
	r.state.Store(&state{database: database, settings: settings})
	return r, nil
}

// actAs returns the identity of a session that is to be user's.
func (b backend) actAs(ctx context.Context, c session.Client, user string) (identity.Identity, error) {
	if err := b.keeper.Remember(ctx, c.Identity); err != nil {
		return identity.Identity{}, err
	}
	id, err := b.keeper.Users().ActAs(ctx, c.Identity, user)
	if err != nil {
		err = asRefusal(err)
		b.trail.Record(audit.Event{Kind: audit.SignIn, Who: c.Identity, Protocol: c.Protocol, Session: c.SessionID, What: "act as " + user, Err: err, Refused: true})
	}
	return id, err
}

func (r *runner) firstDatabase(ctx context.Context, name string) (database string, err error) {
	if strings.EqualFold(name, catalog.DefaultDatabase) { // JDBC's word for none
		return catalog.DefaultDatabase, nil
	}
	a, err := r.keeper.Fresh(ctx, r.identity)
	if err != nil {
		return "", asRefusal(err)
	}
	return r.shownTo(a).Database(ctx, name)
}

func (r *runner) Run(ctx context.Context, w session.Work, report session.Reporter) (*session.Result, error) {
	ctx = catalog.Track(ctx)
	x := &execution{runner: r, state: *r.state.Load(), report: report}
	switch w := w.(type) {
	case session.Statement:
		return x.statement(ctx, w)
	case session.Preview:
		return x.preview(ctx, w.SQL)
	}
	if err := x.takeAccess(ctx, r.keeper.Fresh); err != nil {
		return nil, err
	}
	switch w := w.(type) {
	case session.Metadata:
		return x.metadata(ctx, w)
	case session.Launch:
		return x.launch(ctx)
	}
	return nil, sqlerr.Internal.New("Unknown work %T.", w)
}

func (r *runner) Setting(key string) (string, bool) { return r.state.Load().settings.Get(key) }

func (r *runner) Describe() session.Description {
	return session.Description{User: r.user, Database: r.state.Load().database, Engine: r.engineName()}
}

// change applies edit to a copy of the state, and keeps that unless edit fails.
func (r *runner) change(edit func(*state) error) error {
	r.changing.Lock()
	defer r.changing.Unlock()
	next := *r.state.Load()
	err := edit(&next)
	if err == nil {
		r.state.Store(&next)
	}
	return err
}
