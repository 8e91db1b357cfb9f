package e2e

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"

	"github.com/inari/inari/internal/auth/authtest"
	"github.com/inari/inari/internal/testbed"
)

// restClient holds every reply to the description that the gateway serves.
type restClient struct {
	*testing.T
	gateway *testbed.Gateway
	user    string
	router  routers.Router
	unused  map[string]bool // operations that have yet to be tried
}

func newRESTClient(t *testing.T, g *testbed.Gateway, user string) restClient {
	c := restClient{T: t, gateway: g, user: user, unused: map[string]bool{}}
	_, _, served := c.send("GET /openapi.json", "")
	description, err := openapi3.NewLoader().LoadFromData(served)
	if err == nil {
		c.router, err = legacy.NewRouter(description) // which also validates it
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range description.Paths.Map() {
		for _, operation := range path.Operations() {
			c.unused[operation.OperationID] = true
		}
	}
	return c
}

func (c restClient) as(user string) restClient {
	c.user = user
	return c
}

func (c restClient) request(line, body string) *http.Request {
	method, path, _ := strings.Cut(line, " ")
	request, err := http.NewRequestWithContext(c.Context(), method, "http://"+c.gateway.HTTP+"/api/v1"+path, strings.NewReader(body))
	if err != nil {
		c.Fatal(err)
	}
	request.SetBasicAuth(c.user, authtest.Password(c.user))
	return request
}

func (c restClient) send(line, body string) (status int, header http.Header, reply []byte) {
	c.Helper()
	response, err := http.DefaultClient.Do(c.request(line, body))
	if err == nil {
		defer response.Body.Close()
		reply, err = io.ReadAll(response.Body)
	}
	if err != nil {
		c.Fatalf("%s: %v", line, err)
	}
	return response.StatusCode, response.Header, reply
}

// want checks a reply's status, and that it holds each of parts.
func (c restClient) want(line, body string, status int, parts ...string) string {
	c.Helper()
	got, header, reply := c.send(line, body)
	for _, part := range append(parts, "") {
		if got != status || !strings.Contains(string(reply), part) {
			c.Fatalf("%s %.200s:\n got %d %.2000s\nwant %d %s", line, body, got, reply, status, part)
		}
	}
	request := c.request(line, body)
	request.URL.Scheme, request.URL.Host = "", "" // as the description's server is
	route, _, err := c.router.FindRoute(request)
	if err == nil {
		err = openapi3filter.ValidateResponse(c.Context(), &openapi3filter.ResponseValidationInput{
			RequestValidationInput: &openapi3filter.RequestValidationInput{Request: request, Route: route},
			Status:                 got, Header: header, Body: io.NopCloser(bytes.NewReader(reply)),
			Options: &openapi3filter.Options{ExcludeResponseBody: strings.HasPrefix(header.Get("Content-Type"), "text/csv")},
		})
	}
	if err != nil {
		c.Fatalf("%s is not as described: %v", line, err)
	}
	delete(c.unused, route.Operation.OperationID)
	return string(reply)
}

// open makes a session or an operation, and returns its handle.
func (c restClient) open(line, body string) string {
	c.Helper()
	var handle struct{ Identifier string }
	if err := json.Unmarshal([]byte(c.want(line, body, 200)), &handle); err != nil {
		c.Fatal(err)
	}
	return handle.Identifier
}

func (c restClient) await(line, part string) {
	c.Helper()
	testbed.Await(c, line+" to hold "+part, func() bool { return strings.Contains(c.want(line, "", 200), part) })
}

func statement(sql string, more ...string) string {
	quoted, _ := json.Marshal(sql) // any string encodes
	return "{" + strings.Join(append(more, `"statement":`+string(quoted)), ",") + "}"
}
