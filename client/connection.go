package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/status"

	pb "github.com/inari/inari/internal/wire/functionpb"
)

// idleTimeout closes an unused lookup connection before a firewall would forget it in silence.
const idleTimeout = 2 * time.Minute

var errNoGreeting = errors.New("it closed the connection without a greeting: it is still starting, or that port needs TLS")

func silentFor(d time.Duration) error { return fmt.Errorf("no answer within %v", d) }

// connect returns once a server has greeted a new connection. One that breaks is replaced
// and not reused, so that gRPC's own backoff never delays a retry.
func (c *Client) connect(ctx context.Context, address string) (*grpc.ClientConn, error) {
	if c.open.Err() != nil {
		return nil, errClosed
	}
	t := &transport{TransportCredentials: insecure.NewCredentials(), dialer: c.dialer}
	if c.tls != nil {
		t.TransportCredentials = credentials.NewTLS(c.tls)
	}
	options := []grpc.DialOption{
		grpc.WithContextDialer(t.dial),
		grpc.WithTransportCredentials(t),
		grpc.WithStaticStreamWindowSize(pb.Window),
		grpc.WithStaticConnWindowSize(pb.Window),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: pb.PingAfter, Timeout: pb.PingTimeout}),
		grpc.WithIdleTimeout(idleTimeout),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(pb.MaxMessage), grpc.ForceCodecV2(pb.Codec())),
		// Left alone, gRPC would give up first on a connect timeout above 20 seconds.
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: backoff.DefaultConfig, MinConnectTimeout: 2 * c.connectTimeout}),
	}
	if c.signIn != nil {
		options = append(options, grpc.WithPerRPCCredentials(c.signIn))
	}
	conn, err := grpc.NewClient("passthrough:///"+address, options...)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, c.connectTimeout, silentFor(c.connectTimeout))
	defer cancel()
	for state := connectivity.Idle; state != connectivity.Ready; state = conn.GetState() {
		conn.Connect()
		if state == connectivity.TransientFailure {
			conn.Close()
			return nil, t.cause()
		}
		if !conn.WaitForStateChange(ctx, state) {
			conn.Close()
			return nil, context.Cause(ctx)
		}
	}
	return conn, nil
}

// A transport notes why dialling failed, which gRPC buries in text of its own.
type transport struct {
	credentials.TransportCredentials
	dialer  func(ctx context.Context, network, address string) (net.Conn, error)
	failure atomic.Pointer[error]
}

func (t *transport) dial(ctx context.Context, address string) (net.Conn, error) {
	socket, err := t.dialer(ctx, "tcp", address)
	if op, ok := errors.AsType[*net.OpError](err); ok {
		err = op.Err
	}
	t.failure.Store(&err)
	return socket, err
}

func (t *transport) ClientHandshake(ctx context.Context, name string, raw net.Conn) (net.Conn, credentials.AuthInfo, error) {
	socket, info, err := t.TransportCredentials.ClientHandshake(ctx, name, raw)
	if err != nil {
		t.failure.Store(new(fmt.Errorf("TLS handshake: %w", err)))
	}
	return socket, info, err
}

func (t *transport) cause() error {
	if err := t.failure.Load(); err != nil && *err != nil {
		return *err
	}
	return errNoGreeting
}

// explain rids an error of gRPC's wording, and marks it if no retry can help.
func (c *Client) explain(err error) error {
	if c.open.Err() != nil {
		return errClosed
	}
	if errors.Is(err, io.EOF) {
		return errors.New("the server closed the connection")
	}
	s, ok := status.FromError(err)
	if !ok || err == nil {
		return err
	}
	switch s.Code() {
	case codes.Unauthenticated:
		return &finalError{ErrUnauthenticated, s.Message()}
	case codes.PermissionDenied:
		return &finalError{ErrDenied, s.Message()}
	case codes.InvalidArgument, codes.NotFound, codes.Unimplemented:
		return &finalError{ErrInvalid, s.Message()}
	}
	return errors.New(s.Message())
}
