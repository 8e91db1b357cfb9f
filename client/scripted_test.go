package client

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/test/bufconn"

	"github.com/inari/inari/internal/frontend/rpc"
	pb "github.com/inari/inari/internal/wire/functionpb"
)

// A world is scripted servers on an in-memory network, under synctest's clock.
type world struct {
	*testing.T
	start time.Time

	mu    sync.Mutex // also guards the fields of every scripted server
	hosts map[string]func(context.Context) (net.Conn, error)
	dials map[string]int
	log   []string // of requests: "a P", "a L3", with ! if authoritative
}

func inWorld(t *testing.T, test func(w *world)) {
	synctest.Test(t, func(t *testing.T) {
		test(&world{T: t, start: time.Now(), hosts: map[string]func(context.Context) (net.Conn, error){}, dials: map[string]int{}})
	})
}

// locked reads or changes the servers once all else has come to rest.
func (w *world) locked(f func()) {
	synctest.Wait()
	w.mu.Lock()
	defer w.mu.Unlock()
	f()
}

func (w *world) dial(ctx context.Context, _, address string) (net.Conn, error) {
	name := strings.TrimSuffix(address, ":"+defaultPort)
	w.mu.Lock()
	w.dials[name]++
	dial := w.hosts[name]
	w.mu.Unlock()
	if dial == nil {
		return nil, syscall.ECONNREFUSED
	}
	return dial(ctx)
}

// vanish makes a host swallow attempts to connect.
func (w *world) vanish(name string) {
	w.locked(func() {
		w.hosts[name] = func(ctx context.Context) (net.Conn, error) {
			<-ctx.Done()
			return nil, ctx.Err()
		}
	})
}

// balance gives each connection to the next backend.
func (w *world) balance(name string, backends ...*scripted) {
	turn := -1
	w.locked(func() {
		w.hosts[name] = func(ctx context.Context) (net.Conn, error) {
			w.mu.Lock()
			turn++
			backend := backends[turn%len(backends)]
			w.mu.Unlock()
			return backend.listener.DialContext(ctx)
		}
	})
}

// client has timeouts of 1 s for an operation, 2 s to connect and 10 s to look up. It uses the hosts in order.
func (w *world) client(hosts string, options ...Option) *Client {
	c, err := New(strings.Fields(hosts), append([]Option{
		WithOperationTimeout(time.Second), WithConnectTimeout(2 * time.Second), WithLookupTimeout(10 * time.Second),
		WithLogger(slog.New(slog.DiscardHandler)), func(s *settings) { s.dialer = w.dial },
	}, options...)...)
	if err != nil {
		w.Fatal(err)
	}
	for i, host := range strings.Fields(hosts) {
		c.hosts.addresses[i] = addressFor(host)
	}
	c.hosts.turn = -1
	w.Cleanup(func() { c.Close() })
	return c
}

func addressFor(name string) string {
	if name == "" {
		return ""
	}
	return name + ":" + defaultPort
}

// want checks which server answers a call, and how the call came to it.
func (w *world) want(c *Client, result string) {
	w.Helper()
	if got, err := c.Execute(w.Context(), "f", ""); got != result || err != nil {
		w.Fatalf("got %q, %v; want %q", got, err, result)
	}
}

func (w *world) wantFailure(c *Client, kind error, text string) {
	w.Helper()
	if got, err := c.Execute(w.Context(), "f", ""); !errors.Is(err, kind) || !strings.Contains(err.Error(), text) {
		w.Fatalf("got %q, %v; want %v with %q", got, err, kind, text)
	}
}

// requests returns the lookups since it was last called.
func (w *world) requests() (log []string) {
	w.locked(func() { log, w.log = w.log, nil })
	return log
}

func (w *world) wantRequests(want string) {
	w.Helper()
	if got := strings.Join(w.requests(), ", "); got != want {
		w.Errorf("the requests were %q, want %q", got, want)
	}
}

func (w *world) wantElapsed(least, most time.Duration) {
	w.Helper()
	if got := time.Since(w.start); got < least || got > most {
		w.Errorf("%v has passed, want %v to %v", got, least, most)
	}
}

