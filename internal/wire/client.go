package wire

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"syscall"

	"github.com/apache/thrift/lib/go/thrift"
)

// errHungUp wraps no io.EOF, which a reader of rows would take for their end.
var errHungUp = errors.New("the server closed the connection before it had replied")

// ClientConfig says how to talk to a server.
type ClientConfig struct {
	Mode           Mode
	User, Password string      // for SASL, which is always PLAIN
	Limits         Limits      // on replies
	TLS            *tls.Config // nil for none
}

// Client makes calls on one connection. Concurrent calls take turns.
type Client struct {
	socket net.Conn

	mu        sync.Mutex // held for a whole call
	replies   *watchedReader
	transport *transport
	sequence  int32
	broken    error
}

// watchedReader notes the end of its input, which Thrift's errors may keep only as text.
type watchedReader struct {
	io.Reader
	ended bool
}

func (r *watchedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.ended = r.ended || isHangUp(err)
	return n, err
}

// isHangUp covers a reset, which is how a hang-up arrives if the server left something unread.
func isHangUp(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE)
}

// Dial connects to a TCP address and completes any handshake.
func Dial(ctx context.Context, address string, config ClientConfig) (*Client, error) {
	dial := new(net.Dialer).DialContext
	if config.TLS != nil {
		dial = (&tls.Dialer{Config: config.TLS}).DialContext
	}
	socket, err := dial(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	replies := &watchedReader{Reader: socket}
	in := bufio.NewReaderSize(replies, 64<<10)
	c := &Client{socket: socket, replies: replies, transport: newTransport(in, config.Mode, config.Limits)}
	if config.Mode == SASL {
		if err := c.guard(ctx, func() error { return offerPlain(in, socket, config.User, config.Password) }); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// Call implements [thrift.TClient]. A [thrift.TApplicationException] leaves the client
// usable. Any other failure closes it, and so does ctx ending in the middle of the call.
func (c *Client) Call(ctx context.Context, method string, args, result thrift.TStruct) (thrift.ResponseMeta, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.broken != nil {
		return thrift.ResponseMeta{}, c.broken
	}
	if ctx.Err() != nil {
		return thrift.ResponseMeta{}, context.Cause(ctx)
	}
	var exception thrift.TApplicationException
	c.broken = c.guard(ctx, func() (err error) {
		exception, err = c.exchange(ctx, method, args, result)
		return err
	})
	if exception != nil && c.broken == nil {
		return thrift.ResponseMeta{}, exception
	}
	return thrift.ResponseMeta{}, c.broken
}

func (c *Client) exchange(ctx context.Context, method string, args Writer, result Reader) (thrift.TApplicationException, error) {
	t := c.transport
	c.sequence++
	t.beginWrite(ctx, header{method, thrift.CALL, c.sequence})
	if err := args.Write(ctx, t.protocol); err != nil {
		return nil, err
	}
	if _, err := c.socket.Write(t.endWrite()); err != nil {
		return nil, err
	}

	var exception thrift.TApplicationException
	switch h, err := t.beginRead(ctx); {
	case err != nil:
		return nil, fmt.Errorf("no reply to %s: %w", method, err)
	case h.kind == thrift.EXCEPTION:
		exception = thrift.NewTApplicationException(thrift.UNKNOWN_APPLICATION_EXCEPTION, "")
		result = exception
	case h != header{method, thrift.REPLY, c.sequence}:
		return nil, fmt.Errorf("the reply to %s is for another call", method)
	}
	if err := result.Read(ctx, t.protocol); err != nil {
		return nil, err
	}
	return exception, t.endRead()
}

// guard runs I/O that ctx can interrupt, and closes the connection if it fails.
func (c *Client) guard(ctx context.Context, do func() error) error {
	stop := context.AfterFunc(ctx, c.Close)
	err := do()
	if !stop() {
		return context.Cause(ctx)
	}
	if err == nil {
		return nil
	}
	if c.Close(); c.replies.ended || isHangUp(err) {
		return errHungUp
	}
	return err
}

// Close ends the connection and any call in progress. It may be called twice.
func (c *Client) Close() { _ = c.socket.Close() }
