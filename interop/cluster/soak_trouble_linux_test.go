//go:build interop

package cluster

import (
	"context"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/inari/inari/internal/hiveclient"
	"github.com/inari/inari/internal/testbed"
)

const (
	rude       = "rude"
	endlessSum = "SELECT sum(id % 7) FROM range(10000000000000)"
	endlessRow = "SELECT id, repeat('x', 200) FROM range(10000000000000)"
)

// A troublemaker is one visit of a client to a node. Any may fail, but none may get a wrong answer.
type troublemaker struct {
	*testing.T
	ctx     context.Context // ends when the client loses patience
	random  *rand.Rand
	gateway testbed.Addresses
	link    *testbed.Link // to its Hive port
}

var troubles = map[string]func(troublemaker) error{
	"cancels": func(v troublemaker) error {
		return v.overHive(v.gateway.Hive, func(s *hiveclient.Session) {
			if _, _, err := s.Query(v.ctx, endlessSum); err == nil {
				v.Error("an endless statement has ended")
			}
		})
	},
	"vanishes": func(v troublemaker) error {
		return v.overHive(v.link.Address, func(s *hiveclient.Session) {
			time.AfterFunc(time.Duration(v.random.IntN(200))*time.Millisecond, v.link.Reset)
			_, _ = s.Execute(v.ctx, hiveclient.Statement{SQL: endlessRow})
			<-v.ctx.Done()
		})
	},
	"stalls over HTTP": func(v troublemaker) error {
		return v.overHTTP("sql", `{"statement":"`+endlessRow+`"}`, func(io.Reader) error { <-v.ctx.Done(); return nil })
	},
	"abandons a session": func(v troublemaker) error { return v.overHTTP("sessions", "", func(io.Reader) error { return nil }) },
	"reads over HTTP": func(v troublemaker) error {
		rows := v.random.IntN(50_000)
		return v.overHTTP("sql", fmt.Sprintf(`{"format":"csv","statement":"SELECT id FROM range(%d) ORDER BY -id"}`, rows), func(body io.Reader) error {
			text, err := io.ReadAll(body)
			if lines := strings.Fields(string(text)); err == nil && (len(lines) != rows+1 || rows > 0 && lines[1] != fmt.Sprint(rows-1)) {
				v.Errorf("%d rows gave %d lines: %.100q", rows, len(lines), text)
			}
			return err
		})
	},
	"reads by Flight": func(v troublemaker) error {
		return v.overFlight(func(c *flightsql.Client) error {
			n := 1 + v.random.IntN(1_000_000)
			got, err := testbed.AskFlight(v.ctx, c, fmt.Sprintf("SELECT sum(DISTINCT id) FROM range(%d)", n))
			if err == nil && fmt.Sprint(got) != fmt.Sprintf("[[%d]]", n*(n-1)/2) {
				v.Errorf("the sum up to %d is %v", n, got)
			}
			return err
		})
	},
	"leaves a ticket": func(v troublemaker) error {
		return v.overFlight(func(c *flightsql.Client) error {
			_, err := c.Execute(v.ctx, endlessRow)
			return err
		})
	},
	"sends stray bytes": func(v troublemaker) error {
		g := v.gateway
		conn, err := net.Dial("tcp", []string{g.Hive, g.HTTP, g.GRPC, g.DRPC, g.DRPCInvocations}[v.random.IntN(5)])
		if err != nil {
			return err
		}
		defer conn.Close()
		stray := make([]byte, v.random.IntN(2000))
		for i := range stray {
			stray[i] = byte(v.random.IntN(256) >> v.random.IntN(9))
		}
		_, err = conn.Write(stray)
		return err
	},
}

func (v troublemaker) overHive(address string, use func(*hiveclient.Session)) error {
	s, err := hiveclient.Open(v.ctx, hiveclient.Config{Address: address, User: rude})
	if err == nil {
		use(s)
		_ = s.Close() // its connection may be gone
	}
	return err
}

func (v troublemaker) overHTTP(route, body string, use func(io.Reader) error) error {
	request, err := http.NewRequestWithContext(v.ctx, http.MethodPost, "http://"+v.gateway.HTTP+"/api/v1/"+route, strings.NewReader(body))
	must(v.T, err)
	request.SetBasicAuth(rude, "")
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("status %s", response.Status)
	}
	return use(response.Body)
}

func (v troublemaker) overFlight(use func(*flightsql.Client) error) error {
	c, err := flightsql.NewClient(v.gateway.GRPC, nil, nil, grpc.WithTransportCredentials(insecure.NewCredentials()))
	must(v.T, err)
	defer c.Close()
	return use(c)
}

// tally counts the visits that went as their client meant.
type tally struct {
	mu     sync.Mutex
	visits map[string]int
}

func (t *tally) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return fmt.Sprint(t.visits)
}

// startTrouble adds rude clients to a workload, and the upkeep of its table.
func startTrouble(t *testing.T, c *testbed.Cluster, load *workload, seed uint64) *tally {
	counts, names := &tally{visits: map[string]int{}}, slices.Sorted(maps.Keys(troubles))
	for i, n := range c.Nodes {
		v := troublemaker{T: t, random: rand.New(rand.NewPCG(seed, uint64(i))), gateway: n.Addresses, link: testbed.NewLink(t, n.Hive)}
		load.repeat(200*time.Millisecond, func(int) {
			var cancel func()
			v.ctx, cancel = context.WithTimeout(t.Context(), time.Duration(100+v.random.IntN(900))*time.Millisecond)
			defer cancel()
			if name := names[v.random.IntN(len(names))]; troubles[name](v) == nil {
				counts.mu.Lock()
				defer counts.mu.Unlock()
				counts.visits[name]++
			}
		})
	}
	keeper := &tenantSession{t: t, address: c.Nodes[0].Hive, user: faultTenants[0]}
	load.repeat(time.Second, func(n int) {
		if n%5 == 0 { // these fail the test on any error that a mishap does not explain
			_, _ = keeper.query("CALL system.rewrite_data_files('default.t')")
			_, _ = keeper.query("CALL system.expire_snapshots('default.t', current_timestamp() - INTERVAL 1 MINUTE)")
			keeper.close()
		}
	})
	return counts
}
