package main

import (
	"context"
	"errors"

	"github.com/inari/inari/internal/testbed"
	"github.com/inari/inari/interop/onspark"
	"github.com/inari/inari/interop/peers"
)

// measureSpark gives both servers the same Spark, settings, files and client, one after the other.
func measureSpark(ctx context.Context, r *run) error {
	s, err := newSQLSuite(ctx, r, millionRows)
	if err != nil {
		return err
	}
	defer s.client.stop()
	r.note("The fetch is of eight columns of lineitem. Server CPU includes the gateway, Spark's supervisor and Spark's JVM.")
	if err := s.throughInari(ctx); err != nil {
		return err
	}

	return s.onSpark(ctx, func(server *peers.ThriftServer) error {
		return s.longStatements(ctx, thriftServer, server.Addr, server.PID())
	})
}

func (s *sqlSuite) longStatements(ctx context.Context, system, address string, pid int) error {
	return s.connected(address, func() error { return errors.Join(s.warmQueries(ctx, system), s.fetch(ctx, system, pid)) })
}

func (s *sqlSuite) throughInari(ctx context.Context) (err error) {
	g, err := onspark.Launch(ctx, onspark.Options{
		Options: testbed.Options{Lake: map[string]string{"default": s.lake}, Config: "engine: {spares: 0}"},
		Conf:    map[string]string{"spark.log.level": "WARN"}, // as the Thrift Server has it
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, g.Close()) }()
	return s.longStatements(ctx, inari, g.Hive, g.PID)
}
