package session

import (
	"fmt"

	"github.com/inari/inari/internal/audit"
	"github.com/inari/inari/internal/identity"
)

// Session returns the open session that h names, if it is who's, and counts as a use of it.
func (m *Manager) Session(h Handle, who identity.Identity) (*Session, error) {
	m.mu.RLock()
	s := m.sessions[h.ID]
	m.mu.RUnlock()
	switch {
	case m.origin.restartedSince(h):
		return nil, restarted(h)
	case s == nil || !s.handle.admits(h) || !s.answersTo(who):
		return nil, MissingSession(h)
	}
	s.activity.touch()
	return s, nil
}

// Operation returns the open operation that h names, if it is who's.
func (m *Manager) Operation(h Handle, who identity.Identity) (*Operation, error) {
	m.mu.RLock()
	op, closed := m.operations[h.ID], m.closed
	m.mu.RUnlock()
	switch {
	case m.origin.restartedSince(h):
		return nil, restarted(h)
	case op == nil && closed:
		return nil, shuttingDown() // for a client that was between two polls
	case op == nil || !op.handle.admits(h) || !op.session.answersTo(who):
		return nil, MissingOperation(h)
	}
	return op, nil
}

// Resume returns the open session that h names, to whoever holds its secret, and counts as a use of it.
// It is for a front end that hands a signed-in client the handle in place of its credentials.
func (m *Manager) Resume(h Handle) (*Session, error) {
	s, err := m.SessionByID(h.ID)
	if err != nil {
		return nil, err
	}
	return m.Session(h, s.owner)
}

// SessionByID finds an open session by what listings show. The caller decides who may have it.
func (m *Manager) SessionByID(id [16]byte) (*Session, error) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	if s := m.sessions[id]; s != nil {
		return s, nil
	} else if h := (Handle{ID: id}); m.origin.restartedSince(h) {
		return nil, restarted(h)
	}
	return nil, MissingSession(Handle{ID: id})
}

// OperationByID is SessionByID for an operation.
func (m *Manager) OperationByID(id [16]byte) (*Operation, error) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	if op := m.operations[id]; op != nil {
		return op, nil
	} else if h := (Handle{ID: id}); m.origin.restartedSince(h) {
		return nil, restarted(h)
	}
	return nil, MissingOperation(Handle{ID: id})
}

// answersTo reports whether who signed in as the session's opener did. Whom the session acts
// as has no claim on it, and nor has an admin.
func (s *Session) answersTo(who identity.Identity) bool {
	if provenName(who) == provenName(s.owner) {
		return true
	}
	s.manager.config.Load().Audit.Record(audit.Event{
		Kind: audit.Request, Who: who, Protocol: s.protocol, Session: s.handle.String(), What: "use a handle",
		Refused: true, Err: fmt.Errorf("the session was opened by %s", s.owner.RealUser()),
	})
	return false
}

// provenName is empty for all who were not checked: a name that is only claimed tells nobody apart.
func provenName(who identity.Identity) string {
	if who.Method == identity.Unchecked {
		return ""
	}
	return who.RealUser()
}
