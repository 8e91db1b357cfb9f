package main

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/inari/inari/internal/config"
	"github.com/inari/inari/internal/server"
)

// runNode serves until a signal comes. It runs ready once the node answers.
func runNode(ctx context.Context, c config.Config, ready func(context.Context, *server.Server) error) error {
	// Never touched, this takes no memory. Without it a quiet node's heap is so small that results have the collector run nonstop.
	defer runtime.KeepAlive(make([]byte, 32<<20))
	running := untilSignal(ctx)
	node, err := server.Start(running, c, version(), newLogger(c.Log))
	if err != nil {
		return err
	}
	defer func() { node.Stop(untilSignal(ctx)) }()
	if err := ready(running, node); err != nil && running.Err() == nil {
		return err
	}
	select {
	case <-running.Done():
		return nil
	case err := <-node.Failed():
		return err
	}
}

// untilSignal returns a context that the next SIGINT or SIGTERM ends. It never stops
// listening, or a late signal would kill a node that is exiting cleanly.
func untilSignal(ctx context.Context) context.Context {
	ctx, cancel := context.WithCancelCause(ctx)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		<-signals
		cancel(errInterrupted)
	}()
	return ctx
}

func newLogger(c config.Log) *slog.Logger {
	options := &slog.HandlerOptions{Level: slog.Level(c.Level)}
	if c.Format == "json" {
		return slog.New(slog.NewJSONHandler(os.Stderr, options))
	}
	return slog.New(slog.NewTextHandler(os.Stderr, options))
}
