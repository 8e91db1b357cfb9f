// Package spark runs statements on Spark applications, through Spark Connect. It starts
// each under a supervisor that outlives the gateway, or connects to one that others run.
package spark

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"syscall"
	"time"

	"github.com/inari/inari/internal/engine"
)

// Config says how applications are started.
type Config struct {
	Home string // SPARK_HOME, if empty
	// Dir holds the applications' records and logs. Gateways on one host that share it
	// share the applications. It is made when first needed.
	Dir         string
	Conf        map[string]string
	UserConf    map[string]map[string]string
	Impersonate bool          // run each application as its tenant
	HideUI      bool          // turn the web UI off, unless Conf or UserConf says otherwise
	Trust       string        // a PEM file of certificates for drivers to trust, if any
	IdleTimeout time.Duration // default 30 minutes
	// SilenceLimit is how long an application with work may fail to answer before it is
	// killed. The default is 2 minutes.
	SilenceLimit time.Duration
}

const (
	defaultSilenceLimit = 2 * time.Minute
	// A key's earlier runs are kept for their logs.
	keptRuns = 3
	keptTime = 7 * 24 * time.Hour
	workDir  = "work"
)

// Launcher implements engine.ApplicationLauncher with spark-submit. The program must call Main.
type Launcher struct{ config Config }

// NewLauncher checks the settings. It looks for Spark only when an application is needed.
func NewLauncher(c Config) (*Launcher, error) {
	err := checkSettings(c.Conf)
	for _, conf := range c.UserConf {
		err = cmp.Or(err, checkSettings(conf))
	}
	if err != nil {
		return nil, err
	}
	if c.Dir, err = filepath.Abs(c.Dir); err != nil {
		return nil, err
	}
	c.IdleTimeout = cmp.Or(c.IdleTimeout, 30*time.Minute)
	c.SilenceLimit = cmp.Or(c.SilenceLimit, defaultSilenceLimit)
	return &Launcher{c}, nil
}

// Launch implements engine.ApplicationLauncher.
func (l *Launcher) Launch(ctx context.Context, key engine.Key, s engine.Session, log func(string)) (engine.Application, error) {
	for {
		r, release, err := l.findOrStart(ctx, key, s, log)
		if err != nil {
			return nil, err
		}
		app, err := l.connect(ctx, r, log)
		release()
		switch {
		case err == nil:
			return app, nil
		case errors.Is(err, errReplace):
			continue
		case r.has(readyFile): // it is not this launch's to end
			return nil, err
		case errors.Is(ctx.Err(), context.Canceled):
			if !r.whileUnused(func(time.Time) { r.end("nobody waits for it") }) {
				return nil, err // another gateway does
			}
		default:
			r.end(err.Error())
		}
		if ctx.Err() == nil {
			r.kill() // its main thread has failed, and the user waits to hear why
		}
		_ = r.awaitEnd(context.WithoutCancel(ctx)) // the next launch waits again
		return nil, err
	}
}

var unfitForFile = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

// folder is named for people, but made unique by a hash.
func (l *Launcher) folder(key engine.Key) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %d", key.Level, key.Owner, key.Subdomain, key.Member))
	return filepath.Join(l.config.Dir, fmt.Sprintf("%s-%.40s-%x", key.Level, unfitForFile.ReplaceAllString(key.Owner, "_"), sum[:12]))
}

