package fleet

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/inari/inari/internal/cluster"
	"github.com/inari/inari/internal/engine"
	"github.com/inari/inari/internal/engine/fleet/enginepb"
)

// Silent is the state of the one entry, with no key, that stands for a node that is up and
// does not list its engines.
const Silent engine.State = "unreachable"

// List describes the engines of all nodes that are up: the tenants' in order of key, then the spares.
func (f *Fleet) List() []engine.Info {
	self, members := f.node.Self(), f.node.View().Members()
	lists := make([][]engine.Info, len(members))
	var asking sync.WaitGroup
	for i, m := range members {
		if m.Up && m.ID != self.ID {
			asking.Go(func() { lists[i] = on(m, f.listAt(m)) })
		}
	}
	asking.Wait()
	all := slices.Concat(append(lists, f.Local())...)
	slices.SortStableFunc(all, func(a, b engine.Info) int {
		if (a.Key == engine.Key{}) != (b.Key == engine.Key{}) {
			return strings.Compare(b.Key.String(), a.Key.String())
		}
		return cmp.Or(strings.Compare(a.Key.String(), b.Key.String()), strings.Compare(a.Node, b.Node))
	})
	return all
}

func (f *Fleet) listAt(m cluster.Member) []engine.Info {
	ctx, cancel := context.WithTimeout(f.ctx, askTime)
	defer cancel()
	reply, err := f.client(m).List(ctx, &enginepb.Empty{})
	if err != nil {
		return []engine.Info{{State: Silent}}
	}
	return convert(reply.GetEngines(), decodeInfo)
}

func on(m cluster.Member, list []engine.Info) []engine.Info {
	for i := range list {
		list[i].Node, list[i].NodeID = m.Host, m.ID
	}
	return list
}