// A scripted server takes one step of its script for each lookup of either kind, whatever
// the connection. After the script it serves, unless the last step is "...", which repeats the one before.
//
//	OK    serve            T     never answer              R   reject with TOO_MANY_REQUESTS
//	SLOW  serve in 600 ms  LATE  name node "late" in 1.05 s  >b  redirect to b
//
// Any other step is the name of a failure's kind, or of a gRPC code.
type scripted struct {
	pb.UnimplementedFunctionsServer
	*world
	name     string
	listener *bufconn.Listener
	server   *grpc.Server

	script     []string
	partitions uint32
	owners     []string                   // by partition; none for a lone node
	refuse     func(*pb.Call) *pb.Failure // may turn a call down
	callTime   time.Duration              // how long a call takes
	askedOn    map[net.Addr]bool          // the connections that have carried lookups
	calls      int                        // that have arrived
	workers    map[*pb.Outbox]*pb.Attach  // attached now
	answers    []string                   // from workers
}

// server starts one that owns every function.
func (w *world) server(name, script string, options ...grpc.ServerOption) *scripted {
	s := &scripted{
		world: w, name: name, listener: bufconn.Listen(1 << 16), server: grpc.NewServer(append(rpc.ServerOptions(), options...)...),
		script: strings.Fields(script), owners: []string{name}, askedOn: map[net.Addr]bool{}, workers: map[*pb.Outbox]*pb.Attach{},
	}
	pb.RegisterFunctionsServer(s.server, s)
	go func() { _ = s.server.Serve(numbering{s.listener}) }() // fails only once stopped
	w.Cleanup(s.server.Stop)
	w.locked(func() { w.hosts[name] = s.listener.DialContext })
	return s
}

func (s *scripted) crash() {
	s.locked(func() { delete(s.hosts, s.name) })
	s.server.Stop()
	synctest.Wait()
}

// numbering gives each connection an address of its own.
type numbering struct{ net.Listener }

type numbered struct {
	net.Conn
	remote *net.TCPAddr
}

func (l numbering) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return numbered{conn, new(net.TCPAddr)}, err
}

func (c numbered) RemoteAddr() net.Addr { return c.remote }

func (s *scripted) step(ctx context.Context, request string) (step string, _ *pb.Failure, _ error) {
	s.mu.Lock()
	from, _ := peer.FromContext(ctx)
	s.askedOn[from.Addr], s.log = true, append(s.log, s.name+" "+request)
	if step = "OK"; len(s.script) > 0 {
		if step = s.script[0]; len(s.script) != 2 || s.script[1] != "..." {
			s.script = s.script[1:]
		}
	}
	s.mu.Unlock()
	switch step {
	case "T":
		<-ctx.Done()
		return "", nil, status.FromContextError(ctx.Err()).Err()
	case "R":
		return "", &pb.Failure{Kind: pb.Failure_TOO_MANY_REQUESTS, Message: []byte("too many")}, nil
	case "SLOW":
		time.Sleep(600 * time.Millisecond)
	case "LATE":
		time.Sleep(1050 * time.Millisecond)
	}
	if kind, ok := pb.Failure_Kind_value[step]; ok {
		return "", &pb.Failure{Kind: pb.Failure_Kind(kind), Message: []byte(step)}, nil
	}
	for code := codes.Canceled; code <= codes.Unauthenticated; code++ {
		if step == code.String() {
			return "", nil, status.Error(code, step)
		}
	}
	return step, nil, nil
}

func (s *scripted) Partitions(ctx context.Context, _ *pb.PartitionsRequest) (*pb.PartitionsReply, error) {
	_, failure, err := s.step(ctx, "P")
	s.mu.Lock()
	defer s.mu.Unlock()
	return &pb.PartitionsReply{Partitions: s.partitions, Failure: failure}, err
}

