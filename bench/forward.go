package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/inari/inari/client"
	"github.com/inari/inari/internal/testbed"
	pb "github.com/inari/inari/internal/wire/functionpb"
	"github.com/inari/inari/interop/peers"
)

// forwardNode has an ordered ring, so that the node with the token "f" owns exclaim.
const forwardNode = `
store: "sqlite://%s/inari.db"
warehouse: "%[1]s/warehouse"
engine: {spares: 0}
functions: {no_worker_wait: 3m}
cluster: {zookeeper: [%q], namespace: %s, secret: %[3]s, drain_delay: 1ms, partitioner: order-preserving, initial_tokens: [%s]}
`

func measureForward(ctx context.Context, r *run) error {
	worker, err := buildExclaimer(ctx, r.dir)
	if err != nil {
		return err
	}
	zooKeeper, err := peers.StartZooKeeper(ctx)
	if err != nil {
		return err
	}
	defer zooKeeper.Close()
	r.note("Two nodes, the Go client and a Go worker are four processes on loopback. A direct call is made on the node that owns the function, and Inari's column is the same call made on the other node. CPU is that of all processes, ZooKeeper's too.")
	return exclaimInTurns(ctx, r, worker, []exclaimSystem{
		{inari, time.Second, startTwoNodes(zooKeeper.Address, true)},
		{"a direct call", time.Second, startTwoNodes(zooKeeper.Address, false)},
	})
}

func startTwoNodes(zooKeeper string, forwarded bool) func(context.Context, *exclaimRig) (exclaimDialer, error) {
	return func(ctx context.Context, rig *exclaimRig) (_ exclaimDialer, err error) {
		namespace := "bench" + rand.Text()
		launch := func(token string) (*testbed.Gateway, error) {
			return testbed.Launch(ctx, testbed.Options{Config: fmt.Sprintf(forwardNode, rig.dir, zooKeeper, namespace, token)})
		}
		if rig.gateway, err = launch("f"); err != nil {
			return nil, err
		}
		other, err := launch("z")
		if err != nil {
			return nil, err
		}
		rig.stops = append(rig.stops, func() { _ = other.Close() }) // a fault of its shows in the calls
		entry := rig.gateway
		if forwarded {
			entry = other
		}
		if err := awaitOwner(ctx, entry.GRPC, rig.gateway.GRPC); err != nil {
			return nil, err
		}
		c, err := client.New([]string{entry.GRPC}, client.WithForwarding())
		if err != nil {
			return nil, err
		}
		rig.stops = append(rig.stops, func() { c.Close() })
		return sharedCaller(func(ctx context.Context, args string) (string, error) {
			return c.Execute(ctx, "exclaim", args)
		}), rig.startWorker("inari", rig.gateway.GRPC)
	}
}

// awaitOwner waits until entry says that owner has exclaim. The worker attaches to both
// nodes, so calls that entry kept for itself would be answered all the same, without the hop.
func awaitOwner(ctx context.Context, entry, owner string) error {
	conn, err := grpc.NewClient(entry, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return err
	}
	defer conn.Close()
	for ; ; time.Sleep(10 * time.Millisecond) {
		reply, err := pb.NewFunctionsClient(conn).Lookup(ctx, &pb.LookupRequest{Function: "exclaim"})
		if err != nil {
			return fmt.Errorf("wait for %s to own exclaim: %w", owner, err)
		}
		if reply.Address == owner {
			return nil
		}
	}
}
