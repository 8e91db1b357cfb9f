package rest

import (
	"bufio"
	"context"
	"net/http"
	"slices"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/inari/inari/internal/identity"
	"github.com/inari/inari/internal/wire/sessionpb"
)

// RegisterRelay serves the requests that other nodes pass on. They say who is calling, so
// server must keep the service from everyone else.
func (a *API) RegisterRelay(server grpc.ServiceRegistrar) {
	mux := http.NewServeMux()
	for _, r := range a.Routes() {
		if !r.AdminsOnly {
			mux.Handle(r.Pattern, r.Handler)
		}
	}
	sessionpb.RegisterRestServer(server, relayService{routes: mux})
}

type relayedKey struct{}

// isRelayed reports whether another node has passed r on. It is then answered from what this node has.
func isRelayed(r *http.Request) bool { return r.Context().Value(relayedKey{}) != nil }

type relayService struct {
	sessionpb.UnimplementedRestServer
	routes http.Handler
}

func (s relayService) Relay(stream sessionpb.Rest_RelayServer) (err error) {
	defer func() {
		if fault := recover(); fault != nil { // which is how a handler cuts its reply short
			err = status.Errorf(codes.Aborted, "%v", fault)
		}
	}()
	first, err := stream.Recv()
	if err != nil {
		return err
	}
	request, err := http.ReadRequest(bufio.NewReader(sessionpb.Join(first, stream.Recv)))
	if err != nil {
		return status.Error(codes.InvalidArgument, err.Error())
	}
	ctx := context.WithValue(identity.NewContext(stream.Context(), first.Caller.Identity()), relayedKey{}, true)
	w := &relayedReply{stream: stream, header: http.Header{}}
	s.routes.ServeHTTP(w, request.WithContext(ctx))
	w.WriteHeader(http.StatusOK)
	return nil
}

type relayedReply struct {
	stream sessionpb.Rest_RelayServer
	header http.Header
	begun  bool
}

func (w *relayedReply) Header() http.Header { return w.header }

func (w *relayedReply) WriteHeader(status int) {
	if w.begun {
		return
	}
	w.begun = true
	head := &sessionpb.Answer{Status: int32(status), Headers: map[string]string{}}
	for name := range w.header {
		head.Headers[name] = w.header.Get(name)
	}
	_ = w.stream.Send(head) // the next write tells
}

func (w *relayedReply) Write(p []byte) (int, error) {
	w.WriteHeader(http.StatusOK)
	for piece := range slices.Chunk(p, sessionpb.PieceBytes) {
		if err := w.stream.Send(&sessionpb.Answer{Data: piece}); err != nil {
			return 0, err
		}
	}
	return len(p), nil
}
