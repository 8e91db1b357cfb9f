package session

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/inari/inari/internal/audit"
	"github.com/inari/inari/internal/identity"
	"github.com/inari/inari/internal/sql/sqlerr"
)

const drainPoll = 20 * time.Millisecond

// Manager holds a node's sessions.
type Manager struct {
	backend      Backend
	origin       origin
	config       atomic.Pointer[Config]
	reconfigured chan struct{} // wakes the sweeper
	spooled      atomic.Int64  // bytes in all spools

	stop    context.CancelFunc
	workers sync.WaitGroup // the sweeper, and each operation's work

	mu         sync.RWMutex // guards what follows, and each Session's operations
	sessions   map[[16]byte]*Session
	operations map[[16]byte]*Operation
	quota      quota
	draining   bool
	closed     bool
}

// NewManager returns a Manager, which the caller must Close.
func NewManager(backend Backend, config Config) *Manager {
	ctx, stop := context.WithCancel(context.Background())
	m := &Manager{
		backend:      backend,
		origin:       newOrigin(config.Node),
		reconfigured: make(chan struct{}, 1),
		stop:         stop,
		sessions:     map[[16]byte]*Session{},
		operations:   map[[16]byte]*Operation{},
		quota:        quota{},
	}
	m.config.Store(config.withDefaults())
	m.workers.Go(func() { m.sweep(ctx) })
	return m
}

// Reconfigure gives every session new limits; the Node stays as it was. A lower limit ends
// nothing but what is idle: statements under way keep the limits that they began with.
func (m *Manager) Reconfigure(config Config) {
	m.config.Store(config.withDefaults())
	select {
	case m.reconfigured <- struct{}{}:
	default:
	}
}

func (m *Manager) log() *slog.Logger { return m.config.Load().Logger }

// Open opens a session. It starts no engine.
func (m *Manager) Open(ctx context.Context, c Client) (*Session, error) {
	handle := m.origin.newHandle()
	c.Identity.User, c.SessionID = cmp.Or(c.Identity.User, identity.Anonymous), handle.String()
	runner, err := m.backend.Open(ctx, c)
	if err != nil {
		err = asSQLError(err)
		fault, _ := errors.AsType[*sqlerr.Error](err)
		m.turnedAway(c, "open a session", errors.New(fault.Class.Name)) // the message may quote a setting
		return nil, err
	}
	s := &Session{
		manager:    m,
		handle:     handle,
		user:       runner.Describe().User,
		owner:      c.Identity,
		protocol:   c.Protocol,
		version:    c.Version,
		opened:     time.Now(),
		runner:     runner,
		operations: map[*Operation]struct{}{},
	}
	s.activity.touch()
	// Admission comes last, so that no failure can leave a place taken.
	if err := m.admit(s); err != nil {
		runner.Close()
		m.log().Warn("session refused", "user", s.user, "address", s.owner.Address, "reason", err)
		m.turnedAway(c, "open a session", err)
		return nil, err
	}
	m.log().Debug("session opened", "session", c.SessionID, "user", s.user, "address", s.owner.Address)
	return s, nil
}

// turnedAway audits a request that never became a statement, and so is recorded nowhere else.
func (m *Manager) turnedAway(c Client, what string, why error) {
	m.config.Load().Audit.Record(audit.Event{Kind: audit.Request, Who: c.Identity, Protocol: c.Protocol, Session: c.SessionID, What: what, Err: why})
}

func (m *Manager) admit(s *Session) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.draining {
		return shuttingDown()
	}
	config := m.config.Load()
	if len(m.sessions) >= config.MaxSessions {
		return sqlerr.LimitExceeded.New("Connection limit of the server reached (limit: %d)", config.MaxSessions)
	}
	if err := m.quota.take(config, s.user, s.owner.Address); err != nil {
		return err
	}
	m.sessions[s.handle.ID] = s
	return nil
}

// Drain refuses new sessions and operations, and waits until clients have had the
// outcome of those under way. If ctx ends first it returns the cause. Sessions stay
// open until Close.
func (m *Manager) Drain(ctx context.Context) error {
	m.refuseNewWork()
	tick := time.NewTicker(drainPoll)
	defer tick.Stop()
	for slices.ContainsFunc(m.allOperations(), (*Operation).awaited) {
		select {
		case <-tick.C:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

// Close closes every session and waits for their work to stop. It may be called twice.
func (m *Manager) Close() {
	m.mu.Lock()
	m.draining, m.closed = true, true
	m.mu.Unlock()
	for _, op := range m.allOperations() {
		op.abort(Failed, shuttingDown())
	}
	for _, s := range m.allSessions() {
		s.Close()
	}
	m.stop()
	m.workers.Wait()
}

func (m *Manager) refuseNewWork() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.draining = true
}

func (m *Manager) sweep(ctx context.Context) {
	for {
		select {
		case <-time.After(m.config.Load().sweepInterval()):
			m.closeIdle(time.Now())
		case <-m.reconfigured:
		case <-ctx.Done():
			return
		}
	}
}

func (m *Manager) closeIdle(now time.Time) {
	config := m.config.Load()
	for _, op := range m.allOperations() {
		if op.activity.idle(now) >= config.OperationIdleTimeout {
			m.log().Info("closing idle operation", "operation", op.handle.String(), "user", op.session.user)
			op.Close()
		}
	}
	for _, s := range m.allSessions() {
		if s.activity.idle(now) >= config.IdleTimeout && !slices.ContainsFunc(s.openOperations(), (*Operation).running) {
			m.log().Info("closing idle session", "session", s.handle.String(), "user", s.user)
			s.Close()
		}
	}
}

func (m *Manager) allSessions() []*Session {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return slices.Collect(maps.Values(m.sessions))
}

func (m *Manager) allOperations() []*Operation {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return slices.Collect(maps.Values(m.operations))
}
