package client

import (
	"context"
	"fmt"
	"sync"
	"time"

	pb "github.com/inari/inari/internal/wire/functionpb"
)

// A Client calls and serves functions. It is safe for concurrent use, and a program
// needs only one: all its calls to a server share a connection.
type Client struct {
	settings
	hosts   *hosts
	callers pool[*caller]
	askers  pool[*asker] // apart from callers, so that closing one disturbs no call

	routes        routes
	countSearches searches[string, int]
	routeSearches searches[partition, *route]
	listings      searches[struct{}, *pb.ListReply]

	mu         sync.Mutex // orders spawn and Close
	open       context.Context
	close      context.CancelFunc
	goroutines sync.WaitGroup
}

// New returns a client of the given servers, each "host" or "host:port"; the default port
// is 10020. They may be any nodes of a cluster, or a balancer. It connects on first use.
func New(hosts []string, options ...Option) (_ *Client, err error) {
	c := &Client{settings: defaults()}
	for _, option := range options {
		option(&c.settings)
	}
	if err = c.complete(); err == nil {
		c.hosts, err = newHosts(hosts, c.firstQuarantine, c.longestQuarantine)
	}
	if err != nil {
		return nil, fmt.Errorf("client: %w", err)
	}
	c.callers = pool[*caller]{client: c, dial: c.runCaller}
	c.askers = pool[*asker]{client: c, dial: c.runAsker}
	c.open, c.close = context.WithCancel(context.Background())
	return c, nil
}

// Close fails the calls in flight, ends every Serve without grace, and closes the
// connections. It may be called twice.
func (c *Client) Close() error {
	c.mu.Lock()
	c.close()
	c.mu.Unlock()
	c.goroutines.Wait()
	return nil
}

// spawn runs f on a goroutine that Close waits for, unless the client is closed.
func (c *Client) spawn(f func()) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.open.Err() != nil {
		return false
	}
	c.goroutines.Go(f)
	return true
}

// sleep returns early if ctx ends or the client closes.
func (c *Client) sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	case <-c.open.Done():
	}
}
