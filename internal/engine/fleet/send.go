package fleet

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"google.golang.org/grpc"
	"google.golang.org/grpc/status"

	"github.com/inari/inari/internal/cluster"
	"github.com/inari/inari/internal/engine"
	"github.com/inari/inari/internal/engine/fleet/enginepb"
	"github.com/inari/inari/internal/sql/types"
)

const (
	// maxReplyBytes is above the largest batch that any engine gives.
	maxReplyBytes = 512 << 20
	// pingTime is how long a node that is down has to show that it lives, or lose its statements.
	pingTime = time.Second
)

var errDown = errors.New("it is down")

// A link is one job's stream to the node that holds its key.
type link struct {
	ctx    context.Context // the job's
	to     cluster.Member
	stream enginepb.Engines_ExecuteClient
	// life is the stream's. It lacks the job's deadline, which the other node would report
	// before ctx has its cause.
	life context.Context
	cut  context.CancelCauseFunc
	sent atomic.Bool // the statement may have run
}

// send is offer for another node.
func (f *Fleet) send(ctx context.Context, j *job, to cluster.Member, claim bool) error {
	l := &link{ctx: ctx, to: to}
	l.life, l.cut = context.WithCancelCause(f.ctx)
	f.spawn(func() { f.watch(l) })

	err := l.open(f.client(to), j, claim)
	if err == nil {
		f.holders.Add(j.key, to.ID)
		err = l.run(j, f.statementFor(to.ID, j))
	}
	if err != nil || j.onlyStart {
		l.cut(err)
	}
	return err
}

// watch cuts a link when its job ends, or its node dies or freezes.
func (f *Fleet) watch(l *link) {
	for l.life.Err() == nil {
		changed := f.node.Changed()
		var again <-chan time.Time
		if m, _ := f.node.View().Member(l.to.ID); !m.Up {
			if !l.sent.Load() || !f.answers(l) {
				l.cut(errDown)
			}
			again = time.After(pingTime)
		}
		select {
		case <-changed:
		case <-again:
		case <-l.ctx.Done():
			l.cut(context.Cause(l.ctx))
		case <-l.life.Done():
		}
	}
}

// answers tells a node that has only lost ZooKeeper, and still runs its statements, from one that is gone.
func (f *Fleet) answers(l *link) bool {
	ctx, cancel := context.WithTimeout(l.life, pingTime)
	defer cancel()
	_, err := f.client(l.to).Ping(ctx, &enginepb.Empty{})
	return err == nil
}

// open returns once the node has taken the job and is known to see the same lake.
func (l *link) open(client enginepb.EnginesClient, j *job, claim bool) (err error) {
	var files []string
	if j.statement.LakeFiles != nil {
		files = j.statement.LakeFiles()
	}
	before := convert(files, stampOf)
	limit := askTime + time.Duration(len(files))*stampTime
	impatience := time.AfterFunc(limit, func() { l.cut(fmt.Errorf("it has not answered for %v", limit)) })
	defer impatience.Stop()

	if l.stream, err = client.Execute(l.life, grpc.MaxCallRecvMsgSize(maxReplyBytes)); err != nil {
		return l.broken(err)
	}
	l.order(&enginepb.Order{Kind: &enginepb.Order_Open{Open: &enginepb.Open{
		Key: encodeKey(j.key), Claim: claim, LakeFiles: convert(files, func(path string) []byte { return []byte(path) }),
	}}})
	reply, err := l.receive(engine.Statement{})
	switch theirs := reply.GetAccepted().GetStamps(); {
	case err != nil:
		return err
	case !impatience.Stop() || reply.GetAccepted() == nil || len(theirs) != len(files):
		return l.broken(errOutOfTurn)
	default:
		return compareLakes(files, before, theirs, l.to.Host)
	}
}

func (l *link) run(j *job, s engine.Statement) error {
	l.sent.Store(!j.onlyStart) // to start an engine twice is harmless
	begun, err := l.begin(s, j.onlyStart)
	if err != nil {
		return err
	}
	if j.onlyStart {
		j.identity = decodeIdentity(begun.GetIdentity())
		return nil
	}
	j.rows, err = l.result(s, begun, func(*rows) { l.cut(nil) })
	return err
}

