package server

import (
	"errors"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/inari/inari/internal/config"
)

// reloading is the part of a Server that keeps up with its settings.
type reloading struct {
	given     config.Config // at the start, before anything was added for Spark
	reloaders []reloader
	reread    atomic.Pointer[func() error]
}

// A reloader applies some settings to a part that is running.
type reloader struct {
	apply func(config.Config)
	keys  []string
}

// onReload has apply called, by one goroutine at a time, whenever the settings change. It names the keys
// that it applies; a change to any other is logged as needing a restart. s.config never changes.
func (s *Server) onReload(apply func(config.Config), keys ...string) {
	s.reloaders = append(s.reloaders, reloader{apply, keys})
}

// Reload applies those of the settings that can change while the node runs. After an error none has.
// Calls must not overlap.
func (s *Server) Reload(c config.Config) error {
	applyDefaults, err := s.sql.queries.Reconfigure(s.queryConfig(c.Session))
	if err != nil {
		return err
	}
	if err := s.auth.Reload(c.Auth); err != nil {
		return err
	}
	applyDefaults()
	waiting := s.given.Changed(c)
	for _, r := range s.reloaders {
		r.apply(c)
		waiting = slices.DeleteFunc(waiting, func(key string) bool { return slices.Contains(r.keys, key) })
	}
	if len(waiting) > 0 {
		s.log.Warn("some changed settings need a restart", "keys", strings.Join(waiting, ", "))
	}
	return nil
}

// SetReread says how the node reads its settings again, and gives them to Reload.
func (s *Server) SetReread(reread func() error) { s.reread.Store(&reread) }

// Reread has the node read its settings again now.
func (s *Server) Reread() error {
	if reread := s.reread.Load(); reread != nil {
		return (*reread)()
	}
	return errors.New("the node was started with no file of settings")
}
