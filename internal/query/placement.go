package query

import (
	"sync"

	"github.com/inari/inari/internal/engine"
	"github.com/inari/inari/internal/query/setting"
)

// placement holds the keys of a session's engines, each chosen when it is first needed.
type placement struct {
	mu   sync.Mutex
	keys map[engine.Type]engine.Key
}

// place returns the key of the session's engine of type t, for a statement about to run.
func (r *runner) place(t engine.Type) engine.Key {
	r.placed.mu.Lock()
	defer r.placed.mu.Unlock()
	key, chosen := r.placed.keys[t]
	if !chosen {
		key = r.engines.Place(r.key.On(t), r.initial.PoolSize())
		if r.placed.keys == nil {
			r.placed.keys = map[engine.Type]engine.Key{}
		}
		r.placed.keys[t] = key
	}
	return key
}

// placedOn is place for listings: it chooses nothing.
func (r *runner) placedOn(t engine.Type) (key engine.Key, chosen bool) {
	r.placed.mu.Lock()
	defer r.placed.mu.Unlock()
	if key, chosen = r.placed.keys[t]; !chosen {
		key = r.key.On(t)
	}
	return key, chosen
}

// engineName is the session's Spark engine if it uses one, and otherwise its DuckDB.
func (r *runner) engineName() string {
	key, chosen := r.placedOn(engine.Spark)
	if !chosen && r.initial.Type() != setting.Spark {
		key, _ = r.placedOn(engine.DuckDB)
	}
	return key.String()
}

func (r *runner) Close() {
	if r.key.Level == engine.Connection {
		r.engines.End(r.key)
		r.engines.End(r.key.On(engine.Spark))
	} else if key, chosen := r.placedOn(engine.Spark); chosen {
		r.engines.EndSession(key, r.id)
	}
}
