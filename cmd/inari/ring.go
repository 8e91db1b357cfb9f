package main

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"

	"github.com/spf13/cobra"

	"github.com/inari/inari/internal/frontend/rest"
	"github.com/inari/inari/internal/shell"
	"github.com/inari/inari/ring"
)

func ringCommand() *cobra.Command {
	format, everyToken := shell.Table, false
	cmd := askingCommand("ring", "Show and change the token ring", cobra.NoArgs, func(cmd *cobra.Command, gateway *httpGateway, _ []string) error {
		shown, err := getRing(cmd, gateway)
		if err != nil {
			return err
		}
		return writeRing(cmd.OutOrStdout(), format, shown, everyToken)
	})
	cmd.Example = "  inari ring\n  inari ring owner ann\n  inari ring plan 3"
	addFormatFlag(cmd, &format)
	cmd.Flags().BoolVar(&everyToken, "tokens", false, "print a row for each token, not for each node")
	cmd.AddCommand(
		ringOwnerCommand(), ringRangeCommand(), ringTokenCommand(), ringPlanCommand(),
		ringMoveCommand(), ringDecommissionCommand(), ringRemoveCommand(), ringExportCommand(), ringRestoreCommand(),
	)
	return cmd
}

func getRing(cmd *cobra.Command, gateway *httpGateway) (shown rest.Ring, err error) {
	if err = gateway.request(cmd.Context(), http.MethodGet, rest.RingPath, nil, &shown); err == nil && !shown.InTouch {
		fmt.Fprintln(cmd.ErrOrStderr(), "Warning: this node is out of touch with ZooKeeper, so its ring may be out of date.")
	}
	return shown, err
}

// A ringRow is a member with its part of all keys, which only a partitioner that hashes can tell.
type ringRow struct {
	rest.RingMember
	Share *float64 `json:"share,omitempty"`
}

// ringRows returns the members in the order of their first tokens, or one for each token.
func ringRows(shown rest.Ring, everyToken bool) ([]ringRow, error) {
	p, err := ring.NewPartitioner(shown.Partitioner, shown.Locale)
	if err != nil {
		return nil, err
	}
	members, tokens := map[string]rest.RingMember{}, map[string][]ring.Token{}
	for _, m := range shown.Members {
		members[m.ID] = m
		for _, text := range m.Tokens {
			token, err := p.ParseToken(text)
			if err != nil {
				return nil, err
			}
			tokens[m.ID] = append(tokens[m.ID], token)
		}
	}
	r, err := ring.New(p, tokens)
	if err != nil {
		return nil, err
	}
	var rows []ringRow
	shares := r.Shares()
	for token, id := range r.All() {
		row := ringRow{RingMember: members[id]}
		if !p.Ordered() {
			row.Share = new(shares[id])
		}
		if everyToken {
			row.Tokens = []string{token.String()}
		}
		if everyToken || token == slices.MinFunc(tokens[id], ring.Token.Compare) {
			rows = append(rows, row)
		}
	}
	return rows, nil
}

func writeRing(out io.Writer, format shell.Format, shown rest.Ring, everyToken bool) error {
	rows, err := ringRows(shown, everyToken)
	if err != nil {
		return err
	}
	header := []string{"ADDRESS", "STATUS", "STATE", "LOAD", "SHARE", "TOKEN", "ID"}
	return shell.WriteList(out, format, rows, header, func(r ringRow) []string {
		status, load, share, token := "down", "-", "-", r.Tokens[0]
		if r.Up {
			status = "up"
		}
		if r.Load != nil {
			load = fmt.Sprintf("sessions %d, engines %d, calls %d", r.Load.Sessions, r.Load.Engines, r.Load.Calls)
		}
		if r.Share != nil {
			share = fmt.Sprintf("%.2f%%", 100**r.Share)
		}
		if len(r.Tokens) > 1 {
			token += fmt.Sprintf(" and %d more", len(r.Tokens)-1)
		}
		return []string{r.Host, status, string(r.State), load, share, token, r.ID}
	})
}

func ringOwnerCommand() *cobra.Command {
	const about = "Print the host that takes new work for a user or a function"
	return askingCommand("owner KEY", about, cobra.ExactArgs(1), func(cmd *cobra.Command, gateway *httpGateway, args []string) error {
		var found rest.RingOwner
		if err := gateway.request(cmd.Context(), http.MethodGet, rest.RingOwnerPath+"?key="+url.QueryEscape(args[0]), nil, &found); err != nil {
			return err
		}
		return writeHosts(cmd.OutOrStdout(), found.Owner)
	})
}

func ringRangeCommand() *cobra.Command {
	const about = "Print the hosts that hold the keys from FIRST to LAST, or from FIRST on"
	return askingCommand("range FIRST [LAST]", about, cobra.RangeArgs(1, 2), func(cmd *cobra.Command, gateway *httpGateway, args []string) error {
		var holders []rest.RingMember
		query := url.Values{"first": args[:1], "last": args[1:]}
		if err := gateway.request(cmd.Context(), http.MethodGet, rest.RingRangePath+"?"+query.Encode(), nil, &holders); err != nil {
			return err
		}
		return writeHosts(cmd.OutOrStdout(), holders...)
	})
}

func writeHosts(out io.Writer, members ...rest.RingMember) error {
	for _, m := range members {
		if _, err := fmt.Fprintln(out, shell.Harmless(m.Host)); err != nil {
			return err
		}
	}
	return nil
}
