package main

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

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
