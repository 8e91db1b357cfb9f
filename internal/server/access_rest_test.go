package server

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/inari/inari/internal/frontend/console"
	"github.com/inari/inari/internal/identity"
)

// restRoutes gives each request that names a handle a new session and operation of the owner's.
func (f *fixture) restRoutes() (rows []row) {
	const api, statement = "/api/v1", `{"statement":"SELECT 1"}`
	open := func(t *testing.T, path, body string) string {
		var handle struct{ Identifier string }
		_, reply := f.send(t, owner, "POST "+api+path, body)
		check(t, json.Unmarshal([]byte(reply), &handle))
		return handle.Identifier
	}
	add := func(r rule, body string, routes ...string) {
		for _, route := range routes {
			route = strings.Replace(route, " ", " "+api, 1)
			rows = append(rows, row{"http " + route, r, func(t *testing.T, v visitor) (outcome, string) {
				var handle string
				if strings.Contains(route, "{handle}") {
					handle = open(t, "/sessions", "")
				}
				if strings.Contains(route, "/operations/{handle}") {
					handle = open(t, "/sessions/"+handle+"/operations/statement", statement)
				}
				return f.send(t, v, strings.NewReplacer("{handle}", handle, "{type}", "17", "{listing}", "tables", "{what}", "user_defaults_conf").Replace(route), body)
			}})
		}
	}
	add(forUsers, "", "GET /ping", "GET /version", "GET /openapi.json", "GET /overview", "POST /sessions", "GET /sessions/count",
		"GET /sessions/execPool/statistic", "GET /admin/server")
	add(forUsers, `{"script":""}`, "POST /sql/split")
	add(forOwner, `{"action":"cancel"}`, "GET /sessions/{handle}", "DELETE /sessions/{handle}", "GET /sessions/{handle}/info/{type}",
		"GET /sessions/{handle}/operations", "POST /sessions/{handle}/operations/{listing}", "PUT /operations/{handle}",
		"GET /operations/{handle}/event", "GET /operations/{handle}/log", "GET /operations/{handle}/resultsetmetadata",
		"GET /operations/{handle}/rowset", "GET /operations/{handle}/result", "DELETE /admin/sessions/{handle}", "DELETE /admin/operations/{handle}")
	add(forOwner, statement, "POST /sessions/{handle}/operations/statement")
	add(forOwner, `{"function":"`+called+`"}`, "POST /functions/call")
	add(ownListing, `{"statement":"SHOW DATABASES"}`, "POST /sql", "GET /sessions", "GET /admin/operations", "GET /history", "GET /functions", "DELETE /admin/engine")
	add(forOperators, "", "POST /admin/refresh/{what}")
	return append(rows,
		f.httpAt(rule{stranger, owner, [4]outcome{refused, refused, denied, denied}}, api+"/", "GET "+api+"/nowhere", ""),
		f.http(forAnyone, "GET /livez", ""), f.http(forAnyone, "GET /readyz", ""), f.http(forAnyone, "GET /metrics", ""),
		f.httpAt(forAnyone, console.PagePattern, "GET /", ""), f.httpAt(forAnyone, console.FilesPattern, "GET /console/js/main.js", ""),
		f.http(forAnyone, console.SignOutPattern, ""),
		row{"http " + console.SignInPattern, forUsers, f.signInToConsole},
	)
}

// signInToConsole also checks that its cookie opens only the API, and changes things only for the console.
func (f *fixture) signInToConsole(t *testing.T, v visitor) (outcome, string) {
	send := func(line, body, fromConsole string, cookies ...*http.Cookie) (int, []*http.Cookie) {
		method, path, _ := strings.Cut(line, " ")
		request, err := http.NewRequestWithContext(t.Context(), method, "https://"+f.Address(HTTP)+path, strings.NewReader(body))
		check(t, err)
		request.Header.Set("Inari-Console", fromConsole)
		for _, c := range cookies {
			request.AddCookie(c)
		}
		response, err := f.web.Do(request)
		check(t, err)
		defer response.Body.Close()
		return response.StatusCode, response.Cookies()
	}
	status, cookies := send(console.SignInPattern, `{"user":"`+v.user+`","password":"`+v.password+`"}`, "1")
	if status == http.StatusUnauthorized && len(cookies) == 0 {
		return refused, ""
	}
	if c := cookies[0]; !c.HttpOnly || !c.Secure || c.SameSite != http.SameSiteStrictMode {
		t.Error("the cookie is", c)
	}
	forged := &http.Cookie{Name: cookies[0].Name, Value: strings.TrimPrefix(f.auth.Delegate(identity.Identity{User: admin.user}), "inari1.")}
	for _, c := range []struct {
		line, fromConsole string
		cookie            *http.Cookie
		want              int
	}{
		{"POST /api/v1/sessions", "1", cookies[0], 200}, {"POST /api/v1/sessions", "", cookies[0], 401},
		{"GET /iceberg/v1/config", "1", cookies[0], 401}, {"GET /api/v1/ping", "1", forged, 401},
	} {
		if got, _ := send(c.line, "", c.fromConsole, c.cookie); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
	return served, ""
}
