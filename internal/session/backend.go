// Package session tracks sessions, their operations and the results that clients
// have yet to fetch. It knows no wire format and no SQL: a Backend does the work.
//
// Every error that it returns is, or wraps, a *sqlerr.Error, unless it is the
// cause of the caller's own context.
package session

import (
	"context"
	"time"

	"github.com/inari/inari/internal/engine"
	"github.com/inari/inari/internal/identity"
	"github.com/inari/inari/internal/sql/syntax"
	"github.com/inari/inari/internal/sql/types"
)

// Backend gives sessions their meaning.
type Backend interface {
	// Open checks what the client asks for. It starts no engine.
	Open(ctx context.Context, c Client) (Runner, error)
}

// Runner holds one session's settings and views, and does its work. Its methods
// may be called at once.
type Runner interface {
	// Run starts w. Ending ctx stops it, the result's rows included.
	Run(ctx context.Context, w Work, report Reporter) (*Result, error)
	// Setting returns the session's value for a key.
	Setting(key string) (value string, ok bool)
	Describe() Description
	// Close is called once, after all the session's work has been told to stop.
	Close()
}

// Client is who opens a session, and with what.
type Client struct {
	// Identity is who signed in, and from where. With no User, the client is anonymous.
	Identity identity.Identity
	Protocol string // for listings, such as "hive"
	Version  int    // of the protocol, kept for the front end
	// Settings are as the client sent them: "use:database", prefixes such as
	// "set:hivevar:" and the proxy-user keys are the Backend's to read.
	Settings map[string]string

	SessionID string // filled in by the Manager
}

// Description is the part of a session's listing that its Runner knows.
type Description struct {
	User     string // who the session acts as; it never changes
	Database string
	Engine   string // the share key, whether or not that engine runs
}

// Work is a Statement, a Preview, a Metadata call or a Launch.
type Work interface{ work() }

// Statement is SQL to run.
type Statement struct {
	SQL     string
	Overlay map[string]string // settings for this statement alone
	// Arguments holds the values of its parameters: one row or, for INSERT … VALUES, any number.
	Arguments [][]syntax.ParameterValue
	// Timeout bounds the time spent working, not that spent waiting for the
	// client to fetch. The shorter of it and Config.QueryTimeout holds.
	Timeout time.Duration

	Verbatim bool // "${…}" is not a variable
	// Form is the front end's own note of how it is to send the result.
	Form string

	// NamesOnly makes SHOW TABLES and SHOW VIEWS answer as Hive does, with one
	// column. SQLAlchemy and Superset take the names from the first.
	NamesOnly bool
	// DescribeTablesOnly refuses DESCRIBE of a query unless QUERY is written.
	// pandas asks that of every query, and takes an answer to mean it is a table.
	DescribeTablesOnly bool
	// DatesAsStrings lets INSERT … VALUES give a date or timestamp column a string, as Hive
	// does. Python's drivers spell such parameters in no other way.
	DatesAsStrings bool
}

// Preview asks for a statement's Schema, and changes nothing. Its result has no rows.
type Preview struct{ SQL string }

// Metadata is one of JDBC's catalog calls. The names are LIKE patterns, in which
// ".*" also means anything; an empty one matches all.
type Metadata struct {
	Kind                            MetadataKind
	Schema, Table, Column, Function string
	TableTypes                      []string // for Tables; none means all
}

// MetadataKind says what a Metadata call lists.
type MetadataKind uint8

// The catalog calls.
const (
	Catalogs MetadataKind = iota
	Schemas
	Tables
	TableTypes
	Columns
	Functions
	TypeInfo
	PrimaryKeys
	CrossReference
)

// Launch starts the session's Spark application, and lists its id, name and URL as keys and values.
type Launch struct{}

func (Launch) work()    {}
func (Statement) work() {}
func (Preview) work()   {}
func (Metadata) work()  {}

// Reporter hears how work is going. Its methods do not wait for the client.
type Reporter interface {
	// Log adds a line to the operation's log, which the client can read.
	Log(line string)
	// Show gives the statement as others may see it. If that hides a secret, they see only the class of its error.
	Show(statement string, hidesSecret bool)
	// RunsOn names the engine that the work has gone to.
	RunsOn(key engine.Key)
	// Progress says what fraction is done, from 0 to 1.
	Progress(fraction float64)
	// Commit runs the step that makes the work take effect, unless the work has been stopped.
	// A cancel or timeout that comes during the step or after it counts only if the step fails.
	Commit(step func() error) error
}

// Schema says how to read a result's batches, whose columns go by position.
type Schema struct {
	// Columns is never empty: a command has one, "Result", and no rows.
	Columns []types.Field
	Zone    *time.Location // in which to show TIMESTAMP values

	Command bool   // the statement is run for its effect
	Changed *int64 // how many rows a command wrote or removed, if that is known
	// Parameters has, for a Preview, the type that suits each "?".
	Parameters []types.Type
}

// Result is work that has started well.
type Result struct {
	Schema
	Rows engine.Rows // nil if there are none
}
