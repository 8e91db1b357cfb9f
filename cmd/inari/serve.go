package main

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"os/signal"
	"regexp"
	"runtime"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/inari/inari/internal/catalog"
	"github.com/inari/inari/internal/config"
	"github.com/inari/inari/internal/server"
	"github.com/inari/inari/internal/watch"
)

func serveCommand() *cobra.Command {
	flags := nodeFlags{defaults: config.Default()}
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run a gateway",
		Long: `Run a gateway. No file of settings is needed, and flags override one.

SIGTERM or Ctrl-C lets running statements and calls finish. A second one stops at once.
SIGHUP reads the file of settings again, as a change to it does.`,
		Example:           "  inari serve --lake ./files\n  inari serve --lake shop=/srv/shop --lake logs=/srv/logs\n  inari serve --config inari.yaml",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			c, err := flags.config()
			if err != nil {
				return err
			}
			var following *watch.Value[config.Config]
			defer func() { following.Close() }()
			hangUps := make(chan os.Signal, 1)
			signal.Notify(hangUps, syscall.SIGHUP)
			return runNode(cmd.Context(), c, func(ctx context.Context, node *server.Server) (err error) {
				log := newLogger(c.Log)
				if following, err = flags.follow(node, log); following != nil {
					node.SetReread(following.Refresh)
				}
				go rereadOn(ctx, hangUps, node, log)
				return err
			})
		},
	}
	flags.addTo(cmd)
	cmd.Flags().StringArrayVar(&flags.lakes, "lake", nil, "serve each file or folder in `[DB=]DIR` as a table; may be repeated")
	_ = cmd.MarkFlagDirname("lake")
	return cmd
}

func rereadOn(ctx context.Context, signals <-chan os.Signal, node *server.Server, log *slog.Logger) {
	for {
		select {
		case <-signals:
			if err := node.Reread(); err != nil {
				log.Warn("SIGHUP changed nothing", "cause", err)
			}
		case <-ctx.Done():
			return
		}
	}
}

// nodeFlags are the flags of the commands that run a gateway.
type nodeFlags struct {
	defaults             config.Config
	file, bind, data     string
	lakes                []string
	allowUnauthenticated bool
}

func (f *nodeFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.file, "config", "", "read settings from this YAML `FILE`")
	flags.StringVar(&f.bind, "bind", "", fmt.Sprintf("listen on this `HOST` (default %s)", f.defaults.Bind))
	flags.StringVar(&f.data, "data", "", fmt.Sprintf("keep the node's own state in this `DIR` (default %s)", f.defaults.Data))
	flags.BoolVar(&f.allowUnauthenticated, "allow-unauthenticated", false, "listen beyond loopback although nobody is authenticated")
	_ = cmd.MarkFlagFilename("config", "yaml", "yml")
	_ = cmd.MarkFlagDirname("data")
}

func (f *nodeFlags) config() (config.Config, error) {
	c := f.defaults
	if f.file != "" {
		if err := c.Load(f.file); err != nil {
			return c, err
		}
	}
	return f.override(c)
}

// follow gives the node each change to the file of settings. It returns nil if there is no file, or only a pipe.
func (f *nodeFlags) follow(node *server.Server, log *slog.Logger) (*watch.Value[config.Config], error) {
	if info, _ := os.Stat(f.file); info == nil || !info.Mode().IsRegular() {
		return nil, nil
	}
	return watch.Files(log, func(contents [][]byte) (config.Config, error) {
		c := f.defaults
		if err := c.Parse(f.file, contents[0]); err != nil {
			return c, err
		}
		c, err := f.override(c)
		if err != nil {
			return c, err
		}
		return c, node.Reload(c)
	}, f.file)
}

func (f *nodeFlags) override(c config.Config) (config.Config, error) {
	if f.bind != "" {
		c.Bind = f.bind
	}
	if f.data != "" {
		c.Data = config.Path(f.data)
	}
	c.Auth.AllowUnauthenticated = c.Auth.AllowUnauthenticated || f.allowUnauthenticated
	lakes, err := parseLakes(f.lakes)
	if err != nil {
		return c, err
	}
	maps.DeleteFunc(c.Lake, func(database string, _ config.Path) bool { return lakes[strings.ToLower(database)] != "" })
	maps.Copy(lakes, c.Lake)
	c.Lake = lakes
	return c, nil
}

var namedLake = regexp.MustCompile(`(?s)^([^/=]+)=(.*)$`)

func parseLakes(flags []string) (map[string]config.Path, error) {
	lakes := map[string]config.Path{}
	for _, flag := range flags {
		database, dir := catalog.DefaultDatabase, flag
		if m := namedLake.FindStringSubmatch(flag); m != nil {
			database, dir = strings.ToLower(m[1]), m[2]
		}
		if dir == "" {
			return nil, fmt.Errorf("--lake %q names no folder", flag)
		}
		if other, taken := lakes[database]; taken {
			return nil, fmt.Errorf("both %s and %s would be database %s; name them apart, as in --lake DB=DIR", other, dir, database)
		}
		lakes[database] = config.Path(dir)
	}
	return lakes, nil
}

// runNode serves until a signal comes. It runs ready once the node answers.
func runNode(ctx context.Context, c config.Config, ready func(context.Context, *server.Server) error) error {
	// Never touched, this takes no memory. Without it a quiet node's heap is so small that results have the collector run nonstop.
	defer runtime.KeepAlive(make([]byte, 32<<20))
	running := untilSignal(ctx)
	node, err := server.Start(running, c, version(), newLogger(c.Log))
	if err != nil {
		return err
	}
	defer func() { node.Stop(untilSignal(ctx)) }()
	if err := ready(running, node); err != nil && running.Err() == nil {
		return err
	}
	select {
	case <-running.Done():
		return nil
	case err := <-node.Failed():
		return err
	}
}

// untilSignal returns a context that the next SIGINT or SIGTERM ends. It never stops
// listening, or a late signal would kill a node that is exiting cleanly.
func untilSignal(ctx context.Context) context.Context {
	ctx, cancel := context.WithCancelCause(ctx)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		<-signals
		cancel(errInterrupted)
	}()
	return ctx
}

func newLogger(c config.Log) *slog.Logger {
	options := &slog.HandlerOptions{Level: slog.Level(c.Level)}
	if c.Format == "json" {
		return slog.New(slog.NewJSONHandler(os.Stderr, options))
	}
	return slog.New(slog.NewTextHandler(os.Stderr, options))
}
