package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/inari/inari/internal/config"
	"github.com/inari/inari/internal/server"
)

func doctorCommand() *cobra.Command {
	flags := nodeFlags{defaults: config.Default()}
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check what a gateway needs, and say how to mend what it lacks",
		Long: `Check the ports, the data folder, the store, the cluster, the embedded engine and its
sandbox, Java, Spark and Iceberg's jar, for a gateway with the same flags.

It fails if that gateway could not serve its sessions. A warning is for something optional.`,
		Example:           "  inari doctor\n  inari doctor --config inari.yaml",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			c, err := flags.config()
			if err != nil {
				return err
			}
			for _, f := range server.Diagnose(cmd.Context(), c) {
				verdict := "ok"
				if f.Fault && f.Optional {
					verdict = "warn"
				} else if f.Fault {
					verdict, err = "FAIL", errors.New("mend what is marked FAIL")
				}
				fmt.Fprintf(cmd.OutOrStdout(), "%-4s  %-7s  %s\n", verdict, f.Subject, f.Detail)
			}
			return err
		},
	}
	flags.addTo(cmd)
	return cmd
}
