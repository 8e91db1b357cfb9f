package fleet

import (
	"context"
	"errors"
	"io"
	"sync"

	"google.golang.org/grpc"

	"github.com/inari/inari/internal/engine"
	"github.com/inari/inari/internal/engine/fleet/enginepb"
)

// Register lets other nodes use this node's engines. The server must admit only them.
func (f *Fleet) Register(server grpc.ServiceRegistrar) {
	enginepb.RegisterEnginesServer(server, service{fleet: f})
}

type service struct {
	enginepb.UnimplementedEnginesServer
	fleet *Fleet
}

func (s service) Ping(context.Context, *enginepb.Empty) (*enginepb.Empty, error) {
	return &enginepb.Empty{}, nil
}

func (s service) List(context.Context, *enginepb.Empty) (*enginepb.ListReply, error) {
	return &enginepb.ListReply{Engines: convert(s.fleet.pool.List(), encodeInfo)}, nil
}

func (s service) EndSession(_ context.Context, r *enginepb.EndSessionRequest) (*enginepb.Empty, error) {
	s.fleet.pool.EndSession(decodeKey(r.GetKey()), r.GetId())
	return &enginepb.Empty{}, nil
}

func (s service) Supersede(ctx context.Context, r *enginepb.SupersedeRequest) (*enginepb.Empty, error) {
	if h, ok := s.fleet.heldNow(decodeKey(r.GetKey())); ok && h.claim.Epoch() < r.GetEpoch() {
		h.end(errLost)
		return &enginepb.Empty{}, await(ctx, h.unused)
	}
	return &enginepb.Empty{}, nil
}

func (s service) Execute(stream enginepb.Engines_ExecuteServer) error {
	defer s.fleet.admit()()
	g := &guest{fleet: s.fleet, stream: stream}
	j, err := g.start()
	if r := refused(err); r != nil {
		g.reply(&enginepb.Reply{Kind: &enginepb.Reply_Refused{Refused: &enginepb.Refused{Reason: []byte(r.reason), Holder: r.holder}}})
	} else {
		g.answer(j, err)
	}
	// Until the caller hangs up the result may be on its way, and a drain must wait.
	_, _ = stream.Recv()
	return nil
}

// admit counts in a statement of another node.
func (f *Fleet) admit() (leave func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.guests++; f.guests == 1 {
		f.deserted = make(chan struct{})
	}
	return func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		if f.guests--; f.guests == 0 {
			close(f.deserted)
		}
	}
}

// A guest is another node's job.
type guest struct {
	fleet   *Fleet
	stream  enginepb.Engines_ExecuteServer
	sending sync.Mutex
}

// reply has no error: a broken stream ends its context, and that stops the job.
func (g *guest) reply(r *enginepb.Reply) {
	g.sending.Lock()
	defer g.sending.Unlock()
	_ = g.stream.Send(r)
}

func (g *guest) start() (j *job, err error) {
	f, ctx := g.fleet, g.stream.Context()
	defer func() {
		if errors.Is(err, engine.ErrClosed) {
			err = f.refuse("is shutting down")
		}
	}()
	order, err := receiveOrder(g.stream)
	open := order.GetOpen()
	if open == nil {
		return nil, outOfTurn(err)
	}
	key := decodeKey(open.GetKey())
	f.handOver(key)
	unpin, err := f.pin(ctx, key, open.GetClaim() && !f.leaving())
	if err != nil {
		return nil, err
	}
	defer unpin()
	g.reply(&enginepb.Reply{Kind: &enginepb.Reply_Accepted{Accepted: &enginepb.Accepted{Stamps: convert(open.GetLakeFiles(), f.stampInLake)}}})

	if order, err = receiveOrder(g.stream); order.GetRun() == nil {
		return nil, outOfTurn(err)
	}
	j = &job{key: key, onlyStart: order.GetRun().GetOnlyStart()}
	return j, j.runOn(ctx, f.pool, g.statement(order.GetRun()))
}

func (g *guest) statement(run *enginepb.Run) engine.Statement {
	s := engine.Statement{SQL: string(run.GetSql()), FewRows: run.GetFewRows(), Session: decodeSession(run.GetSession())}
	s.Log = func(line string) { g.reply(&enginepb.Reply{Kind: &enginepb.Reply_Log{Log: []byte(line)}}) }
	if run.GetWantsProgress() {
		s.Progress = func(fraction float64) { g.reply(&enginepb.Reply{Kind: &enginepb.Reply_Progress{Progress: fraction}}) }
	}
	if s.Session != nil {
		s.Session.Restore = g.restore
	}
	return s
}

// restore runs what the caller's Restore gives it.
func (g *guest) restore(ctx context.Context, fresh engine.Executor) error {
	g.reply(&enginepb.Reply{Kind: &enginepb.Reply_Restore{Restore: &enginepb.Empty{}}})
	for {
		switch order, err := receiveOrder(g.stream); {
		case order.GetRun() != nil:
			var j job
			j.rows, err = fresh.Execute(ctx, g.statement(order.GetRun()))
			g.answer(&j, err)
		case order.GetRestored() == nil:
			return outOfTurn(err)
		case order.GetRestored().GetFailed():
			return errors.New("the session was not restored") // the caller knows why
		default:
			return nil
		}
	}
}

// answer sends what came of j, or else err.
func (g *guest) answer(j *job, err error) {
	if err == nil {
		err = g.sendResult(j)
	}
	g.reply(&enginepb.Reply{Kind: &enginepb.Reply_End{End: encodeEnd(err)}})
}

func (g *guest) sendResult(j *job) error {
	begun := &enginepb.Begun{Identity: encodeIdentity(j.identity)}
	if d, ok := j.rows.(engine.Described); ok {
		begun.Described, begun.Columns = true, convert(d.Columns(), encodeField)
	}
	g.reply(&enginepb.Reply{Kind: &enginepb.Reply_Begun{Begun: begun}})
	if j.onlyStart {
		return nil
	}
	defer j.rows.Close()
	for {
		batch, err := j.rows.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		data, err := encodeBatch(batch)
		batch.Release()
		if err != nil {
			return err
		}
		g.reply(&enginepb.Reply{Kind: &enginepb.Reply_Batch{Batch: data}}) // waits for a slow reader
	}
}
