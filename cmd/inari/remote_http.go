package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/spf13/cobra"

	"github.com/inari/inari/internal/config"
)

// httpGateway is a gateway's HTTP port, as a command's flags name it.
type httpGateway struct {
	host   *hostFlag
	signIn *signInFlags

	me     credentials
	client *http.Client // nil until the first request
	header http.Header  // of the last answer
}

// askingCommand is a command that talks to a gateway's HTTP port.
func askingCommand(use, about string, args cobra.PositionalArgs, run func(*cobra.Command, *httpGateway, []string) error) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: about, Args: args, ValidArgsFunction: cobra.NoFileCompletions}
	gateway := &httpGateway{host: addHostFlag(cmd, config.HTTPPort), signIn: addSignInFlags(cmd)}
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return run(cmd, gateway, args) }
	return cmd
}

// request sends body as JSON and decodes the answer into into; either may be nil. Its error is
// ready to print. Unless ctx has a deadline, the gateway has answerWithin.
func (g *httpGateway) request(ctx context.Context, method, path string, body, into any) (err error) {
	if g.client == nil {
		if g.me, err = g.signIn.credentials(); err != nil {
			return err
		}
		g.client = &http.Client{Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: g.me.tls}}
	}
	if _, bounded := ctx.Deadline(); !bounded {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, answerWithin)
		defer cancel()
	}
	request, err := g.newRequest(ctx, method, path, body)
	if err != nil {
		return err
	}
	response, err := g.client.Do(request)
	if err != nil {
		return g.host.explain(wrongPort(err))
	}
	defer response.Body.Close()
	if g.header = response.Header; response.StatusCode >= http.StatusMultipleChoices {
		return g.refusal(response)
	}
	if into == nil {
		return nil
	}
	if err := json.NewDecoder(response.Body).Decode(into); err != nil {
		return wrongPort(fmt.Errorf("read %s: %w", request.URL, err))
	}
	return nil
}

func wrongPort(err error) error { return fmt.Errorf("%w; is that the HTTP port (ports.http)?", err) }

func (g *httpGateway) newRequest(ctx context.Context, method, path string, body any) (*http.Request, error) {
	scheme, content := "http://", new(bytes.Buffer)
	if g.me.tls != nil {
		scheme = "https://"
	}
	if body != nil {
		if err := json.NewEncoder(content).Encode(body); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, scheme+g.host.address+path, content)
	if err != nil {
		return nil, err
	}
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	if g.me.token != "" {
		request.Header.Set("Authorization", "Bearer "+g.me.token)
	} else if g.me.password != "" {
		request.SetBasicAuth(g.me.user, g.me.password)
	}
	return request, nil
}

// refusal gives the gateway's own words: the "message" of a JSON body, as in Kyuubi's API, or a line of text.
func (g *httpGateway) refusal(response *http.Response) error {
	text, _ := io.ReadAll(io.LimitReader(response.Body, 4<<10))
	var body struct{ Message string }
	if json.Unmarshal(text, &body) != nil || body.Message == "" {
		line, _, _ := strings.Cut(strings.TrimSpace(string(text)), "\n")
		err := fmt.Errorf("%s answered %s: %.300s", response.Request.URL, response.Status, line)
		if strings.Contains(line, "HTTPS") { // net/http's answer to plain text on a TLS port
			return fmt.Errorf("%s takes only TLS connections: add --tls or --ca", g.host.address)
		}
		return wrongPort(err)
	}
	if response.StatusCode == http.StatusUnauthorized {
		return g.me.explainRefusal(errors.New(body.Message))
	}
	return errors.New(body.Message)
}
