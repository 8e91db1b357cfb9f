package session

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/inari/inari/internal/engine"
	"github.com/inari/inari/internal/sql/sqlerr"
)

// How much of a statement, and of its error, a listing has.
const (
	maxShownBytes      = 8 << 10
	maxShownErrorBytes = 2 << 10
)

// Info is a session as operators see it.
type Info struct {
	Description
	ID                  string
	RealUser            string // who signed in, which for a proxy is not the User
	Address, Protocol   string
	Opened              time.Time
	Idle                time.Duration
	Operations, Running int // open, and of those still at work
	Started             int // operations in all its life
}

// List describes the open sessions, oldest first.
func (m *Manager) List() []Info {
	sessions := m.allSessions()
	list := make([]Info, len(sessions))
	for i, s := range sessions {
		list[i] = s.Info()
	}
	slices.SortFunc(list, func(a, b Info) int { return cmp.Or(a.Opened.Compare(b.Opened), cmp.Compare(a.ID, b.ID)) })
	return list
}

// Info describes s. Asking is not a use of it.
func (s *Session) Info() Info {
	info := Info{
		Description: s.runner.Describe(),
		ID:          s.handle.String(),
		RealUser:    s.owner.RealUser(),
		Address:     s.owner.Address,
		Protocol:    s.protocol,
		Opened:      s.opened,
		Idle:        s.activity.idle(time.Now()),
	}
	s.manager.mu.RLock()
	defer s.manager.mu.RUnlock()
	info.Operations, info.Started = len(s.operations), s.started
	for op := range s.operations {
		if !op.spool.ended() {
			info.Running++
		}
	}
	return info
}

// shown is what a Runner has said of its work.
type shown struct {
	statement   string
	hidesSecret bool
	engine      engine.Key
}

// OperationInfo is an operation as listings and the history show it. It holds no secret.
type OperationInfo struct {
	ID, Session              string
	User, RealUser, Protocol string
	Database                 string
	Statement                string     // empty for other Work
	Engine                   engine.Key // zero if it has needed none
	// State is Running until the last row has been computed. It is Closed if the client left before that.
	State             State
	ErrorClass, Error string
	Progress          float64
	Rows              int64 // computed so far, or changed by a command
	Started           time.Time
	Answered          time.Time // when its client could first fetch, or hear of its failure
	Ended             time.Time
}

// Operations describes the open operations, oldest first.
func (m *Manager) Operations() []OperationInfo {
	var list []OperationInfo
	for _, op := range m.allOperations() {
		list = append(list, op.Info())
	}
	slices.SortFunc(list, func(a, b OperationInfo) int { return cmp.Or(a.Started.Compare(b.Started), cmp.Compare(a.ID, b.ID)) })
	return list
}

// Info describes op. Asking is not a use of it.
func (op *Operation) Info() OperationInfo {
	s := op.session
	op.mu.Lock()
	defer op.mu.Unlock()
	info := OperationInfo{
		ID: op.handle.String(), Session: s.handle.String(),
		User: s.user, RealUser: s.owner.RealUser(), Protocol: s.protocol, Database: op.database,
		Statement: op.shown.statement, Engine: op.shown.engine,
		State: op.outcome.State, Progress: op.status.Progress, Rows: op.spool.rows(),
		Started: op.status.Started, Answered: op.status.Ended, Ended: op.outcome.Ended,
	}
	if changed := op.schema.Changed; changed != nil {
		info.Rows = *changed
	}
	if info.State == Closed {
		return info
	}
	if fault, ok := errors.AsType[*sqlerr.Error](op.outcome.Err); ok {
		if info.ErrorClass, info.Error = fault.Class.Name, fault.Class.Name; !op.shown.hidesSecret {
			info.Error = clip(op.outcome.Err.Error(), maxShownErrorBytes)
		}
	}
	return info
}

// Load counts what a Manager holds.
type Load struct {
	Sessions     map[string]int // by protocol
	Running      int            // operations that are still at work
	SpooledBytes int64
}

// AllSessions counts those of every protocol.
func (l Load) AllSessions() (count int) {
	for _, n := range l.Sessions {
		count += n
	}
	return count
}

// Load costs far less than List.
func (m *Manager) Load() Load {
	load := Load{Sessions: map[string]int{}, SpooledBytes: m.spooled.Load()}
	m.mu.RLock()
	defer m.mu.RUnlock()
	for _, s := range m.sessions {
		load.Sessions[s.protocol]++
	}
	for _, op := range m.operations {
		if !op.spool.ended() {
			load.Running++
		}
	}
	return load
}
