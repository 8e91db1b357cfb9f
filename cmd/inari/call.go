package main

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/inari/inari/client"
	"github.com/inari/inari/internal/config"
	"github.com/inari/inari/internal/shell"
)

func callCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "call FUNCTION [ARG]",
		Short: "Call a function and print its result",
		Long: `Call a function and print its result. ARG is empty if left out; put -- before one that starts with a dash.

It asks one of the gateways which node owns the function, and moves on only while no worker has seen the call.`,
		Example:           "  inari call reach foo.com/blog/1\n  inari call --host node1,node2 --timeout 2s exclaim hello",
		Args:              cobra.RangeArgs(1, 2),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	var hosts hostsFlag
	cmd.Flags().Var(&hosts, "host", "the gateways (default "+withPort(config.Loopback, config.GRPCPort)+")")
	_ = cmd.RegisterFlagCompletionFunc("host", cobra.NoFileCompletions)
	timeout := cmd.Flags().Duration("timeout", 0, "give up after this long (default: the gateway's functions.timeout)")
	key := cmd.Flags().String("key", "", "calls with the same `KEY` go to the same partition and worker")
	forward := cmd.Flags().Bool("forward", false, "dial only --host, such as a balancer, and let the gateway forward the call")
	signIn := addSignInFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(hosts) == 0 {
			hosts = hostsFlag{config.Loopback}
		}
		me, err := signIn.credentials()
		if err != nil {
			return err
		}
		options := me.clientOptions()
		if *forward {
			options = append(options, client.WithForwarding())
		}
		c, err := client.New(hosts, options...)
		if err != nil {
			return err
		}
		defer c.Close()
		ctx := cmd.Context()
		if *timeout != 0 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, *timeout)
			defer cancel()
		}
		result, err := c.ExecuteKeyed(ctx, args[0], *key, strings.Join(args[1:], ""))
		if err != nil {
			return me.explainClient(err)
		}
		return printLine(cmd.OutOrStdout(), result)
	}
	return cmd
}

// printLine keeps a result's bytes as they are, except from a terminal, which would obey some.
func printLine(w io.Writer, text string) error {
	if shell.IsTerminal(w) {
		text = shell.Harmless(text)
	}
	_, err := fmt.Fprintln(w, text)
	return err
}