func (s *scripted) Lookup(ctx context.Context, r *pb.LookupRequest) (*pb.LookupReply, error) {
	step, failure, err := s.step(ctx, fmt.Sprint("L", r.Partition, map[bool]string{true: "!"}[r.Authoritative]))
	s.mu.Lock()
	defer s.mu.Unlock()
	switch next, redirect := strings.CutPrefix(step, ">"); {
	case redirect:
		next, authoritative := strings.CutSuffix(next, "!")
		return &pb.LookupReply{Address: addressFor(next), Redirect: true, Authoritative: authoritative}, nil
	case step == "LATE":
		return &pb.LookupReply{Address: addressFor("late")}, nil
	case len(s.owners) == 0:
		return &pb.LookupReply{Failure: failure}, err
	case int(r.Partition) >= len(s.owners):
		return &pb.LookupReply{Failure: &pb.Failure{Kind: pb.Failure_INVALID}}, nil
	}
	return &pb.LookupReply{Address: addressFor(s.owners[r.Partition]), Failure: failure}, err
}

func (s *scripted) List(ctx context.Context, _ *pb.ListRequest) (*pb.ListReply, error) {
	step, _, err := s.step(ctx, "List")
	reply := &pb.ListReply{Functions: []*pb.FunctionStats{{Name: "f", Partitions: 3}}}
	if step != "OK" {
		reply.Missing = []string{step}
	}
	return reply, err
}

type serverStream = grpc.BidiStreamingServer[pb.Batch, pb.Batch]

func converse(stream serverStream, out *pb.Outbox, receive func(*pb.Frame)) error {
	out.Put(pb.ReadyFrame(0))
	go func() {
		for batch, err := stream.Recv(); err == nil; batch, err = stream.Recv() {
			for _, frame := range batch.Frames {
				receive(frame)
			}
		}
		out.Close(nil)
	}()
	return out.Run(stream.Send)
}

// Execute answers with the server's name and the partition, or "forwarded".
func (s *scripted) Execute(stream serverStream) error {
	out := pb.NewOutbox(1 << 20)
	return converse(stream, out, func(frame *pb.Frame) {
		call := frame.GetCall()
		if call == nil {
			return
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		s.calls++
		result, failure := s.name+" forwarded", (*pb.Failure)(nil)
		if call.Direct {
			result = fmt.Sprint(s.name, call.Partition, string(call.Key))
		}
		if s.refuse != nil {
			failure = s.refuse(call)
		}
		time.AfterFunc(s.callTime, func() { out.Put(pb.AnswerFrame(call.Id, result, failure)) })
	})
}

func undelivered(kind pb.Failure_Kind) func(*pb.Call) *pb.Failure {
	return func(*pb.Call) *pb.Failure { return &pb.Failure{Kind: kind, Undelivered: true} }
}

func (s *scripted) Work(stream serverStream) error {
	out := pb.NewOutbox(1 << 20)
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.workers, out)
	}()
	return converse(stream, out, func(frame *pb.Frame) {
		s.mu.Lock()
		defer s.mu.Unlock()
		switch body := frame.Body.(type) {
		case *pb.Frame_Attach:
			s.workers[out] = body.Attach
		case *pb.Frame_Answer:
			s.answers = append(s.answers, string(body.Answer.Result))
		case *pb.Frame_Drain:
			out.Put(pb.DrainFrame())
		}
	})
}

func (s *scripted) tellWorkers(frames ...*pb.Frame) {
	s.locked(func() {
		for out := range s.workers {
			for _, frame := range frames {
				out.Put(frame)
			}
		}
	})
}

func (s *scripted) wantCount(what string, count func() int, want int) {
	s.Helper()
	s.locked(func() {
		s.Helper()
		if got := count(); got != want {
			s.Errorf("%s has %d %s, want %d", s.name, got, what, want)
		}
	})
}

func (s *scripted) wantLookupConnections(n int) {
	s.Helper()
	s.wantCount("lookup connections", func() int { return len(s.askedOn) }, n)
}

func (s *scripted) wantCalls(n int) {
	s.Helper()
	s.wantCount("calls", func() int { return s.calls }, n)
}

func (s *scripted) wantWorkers(n int) {
	s.Helper()
	s.wantCount("workers", func() int { return len(s.workers) }, n)
}
