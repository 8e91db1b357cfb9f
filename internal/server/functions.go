package server

import (
	"context"
	"fmt"
	"time"

	"github.com/inari/inari/internal/config"
	"github.com/inari/inari/internal/frontend/drpc"
	"github.com/inari/inari/internal/frontend/rpc"
	"github.com/inari/inari/internal/function"
	"github.com/inari/inari/internal/function/mesh"
	"github.com/inari/inari/internal/function/rights"
)

// fetchHold is short because a Storm spout does nothing else while its fetch is held.
const fetchHold = 5 * time.Millisecond

// functionService is the parts that answer function calls.
type functionService struct {
	broker *function.Broker
	mesh   *mesh.Mesh
	guard  *rights.Guard // nil without authentication
}

func (s *Server) buildFunctions() error {
	partitions, err := partitionsOf(s.config.Functions.Partitions)
	if err != nil {
		return err
	}
	guard, err := s.openFunctionGuard()
	if err != nil {
		return err
	}
	options := []function.Option{function.WithPartitions(partitions), function.WithAudit(s.audit)}
	if guard != nil {
		options = append(options, function.WithGuard(guard))
	}
	broker := function.NewBroker(functionLimits(s.config.Functions), options...)
	s.onReload(func(c config.Config) { broker.SetLimits(functionLimits(c.Functions)) },
		"functions.timeout", "functions.no_worker_wait", "functions.max_queued", "functions.memory", "functions.max_functions", "functions.max_lookups")
	links := mesh.Join(broker, s.node, s.peers, s.grpc, s.log)
	s.functions = &functionService{broker, links, guard}
	s.closers = append(s.closers, links.Close)

	service := rpc.Register(s.grpc, broker, rpc.WithSignIn(s.signInToGRPC(rpc.Protocol)))
	s.onDrain(func(ctx context.Context) error {
		service.Drain() // first: the calls that are handed over may need these workers on other nodes
		return links.Drain(ctx)
	})
	clients := drpc.NewClientServer(broker, s.thriftSignIn(DRPC), s.log)
	invocations := drpc.NewInvocationsServer(broker, fetchHold, s.thriftSignIn(DRPCInvocations), s.log)
	s.frontEnds = append(s.frontEnds,
		frontEnd{DRPC, clients.Serve, clients.Shutdown},
		frontEnd{DRPCInvocations, invocations.Serve, invocations.Shutdown})
	return nil
}

func functionLimits(c config.Functions) function.Config {
	return function.Config{
		Timeout:      time.Duration(c.Timeout),
		NoWorkerWait: time.Duration(c.NoWorkerWait),
		MaxQueued:    int(c.MaxQueued),
		MaxBytes:     int64(c.Memory),
		MaxFunctions: int(c.MaxFunctions),
		MaxLookups:   int(c.MaxLookups),
	}
}

func partitionsOf(settings config.Partitions) (map[string]int, error) {
	partitions := map[string]int{}
	for name, n := range settings {
		if err := function.CheckName(name); err != nil {
			return nil, fmt.Errorf("functions.partitions: %w", err)
		}
		if n > function.MaxPartitions {
			return nil, fmt.Errorf("functions.partitions: %s has %d; the limit is %d", name, n, function.MaxPartitions)
		}
		partitions[name] = int(n)
	}
	return partitions, nil
}
