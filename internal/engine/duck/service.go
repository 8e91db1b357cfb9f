package duck

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
)

// service is the engine's end of the socket.
type service struct {
	db          *database
	memory      *governor
	cancelGrace time.Duration
}

// serve returns only if the gateway has gone.
func (s *service) serve(socket *net.UnixConn) error {
	for {
		call, err := acceptCall(socket)
		if err != nil {
			return fmt.Errorf("take a call: %w", err)
		}
		go s.answer(call)
	}
}

type request struct {
	kind frameKind
	body string
}

// answer takes a socket's calls in turn. Reading goes on during each, to hear of a hang-up.
func (s *service) answer(socket *os.File) {
	defer socket.Close()
	ctx, cancel := context.WithCancel(context.Background())
	requests := make(chan request)
	go func() {
		defer close(requests)
		defer cancel()
		for frames := bufio.NewReader(socket); ; {
			kind, body, err := readFrame(frames, maxMessageBytes)
			if err != nil {
				return
			}
			requests <- request{kind, body}
		}
	}()
	for r := range requests {
		out := newSender(socket)
		if r.kind == limitFrame {
			limit, _ := strconv.ParseInt(r.body, 10, 64) // the gateway wrote it
			out.end(lastFrame(s.memory.setLimit(ctx, limit)))
		} else {
			out.end(lastFrame(s.run(ctx, r, out)))
		}
	}
}

func (s *service) run(ctx context.Context, r request, out *sender) error {
	defer s.memory.leave()
	if err := s.memory.enter(); err != nil {
		return err
	}
	defer dieUnlessStopped(ctx, s.cancelGrace)()
	err := s.db.use(ctx, func(c connection) error {
		out.follow(c.progress)
		defer out.follow(nil)
		flow := gush{change: s.memory.addGushing}
		defer flow.stop()
		return c.query(r.body, r.kind == fewRowsFrame, func(batch arrow.RecordBatch) error {
			flow.batch(time.Now())
			return out.add(batch)
		})
	})
	if err != nil && strings.HasPrefix(err.Error(), outOfMemory) {
		// What the allocator keeps of this statement would count against the next.
		s.memory.trim()
	}
	return err
}

// dieUnlessStopped ends the engine if stopped is not called soon after ctx ends.
func dieUnlessStopped(ctx context.Context, grace time.Duration) (stopped func()) {
	done := make(chan struct{})
	unwatch := context.AfterFunc(ctx, func() {
		select {
		case <-done:
		case <-time.After(grace):
			die(fmt.Errorf("a cancelled statement was still at work after %v", grace))
		}
	})
	return func() {
		unwatch()
		close(done)
	}
}

func lastFrame(err error) (frameKind, string) {
	if err == nil {
		return doneFrame, ""
	}
	if _, tooLarge := errors.AsType[rowTooLarge](err); tooLarge {
		return pastLimitFrame, err.Error()
	}
	message := err.Error()
	if strings.HasPrefix(message, outOfMemory) {
		// The rest advises settings of DuckDB's, which no user can change.
		message, _, _ = strings.Cut(message, "\n")
	}
	message = strings.ToValidUTF8(message[:min(len(message), maxErrorBytes)], "")
	if strings.HasPrefix(message, "FATAL Error") {
		// DuckDB would refuse every later statement.
		die(errors.New(message))
	}
	return duckDBErrorFrame, message
}
