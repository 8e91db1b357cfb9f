package wire

import (
	"errors"
	"net"
	"sync"
	"testing"
)

func TestAResetReadsAsAHangUp(t *testing.T) {
	l, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	var server sync.WaitGroup
	defer server.Wait()
	defer l.Close()
	server.Go(func() {
		if conn, err := l.AcceptTCP(); err == nil {
			_, _ = conn.Read(make([]byte, 1))
			_ = conn.SetLinger(0)
			conn.Close()
		}
	})
	if _, err := Dial(t.Context(), l.Addr().String(), ClientConfig{Mode: SASL, User: "ann"}); !errors.Is(err, errHungUp) {
		t.Errorf("got %v", err)
	}
}
