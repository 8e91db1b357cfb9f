package duck

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	duckdb "github.com/duckdb/duckdb-go-bindings"
)

const (
	// maxIdleConnections bounds the connections kept for reuse.
	maxIdleConnections = 16
	// outOfMemory starts DuckDB's message for a failed allocation.
	outOfMemory = "Out of Memory Error: "
)

// database is an in-memory DuckDB that never loads or fetches an extension.
type database struct {
	handle duckdb.Database

	mu   sync.Mutex
	idle []connection
}

// A connection holds at most one open result.
type connection struct {
	handle duckdb.Connection
	// anyQuery runs the query that is its parameter. Only a prepared statement can stream, and
	// DuckDB would plan a query of files once to prepare it and again to run it.
	anyQuery duckdb.PreparedStatement
}

func (c connection) close() {
	duckdb.DestroyPrepare(&c.anyQuery)
	duckdb.Disconnect(&c.handle)
}

func openDatabase(settings map[string]string) (*database, error) {
	var config duckdb.Config
	if duckdb.CreateConfig(&config) != duckdb.StateSuccess {
		return nil, errors.New("open DuckDB: out of memory")
	}
	defer duckdb.DestroyConfig(&config)
	settings["autoinstall_known_extensions"] = "false"
	settings["autoload_known_extensions"] = "false"
	for name, value := range settings {
		if duckdb.SetConfig(config, name, value) != duckdb.StateSuccess {
			return nil, fmt.Errorf("open DuckDB: %s cannot be %q", name, value)
		}
	}
	db := &database{}
	var message string
	if duckdb.OpenExt(":memory:", &db.handle, config, &message) != duckdb.StateSuccess {
		return nil, fmt.Errorf("open DuckDB: %s", message)
	}
	return db, nil
}

func (db *database) close() {
	for _, c := range db.idle {
		c.close()
	}
	duckdb.Close(&db.handle)
}

// use lends f a connection, and interrupts whatever runs on it once ctx ends.
func (db *database) use(ctx context.Context, f func(connection) error) error {
	c, err := db.connect()
	if err != nil {
		return err
	}
	finished, quiet := make(chan struct{}), make(chan struct{})
	unwatch := context.AfterFunc(ctx, func() {
		defer close(quiet)
		// An interrupt is lost if it comes between two steps of a statement.
		for {
			duckdb.Interrupt(c.handle)
			select {
			case <-finished:
				return
			case <-time.After(5 * time.Millisecond):
			}
		}
	})
	err = f(c)
	if !unwatch() {
		close(finished)
		<-quiet
		c.close()
		return context.Cause(ctx)
	}

	db.mu.Lock()
	// After a failure the connection may still hold the statement's memory.
	keep := err == nil && len(db.idle) < maxIdleConnections
	if keep {
		db.idle = append(db.idle, c)
	}
	db.mu.Unlock()
	if !keep {
		c.close()
	}
	return err
}

func (db *database) connect() (c connection, err error) {
	db.mu.Lock()
	if n := len(db.idle); n > 0 {
		c, db.idle = db.idle[n-1], db.idle[:n-1]
		db.mu.Unlock()
		return c, nil
	}
	db.mu.Unlock()
	if duckdb.Connect(db.handle, &c.handle) != duckdb.StateSuccess {
		return c, fmt.Errorf("%sno room for another connection", outOfMemory)
	}
	// DuckDB tracks progress only for its progress bar.
	if err = c.exec("SET enable_progress_bar_print = false; SET enable_progress_bar = true"); err == nil {
		c.anyQuery, err = c.prepare("FROM query($1)")
	}
	if err != nil {
		c.close()
	}
	return c, err
}

// exec runs statements of our own, for their effect.
func (db *database) exec(ctx context.Context, statements ...string) error {
	return db.use(ctx, func(c connection) error { return c.exec(strings.Join(statements, ";")) })
}

func (c connection) exec(sql string) error {
	var result duckdb.Result
	defer duckdb.DestroyResult(&result)
	if duckdb.Query(c.handle, sql, &result) != duckdb.StateSuccess {
		return errors.New(duckdb.ResultError(&result))
	}
	return nil
}

// progress returns the fraction done of the running statement, or less than zero if unknown.
func (c connection) progress() float64 {
	p := duckdb.QueryProgress(c.handle)
	percent, _, _ := duckdb.QueryProgressTypeMembers(&p)
	return min(percent/100, 1)
}
