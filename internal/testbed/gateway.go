// Package testbed runs the real inari program for tests and benchmarks: gateways on free
// loopback ports, and commands against them.
package testbed

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"
)

// Patience is how long to wait for anything that must happen, on however busy a machine.
const Patience = 2 * time.Minute

// Addresses are each host:port, or empty if the port is off.
type Addresses struct{ Hive, HTTP, GRPC, DRPC, DRPCInvocations string }

// Gateway is a running "inari serve".
type Gateway struct {
	Addresses

	PID int
	// Dir is its working folder, which holds its settings, its log and its data folder.
	Dir string

	cmd    *exec.Cmd
	exited chan struct{}
	close  func() error
}

// Launch returns once a gateway answers. The caller must Close it. Tests use [Start].
func Launch(ctx context.Context, o Options) (*Gateway, error) {
	dir, err := os.MkdirTemp("", "inari-")
	if err != nil {
		return nil, err
	}
	g := &Gateway{Dir: dir, exited: make(chan struct{})}
	g.close = sync.OnceValue(g.stopAndCheck)
	if err := g.start(o); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	if err := g.awaitAddresses(ctx); err != nil {
		err = fmt.Errorf("start a gateway: %w\n%s", err, g.Log())
		g.Kill()
		return nil, errors.Join(err, g.Close())
	}
	return g, nil
}

func (g *Gateway) start(o Options) (err error) {
	if g.cmd, err = o.command(g.Dir); err != nil {
		return err
	}
	log, err := os.Create(filepath.Join(g.Dir, logFile))
	if err != nil {
		return err
	}
	defer log.Close()
	g.cmd.Stdout, g.cmd.Stderr, g.cmd.SysProcAttr = log, log, ownSession()
	if err := g.cmd.Start(); err != nil {
		return err
	}
	g.PID = g.cmd.Process.Pid
	go func() {
		defer close(g.exited)
		_ = g.cmd.Wait() // the status is in ProcessState
	}()
	return nil
}

func (g *Gateway) awaitAddresses(ctx context.Context) error {
	var line struct {
		Msg, Hive, HTTP, GRPC, DRPC string
		DRPCInvocations             string `json:"drpc_invocations"`
	}
	err := poll(ctx, func() bool {
		for text := range strings.Lines(g.Log()) {
			if json.Unmarshal([]byte(text), &line) == nil && line.Msg == "serving" {
				return true
			}
		}
		return g.hasExited()
	})
	if g.hasExited() {
		return fmt.Errorf("it ended with %s", g.cmd.ProcessState)
	}
	first := func(addresses string) string {
		address, _, _ := strings.Cut(strings.TrimPrefix(addresses, "off"), ",")
		return address
	}
	g.Hive, g.HTTP, g.GRPC = first(line.Hive), first(line.HTTP), first(line.GRPC)
	g.DRPC, g.DRPCInvocations = first(line.DRPC), first(line.DRPCInvocations)
	return err
}

// Log returns all that the gateway has printed. Its log is lines of JSON.
func (g *Gateway) Log() string {
	text, err := os.ReadFile(filepath.Join(g.Dir, logFile))
	if err != nil {
		return err.Error()
	}
	return string(text)
}

// Children returns the ids of the live processes that the gateway started, even once it has ended.
func (g *Gateway) Children() ([]int, error) { return othersInSession(g.PID) }

// Signal sends a signal to the gateway alone, unless it has ended.
func (g *Gateway) Signal(s syscall.Signal) { _ = g.cmd.Process.Signal(s) }

// Kill ends the gateway as kill -9 does, and waits for it.
func (g *Gateway) Kill() {
	g.Signal(syscall.SIGKILL)
	<-g.exited
}

// Wait returns nil once the gateway has ended with status 0.
func (g *Gateway) Wait() error {
	select {
	case <-g.exited:
	case <-time.After(Patience):
		g.Signal(syscall.SIGQUIT)
		select {
		case <-g.exited:
		case <-time.After(Patience / 10):
		}
		return errors.New("the gateway was still running; its log ends with what its goroutines were doing")
	}
	if !g.cmd.ProcessState.Success() {
		return fmt.Errorf("the gateway ended with %s", g.cmd.ProcessState)
	}
	return nil
}

// Close stops the gateway and removes Dir. It reports a crash, a data race, and any
// process that outlives the gateway. It may be called twice.
func (g *Gateway) Close() error { return g.close() }

func (g *Gateway) stopAndCheck() error {
	var faults []error
	if !g.hasExited() {
		// The second signal ends the wait for results that a test has left unread.
		g.Signal(syscall.SIGTERM)
		_ = poll(context.Background(), func() bool { return g.hasExited() || strings.Contains(g.Log(), `"msg":"draining"`) })
		g.Signal(syscall.SIGTERM)
	}
	if err := g.Wait(); err != nil && !g.wasKilled() {
		faults = append(faults, err)
		g.Kill()
	}
	faults = append(faults, g.checkNoneLeft())
	if log := g.Log(); strings.Contains(log, "WARNING: DATA RACE") || strings.Contains(log, `"panic":`) {
		faults = append(faults, errors.New("the gateway logged a data race or a panic"))
	}
	if err := errors.Join(faults...); err != nil {
		faults = append(faults, errors.New(g.Log()))
	}
	return errors.Join(append(faults, os.RemoveAll(g.Dir))...)
}

func (g *Gateway) checkNoneLeft() (err error) {
	var left []int
	if poll(context.Background(), func() bool { left, err = g.Children(); return len(left) == 0 }) == nil {
		return err
	}
	for _, pid := range left {
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
	return fmt.Errorf("processes %v outlived their gateway", left)
}

func (g *Gateway) hasExited() bool {
	select {
	case <-g.exited:
		return true
	default:
		return false
	}
}

func (g *Gateway) wasKilled() bool {
	return g.hasExited() && g.cmd.ProcessState.Sys().(syscall.WaitStatus).Signal() == syscall.SIGKILL
}

func poll(ctx context.Context, done func() bool) error {
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	for !done() {
		select {
		case <-time.After(10 * time.Millisecond):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}
