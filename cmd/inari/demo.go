package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/inari/inari/internal/catalog"
	"github.com/inari/inari/internal/config"
	"github.com/inari/inari/internal/engine/duck"
	"github.com/inari/inari/internal/hiveclient"
	"github.com/inari/inari/internal/server"
	"github.com/inari/inari/internal/shell"
)

const (
	demoScale = 0.01
	demoQuery = `SELECT r_name AS region, count(*) AS orders, sum(o_totalprice) AS revenue
FROM orders
JOIN customer ON o_custkey = c_custkey
JOIN nation ON c_nationkey = n_nationkey
JOIN region ON n_regionkey = r_regionkey
GROUP BY r_name
ORDER BY revenue DESC`
)

func demoCommand() *cobra.Command {
	flags := nodeFlags{defaults: config.Default()}
	flags.defaults.Data = "inari-demo"
	flags.defaults.Log.Level = config.LogLevel(slog.LevelWarn)
	cmd := &cobra.Command{
		Use:               "demo",
		Short:             "Run a gateway on sample data",
		Long:              "Generate the TPC-H tables, query them through the gateway's own port, call the reach example, print how to connect, and keep serving.",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			c, err := flags.config()
			if err != nil {
				return err
			}
			if len(c.Ports.Hive) == 0 {
				return errors.New("the demo needs ports.hive, which is off")
			}
			if len(c.Ports.GRPC) == 0 {
				return errors.New("the demo needs ports.grpc, which is off")
			}
			if c.Auth.Enabled() || c.TLS.Cert != "" {
				return errors.New("the demo runs without authentication and TLS; for those, use 'inari serve'")
			}
			d := &demo{out: cmd.OutOrStdout(), stopWorker: func() {}}
			defer func() { d.stopWorker() }()
			if err := d.prepare(cmd.Context(), &c); err != nil {
				return err
			}
			return runNode(cmd.Context(), c, d.show)
		},
	}
	flags.addTo(cmd)
	return cmd
}

type demo struct {
	out        io.Writer
	stopWorker func()
}

// prepare writes the sample data and adds it to c.
func (d *demo) prepare(ctx context.Context, c *config.Config) error {
	if _, taken := c.Lake[catalog.DefaultDatabase]; taken {
		return errors.New("the demo keeps its tables in database default; give lake.default another name")
	}
	dir := filepath.Join(string(c.Data), "tpch")
	c.Lake[catalog.DefaultDatabase] = config.Path(dir)
	fmt.Fprintf(d.out, "The sample data is TPC-H at scale %g, as Parquet files in %s.\n", demoScale, dir)
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	err := duck.TPCH.Write(ctx, dir, demoScale)
	if ctx.Err() != nil {
		return errInterrupted
	}
	return err
}

func (d *demo) show(ctx context.Context, node *server.Server) (err error) {
	if err := d.query(ctx, node.Address(server.Hive)); err != nil {
		return fmt.Errorf("run the sample query: %w", err)
	}
	if d.stopWorker, err = showReach(ctx, d.out, node.Address(server.GRPC)); err != nil {
		return fmt.Errorf("call reach: %w", err)
	}
	d.explain(node)
	return nil
}

func (d *demo) query(ctx context.Context, address string) error {
	session, err := hiveclient.Open(ctx, hiveclient.Config{Address: address, User: "demo"})
	if err != nil {
		return err
	}
	defer session.Close()
	fmt.Fprintf(d.out, "\n%s;\n\n", demoQuery)
	sh := shell.Shell{Session: session, Format: shell.Table, Out: d.out, Notes: d.out}
	return sh.RunScript(ctx, demoQuery)
}

func (d *demo) explain(node *server.Server) {
	hive, http := node.Address(server.Hive), node.Address(server.HTTP)
	host, port, _ := net.SplitHostPort(hive)
	fmt.Fprint(d.out, "\nConnect from another terminal. Each user name gets an engine of its own.\n\n")
	line := func(label, format string, args ...any) {
		fmt.Fprintf(d.out, "  %-9s %s\n", label, fmt.Sprintf(format, args...))
	}
	if http != "" {
		line("console", "http://%s/", http)
	}
	line("shell", "%s sql%s", invocation(), hostArgument(hive, config.HivePort))
	line("beeline", "beeline -u 'jdbc:hive2://%s/default' -n alice", hive)
	line("PyHive", "hive.connect(%q, %s, username=\"alice\")", host, port)
	line("ADBC", "adbc_driver_flightsql.dbapi.connect(\"grpc://%s\")", node.Address(server.GRPC))
	line("call", "%s call%s reach %s", invocation(), hostArgument(node.Address(server.GRPC), config.GRPCPort), demoURL)
	if http != "" {
		line("curl", "curl -d %s http://%s/drpc/reach", demoURL, http)
		line("over HTTP", "beeline -u 'jdbc:hive2://%s/default;transportMode=http;httpPath=cliservice' -n alice", http)
		line("engines", "%s engines%s", invocation(), hostArgument(http, config.HTTPPort))
	}
	fmt.Fprintln(d.out, "\nServing. Ctrl-C stops.")
}

// invocation is how the user runs this program again.
func invocation() string {
	if strings.Contains(os.Args[0], string(filepath.Separator)+"go-build") {
		return "go run ./cmd/inari"
	}
	return os.Args[0]
}

// hostArgument is what a command needs to be told to reach address.
func hostArgument(address string, defaultPort int) string {
	if address == withPort(config.Loopback, defaultPort) {
		return ""
	}
	return " --host " + address
}
