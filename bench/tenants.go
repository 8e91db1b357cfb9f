package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/inari/inari/internal/hiveclient"
	"github.com/inari/inari/internal/testbed"
	"github.com/inari/inari/interop/peers"
)

const (
	// betweenTenants lets a gateway replace its spare engine.
	betweenTenants = 500 * time.Millisecond
	// untilIdle lets an engine give back what its last statement used.
	untilIdle = 3 * time.Second
)

var (
	coldStart    = figure{"From the start of the process to the first answer", seconds}
	withSpare    = figure{"A new tenant's first answer, with a spare engine", seconds}
	withoutSpare = figure{"A new tenant's first answer, with none", seconds}
	idleTenant   = figure{"Private memory of an idle tenant", bytesHeld}
)

func measureTenants(ctx context.Context, r *run) error {
	s, err := newSQLSuite(ctx, r, 0.1)
	if err != nil {
		return err
	}
	defer s.client.stop()
	r.note("A first answer is a connection and one row of a table. A tenant's own engine on Spark is an application, so for Spark each of these starts a server and declares the table.")
	r.note("An idle tenant has had that answer. Private memory is its engine's dirty pages that no other process shares.")
	err = s.measure(ctx, coldStart, inari, rounds{warmUps: 2, repeats: 7}, func() (seconds float64, _ error) {
		start := time.Now()
		err := s.onGateway(ctx, "", func(g *testbed.Gateway) error {
			_, err := s.firstAnswer(g.Hive, "tenant")
			seconds = time.Since(start).Seconds()
			return err
		})
		return seconds, err
	})
	return errors.Join(err,
		s.onGateway(ctx, "", func(g *testbed.Gateway) error { return s.newTenants(ctx, withSpare, g) }),
		s.onGateway(ctx, "engine: {spares: 0}", func(g *testbed.Gateway) error { return s.newTenants(ctx, withoutSpare, g) }),
		s.onGateway(ctx, "engine: {spares: 0}", func(g *testbed.Gateway) error { return s.manyTenants(ctx, g) }),
		s.measure(ctx, coldStart, thriftServer, rounds{repeats: 3}, func() (float64, error) { return s.sparkTenant(ctx) }))
}

func (s *sqlSuite) firstAnswer(address, user string) (float64, error) {
	connecting, err := s.client.connect(address, user)
	if err != nil {
		return 0, err
	}
	querying, err := s.query(smallSQL)
	return connecting + querying, errors.Join(err, s.client.disconnect())
}

func (s *sqlSuite) newTenants(ctx context.Context, f figure, g *testbed.Gateway) error {
	tenants := 0
	return s.measure(ctx, f, inari, rounds{warmUps: 2, repeats: 11}, func() (float64, error) {
		time.Sleep(betweenTenants)
		tenants++
		return s.firstAnswer(g.Hive, fmt.Sprint("tenant", tenants))
	})
}

// manyTenants has each keep its session and its engine, and answer again once all are there.
func (s *sqlSuite) manyTenants(ctx context.Context, g *testbed.Gateway) error {
	sessions := make([]*hiveclient.Session, s.size(200, 3))
	for i := range sessions {
		var err error
		if sessions[i], err = hiveclient.Open(ctx, hiveclient.Config{Address: g.Hive, User: fmt.Sprint("tenant", i)}); err != nil {
			return err
		}
		defer sessions[i].Close()
		if _, _, err := sessions[i].Query(ctx, smallSQL); err != nil {
			return err
		}
	}
	time.Sleep(untilIdle)
	engines, err := g.Children()
	if err != nil || len(engines) != len(sessions) {
		return errors.Join(fmt.Errorf("%d tenants have %d engines", len(sessions), len(engines)), err)
	}
	total, err := privateMemory(g.PID)
	for _, pid := range engines {
		private, failure := privateMemory(pid)
		s.record(idleTenant, inari, private)
		total, err = total+private, errors.Join(err, failure)
	}
	s.record(figure{fmt.Sprintf("Private memory of %d live tenants and their gateway", len(sessions)), bytesHeld}, inari, total)
	for _, session := range sessions {
		took, failure := timed(asking(ctx, session, smallSQL))()
		s.record(figure{"The next answer of each", seconds}, inari, took)
		err = errors.Join(err, failure)
	}
	return err
}

func asking(ctx context.Context, session *hiveclient.Session, sql string) func() error {
	return func() error {
		_, _, err := session.Query(ctx, sql)
		return err
	}
}

func (s *sqlSuite) sparkTenant(ctx context.Context) (took float64, err error) {
	start := time.Now()
	server, err := peers.StartThriftServer(ctx)
	if err != nil {
		return 0, err
	}
	defer server.Stop()
	err = s.connected(server.Addr, func() error {
		if err := s.declare("nation"); err != nil {
			return err
		}
		_, err := s.query(smallSQL)
		took = time.Since(start).Seconds()
		return err
	})
	time.Sleep(untilIdle)
	private, failure := privateMemory(server.PID())
	s.record(withSpare, thriftServer, took)
	s.record(withoutSpare, thriftServer, took)
	s.record(idleTenant, thriftServer, private)
	return took, errors.Join(err, failure)
}
