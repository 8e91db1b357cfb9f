// Package iceberg serves the warehouse as an Apache Iceberg REST catalog. A namespace is
// a database. Table metadata passes through as JSON, which only the warehouse reads.
package iceberg

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/inari/inari/internal/audit"
	"github.com/inari/inari/internal/catalog"
	"github.com/inari/inari/internal/policy"
)

// Prefix is the path that clients are given as the catalog's URI.
const Prefix = "/iceberg"

// Protocol names this front end in the audit trail.
const Protocol = "iceberg"

const (
	// maxActive bounds the memory that requests and their replies hold. Others wait their turn.
	maxActive = 32
	// patience is how long a request may wait for its turn, and take to arrive or to leave.
	patience = time.Minute
)

// Warehouse is what the catalog serves. Names are lower case, and faults of the client's are
// *sqlerr.Error, of the classes that catalog.Warehouse uses.
type Warehouse interface {
	Databases(ctx context.Context) ([]string, error)
	CreateDatabase(ctx context.Context, name string, properties map[string]string) error
	DatabaseProperties(ctx context.Context, name string) (map[string]string, error)
	AlterDatabase(ctx context.Context, name string, set map[string]string, unset []string) error
	DropDatabase(ctx context.Context, name string, cascade bool) error

	Tables(ctx context.Context, database string) ([]string, error)
	Rename(ctx context.Context, database, name, newDatabase, newName string) error
	// Drop removes a table and its files. Unregister leaves the files.
	Drop(ctx context.Context, database, name string) error
	Unregister(ctx context.Context, database, name string) error

	// These return a table's metadata and its file's location, which a staged table lacks.
	// A request is the specification's CreateTableRequest or CommitTableRequest.
	LoadMetadata(ctx context.Context, database, name string) (location string, metadata []byte, err error)
	CreateMetadata(ctx context.Context, database, name string, request []byte) (location string, metadata []byte, err error)
	CommitMetadata(ctx context.Context, database, name string, request []byte, allow func(catalog.Effect) error) (location string, metadata []byte, err error)
	Register(ctx context.Context, database, name, file string) (location string, metadata []byte, err error)
}

// Config holds the parts that the catalog is served from.
type Config struct {
	Warehouse Warehouse
	Lake      catalog.Source // its tables are not served, but their names are taken
	Policy    *policy.Keeper
	Audit     audit.Recorder
	Log       *slog.Logger
}

type api struct {
	Config
	active chan struct{}
}

// A handler returns the body of the reply, or nil for 204.
type handler func(request) (any, error)

// NewHandler returns the handler of every path under Prefix. A request's context says who
// has signed in; otherwise its caller is anonymous.
func NewHandler(c Config) http.Handler {
	a := &api{c, make(chan struct{}, maxActive)}
	mux := http.NewServeMux()
	var endpoints []string
	for _, route := range []struct {
		method, path string
		handle       handler
	}{
		{"GET", "/namespaces", a.listNamespaces},
		{"POST", "/namespaces", a.createNamespace},
		{"GET", "/namespaces/{namespace}", a.loadNamespace},
		{"HEAD", "/namespaces/{namespace}", a.findNamespace},
		{"DELETE", "/namespaces/{namespace}", a.dropNamespace},
		{"POST", "/namespaces/{namespace}/properties", a.updateProperties},
		{"GET", "/namespaces/{namespace}/tables", a.listTables},
		{"POST", "/namespaces/{namespace}/tables", a.createTable},
		{"POST", "/namespaces/{namespace}/register", a.registerTable},
		{"GET", "/namespaces/{namespace}/tables/{table}", a.loadTable},
		{"HEAD", "/namespaces/{namespace}/tables/{table}", a.findTable},
		{"POST", "/namespaces/{namespace}/tables/{table}", a.commitTable},
		{"DELETE", "/namespaces/{namespace}/tables/{table}", a.dropTable},
		{"POST", "/tables/rename", a.renameTable},
	} {
		mux.Handle(route.method+" "+Prefix+"/v1"+route.path, a.serve(route.handle))
		endpoints = append(endpoints, route.method+" /v1/{prefix}"+route.path)
	}
	mux.Handle("GET "+Prefix+"/v1/config", a.serve(func(request) (any, error) {
		return object{"defaults": object{}, "overrides": object{}, "endpoints": endpoints}, nil
	}))
	mux.Handle("/", a.serve(func(r request) (any, error) {
		return nil, unsupported.new("Inari's catalog does not offer %s %s.", r.Method, r.URL.Path)
	}))
	// Spark asks for a table in the empty namespace, and mux would redirect it to another route.
	noName := a.serve(func(r request) (any, error) { return nil, noTable.new("A name in %s is empty.", r.URL.Path) })
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.EscapedPath(), "/namespaces//") {
			noName(w, r)
		} else {
			mux.ServeHTTP(w, r)
		}
	})
}

type object = map[string]any

func (a *api) serve(handle handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		select {
		case a.active <- struct{}{}:
			defer func() { <-a.active }()
		case <-time.After(patience):
			a.fail(w, r, busy.new("The catalog is busy, and has changed nothing. Try again."))
			return
		case <-r.Context().Done():
			return
		}
		result, err := a.answer(w, r, handle)
		a.record(r, err)
		switch {
		case err != nil:
			a.fail(w, r, err)
		case result == nil:
			w.WriteHeader(http.StatusNoContent)
		default:
			reply(w, http.StatusOK, result)
		}
	}
}

func (a *api) answer(w http.ResponseWriter, r *http.Request, handle handler) (any, error) {
	body, err := readBody(w, r)
	if err != nil {
		return nil, err
	}
	signed, err := a.signed(r, body)
	if err != nil {
		return nil, err
	}
	return handle(signed)
}

func reply(w http.ResponseWriter, status int, body any) {
	control := http.NewResponseController(w)
	_ = control.SetWriteDeadline(time.Now().Add(patience)) // the server lifts it after the reply
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // it fails only if the client has left
}

// fold makes a name the one that SQL statements find.
func fold(name string) string { return strings.ToLower(name) }
