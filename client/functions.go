package client

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	pb "github.com/inari/inari/internal/wire/functionpb"
)

// FunctionStats describes one function over the whole cluster.
type FunctionStats struct {
	Name       string
	Endpoint   bool          // the server itself answers it, with a published query
	Partitions int           // 0 if it is not partitioned
	Workers    int           // Go workers, and Storm spouts that polled in the last five seconds
	Queued     int           // calls waiting for a worker
	Running    int           // calls in the hands of workers
	Answered   uint64        // calls that have ended
	Failed     uint64        // those that ended in an error, or whose caller left
	Refused    uint64        // calls turned away as busy
	Rate       float64       // calls ended a second, over the last ten seconds
	P50, P99   time.Duration // from arrival to result, over the last 512 successful calls of each node
}

// ErrIncomplete comes with a list that leaves out the share of nodes which did not answer.
var ErrIncomplete = errors.New("the list is incomplete")

// Functions lists, by name, the functions that the user may call or serve, in the cluster
// of the first host that answers. If none does within the lookup timeout, the error matches
// [ErrUnavailable]. With [ErrIncomplete] the list is still returned.
func (c *Client) Functions(ctx context.Context) ([]FunctionStats, error) {
	searching, cancel := context.WithTimeout(ctx, c.lookupTimeout)
	defer cancel()
	reply, err := c.listings.await(searching, c, struct{}{}, func() (reply *pb.ListReply, err error) {
		_, err = c.ask("", func(ctx context.Context, server pb.FunctionsClient) (_ *pb.Failure, err error) {
			reply, err = server.List(ctx, &pb.ListRequest{})
			return nil, err
		})
		return reply, err
	})
	switch {
	case err == nil:
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case isFinal(err):
		return nil, fmt.Errorf("list functions: %w", err)
	default:
		return nil, fmt.Errorf("list functions: %w: %w", ErrUnavailable, err)
	}
	stats := make([]FunctionStats, len(reply.Functions))
	for i, f := range reply.Functions {
		stats[i] = FunctionStats{
			Name: f.Name, Endpoint: f.Endpoint, Partitions: int(f.Partitions),
			Workers: int(f.Workers), Queued: int(f.Queued), Running: int(f.Running),
			Answered: f.Answered, Failed: f.Failed, Refused: f.Refused,
			Rate: f.Rate, P50: time.Duration(f.P50Nanos), P99: time.Duration(f.P99Nanos),
		}
	}
	if len(reply.Missing) > 0 {
		err = fmt.Errorf("%w: no answer from %s", ErrIncomplete, strings.Join(reply.Missing, ", "))
	}
	return stats, err
}
