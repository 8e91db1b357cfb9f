package duck

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/inari/inari/internal/engine"
)

// environment is all that an engine is given: none of the gateway's secrets.
var environment = []string{
	engineMark + "=1",
	"TZ=UTC",
	// The Go heap holds only batches on their way out: collect it seldom, but keep it small.
	"GOGC=400", "GOMEMLIMIT=64MiB",
	// Planning makes and frees thousands of small objects, and the C library keeps 7 of each size at hand.
	"GLIBC_TUNABLES=glibc.malloc.tcache_count=128",
	// What an engine prints is read only if it ends.
	"GORACE=halt_on_error=1",
	// The memory cap counts address space, so the allocators must give back what they free.
	"DUCKDB_JE_MALLOC_CONF=retain:false",
}

// process is the gateway's hold on an engine's process.
type process struct {
	cmd      *exec.Cmd
	lifeline io.Writer // closed by cmd.Wait
	stdout   io.Reader
	socket   *net.UnixConn
	spare    atomic.Pointer[os.File] // the socket of the last call that ended well, until the next takes it
	stderr   lastWords

	reason atomic.Pointer[string] // why the gateway ended it, if it did
	life   context.Context        // ends with the process, and its cause says how
	gone   chan struct{}          // closed once its folder is removed too
}

func startProcess(temp tempDir) (_ *process, err error) {
	path, err := ownExecutable()
	if err != nil {
		return nil, err
	}
	ours, theirs, err := callSocket()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	defer func() {
		if err != nil {
			ours.Close()
		}
	}()
	p := &process{socket: ours, gone: make(chan struct{})}
	p.cmd = &exec.Cmd{
		Path: path, Args: []string{os.Args[0], "engine"}, Env: environment, Dir: temp.path(),
		Stderr: &p.stderr, ExtraFiles: []*os.File{theirs},
		// In a group of its own, it does not get the Ctrl-C that asks the gateway to drain.
		SysProcAttr: &syscall.SysProcAttr{Setpgid: true},
	}
	if p.lifeline, err = p.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if p.stdout, err = p.cmd.StdoutPipe(); err != nil {
		return nil, err
	}
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	var ended context.CancelCauseFunc
	p.life, ended = context.WithCancelCause(context.Background())
	go func() {
		_ = p.cmd.Wait() // ProcessState tells how it ended
		ended(engine.Died.New("The engine (pid %d) ended: %s.", p.PID(), p.explain()))
		ours.Close()
		p.keepSpare(nil)
		temp.remove()
		close(p.gone)
	}()
	return p, nil
}

// greet sends the spec and waits until the engine is ready.
func (p *process) greet(ctx context.Context, s spec) (hello greeting, err error) {
	defer context.AfterFunc(ctx, func() { p.kill("its launch was given up") })()
	if json.NewEncoder(p.lifeline).Encode(s) == nil && json.NewDecoder(p.stdout).Decode(&hello) == nil {
		return hello, context.Cause(ctx)
	}
	p.awaitEnd("it did not speak as an engine")
	if ctx.Err() != nil {
		return hello, context.Cause(ctx)
	}
	return hello, errors.New(p.explain())
}

func (p *process) keepSpare(socket *os.File) {
	p.spare.Swap(socket).Close() // which may be nil
	if p.Err() != nil {
		p.spare.Swap(nil).Close()
	}
}

func (p *process) PID() int              { return p.cmd.Process.Pid }
func (p *process) Done() <-chan struct{} { return p.life.Done() }
func (p *process) Err() error            { return context.Cause(p.life) }

// Close kills the engine outright, since it keeps nothing worth saving.
func (p *process) Close() {
	p.kill("the server stopped it")
	<-p.gone
}

func (p *process) kill(reason string) {
	p.reason.CompareAndSwap(nil, &reason)
	_ = p.cmd.Process.Kill() // it may have ended already
}

// awaitEnd is for an engine that has stopped talking. Most likely it is dying, and its
// own cause is the better one; if it lingers, it is killed for the reason given.
func (p *process) awaitEnd(reason string) {
	select {
	case <-p.Done():
	case <-time.After(5 * time.Second):
		p.kill(reason)
		<-p.Done()
	}
}

// explain says why the process ended, once it has.
func (p *process) explain() string {
	if reason := p.reason.Load(); reason != nil {
		return *reason
	}
	cause := p.cmd.ProcessState.String()
	said := p.stderr.String()
	switch status, _ := p.cmd.ProcessState.Sys().(syscall.WaitStatus); {
	case status.Signal() == syscall.SIGKILL:
		cause += " (by an operator, or by the kernel when out of memory)"
	case strings.Contains(said, "out of memory") || strings.Contains(said, "cannot allocate memory") || strings.Contains(said, "bad_alloc"):
		cause += " (out of memory: it reached its hard cap)"
	}
	if said != "" {
		cause += fmt.Sprintf("; it said %q", said)
	}
	return cause
}

// lastWords keeps the start of what an engine prints: it is silent until it fails, and
// then gives the cause before the stacks. Read it only after the engine has ended.
type lastWords struct{ text []byte }

func (w *lastWords) Write(p []byte) (int, error) {
	const keep = 300
	w.text = append(w.text, p[:min(len(p), keep-len(w.text))]...)
	return len(p), nil
}

func (w *lastWords) String() string {
	cause, _, _ := strings.Cut(strings.TrimSpace(string(w.text)), "\n\n")
	return cause
}
