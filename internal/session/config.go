package session

import (
	"cmp"
	"log/slog"
	"time"

	"github.com/inari/inari/internal/audit"
)

// Config sets a Manager's limits. A zero field takes the default in parentheses.
type Config struct {
	Node uint32 // named in every handle

	IdleTimeout          time.Duration // closes a session that no call has used (6h)
	OperationIdleTimeout time.Duration // closes an operation that no call has used (3h)
	// FetchTimeout stops a statement whose engine waits for a client that has
	// ceased to fetch (30m).
	FetchTimeout time.Duration
	QueryTimeout time.Duration // the longest Statement.Timeout (none)

	MaxSessions       int // (10,000)
	MaxPerUser        int // (none)
	MaxPerAddress     int // (none)
	MaxPerUserAddress int // (none)
	MaxOperations     int // open on one session (256)

	// SpoolBytes is how far a result is read ahead of its client, and how far
	// the client can go back (8 MiB each).
	SpoolBytes int64
	// TotalSpoolBytes is what all results may hold before each is cut to a
	// sixteenth of SpoolBytes (128 MiB).
	TotalSpoolBytes int64

	// Ended hears of each Statement once its work has stopped. It must not block (nobody).
	Ended func(OperationInfo)

	Logger *slog.Logger   // (none)
	Audit  audit.Recorder // hears of the requests that are turned away (none)
}

func (c Config) withDefaults() *Config {
	c.IdleTimeout = cmp.Or(c.IdleTimeout, 6*time.Hour)
	c.OperationIdleTimeout = cmp.Or(c.OperationIdleTimeout, 3*time.Hour)
	c.FetchTimeout = cmp.Or(c.FetchTimeout, 30*time.Minute)
	c.MaxSessions = cmp.Or(c.MaxSessions, 10_000)
	c.MaxOperations = cmp.Or(c.MaxOperations, 256)
	c.SpoolBytes = cmp.Or(c.SpoolBytes, 8<<20)
	c.TotalSpoolBytes = cmp.Or(c.TotalSpoolBytes, 128<<20)
	c.Logger = cmp.Or(c.Logger, slog.New(slog.DiscardHandler))
	c.Audit = cmp.Or[audit.Recorder](c.Audit, audit.Discard{})
	return &c
}

// sweepInterval is how late an idle timeout may fire.
func (c *Config) sweepInterval() time.Duration {
	return max(10*time.Millisecond, min(c.IdleTimeout/10, c.OperationIdleTimeout/10, time.Minute))
}
