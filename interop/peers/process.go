package peers

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"syscall"
)

const loopback = "127.0.0.1"

// Process is a server that was started in a session and process group of its own.
type Process struct {
	cmd    *exec.Cmd
	log    string
	exited chan struct{}
	stop   sync.Once
}

// Start runs cmd with its output in the file at log.
func Start(cmd *exec.Cmd, log string) (*Process, error) {
	output, err := os.Create(log)
	if err != nil {
		return nil, err
	}
	defer output.Close()
	attributes := ownSession()
	if cmd.SysProcAttr != nil {
		attributes.Credential = cmd.SysProcAttr.Credential
	}
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = output, output, attributes
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &Process{cmd: cmd, log: log, exited: make(chan struct{})}
	go func() {
		defer close(p.exited)
		_ = cmd.Wait() // the status is in cmd.ProcessState
	}()
	return p, nil
}

// PID returns the id of the process, which is also that of its group.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Log returns the end of what the process has written.
func (p *Process) Log() string {
	output, err := os.ReadFile(p.log)
	if err != nil {
		return err.Error()
	}
	return string(tail(output))
}

// AwaitPort returns once the process accepts connections on a port of the loopback address.
func (p *Process) AwaitPort(ctx context.Context, port int) error {
	err := poll(ctx, func() (bool, error) {
		select {
		case <-p.exited:
			return true, fmt.Errorf("it ended with %s", p.cmd.ProcessState)
		default:
		}
		conn, err := net.Dial("tcp", address(port))
		if err == nil {
			return true, conn.Close()
		}
		return false, nil
	})
	if err != nil {
		return fmt.Errorf("wait for %s on port %d: %w\n%s", p.cmd.Path, port, err, p.Log())
	}
	return nil
}

// Stop kills the process and its children, and waits for it. It may be called twice.
func (p *Process) Stop() {
	p.stop.Do(func() { _ = syscall.Kill(-p.PID(), syscall.SIGKILL) }) // fails only if all have ended
	<-p.exited
}

// FreePort returns a loopback port that nothing listens on, for a peer that cannot pick its own.
func FreePort() (int, error) {
	listener, err := net.Listen("tcp", address(0))
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}

func address(port int) string { return net.JoinHostPort(loopback, strconv.Itoa(port)) }
