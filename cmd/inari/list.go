package main

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/inari/inari/internal/frontend/rest"
	"github.com/inari/inari/internal/shell"
)

func enginesCommand() *cobra.Command {
	header := []string{"ENGINE", "PID", "STATE", "STATEMENTS", "MEMORY LIMIT", "AGE", "NODE"}
	return listCommand("engines", "List the engines of a gateway's cluster", rest.EnginesPath+"?spares=true", header, func(e rest.Engine) []string {
		pid, memory := "-", "-"
		if e.PID != 0 {
			pid = strconv.Itoa(e.PID)
		}
		if e.MemoryLimit > 0 {
			memory = humanize.IBytes(uint64(e.MemoryLimit))
		}
		return []string{cmp.Or(e.Namespace, "-"), pid, e.State, strconv.Itoa(e.Statements), memory, age(e.StartTime), e.Node}
	})
}

func sessionsCommand() *cobra.Command {
	header := []string{"SESSION", "USER", "ADDRESS", "DATABASE", "ENGINE", "RUNNING", "AGE", "IDLE", "NODE"}
	return listCommand("sessions", "List the sessions of a gateway's cluster", rest.SessionsPath, header, func(s rest.Session) []string {
		return []string{
			s.Identifier, s.User, s.IPAddr, s.Database, s.EngineName, strconv.Itoa(s.RunningOperations),
			age(s.CreateTime), seconds(time.Duration(s.IdleTime) * time.Millisecond), s.Node,
		}
	})
}

func age(unixMilli int64) string     { return seconds(time.Since(time.UnixMilli(unixMilli))) }
func seconds(d time.Duration) string { return max(0, d).Truncate(time.Second).String() }

// listCommand prints one of the REST API's lists: whole as JSON, or else a row for each item.
func listCommand[T any](name, about, path string, header []string, row func(T) []string) *cobra.Command {
	format := shell.Table
	cmd := askingCommand(name, about, cobra.NoArgs, func(cmd *cobra.Command, gateway *httpGateway, _ []string) error {
		var items []T
		if err := gateway.request(cmd.Context(), http.MethodGet, path, nil, &items); err != nil {
			return err
		}
		for _, node := range slices.Compact(slices.Sorted(slices.Values(gateway.header.Values(rest.UnreachableHeader)))) {
			fmt.Fprintf(cmd.ErrOrStderr(), "Warning: the node at %s did not answer, so its %s are missing\n", shell.Harmless(node), name)
		}
		return shell.WriteList(cmd.OutOrStdout(), format, items, header, row)
	})
	addFormatFlag(cmd, &format)
	return cmd
}
