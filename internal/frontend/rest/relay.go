package rest

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"
	"google.golang.org/grpc/status"

	"github.com/inari/inari/internal/cluster"
	"github.com/inari/inari/internal/session"
	"github.com/inari/inari/internal/wire/sessionpb"
)

// UnreachableHeader names, once for each, the nodes that are up but missing from a list.
const UnreachableHeader = "Inari-Unreachable"

const answerWithin = 3 * time.Second

// idOf gives one that names nothing for what is not a UUID.
func idOf(r *http.Request) [16]byte {
	id, _ := uuid.Parse(r.PathValue("handle"))
	return id
}

// atHolder has the node that a request's handle names answer it.
func (a *API) atHolder(here handler) handler {
	return func(w http.ResponseWriter, r *http.Request, v viewer) error {
		h := session.Handle{ID: idOf(r)}
		holder, known := a.Node.View().Member(h.Node())
		if !known || holder.ID == a.Node.Self().ID || isRelayed(r) {
			return here(w, r, v)
		}
		body, err := readBody(w, r)
		if err != nil {
			return err
		}
		head, rest, err := a.ask(r.Context(), holder, v, r.Method, r.URL.RequestURI(), body)
		if err != nil {
			return session.Lost.New("The gateway that holds %s, %s, did not answer: %s. If it has stopped, the session has ended with it. Connect again.",
				h, holder, status.Convert(err).Message())
		}
		for name, value := range head.Headers {
			w.Header().Set(name, value)
		}
		w.WriteHeader(int(head.Status))
		if _, err := io.Copy(patient{w}, rest); err != nil {
			panic(http.ErrAbortHandler) // so that what was sent cannot pass for the whole
		}
		return nil
	}
}

// ask makes a request of another node. The reply lasts as long as ctx.
func (a *API) ask(ctx context.Context, m cluster.Member, v viewer, method, target string, body []byte) (*sessionpb.Answer, io.Reader, error) {
	stream, err := sessionpb.NewRestClient(a.Peers.Conn(m)).Relay(ctx)
	if err != nil {
		return nil, nil, err
	}
	request := append(fmt.Appendf(nil, "%s %s HTTP/1.1\r\nHost: peer\r\nContent-Length: %d\r\n\r\n", method, target, len(body)), body...)
	if err := sessionpb.Send(&sessionpb.Piece{Caller: sessionpb.CallerOf(v.Identity)}, request, stream.Send); err != nil {
		return nil, nil, err
	}
	head, err := stream.Recv()
	return head, sessionpb.Join(head, stream.Recv), err
}

// gather adds to a list what the other nodes have at target, and names in w's header those left out.
// A node that is down is asked too, since it may only be cut off from the coordinator.
func gather[T any](a *API, w http.ResponseWriter, r *http.Request, v viewer, target string, own []T) []T {
	all := append([]T{}, own...)
	if isRelayed(r) {
		return all
	}
	ctx, cancel := context.WithTimeout(r.Context(), answerWithin)
	defer cancel()
	var mu sync.Mutex
	var asking sync.WaitGroup
	others := slices.DeleteFunc(a.Node.View().Members(), func(m cluster.Member) bool { return m.ID == a.Node.Self().ID })
	for _, m := range others {
		asking.Go(func() {
			var theirs []T
			_, body, err := a.ask(ctx, m, v, http.MethodGet, target, nil)
			if err == nil {
				err = json.NewDecoder(body).Decode(&theirs) // which a refusal fails, being no list
			}
			mu.Lock()
			defer mu.Unlock()
			if all = append(all, theirs...); err != nil && m.Up {
				w.Header().Add(UnreachableHeader, m.Host)
			}
		})
	}
	asking.Wait()
	return all
}
