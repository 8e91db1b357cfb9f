package session

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/inari/inari/internal/identity"
	"github.com/inari/inari/internal/sql/sqlerr"
)

// Session is one client's conversation. It belongs to no connection: a front end
// whose sessions end with theirs closes them itself.
type Session struct {
	manager        *Manager
	handle         Handle
	owner          identity.Identity // who signed in
	user, protocol string
	version        int
	opened         time.Time
	runner         Runner
	activity       activity

	operations map[*Operation]struct{} // guarded by manager.mu; nil once closed
	started    int                     // operations so far; likewise guarded
}

// Handle returns the handle to give the client.
func (s *Session) Handle() Handle { return s.handle }

// User returns who the session acts as.
func (s *Session) User() string { return s.user }

// Owner returns who opened the session.
func (s *Session) Owner() identity.Identity { return s.owner }

// Protocol returns the Client.Protocol that the session was opened with.
func (s *Session) Protocol() string { return s.protocol }

// Version returns the Client.Version that the session was opened with.
func (s *Session) Version() int { return s.version }

// Closed reports whether the session has ended. Asking is not a use of it.
func (s *Session) Closed() bool {
	s.manager.mu.RLock()
	defer s.manager.mu.RUnlock()
	return s.operations == nil
}

// Setting returns the session's value for a key, given without a prefix.
func (s *Session) Setting(key string) (value string, ok bool) { return s.runner.Setting(key) }

// CloseOnDisconnectKey is the setting with which a session chooses.
const CloseOnDisconnectKey = "kyuubi.session.close.on.disconnect"

// Outlives reports whether the session is to stay open once its connection has ended: as it has chosen, or else byDefault.
func (s *Session) Outlives(byDefault bool) bool {
	if value, ok := s.Setting(CloseOnDisconnectKey); ok {
		return strings.EqualFold(value, "false")
	}
	return byDefault
}

// Start begins w and returns at once. Faults of the work itself are in the
// operation's Status.
func (s *Session) Start(w Work) (*Operation, error) {
	op, err := s.start(w)
	if err != nil {
		s.manager.turnedAway(Client{Identity: s.owner, Protocol: s.protocol, SessionID: s.handle.String()}, "start an operation", err)
	}
	return op, err
}

func (s *Session) start(w Work) (*Operation, error) {
	ctx, op := newOperation(s)
	if statement, ok := w.(Statement); ok {
		op.form = statement.Form
	}
	m := s.manager
	m.mu.Lock()
	defer m.mu.Unlock()
	if err := s.checkRoomLocked(); err != nil {
		op.cancel(err)
		return nil, err
	}
	s.operations[op] = struct{}{}
	s.started++
	m.operations[op.handle.ID] = op
	m.workers.Go(func() { op.work(ctx, w) })
	return op, nil
}

func (s *Session) checkRoomLocked() error {
	switch limit := s.manager.config.Load().MaxOperations; {
	case s.manager.draining:
		return shuttingDown()
	case s.operations == nil:
		return MissingSession(s.handle)
	case len(s.operations) >= limit:
		return sqlerr.LimitExceeded.New("The session has %d operations open, which is the limit. Close statements and cursors once they are read.", limit)
	}
	return nil
}

// Run begins w and waits until it is Finished. If it ends otherwise, or ctx ends
// first, Run closes the operation and returns why.
func (s *Session) Run(ctx context.Context, w Work) (*Operation, error) {
	op, err := s.Start(w)
	if err != nil {
		return nil, err
	}
	if _, err := op.Schema(ctx); err != nil {
		op.Close()
		return nil, err
	}
	return op, nil
}

// Close closes the session and its operations. It does not wait for their work to
// stop, and may be called twice.
func (s *Session) Close() {
	m := s.manager
	m.mu.Lock()
	operations := s.operations
	if operations != nil {
		s.operations = nil
		delete(m.sessions, s.handle.ID)
		m.quota.giveBack(s.user, s.owner.Address)
	}
	m.mu.Unlock()
	if operations == nil {
		return
	}
	for op := range operations {
		op.Close()
	}
	s.runner.Close()
	m.log().Debug("session closed", "session", s.handle.String(), "user", s.user)
}

func (s *Session) openOperations() []*Operation {
	s.manager.mu.RLock()
	defer s.manager.mu.RUnlock()
	return slices.Collect(maps.Keys(s.operations))
}
