// Package cluster says which nodes there are, which of them owns a key, and where a thing is.
//
// The ring says where a thing should start. A claim says where it is, and lasts as long as
// its holder's session with the coordinator, so a change of the ring never doubles anything.
// A lone node is a ring of one, whose coordinator is in memory.
package cluster

import (
	"cmp"
	"fmt"

	"github.com/inari/inari/ring"
)

// State is where a node stands in its life.
type State string

// The states.
const (
	Joining  State = "joining"  // has tokens, but does not answer yet
	Normal   State = "normal"   // also of a node that is down
	Draining State = "draining" // finishes its work, and will stop
	Leaving  State = "leaving"  // drains, and will give up its tokens
)

// Addresses says how a node is reached. All but Host are host:port, or empty if the port is off.
type Addresses struct {
	Host string `json:"host"`
	Peer string `json:"peer,omitempty"` // its gRPC port, for other nodes
	GRPC string `json:"grpc,omitempty"` // the same port, for clients
	HTTP string `json:"http,omitempty"`
	Hive string `json:"hive,omitempty"`
}

func (a Addresses) overlaps(b Addresses) bool {
	same := func(x, y string) bool { return x != "" && x == y }
	return same(a.Peer, b.Peer) || same(a.GRPC, b.GRPC) || same(a.HTTP, b.HTTP) || same(a.Hive, b.Hive)
}

// Member is a node of the ring.
type Member struct {
	ID uint32 // never 0; kept in the node's data folder
	Addresses
	Tokens []ring.Token // ascending; must not be changed
	// Up says that it has a session with the coordinator. One that is merely cut off from
	// the coordinator is down, and still answers for what it holds.
	Up    bool
	State State
	Run   uint64 // is new each time its process starts
}

// Serving reports whether the member takes new work.
func (m Member) Serving() bool { return m.Up && m.State == Normal }

// String names the member in messages.
func (m Member) String() string { return describe(m.ID, m.Addresses) }

// FormatID spells a member's ID as operators see and type it.
func FormatID(id uint32) string { return fmt.Sprintf("%08x", id) }

func describe(id uint32, at Addresses) string {
	return fmt.Sprintf("node %s at %s", FormatID(id), cmp.Or(at.Peer, at.Host))
}

// Load is how busy a node is.
type Load struct {
	Sessions int `json:"sessions"`
	Engines  int `json:"engines"`
	Calls    int `json:"calls"` // queued or running
}
