// Package rest serves /api/v1: Kyuubi's REST API without its batches, and Inari's additions.
package rest

import (
	"net/http"
	"time"

	"google.golang.org/grpc"

	"github.com/inari/inari/internal/audit"
	"github.com/inari/inari/internal/cluster"
	"github.com/inari/inari/internal/engine"
	"github.com/inari/inari/internal/function"
	"github.com/inari/inari/internal/history"
	"github.com/inari/inari/internal/identity"
	"github.com/inari/inari/internal/metrics"
	"github.com/inari/inari/internal/session"
)

// Protocol names this front end in listings and in the audit trail.
const Protocol = "rest"

// transferTimeout bounds reading a request and each write of a reply, not the waits between.
const transferTimeout = 5 * time.Minute

// Engines is the engines of all nodes. A *fleet.Fleet is one.
type Engines interface {
	List() []engine.Info
	// Stop ends this node's engine of key: at once with why, or if that is nil after its statements.
	Stop(key engine.Key, why error)
}

// API answers for a whole cluster. Its handlers take the caller from the request's
// context, and show an admin everything and anyone else what is their own.
type API struct {
	Version   string
	Sessions  *session.Manager
	Engines   Engines
	Functions *function.Broker
	History   *history.Recorder
	Samples   func() []metrics.Sample
	// Reload reads the node's settings again.
	Reload func() error

	Directory identity.Directory
	Audit     audit.Recorder
	Node      *cluster.Node
	Peers     interface {
		Conn(cluster.Member) *grpc.ClientConn
	}
}

// A handler's error is sent in place of its reply.
type handler func(http.ResponseWriter, *http.Request, viewer) error

type viewer struct {
	identity.Identity
	admin bool
}

func (v viewer) sees(user, realUser string) bool {
	return v.admin || user == v.User || realUser == v.User
}

func (a *API) serve(h handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		who, _ := identity.FromContext(r.Context())
		standing, err := a.Directory.Standing(r.Context(), who)
		if err == nil {
			r.Body = http.MaxBytesReader(w, r.Body, maxBodyBytes)
			err = h(w, r, viewer{who, standing.Admin})
		}
		if err != nil {
			Refuse(w, statusOf(err), err)
		}
	}
}

// recordStop audits the ending of what may be another user's.
func (a *API) recordStop(r *http.Request, v viewer, what string) {
	a.Audit.Record(audit.Event{Kind: audit.Request, Who: v.Identity, Protocol: Protocol, What: r.Method + " " + r.URL.Path + ": " + what})
}
