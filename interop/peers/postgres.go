package peers

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
)

// postgresPassword is that of the user in [Postgres.URL]. It has characters that a URL must escape.
const postgresPassword = "hush@/?#%hush"

// Postgres is a running PostgreSQL server, from Debian's package, on a loopback port.
type Postgres struct {
	// Bin is the folder of its programs, such as pg_dump.
	Bin string

	process  *Process
	dir      string
	port     int
	owner    *syscall.Credential
	settings []string
}

// StartPostgres returns once a new server takes connections. Settings are "key=value".
// Ending ctx kills the server, but Stop must still be called.
func StartPostgres(ctx context.Context, settings ...string) (_ *Postgres, err error) {
	servers, _ := filepath.Glob("/usr/lib/postgresql/*/bin/postgres") // the pattern is valid
	if len(servers) == 0 {
		return nil, errors.New("PostgreSQL is not installed: run apt-get install postgresql")
	}
	p := &Postgres{Bin: filepath.Dir(servers[len(servers)-1]), settings: settings}
	if p.port, err = FreePort(); err != nil {
		return nil, err
	}
	if p.dir, err = os.MkdirTemp("", "inari-postgres-"); err != nil {
		return nil, err
	}
	if err = p.initialize(ctx); err == nil {
		err = p.start(ctx)
	}
	if err != nil {
		p.Stop()
		return nil, err
	}
	return p, nil
}

func (p *Postgres) initialize(ctx context.Context) error {
	if os.Geteuid() == 0 { // the server does not run as root; the package makes an account for it
		account, err := user.Lookup("postgres")
		if err != nil {
			return err
		}
		uid, _ := strconv.Atoi(account.Uid) // both are numbers on Unix
		gid, _ := strconv.Atoi(account.Gid)
		p.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		if err := os.Chown(p.dir, uid, gid); err != nil {
			return err
		}
	}
	if err := os.WriteFile(filepath.Join(p.dir, "password"), []byte(postgresPassword), 0o644); err != nil {
		return err
	}
	out, err := p.command(ctx, "initdb", "-D", "data", "--no-sync", "--encoding=UTF8", "--no-locale",
		"--username=inari", "--auth=scram-sha-256", "--pwfile=password").CombinedOutput()
	if err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, tail(out))
	}
	return nil
}

func (p *Postgres) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, filepath.Join(p.Bin, program), args...)
	cmd.Dir, cmd.SysProcAttr = p.dir, &syscall.SysProcAttr{Credential: p.owner}
	return cmd
}

func (p *Postgres) start(ctx context.Context) (err error) {
	port := strconv.Itoa(p.port)
	args := []string{"-D", "data", "-h", loopback, "-p", port, "-c", "unix_socket_directories="}
	for _, setting := range p.settings {
		args = append(args, "-c", setting)
	}
	if p.process, err = Start(p.command(ctx, "postgres", args...), filepath.Join(p.dir, "server.log")); err != nil {
		return err
	}
	// The port opens before recovery has ended.
	return poll(ctx, func() (bool, error) {
		if err := p.process.AwaitPort(ctx, p.port); err != nil {
			return true, err
		}
		return p.command(ctx, "pg_isready", "-h", loopback, "-p", port).Run() == nil, nil
	})
}

// URL returns the URL of a database, for the user who may do everything.
func (p *Postgres) URL(database string) string {
	u := url.URL{Scheme: "postgres", User: url.UserPassword("inari", postgresPassword), Host: address(p.port), Path: database}
	return u.String()
}

// Crash ends the server without letting it write what it holds in memory, and starts it again.
func (p *Postgres) Crash(ctx context.Context) error {
	p.quit()
	return p.start(ctx)
}

// quit uses SIGQUIT, since SIGKILL would leave shared memory behind.
func (p *Postgres) quit() {
	if p.process != nil {
		_ = p.process.cmd.Process.Signal(syscall.SIGQUIT) // fails only if it has ended
		<-p.process.exited
	}
}

// Stop ends the server and removes its files. It may be called twice.
func (p *Postgres) Stop() {
	p.quit()
	_ = os.RemoveAll(p.dir) // it is a temporary folder
}
