package rest

import (
	"net/http"
	"strings"
)

// Prefix starts every route.
const Prefix = "/api/v1"

// The lists that the command line shows.
const (
	SessionsPath = Prefix + "/admin/sessions"
	EnginesPath  = Prefix + "/admin/engine"
)

// Route is one way into the API. Whoever mounts it signs its callers in.
type Route struct {
	Pattern    string // as for http.ServeMux
	AdminsOnly bool
	Handler    http.HandlerFunc
}

// Routes lists the API, as openapi.yaml does.
func (a *API) Routes() (routes []Route) {
	add := func(adminsOnly bool, pattern string, h http.HandlerFunc) {
		method, path, _ := strings.Cut(pattern, " ")
		routes = append(routes, Route{method + " " + Prefix + strings.TrimPrefix(path, Prefix), adminsOnly, h})
	}
	for pattern, h := range map[string]handler{
		"GET /ping":         a.ping,
		"GET /version":      a.version,
		"GET /openapi.json": describeAPI,
		"GET /overview":     a.overview,
		"GET /history":      a.listHistory,
		"POST /sql":         a.runSQL,
		"POST /sql/split":   splitScript,

		"GET /functions":       a.listFunctions,
		"POST /functions/call": a.callFunction,

		"GET /sessions":                    a.listOwnSessions,
		"POST /sessions":                   a.openSession,
		"GET /sessions/count":              a.countSessions,
		"GET /sessions/execPool/statistic": a.poolStatistic,

		"GET /sessions/{handle}":                       a.describeSession,
		"DELETE /sessions/{handle}":                    a.closeSession,
		"GET /sessions/{handle}/info/{type}":           a.sessionInfo,
		"GET /sessions/{handle}/operations":            a.listSessionOperations,
		"POST /sessions/{handle}/operations/statement": a.startStatement,
		"POST /sessions/{handle}/operations/{listing}": a.startListing,

		"PUT /operations/{handle}":                   a.actOnOperation,
		"GET /operations/{handle}/event":             a.describeOperation,
		"GET /operations/{handle}/log":               a.operationLog,
		"GET /operations/{handle}/resultsetmetadata": a.describeResult,
		"GET /operations/{handle}/rowset":            a.fetchRows,
		"GET /operations/{handle}/result":            a.downloadResult,

		"GET /admin/sessions":               a.listSessions,
		"DELETE /admin/sessions/{handle}":   a.closeSession,
		"GET /admin/operations":             a.listOperations,
		"DELETE /admin/operations/{handle}": a.closeOperation,
		"GET /admin/engine":                 a.listEngines,
		"DELETE /admin/engine":              a.stopEngines,
		"GET /admin/server":                 a.listServers,
	} {
		if strings.Contains(pattern, "{handle}") {
			h = a.atHolder(h)
		}
		if pattern == "POST /sql" || strings.HasSuffix(pattern, "/result") {
			h = chunkedOnly(h)
		}
		add(false, pattern, a.serve(h))
	}
	add(true, "POST /admin/refresh/{what}", a.serve(a.refresh))

	ring := ringAPI{Node: a.Node}
	add(false, "GET "+RingPath, ring.Show)
	add(false, "GET "+RingOwnerPath, ring.Owner)
	add(false, "GET "+RingRangePath, ring.Range)
	add(true, "PUT "+RingPath, ring.Restore)
	add(true, "POST "+RingMovePath, ring.Move)
	add(true, "POST "+RingDecommissionPath, ring.Decommission)
	add(true, "POST "+RingRemovePath, ring.Remove)
	return routes
}

// NotFound answers what is under Prefix and on no route.
func NotFound(w http.ResponseWriter, r *http.Request) {
	if strings.Contains(r.URL.Path, "/batch") {
		Refuse(w, http.StatusNotImplemented, refusal(0, "Inari does not run batch jobs"))
		return
	}
	Refuse(w, http.StatusNotFound, refusal(0, "there is no route %s %s; %s/openapi.json lists them", r.Method, r.URL.Path, Prefix))
}
