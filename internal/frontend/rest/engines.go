package rest

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/inari/inari/internal/engine"
	"github.com/inari/inari/internal/engine/fleet"
)

// Engine is Kyuubi's Engine. Times are in milliseconds.
type Engine struct {
	Version    string            `json:"version"`
	User       string            `json:"user"` // the user, group or session that owns it
	EngineType string            `json:"engineType"`
	ShareLevel string            `json:"sharelevel"`
	Subdomain  string            `json:"subdomain"`
	Instance   string            `json:"instance"`  // the gateway's address: an engine has no port
	Namespace  string            `json:"namespace"` // its share key
	Attributes map[string]string `json:"attributes"`

	// Kyuubi lacks these, and its clients ignore what they do not know.
	Node        string `json:"node"` // the host of the node that holds it
	PID         int    `json:"pid"`
	State       string `json:"state"`
	StartTime   int64  `json:"startTime"`
	Statements  int    `json:"statements"`
	MemoryLimit int64  `json:"memoryLimit"`
}

func engineID(e engine.Info) string {
	if e.PID == 0 {
		return ""
	}
	return strconv.Itoa(e.PID)
}

func engineAttributes(e engine.Info) map[string]string {
	attributes := map[string]string{"kyuubi.engine.id": cmp.Or(e.Identity.ID, engineID(e))}
	if e.Key.Type == engine.Spark {
		attributes["kyuubi.engine.name"], attributes["kyuubi.engine.url"] = e.Identity.Name, e.Identity.URL
	}
	return attributes
}

// engineIDs is by share key.
func (a *API) engineIDs() map[string]string {
	ids := map[string]string{}
	for _, e := range a.Engines.List() {
		ids[e.Key.String()] = engineID(e)
	}
	return ids
}

// chosenEngines gives those that the viewer sees and that pass the filters.
func (a *API) chosenEngines(w http.ResponseWriter, r *http.Request, v viewer, filters url.Values) (chosen []engine.Info) {
	// A session's own engine is named after the session.
	mine := map[string]bool{}
	if !v.admin {
		for _, s := range a.visibleSessions(w, r, v) {
			mine[s.Identifier] = true
		}
	}
	user, key := cmp.Or(filters.Get("proxyUser"), filters.Get("hive.server2.proxy.user")), filters.Get("namespace")
	for _, e := range a.Engines.List() {
		if e.State == fleet.Silent {
			w.Header().Add(UnreachableHeader, e.Node)
		}
		sees := v.admin || e.Key.Level == engine.User && e.Key.Owner == v.User || e.Key.Level == engine.Connection && mine[e.Key.Owner]
		if sees && (e.Key != engine.Key{} || filters.Get("spares") == "true") &&
			(user == "" || user == e.Key.Owner) && (key == "" || key == e.Key.String()) &&
			admits(filters.Get("type"), e.Key.Type.String()) &&
			admits(filters.Get("sharelevel"), string(e.Key.Level)) &&
			admits(filters.Get("subdomain"), e.Key.Subdomain) {
			chosen = append(chosen, e)
		}
	}
	return chosen
}

func (a *API) listEngines(w http.ResponseWriter, r *http.Request, v viewer) error {
	list := []Engine{}
	for _, e := range a.chosenEngines(w, r, v, r.URL.Query()) {
		holder, _ := a.Node.View().Member(e.NodeID)
		list = append(list, Engine{
			Version:     a.Version,
			User:        e.Key.Owner,
			EngineType:  e.Key.Type.String(),
			ShareLevel:  string(e.Key.Level),
			Subdomain:   e.Key.Subdomain,
			Instance:    cmp.Or(holder.HTTP, e.Node),
			Node:        e.Node,
			Namespace:   e.Key.String(),
			Attributes:  engineAttributes(e),
			PID:         e.PID,
			State:       string(e.State),
			StartTime:   e.Started.UnixMilli(),
			Statements:  e.Statements,
			MemoryLimit: e.MemoryLimit,
		})
	}
	return reply(w, list)
}

// stopEngines takes Kyuubi's defaults for what is not said: the caller's own engine, in the default subdomain.
func (a *API) stopEngines(w http.ResponseWriter, r *http.Request, v viewer) error {
	filters := r.URL.Query()
	filters.Del("spares")
	if filters.Get("namespace") == "" {
		level := cmp.Or(filters.Get("sharelevel"), string(engine.User))
		if admits(level, string(engine.Connection)) {
			return refusal(http.StatusBadRequest, "name the engine of a connection by its namespace")
		}
		filters.Set("sharelevel", level)
		filters.Set("subdomain", cmp.Or(filters.Get("subdomain"), "default"))
		if !admits(level, string(engine.Server)) {
			filters.Set("proxyUser", cmp.Or(filters.Get("proxyUser"), filters.Get("hive.server2.proxy.user"), v.User))
		}
	}
	var why error
	if admits(cmp.Or(filters.Get("kill"), "false"), "true") {
		why = fmt.Errorf("%s stopped it", v.RealUser())
	}
	var report strings.Builder
	for _, e := range a.chosenEngines(w, r, v, filters) {
		if e.NodeID == a.Node.Self().ID {
			a.Engines.Stop(e.Key, why)
			a.recordStop(r, v, e.Key.String())
		} else if isRelayed(r) {
			continue
		} else if err := a.stopElsewhere(r.Context(), v, e, why != nil); err != nil {
			return err
		}
		report.WriteString("Engine " + e.Key.String() + " is deleted successfully.\n")
	}
	return replyText(w, "%s", cmp.Or(report.String(), "No engine matches.\n"))
}

func (a *API) stopElsewhere(ctx context.Context, v viewer, e engine.Info, kill bool) error {
	ctx, cancel := context.WithTimeout(ctx, 3*answerWithin) // it lists the engines too
	defer cancel()
	query := url.Values{"namespace": {e.Key.String()}, "kill": {strconv.FormatBool(kill)}}
	holder, _ := a.Node.View().Member(e.NodeID)
	if head, _, err := a.ask(ctx, holder, v, http.MethodDelete, EnginesPath+"?"+query.Encode(), nil); err != nil || head.Status != http.StatusOK {
		return refusal(http.StatusServiceUnavailable, "the node %s did not stop the engine %s", e.Node, e.Key)
	}
	return nil
}