// begin sends a statement, and waits until its engine has started it.
func (l *link) begin(s engine.Statement, onlyStart bool) (*enginepb.Begun, error) {
	l.order(&enginepb.Order{Kind: &enginepb.Order_Run{Run: &enginepb.Run{
		Sql: []byte(s.SQL), FewRows: s.FewRows, Session: encodeSession(s.Session), WantsProgress: s.Progress != nil, OnlyStart: onlyStart,
	}}})
	var unrestored error
	for {
		switch reply, err := l.receive(s); {
		case err != nil && unrestored != nil:
			return nil, unrestored
		case err != nil:
			return nil, err
		case reply.GetBegun() != nil:
			return reply.GetBegun(), nil
		case reply.GetRestore() != nil && s.Session != nil:
			unrestored = s.Session.Restore(l.ctx, l)
			l.order(&enginepb.Order{Kind: &enginepb.Order_Restored{Restored: &enginepb.Restored{Failed: unrestored != nil}}})
		default:
			return nil, l.broken(errOutOfTurn)
		}
	}
}

// Execute runs a statement in the Spark session that is being restored.
func (l *link) Execute(_ context.Context, s engine.Statement) (engine.Rows, error) {
	begun, err := l.begin(s, false)
	if err != nil {
		return nil, err
	}
	return l.result(s, begun, func(r *rows) {
		for r.err == nil { // the stream is still needed, so the rest is read away
			_, _ = r.Next()
		}
	})
}

// order has no error: if the stream is broken, the next receive says why.
func (l *link) order(o *enginepb.Order) {
	if err := sendOrder(l.stream, o); err != nil && !errors.Is(err, io.EOF) {
		l.cut(err)
	}
}

// receive returns the next reply that is not news for s. An end is an error, which is io.EOF if all went well.
func (l *link) receive(s engine.Statement) (*enginepb.Reply, error) {
	for {
		reply, err := l.stream.Recv()
		if err != nil || l.ctx.Err() != nil {
			return nil, l.broken(err)
		}
		switch kind := reply.GetKind().(type) {
		case *enginepb.Reply_Log:
			if s.Log != nil {
				s.Log(string(kind.Log))
			}
		case *enginepb.Reply_Progress:
			if s.Progress != nil {
				s.Progress(kind.Progress)
			}
		case *enginepb.Reply_Refused:
			return nil, &refusal{string(kind.Refused.GetReason()), kind.Refused.GetHolder()}
		case *enginepb.Reply_End:
			return nil, decodeEnd(kind.End)
		default:
			return reply, nil
		}
	}
}

// broken returns the error for a stream that has failed with err.
func (l *link) broken(err error) error {
	l.cut(errors.New(status.Convert(err).Message()))
	switch why := context.Cause(l.life); {
	case l.ctx.Err() != nil:
		return context.Cause(l.ctx)
	case errors.Is(why, engine.ErrClosed):
		return why
	case l.sent.Load():
		return engine.Died.New("Node %s, which holds the engine, was lost while it had the statement: %v.", l.to.Host, why)
	default:
		return refuse("node %s cannot be reached: %v", l.to.Host, why)
	}
}

func (l *link) result(s engine.Statement, begun *enginepb.Begun, end func(*rows)) (engine.Rows, error) {
	r := &rows{link: l, statement: s, end: end}
	if !begun.GetDescribed() {
		return r, nil
	}
	columns, err := decodeFields(begun.GetColumns())
	if err != nil {
		return nil, l.broken(err)
	}
	return described{r, columns}, nil
}

// rows implements engine.Rows.
type rows struct {
	link      *link
	statement engine.Statement
	end       func(*rows)
	err       error // what Next returns from now on
}

func (r *rows) Next() (batch arrow.RecordBatch, err error) {
	if r.err != nil {
		return nil, r.err
	}
	reply, err := r.link.receive(r.statement)
	if err == nil {
		if batch, err = decodeBatch(reply.GetBatch()); err == nil {
			return batch, nil
		}
		err = r.link.broken(err)
	}
	r.err = err
	r.end(r)
	return nil, err
}

func (r *rows) Close() { r.end(r) }

type described struct {
	*rows
	columns []types.Field
}

func (d described) Columns() []types.Field { return d.columns }
