// Exclaimer is the worker that the exclaim benchmark calls, in a process of its own, or the server of package relay.
//
//	exclaimer inari|nats|grpc|relay HOST:PORT
package main

import (
	"context"
	"log"
	"os"

	"github.com/nats-io/nats.go"

	"github.com/inari/inari/bench/relay"
	"github.com/inari/inari/client"
)

func main() {
	workers := map[string]func(address string) error{
		"inari": workForInari, "nats": workForNATS, "relay": relay.Serve,
		"grpc": func(address string) error { return relay.Work(address, func(s string) string { return s + "!" }) },
	}
	if len(os.Args) != 3 || workers[os.Args[1]] == nil {
		log.Fatal("usage: exclaimer inari|nats|grpc|relay HOST:PORT")
	}
	log.Fatal(workers[os.Args[1]](os.Args[2]))
}

func workForInari(address string) error {
	c, err := client.New([]string{address})
	if err != nil {
		return err
	}
	return c.Serve(context.Background(), "exclaim", func(_ context.Context, s string) (string, error) {
		return s + "!", nil
	})
}

func workForNATS(address string) error {
	conn, err := nats.Connect(address)
	if err != nil {
		return err
	}
	failed := make(chan error)
	_, err = conn.QueueSubscribe("exclaim", "workers", func(m *nats.Msg) {
		if err := m.Respond(append(m.Data, '!')); err != nil {
			failed <- err
		}
	})
	if err != nil {
		return err
	}
	return <-failed
}
