package server

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/inari/inari/internal/audit"
	"github.com/inari/inari/internal/frontend/console"
	"github.com/inari/inari/internal/frontend/rest"
	"github.com/inari/inari/internal/identity"
)

// refusedBodyTimeout bounds the reading of a refused request's body, which keeps its connection usable.
const refusedBodyTimeout = 10 * time.Second

var errNotAdmin = errors.New("only an admin may do this")

// guard lets through those whom a route's access names, with their identity in the request's context.
func (s *Server) guard(r route) http.Handler {
	if r.access == anyone {
		return r.handler
	}
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		who, err := s.signIn(request, r.protocol)
		if err == nil && r.access == admins {
			err = s.checkAdmin(request, who, r.protocol)
		}
		if err == nil {
			r.handler.ServeHTTP(w, request.WithContext(identity.NewContext(request.Context(), who)))
			return
		}
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(refusedBodyTimeout))
		r.refuse(w, refusalStatus(w.Header(), request, err), err)
	})
}

func (s *Server) signIn(request *http.Request, protocol string) (identity.Identity, error) {
	host, _, _ := net.SplitHostPort(request.RemoteAddr)
	header := authorizationOf(request)
	if ticket := console.TicketOf(request); ticket != "" && header == "" && protocol == rest.Protocol && s.auth.Enabled() {
		return s.auth.TicketHolder(request.Context(), ticket, host)
	}
	if header == "" && s.config.Auth.LetsIn(string(HTTP)) {
		return identity.Identity{User: identity.Anonymous, Address: host}, nil
	}
	if header == "" && console.IsFrom(request) { // a page that asks whether to show its form has not tried to sign in
		return identity.Identity{}, fmt.Errorf("%w: sign in first", identity.ErrUnauthenticated)
	}
	return s.auth.Header(request.Context(), header, host, protocol)
}

// authorizationOf prefers a token: Hive's 2.3 driver sends one only beside a Basic header of its own.
func authorizationOf(request *http.Request) string {
	for _, value := range request.Header["Authorization"] {
		if scheme, _, _ := strings.Cut(value, " "); strings.EqualFold(scheme, "Bearer") {
			return value
		}
	}
	return request.Header.Get("Authorization")
}

func (s *Server) checkAdmin(request *http.Request, who identity.Identity, protocol string) error {
	standing, err := s.auth.Standing(request.Context(), who)
	if err == nil && !standing.Admin {
		err = errNotAdmin
	}
	s.audit.Record(audit.Event{
		Kind: audit.Request, Who: who, Protocol: protocol, What: request.Method + " " + request.URL.Path, Err: err, Refused: err != nil,
	})
	return err
}

// refusalStatus also adds the headers that go with the status.
func refusalStatus(header http.Header, request *http.Request, err error) int {
	switch {
	case errors.Is(err, identity.ErrUnauthenticated):
		if !console.IsFrom(request) { // which has its own form, in place of the browser's
			header["Www-Authenticate"] = []string{`Basic realm="Inari", charset="UTF-8"`, `Bearer realm="Inari"`}
		}
		return http.StatusUnauthorized
	case errors.Is(err, errNotAdmin), errors.Is(err, identity.ErrForbidden):
		return http.StatusForbidden
	case errors.Is(err, identity.ErrThrottled):
		header.Set("Retry-After", "60")
		return http.StatusTooManyRequests
	}
	return http.StatusServiceUnavailable
}
