package duck

import (
	"bufio"
	"context"
	"io"
	"os"
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/inari/inari/internal/sql/duckgen"
	"github.com/inari/inari/internal/sql/sqlerr"
)

// call is the gateway's end of one request. As an ipc.MessageReader it gives the result's Arrow stream.
type call struct {
	ipc.MessageReader
	client   *client
	ctx      context.Context
	hangUp   context.CancelCauseFunc
	release  func() // leaves the socket to the next call
	socket   *os.File
	frames   *bufio.Reader
	progress func(float64)
	end      error // io.EOF or a failure, once it has ended

	// passed is the engine's end. macOS may take a socket for garbage that is only on its way.
	passed *os.File
}

func (c *client) call(ctx context.Context, kind frameKind, body string) (_ *call, err error) {
	if len(body) > maxMessageBytes {
		return nil, sqlerr.LimitExceeded.New("The statement's translation takes %d bytes; the limit is %d.", len(body), maxMessageBytes)
	}
	ours := c.spare.Swap(nil)
	var theirs *os.File
	if ours == nil {
		if ours, theirs, err = socketPair(); err != nil {
			return nil, err
		}
		err = passCall(c.socket, theirs, c.silenceLimit)
	}
	k := &call{client: c, socket: ours, passed: theirs, frames: bufio.NewReader(ours)}
	k.MessageReader = ipc.NewMessageReader(k.frames, ipc.WithBodySizeLimit(maxMessageBytes))
	k.ctx, k.hangUp = context.WithCancelCause(ctx)
	unwatch := context.AfterFunc(c.life, func() { k.hangUp(c.Err()) })
	keepOpen := context.AfterFunc(k.ctx, func() {
		unwatch()
		ours.Close()
		theirs.Close() // which may be nil
	})
	k.release = func() {
		if keepOpen() {
			unwatch()
			c.keepSpare(ours)
		}
	}
	if err == nil {
		_ = ours.SetWriteDeadline(time.Now().Add(c.silenceLimit)) // if it is closed, the write tells
		_, err = ours.Write(appendFrame(nil, kind, body))
	}
	if err != nil {
		err = k.silence()
		k.hangUp(err)
		return nil, err
	}
	return k, nil
}

// Message returns the next Arrow message, and reports the progress before it.
func (k *call) Message() (*ipc.Message, error) {
	for k.end == nil {
		_ = k.socket.SetReadDeadline(time.Now().Add(k.client.silenceLimit)) // if it is closed, the read tells
		kind, body, err := readFrame(k.frames, maxErrorBytes)
		if k.passed != nil {
			k.passed.Close()
			k.passed = nil
		}
		switch {
		case err != nil || k.ctx.Err() != nil:
			k.end = k.silence()
		case kind == arrowFrame:
			if message, err := k.MessageReader.Message(); err == nil {
				return message, nil
			}
			k.end = k.silence()
		case kind == progressFrame:
			if fraction, err := strconv.ParseFloat(body, 64); err == nil && k.progress != nil {
				k.progress(fraction)
			}
		case kind == doneFrame:
			k.end = io.EOF
			k.release()
		case kind == pastLimitFrame:
			k.end = sqlerr.LimitExceeded.New("%s", body)
		default:
			k.end = duckgen.ParseError(body)
		}
	}
	return nil, k.end
}

// silence says why the socket failed: the caller left, or the engine has ended or now must.
func (k *call) silence() error {
	if k.ctx.Err() != nil {
		return context.Cause(k.ctx)
	}
	k.client.awaitEnd("it stopped answering")
	return k.client.Err()
}

// outcome returns how the call ended, given the error of the Arrow reader that read it.
func (k *call) outcome(reading error) error {
	if k.end != nil {
		return k.end
	}
	return sqlerr.Internal.New("The engine's result cannot be read: %v", reading)
}
