package spark

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/inari/inari/internal/engine"
)

// errReplace means that an application found running will not serve, and has been told to end.
var errReplace = errors.New("the application that ran before is no longer of use")

// connect waits until the application answers.
func (l *Launcher) connect(ctx context.Context, r run, log func(string)) (_ *application, err error) {
	rec, err := r.record()
	if err != nil {
		return nil, err
	}
	c, err := dial(address{target: net.JoinHostPort(loopback, strconv.Itoa(rec.Port)), token: rec.Token})
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			c.close()
		}
	}()
	var identity engine.Identity
	if r.has(readyFile) {
		identity, err = l.greetAgain(ctx, r, c)
	} else {
		identity, err = greetFirst(ctx, r, c, followLog(r, rec.Token, log))
	}
	if err != nil {
		return nil, err
	}
	return newApplication(c, r, identity, l.config.SilenceLimit), nil
}

// greetFirst follows a launch to its end.
func greetFirst(ctx context.Context, r run, c *client, tail *logTail) (engine.Identity, error) {
	type answer struct {
		identity engine.Identity
		err      error
	}
	asking, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	answered := make(chan answer, 1)
	go func() {
		identity, err := c.identify(asking, true)
		// If the driver died while it answered, its log has the better story.
		for status.Code(err) == codes.Unavailable && sleep(asking, tick) == nil {
			identity, err = c.identify(asking, true)
		}
		answered <- answer{identity, err}
	}()
	for {
		select {
		case a := <-answered:
			if a.err != nil {
				return a.identity, fmt.Errorf("ask Spark Connect on its port: %w (see %s)", a.err, r.path(logFile))
			}
			tail.read()
			a.identity.URL = tail.webUI
			data, err := json.Marshal(a.identity)
			return a.identity, cmp.Or(err, r.write(readyFile, data))
		case <-ctx.Done():
			return engine.Identity{}, context.Cause(ctx)
		case <-time.After(tick):
		}
		why := r.over()
		if tail.read(); why != "" || tail.doomed() {
			return engine.Identity{}, errors.New(tail.cause(why))
		}
	}
}

// greetAgain checks that an application left by another gateway still answers.
func (l *Launcher) greetAgain(ctx context.Context, r run, c *client) (engine.Identity, error) {
	// Half the launch's time is left for a replacement.
	patience := l.config.SilenceLimit
	if deadline, ok := ctx.Deadline(); ok {
		patience = min(patience, time.Until(deadline)/2)
	}
	asking, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	identity, err := c.identify(asking, false)
	if ctx.Err() != nil {
		return identity, context.Cause(ctx)
	}
	if err != nil {
		r.end("it did not answer a gateway that came to adopt it")
		r.kill()
		return identity, errReplace
	}
	data, _ := os.ReadFile(r.path(readyFile))
	_ = json.Unmarshal(data, &identity) // adds only the address of the web UI
	return identity, nil
}
