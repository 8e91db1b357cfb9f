// Package fleet gives each share key one engine across all the nodes of a cluster.
//
// The ring says where an engine is launched. The node that launches it first claims the
// key's record, and holds that for as long as the engine lives, so a ring change moves and
// doubles nothing. Other nodes remember who holds a key and send their statements there.
package fleet

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"google.golang.org/grpc"

	"github.com/inari/inari/internal/cluster"
	"github.com/inari/inari/internal/engine"
	"github.com/inari/inari/internal/engine/fleet/enginepb"
)

const (
	// rememberedKeys bounds the memory of where engines are. A forgotten one is looked for again.
	rememberedKeys = 1 << 16
	// askTime bounds a question to another node that needs no engine.
	askTime = 3 * time.Second
)

// Peers connects to other nodes. A *peer.Pool is one.
type Peers interface {
	Conn(cluster.Member) *grpc.ClientConn
}

// Config tunes a Fleet.
type Config struct {
	Pool engine.Config // of this node's engines; the fleet sets its Permit
	Lake []string      // the folders of this node's lake
	// Patience is how long a statement waits for a node that will take it. The default is a minute.
	Patience time.Duration
}

// Fleet runs statements on the engine of their key, wherever that is.
type Fleet struct {
	node     *cluster.Node
	peers    Peers
	pool     *engine.Pool
	lake     []string
	patience time.Duration
	log      *slog.Logger
	holders  *lru.Cache[engine.Key, uint32] // other nodes, last known to hold a key

	ctx    context.Context
	cancel context.CancelCauseFunc
	wg     sync.WaitGroup

	mu       sync.Mutex // the pool takes it while holding its own, so never call the pool under it
	holds    map[engine.Key]*hold
	sessions map[string]berth // by the id of a session that uses Spark
	guests   int              // statements of other nodes
	deserted chan struct{}    // closed when guests falls to zero
}

// New returns a fleet, which starts its spares and takes in the Spark applications that
// have outlived this node's last run.
func New(node *cluster.Node, peers Peers, launcher engine.Launcher, c Config) *Fleet {
	f := &Fleet{
		node: node, peers: peers, lake: c.Lake, patience: cmp.Or(c.Patience, time.Minute),
		log: cmp.Or(c.Pool.Logger, slog.Default()), holds: map[engine.Key]*hold{}, sessions: map[string]berth{},
	}
	f.holders, _ = lru.New[engine.Key, uint32](rememberedKeys) // fails only on a size below one
	f.ctx, f.cancel = context.WithCancelCause(context.Background())
	c.Pool.Permit = f.permit
	f.pool = engine.NewPool(launcher, c.Pool)
	if keeper, ok := c.Pool.Spark.(engine.Keeper); ok {
		for _, key := range keeper.Survivors() {
			f.wg.Go(func() { f.adopt(key, keeper) })
		}
	}
	return f
}

// Execute runs s on the engine of key. It never sends s to a second engine once one may have seen it.
func (f *Fleet) Execute(ctx context.Context, key engine.Key, s engine.Statement) (engine.Rows, error) {
	j := job{key: key, statement: s}
	err := f.dispatch(ctx, &j)
	return j.rows, err
}

// Start waits until the engine of key is ready, starting it if need be.
func (f *Fleet) Start(ctx context.Context, key engine.Key, s engine.Statement) (engine.Identity, error) {
	j := job{key: key, statement: s, onlyStart: true}
	err := f.dispatch(ctx, &j)
	return j.identity, err
}

// Place is engine.Choose among the engines of all nodes.
func (f *Fleet) Place(key engine.Key, size int) engine.Key { return engine.Choose(key, size, f.List) }

// End ends the engine of a key at level Connection, which is always on its session's node.
func (f *Fleet) End(key engine.Key) { f.pool.End(key) }

// SetMaxEngines changes this node's limit.
func (f *Fleet) SetMaxEngines(n int) { f.pool.SetMaxEngines(n) }

// Stop ends the engine that this node has for a key, without waiting. Its statements fail,
// and the log says why. If that is nil they finish first.
func (f *Fleet) Stop(key engine.Key, why error) {
	if why == nil {
		f.pool.Retire(key)
	} else {
		f.pool.Evict(key, why)
	}
}

// Local describes this node's engines.
func (f *Fleet) Local() []engine.Info { return on(f.node.Self(), f.pool.List()) }

// Count returns how many engines this node has, without the spares.
func (f *Fleet) Count() int {
	return len(slices.DeleteFunc(f.pool.List(), func(e engine.Info) bool { return e.Key == engine.Key{} }))
}

// Drain waits for the statements that this node runs for others, or until ctx ends.
// A node marked as draining hands over each engine that they ask for.
func (f *Fleet) Drain(ctx context.Context) error {
	f.mu.Lock()
	guests, deserted := f.guests, f.deserted
	f.mu.Unlock()
	if guests == 0 {
		return nil
	}
	select {
	case <-deserted:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Close closes the pool and gives up this node's records. It may be called twice.
func (f *Fleet) Close() {
	f.pool.Close()
	f.mu.Lock()
	f.cancel(engine.ErrClosed)
	f.mu.Unlock()
	f.wg.Wait()
}

// spawn runs work in a goroutine that Close waits for, unless the fleet has been closed.
func (f *Fleet) spawn(work func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.ctx.Err() == nil {
		f.wg.Go(work)
	}
}

func (f *Fleet) client(m cluster.Member) enginepb.EnginesClient {
	return enginepb.NewEnginesClient(f.peers.Conn(m))
}
