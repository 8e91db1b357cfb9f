package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/inari/inari/client"
	"github.com/inari/inari/internal/config"
)

// clientOptions suit a command: whoever types one would rather hear at once that nothing
// listens, and a stalled node leaves time to try another.
func (c credentials) clientOptions() []client.Option {
	options := []client.Option{
		client.WithFailFast(), client.WithOperationTimeout(answerWithin / 3), client.WithLookupTimeout(answerWithin),
	}
	if c.tls != nil {
		options = append(options, client.WithTLS(c.tls))
	}
	if c.token != "" {
		options = append(options, client.WithToken(func(context.Context) (string, error) { return c.token, nil }))
	} else if c.password != "" {
		options = append(options, client.WithPassword(c.user, c.password))
	}
	return options
}

func (c credentials) explainClient(err error) error {
	switch {
	case errors.Is(err, client.ErrUnauthenticated):
		return c.explainRefusal(err)
	case errors.Is(err, client.ErrUnavailable) && c.tls != nil:
		return fmt.Errorf("%w; --host must name a gRPC port (ports.grpc) that has TLS, and --ca the authority behind its certificate", err)
	case errors.Is(err, client.ErrUnavailable):
		return fmt.Errorf("%w; start a gateway with 'inari serve', or name its gRPC port (ports.grpc) with --host", err)
	}
	return err
}

// hostsFlag is a list of gateways' gRPC ports, separated by commas or given one by one.
type hostsFlag []string

func (h *hostsFlag) String() string { return strings.Join(*h, ",") }
func (h *hostsFlag) Type() string   { return "HOST[:PORT],..." }

func (h *hostsFlag) Set(value string) error {
	for host := range strings.SplitSeq(value, ",") {
		one := hostFlag{defaultPort: config.GRPCPort}
		if err := one.Set(strings.TrimSpace(host)); err != nil {
			return err
		}
		*h = append(*h, one.address)
	}
	return nil
}
