// Inari is a multi-tenant gateway for Spark SQL and function calls.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	_ "github.com/inari/inari/internal/catalog/warehouse/nosubstrait" // for a quick start
	"github.com/inari/inari/internal/engine/duck"
	"github.com/inari/inari/internal/engine/spark"
	"github.com/inari/inari/internal/shell"
)

// Exit statuses.
const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
)

var errInterrupted = errors.New("interrupted")

func main() {
	duck.Main()
	spark.Main()

	root, understood := rootCommand(), false
	root.PersistentPreRun = func(*cobra.Command, []string) { understood = true }
	command, err := root.ExecuteC()
	if err == nil {
		return
	}
	if !understood {
		fmt.Fprintf(os.Stderr, "Error: %v\nRun '%s --help' for usage.\n", err, command.CommandPath())
		os.Exit(exitUsage)
	}
	fmt.Fprintln(os.Stderr, "Error:", shell.Harmless(err.Error()))
	if errors.Is(err, errInterrupted) {
		os.Exit(exitInterrupted)
	}
	os.Exit(exitFailure)
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "inari",
		Short:         "A multi-tenant gateway for Spark SQL and function calls",
		Example:       "  inari demo\n  inari serve --lake ./files\n  inari sql -e 'SHOW TABLES'",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(
		serveCommand(), demoCommand(), engineCommand(),
		sqlCommand(), checkCommand(), enginesCommand(), sessionsCommand(),
		callCommand(), drpcClientCommand(), functionsCommand(),
		ringCommand(), doctorCommand(), versionCommand(),
	)
	return root
}

// engineCommand is for whoever sees "inari engine" in a list of processes and tries it.
// A real engine never leaves duck.Main or spark.Main.
func engineCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "engine",
		Hidden: true,
		RunE: func(*cobra.Command, []string) error {
			return errors.New("only a gateway starts engines; 'inari engines' lists them")
		},
	}
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "version",
		Short:             "Print the version",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		Run: func(cmd *cobra.Command, _ []string) {
			fmt.Fprintf(cmd.OutOrStdout(), "inari %s (%s, %s/%s)\n", version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
		},
	}
}

// release is set by "make dist".
var release string

func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