// findOrStart returns the key's one live run, which counts as used until release is called.
func (l *Launcher) findOrStart(ctx context.Context, key engine.Key, s engine.Session, log func(string)) (r run, release func(), err error) {
	l.sweep()
	dir := l.folder(key)
	if err := os.MkdirAll(filepath.Join(dir, workDir), 0o700); err != nil {
		return "", nil, err
	}
	turn, err := lock(ctx, dir, syscall.LOCK_EX)
	if err != nil {
		return "", nil, err
	}
	defer turn.Close()

	runs := runsIn(dir)
	if len(runs) > 0 && runs[len(runs)-1].alive() {
		r = runs[len(runs)-1]
		if release, err = r.use(ctx); err != nil {
			return "", nil, err
		}
		if r.over() == "" && r.has(recordFile) {
			log("Adopting the Spark application that runs already")
			return r, release, nil
		}
		release()
		log("Waiting for the previous Spark application to end")
		if err := r.awaitEnd(ctx); err != nil {
			return "", nil, err
		}
	}
	for _, old := range runs[:max(0, len(runs)-keptRuns)] {
		_ = os.RemoveAll(string(old)) // only logs
	}
	r = nextRun(dir, runs)
	if err = l.start(ctx, r, key, s); err != nil {
		_ = os.RemoveAll(string(r))
		return "", nil, err
	}
	log("Started spark-submit; its log is " + r.path(logFile))
	release, err = r.use(context.WithoutCancel(ctx)) // a new supervisor holds the lock only for a moment
	return r, release, err
}

func (l *Launcher) start(ctx context.Context, r run, key engine.Key, s engine.Session) error {
	submit, err := SubmitPath(l.config.Home)
	if err != nil {
		return err
	}
	// Spark names a port of its own choice only in its log, which a site may have silenced.
	probe, err := net.Listen("tcp", loopback+":0")
	if err != nil {
		return err
	}
	probe.Close()
	rec := record{Version: recordVersion, Key: key.String(), Port: probe.Addr().(*net.TCPAddr).Port, Token: rand.Text()}
	sub, err := l.config.submission(key, s, rec, r.path(secretsFile))
	if err != nil {
		return err
	}
	data, err := json.Marshal(rec)
	if err != nil {
		return err
	}
	if err := cmp.Or(os.Mkdir(string(r), 0o700), r.write(recordFile, data), r.write(busyFile, nil), r.write(secretsFile, properties(sub.secrets))); err != nil {
		return err
	}
	var trust string
	if l.config.Trust != "" {
		if trust, err = r.trustOptions(ctx, l.config.Trust); err != nil {
			return fmt.Errorf("have Java trust %s: %w", l.config.Trust, err)
		}
	}
	return startSupervisor(orders{
		Run: r, Command: append([]string{submit}, sub.args...), IdleTimeout: l.config.IdleTimeout,
		Env: append(sub.env, driverOptions(trust), "SPARK_HOME="+filepath.Dir(filepath.Dir(submit))),
		// Spark's default warehouse is in its working folder, so that outlasts the run.
		Dir: filepath.Join(filepath.Dir(string(r)), workDir),
	})
}

// sweep removes the logs of keys long unused. It leaves whatever Spark has stored.
func (l *Launcher) sweep() {
	entries, _ := os.ReadDir(l.config.Dir)
	for _, entry := range entries {
		dir := filepath.Join(l.config.Dir, entry.Name())
		if info, err := entry.Info(); err != nil || time.Since(info.ModTime()) < keptTime {
			continue
		}
		turn, _ := tryLock(dir, syscall.LOCK_EX)
		if turn == nil {
			continue
		}
		left := 0
		for _, r := range runsIn(dir) {
			if info, err := os.Stat(string(r)); err != nil || time.Since(info.ModTime()) < keptTime || r.alive() || os.RemoveAll(string(r)) != nil {
				left++
			}
		}
		if left == 0 && os.Remove(filepath.Join(dir, workDir)) == nil {
			_ = os.Remove(dir)
		}
		turn.Close()
	}
}

// StopAll ends every application whose record is in dir, and waits for them.
func StopAll(dir string) (err error) {
	entries, _ := os.ReadDir(dir)
	var live []run
	for _, entry := range entries {
		for _, r := range runsIn(filepath.Join(dir, entry.Name())) {
			if r.alive() {
				r.end("it was stopped")
				live = append(live, r)
			}
		}
	}
	for _, r := range live {
		err = cmp.Or(err, r.awaitEnd(context.Background()))
	}
	return err
}
