package rest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/inari/inari/internal/cluster"
)

// The ring's routes. A change is answered with the Ring as it then is.
const (
	RingPath             = Prefix + "/admin/ring"     // GET gives a Ring, and PUT restores one
	RingOwnerPath        = RingPath + "/owner"        // GET ?key= gives a RingOwner
	RingRangePath        = RingPath + "/range"        // GET ?first=&last= gives a list of RingMember
	RingMovePath         = RingPath + "/move"         // POST a RingChange
	RingDecommissionPath = RingPath + "/decommission" // POST a RingChange
	RingRemovePath       = RingPath + "/remove"       // POST a RingChange
)

const (
	ringFormat   = 1
	maxRingBytes = 4 << 20
	// loadsTimeout keeps the ring on show while the link to ZooKeeper hangs.
	loadsTimeout = 2 * time.Second
)

// Ring is the cluster as one node sees it. It is also the backup.
type Ring struct {
	Format      int    `json:"format"`
	Partitioner string `json:"partitioner"`
	Locale      string `json:"locale,omitempty"`
	// Fingerprint names all that decides a key's token.
	Fingerprint string `json:"fingerprint"`
	Self        string `json:"self"`
	// InTouch is false if the node has lost ZooKeeper, and the rest may be out of date.
	InTouch bool         `json:"inTouch"`
	Members []RingMember `json:"members"`
}

// RingMember is a node.
type RingMember struct {
	ID string `json:"id"`
	cluster.Addresses
	Run    uint64        `json:"run,string,omitempty"` // if it is up: new each time its process starts
	Up     bool          `json:"up"`
	State  cluster.State `json:"state"`
	Load   *cluster.Load `json:"load,omitempty"` // if known
	Tokens []string      `json:"tokens"`
}

// RingOwner is the node that takes new work for a key.
type RingOwner struct {
	Token string     `json:"token"`
	Owner RingMember `json:"owner"`
}

// RingChange names a node by its ID, host or address. Without one, it is the node that is asked.
type RingChange struct {
	Node   string   `json:"node"`
	Tokens []string `json:"tokens,omitempty"` // of a move
}

// ringAPI shows and changes the ring.
type ringAPI struct{ Node *cluster.Node }

func ringMember(m cluster.Member) RingMember {
	member := RingMember{ID: cluster.FormatID(m.ID), Addresses: m.Addresses, Up: m.Up, State: m.State}
	if m.Up {
		member.Run = m.Run
	}
	for _, token := range m.Tokens {
		member.Tokens = append(member.Tokens, token.String())
	}
	return member
}

// Show serves GET RingPath.
func (a ringAPI) Show(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), loadsTimeout)
	defer cancel()
	loads, view := a.Node.Loads(ctx), a.Node.View()
	p := view.Partitioner()
	shown := Ring{
		Format: ringFormat, Partitioner: p.Name(), Locale: p.Locale(), Fingerprint: p.String(),
		Self: cluster.FormatID(a.Node.Self().ID), InTouch: a.Node.InTouch(),
	}
	for _, m := range view.Members() {
		member := ringMember(m)
		if load, known := loads[m.ID]; known {
			member.Load = &load
		}
		shown.Members = append(shown.Members, member)
	}
	send(w, http.StatusOK, shown)
}

// Owner serves RingOwnerPath.
func (a ringAPI) Owner(w http.ResponseWriter, r *http.Request) {
	view, key := a.Node.View(), r.URL.Query().Get("key")
	token, err := view.Partitioner().Token(key)
	owner, found := view.Owner(key)
	switch {
	case !r.URL.Query().Has("key"):
		Refuse(w, http.StatusBadRequest, errors.New("the parameter key is missing"))
	case err != nil:
		Refuse(w, http.StatusBadRequest, err)
	case !found:
		Refuse(w, http.StatusServiceUnavailable, errors.New("no node takes new work: all are down, joining or draining"))
	default:
		send(w, http.StatusOK, RingOwner{token.String(), ringMember(owner)})
	}
}

// Range serves RingRangePath.
func (a ringAPI) Range(w http.ResponseWriter, r *http.Request) {
	holders, err := a.Node.View().Range(r.URL.Query().Get("first"), r.URL.Query().Get("last"))
	if err != nil {
		Refuse(w, http.StatusBadRequest, err)
		return
	}
	var members []RingMember
	for _, m := range holders {
		members = append(members, ringMember(m))
	}
	send(w, http.StatusOK, members)
}

// Move serves RingMovePath.
func (a ringAPI) Move(w http.ResponseWriter, r *http.Request) {
	var c RingChange
	a.change(w, r, &c, func() error { return a.Node.Move(r.Context(), c.Node, c.Tokens) })
}

// Decommission serves RingDecommissionPath.
func (a ringAPI) Decommission(w http.ResponseWriter, r *http.Request) {
	var c RingChange
	a.change(w, r, &c, func() error { return a.Node.Decommission(r.Context(), c.Node) })
}

// Remove serves RingRemovePath.
func (a ringAPI) Remove(w http.ResponseWriter, r *http.Request) {
	var c RingChange
	a.change(w, r, &c, func() error { return a.Node.Remove(r.Context(), c.Node) })
}

// Restore serves PUT RingPath.
func (a ringAPI) Restore(w http.ResponseWriter, r *http.Request) {
	var backup Ring
	a.change(w, r, &backup, func() error {
		if backup.Format != ringFormat || len(backup.Members) == 0 {
			return &cluster.Refusal{Reason: fmt.Sprintf("this is not a ring in format %d, as inari ring export writes it", ringFormat)}
		}
		var placed []cluster.Placed
		for _, m := range backup.Members {
			id, err := strconv.ParseUint(m.ID, 16, 32)
			if err != nil {
				return &cluster.Refusal{Reason: fmt.Sprintf("%q is not a node's ID", m.ID)}
			}
			placed = append(placed, cluster.Placed{ID: uint32(id), Addresses: m.Addresses, Tokens: m.Tokens})
		}
		return a.Node.Restore(r.Context(), backup.Fingerprint, placed)
	})
}

// change refuses an unknown field, since a misspelt "node" would mean this node.
func (a ringAPI) change(w http.ResponseWriter, r *http.Request, body any, apply func() error) {
	decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRingBytes))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(body); err != nil {
		Refuse(w, http.StatusBadRequest, fmt.Errorf("read the request as JSON of at most %d MiB: %w", maxRingBytes>>20, err))
		return
	}
	err := apply()
	if _, refused := errors.AsType[*cluster.Refusal](err); refused {
		Refuse(w, http.StatusConflict, err)
	} else if err != nil {
		Refuse(w, http.StatusServiceUnavailable, err)
	} else {
		a.Show(w, r)
	}
}
