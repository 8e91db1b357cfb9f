package hive

import (
	"cmp"
	"context"
	"log/slog"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/apache/thrift/lib/go/thrift"
	hs "github.com/beltran/gohive/hiveserver"
	"google.golang.org/grpc"
	"google.golang.org/grpc/status"

	"github.com/inari/inari/internal/cluster"
	"github.com/inari/inari/internal/session"
	"github.com/inari/inari/internal/wire"
	"github.com/inari/inari/internal/wire/sessionpb"
)

const (
	// errandTimeout bounds opening or closing a session on another node.
	errandTimeout = 5 * time.Second
	// A draining node waits this long for a silent connection whose session it passed on.
	guestSilence = 10 * time.Second
	drainPoll    = 20 * time.Millisecond
)

// Peers connects to the other nodes, on which [Server.RegisterRelay] has been called.
type Peers interface {
	Conn(cluster.Member) *grpc.ClientConn
}

// relay takes calls to the nodes that hold their sessions.
type relay struct {
	node  *cluster.Node
	peers Peers
	log   *slog.Logger

	calls     atomic.Int64 // under way
	guests    atomic.Int64 // sessions on other nodes that depend on a connection to this one
	lastGuest atomic.Int64 // when such a connection last had an answer, in Unix nanoseconds
}

// handleIn returns the handle that a request presents, or the zero one, which names no node.
func handleIn(request any) session.Handle {
	switch r := request.(type) {
	case interface{ GetSessionHandle() *hs.TSessionHandle }:
		return handleOf(r.GetSessionHandle().SessionId)
	case interface{ GetOperationHandle() *hs.TOperationHandle }:
		return handleOf(r.GetOperationHandle().OperationId)
	}
	return session.Handle{}
}

// forward replies with the answer of the node that a request's handle names, if that is another,
// and reports whether it did. If that node gives none, it leaves why in c.lost: the method then
// fails on the handle, and so refuses in its own shape.
func (c *caller) forward(ctx context.Context, call *wire.Call, request thrift.TStruct) bool {
	h := handleIn(request)
	if c.lost = nil; c.relay == nil || h.Node() == 0 || h.Node() == c.relay.node.Self().ID {
		return false
	}
	holder, known := c.relay.node.View().Member(h.Node())
	if !known {
		c.lost = session.Lost.New("The gateway that held %s is not in this cluster, and sessions do not outlive their gateway. Connect again.", h)
		return false
	}
	// A holder that is down is asked too: it may only be cut off from the coordinator.
	result, err := c.ask(ctx, holder, call.Method, request, false)
	if err != nil {
		c.lost = session.Lost.New("The gateway that holds %s, %s, did not answer: %s. If it has stopped, the session has ended with it. Connect again.",
			h, holder, status.Convert(err).Message())
		return false
	}
	if call.Method == "CloseSession" {
		c.forgetGuest(h)
	}
	return call.ReplyBytes(ctx, func(dst []byte) ([]byte, error) { return append(dst, result...), nil }) == nil
}

// ask returns the encoded result of a call made on another node.
func (c *caller) ask(ctx context.Context, to cluster.Member, method string, request thrift.TStruct, disconnected bool) ([]byte, error) {
	c.relay.log.Debug("forwarding a call", "method", method, "to", to.Host)
	c.relay.calls.Add(1)
	defer c.relay.calls.Add(-1)
	defer c.noteGuests()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	return wire.Ask(ctx, method, arguments{request}, func(message []byte) ([]byte, error) {
		stream, err := sessionpb.NewHiveClient(c.relay.peers.Conn(to)).Relay(ctx, grpc.MaxCallRecvMsgSize(math.MaxInt32))
		if err != nil {
			return nil, err
		}
		if err := sessionpb.Send(&sessionpb.Piece{Caller: sessionpb.CallerOf(c.who), Disconnected: disconnected}, message, stream.Send); err != nil {
			return nil, err
		}
		reply, err := stream.CloseAndRecv()
		return reply.GetData(), err
	})
}

// passOn opens a session on another node, if this one is about to stop. It returns nil if not,
// or if no other takes it. The user's place on the ring comes first, as their engine is likely there.
func (c *caller) passOn(ctx context.Context, request *hs.TOpenSessionReq) *hs.TOpenSessionResp {
	if c.relay == nil {
		return nil
	}
	self := c.relay.node.Self()
	if self.State != cluster.Draining && self.State != cluster.Leaving {
		return nil
	}
	for other := range c.relay.node.View().Owners(cmp.Or(c.who.User, request.GetUsername())) {
		if other.ID == self.ID {
			continue
		}
		response, err := c.openOn(ctx, other, request)
		if err != nil || response.Status.GetSqlState() == session.ShuttingDown.State {
			continue
		}
		if response.SessionHandle != nil && c.connected {
			c.guests = append(c.guests, handleOf(response.SessionHandle.SessionId))
			c.noteGuests()
			c.relay.guests.Add(1)
		}
		return response
	}
	return nil
}

func (c *caller) openOn(ctx context.Context, other cluster.Member, request *hs.TOpenSessionReq) (*hs.TOpenSessionResp, error) {
	ctx, cancel := context.WithTimeout(ctx, errandTimeout)
	defer cancel()
	encoded, err := c.ask(ctx, other, "OpenSession", request, false)
	if err != nil {
		return nil, err
	}
	var result hs.TCLIServiceOpenSessionResult
	if err := thrift.NewTDeserializer().Read(ctx, &result, encoded); err != nil {
		return nil, err
	}
	return result.Success, nil
}

func (c *caller) noteGuests() {
	if len(c.guests) > 0 {
		c.relay.lastGuest.Store(time.Now().UnixNano())
	}
}

func (c *caller) forgetGuest(h session.Handle) {
	if i := slices.Index(c.guests, h); i >= 0 {
		c.guests = slices.Delete(c.guests, i, i+1)
		c.relay.guests.Add(-1)
	}
}

// leaveGuests tells other nodes that the connection has ended. A session whose node does
// not hear of it ends when it has been idle too long.
func (c *caller) leaveGuests() {
	for _, h := range c.guests {
		if holder, known := c.relay.node.View().Member(h.Node()); known {
			ctx, cancel := context.WithTimeout(context.Background(), errandTimeout)
			_, _ = c.ask(ctx, holder, "CloseSession", &hs.TCloseSessionReq{SessionHandle: &hs.TSessionHandle{SessionId: identifierOf(h)}}, true)
			cancel()
		}
		c.relay.guests.Add(-1)
	}
}

// Drain waits for the calls that this node has passed to others, and for the binary connections
// whose sessions it has, unless they fall silent. If ctx ends first it returns the cause.
func (s *Server) Drain(ctx context.Context) error {
	for s.relay != nil && s.relay.awaited() {
		select {
		case <-time.After(drainPoll):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

func (r *relay) awaited() bool {
	return r.calls.Load() > 0 || r.guests.Load() > 0 && time.Since(time.Unix(0, r.lastGuest.Load())) < guestSilence
}
