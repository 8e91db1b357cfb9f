package server

import (
	"fmt"
	"net/http"
	"time"

	"github.com/inari/inari/internal/config"
	"github.com/inari/inari/internal/history"
	"github.com/inari/inari/internal/metrics"
	"github.com/inari/inari/internal/session"
	"github.com/inari/inari/internal/store"
)

// monitoring is the part of a Server that tells what it does and has done.
type monitoring struct {
	history *history.Recorder
	metrics *metrics.Metrics
}

// buildMonitoring comes before the sessions, so that it closes after their last statements have ended.
func (s *Server) buildMonitoring(db *store.Store) {
	retention := func(c config.History) history.Retention {
		return history.Retention{Off: !c.Enabled, MaxAge: time.Duration(c.MaxAge), MaxEntries: int(c.MaxEntries)}
	}
	s.history, s.metrics = history.New(db, s.node.Self().Host, retention(s.config.History), s.log), metrics.New(s.version)
	s.closers = append(s.closers, s.history.Close, s.metrics.Close)
	s.onReload(func(c config.Config) { s.history.SetRetention(retention(c.History)) }, "history.enabled", "history.max_age", "history.max_entries")
}

func (m *monitoring) statementEnded(op session.OperationInfo) {
	m.metrics.Ended(op)
	m.history.Add(op)
}

func (s *Server) watchParts() {
	s.metrics.Watch(metrics.Sources{
		Sessions: s.sql.sessions.Load, Engines: s.sql.engines.Local, Functions: s.functions.broker.Totals,
		Ready: s.ready, HistoryDropped: s.history.Dropped,
		Nodes: func() (up, down int) {
			members := s.node.View().Members()
			for _, m := range members {
				if m.Up {
					up++
				}
			}
			return up, len(members) - up
		},
	})
}

// ready does not depend on the store or on ZooKeeper. Their loss would take all nodes out of
// a balancer at once, though each can still do much of its work.
func (s *Server) ready() bool { return !s.draining.Load() }

func (s *Server) readiness(w http.ResponseWriter, r *http.Request) {
	if !s.ready() {
		http.Error(w, "draining", http.StatusServiceUnavailable)
		return
	}
	alive(w, r)
}

func alive(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") }
