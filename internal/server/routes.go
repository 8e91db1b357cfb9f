package server

import (
	"context"
	"net/http"
	"strings"

	"github.com/inari/inari/internal/frontend/console"
	"github.com/inari/inari/internal/frontend/drpc"
	"github.com/inari/inari/internal/frontend/hive"
	"github.com/inari/inari/internal/frontend/iceberg"
	"github.com/inari/inari/internal/frontend/rest"
)

// access says who gets as far as a route's handler, which may refuse more.
type access uint8

const (
	admins access = iota
	users
	anyone
)

// A route is one entry of the HTTP port's table. Nothing is served that is not in it.
type route struct {
	pattern string // as for http.ServeMux
	// asSent makes pattern a prefix, and leaves the path as it was sent, which a mux would tidy.
	asSent   bool
	access   access
	protocol string // for signing in
	handler  http.Handler
	refuse   func(w http.ResponseWriter, status int, why error) // in the protocol's own shape
}

func apiRoute(pattern string, who access, handler http.HandlerFunc) route {
	return route{pattern: pattern, access: who, protocol: rest.Protocol, handler: handler, refuse: rest.Refuse}
}

func (s *Server) api() *rest.API {
	return &rest.API{
		Version: s.version, Sessions: s.sql.sessions, Engines: s.sql.engines, Functions: s.functions.broker,
		History: s.history, Samples: s.metrics.Samples, Reload: s.Reread,
		Directory: s.auth, Audit: s.audit, Node: s.node, Peers: s.peers,
	}
}

func (s *Server) routes(calls http.Handler) []route {
	door := console.Door{
		Ticket: func(ctx context.Context, user, password, host string) (string, error) {
			return s.auth.Ticket(ctx, user, password, host, rest.Protocol)
		},
		Refuse: func(w http.ResponseWriter, r *http.Request, why error) {
			rest.Refuse(w, refusalStatus(w.Header(), r, why), why)
		},
	}
	routes := []route{
		apiRoute("GET /livez", anyone, alive),
		apiRoute("GET /readyz", anyone, s.readiness),
		apiRoute("GET /healthz", anyone, s.readiness),
		apiRoute("GET /metrics", anyone, s.metrics.Handler().ServeHTTP),
		apiRoute(console.PagePattern, anyone, console.Files),
		apiRoute(console.FilesPattern, anyone, console.Files),
		apiRoute(console.SignInPattern, anyone, door.SignIn),
		apiRoute(console.SignOutPattern, anyone, door.SignOut),
		apiRoute(rest.Prefix+"/", users, rest.NotFound),
		{pattern: "/cliservice", access: users, protocol: string(Hive), handler: s.sql.hive.Handler(), refuse: hive.Refuse},
		{pattern: "/cliservice/", access: users, protocol: string(Hive), handler: s.sql.hive.Handler(), refuse: hive.Refuse},
		{pattern: drpc.Prefix, asSent: true, access: users, protocol: drpc.HTTPProtocol, handler: calls, refuse: drpc.Refuse},
		{pattern: iceberg.Prefix + "/", asSent: true, access: users, protocol: iceberg.Protocol, handler: s.sql.iceberg, refuse: iceberg.Refuse},
	}
	for _, r := range s.api().Routes() {
		who := users
		if r.AdminsOnly {
			who = admins
		}
		routes = append(routes, apiRoute(r.Pattern, who, r.Handler))
	}
	return routes
}

// router serves routes, each behind its guard.
func (s *Server) router(routes []route) http.Handler {
	mux, prefixed := http.NewServeMux(), []route(nil)
	for _, r := range routes {
		if r.handler = s.guard(r); r.asSent {
			prefixed = append(prefixed, r)
		} else {
			mux.Handle(r.pattern, r.handler)
		}
	}
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		for _, r := range prefixed {
			if strings.HasPrefix(request.URL.Path, r.pattern) {
				r.handler.ServeHTTP(w, request)
				return
			}
		}
		mux.ServeHTTP(w, request)
	})
}
