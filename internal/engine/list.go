package engine

import (
	"maps"
	"slices"
	"strings"
	"time"
)

// State is what an engine is doing.
type State string

// The states of an engine.
const (
	Starting  State = "starting"
	Spare     State = "spare"
	Idle      State = "idle"
	Waiting   State = "waiting" // for memory
	Busy      State = "busy"
	Finishing State = "finishing" // replaced, and ending after its statements
)

// Info describes an engine at one moment.
type Info struct {
	Key         Key // zero for a spare
	PID         int // zero while starting, and if it is not on this host
	State       State
	Started     time.Time
	LastUsed    time.Time // zero for a spare
	Statements  int       // running or waiting
	MemoryLimit int64     // its part of the budget, in bytes; zero unless busy
	Identity    Identity  // of a Spark application
	Node        string    // the host of the node that holds it; a Pool leaves it empty
	NodeID      uint32    // of that node, since nodes may share a host
}

// List describes the tenants' engines in order of key, then the spares.
func (p *Pool) List() []Info {
	p.mu.Lock()
	defer p.mu.Unlock()
	// One view of the budget, so that the limits listed never add up to more than it.
	grants := p.budget.grants()
	slots := slices.AppendSeq(slices.Clone(p.stale), maps.Values(p.tenants))
	slices.SortStableFunc(slots, func(a, b *slot) int {
		return strings.Compare(a.key.String(), b.key.String())
	})
	list := make([]Info, 0, len(slots)+len(p.spares))
	for _, sl := range append(slots, p.spares...) {
		info := Info{Key: sl.key, State: Starting, Started: sl.started, LastUsed: sl.lastUsed, Statements: sl.statements}
		launched := isClosed(sl.launched)
		if sl.dead() {
			continue
		}
		if launched {
			grant, asked := grants[sl.account]
			info.PID, info.MemoryLimit = sl.engine.PID(), grant
			if app, ok := sl.engine.(Application); ok {
				info.Identity = app.Identity()
			}
			switch {
			case sl.key == Key{}:
				info.State = Spare
			case p.tenants[sl.key] != sl:
				info.State = Finishing
			case sl.statements == 0:
				info.State = Idle
			case asked && grant == 0:
				info.State = Waiting
			default:
				info.State = Busy
			}
		}
		list = append(list, info)
	}
	return list
}
