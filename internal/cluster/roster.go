package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/inari/inari/ring"
)

const (
	// format is the version of all that this package stores.
	format = 1
	// maxRosterBytes is under the megabyte that ZooKeeper takes in one request.
	maxRosterBytes = 900 << 10
	maxRemoved     = 1000
)

// The roster is the whole ring in one entry, so that one conditional write keeps its rules.
type roster struct {
	Format      int               `json:"format"`
	Partitioner string            `json:"partitioner"`
	Store       string            `json:"store"`
	Agreed      map[string]string `json:"agreed,omitempty"`
	Members     []enrolled        `json:"members"`
	Removed     []uint32          `json:"removed,omitempty"` // the latest, which may not come back

	version int32
}

type enrolled struct {
	ID uint32 `json:"id"`
	Addresses
	Tokens []string `json:"tokens"`
	State  State    `json:"state"`
	Run    uint64   `json:"run,string"`
}

func (e enrolled) String() string { return describe(e.ID, e.Addresses) }

func encode(v any) []byte {
	data, _ := json.Marshal(v) // of plain structs
	return data
}

func checkFormat(what string, found int) error {
	if found != format {
		return refuse("%s is in format %d, and this release of Inari reads format %d", what, found, format)
	}
	return nil
}

// readRing returns the roster, which has no members if no node has joined yet, and who is up.
func readRing(ctx context.Context, s Session) (*roster, map[uint32][]presence, error) {
	entry, err := s.Get(ctx, RingFolder)
	if err != nil {
		return nil, nil, err
	}
	r := &roster{Format: format, version: entry.Version}
	if len(entry.Data) > 0 {
		if err := json.Unmarshal(entry.Data, r); err != nil {
			return nil, nil, refuse("the ring in ZooKeeper is damaged: %v", err)
		}
	}
	if err := checkFormat("the ring in ZooKeeper", r.Format); err != nil {
		return nil, nil, err
	}
	present, err := listPresences(ctx, s)
	return r, present, err
}

// write returns the step that stores r, if it keeps the rules and nobody has changed it since it was read.
func (r *roster) write() (Op, error) {
	holders := map[string]enrolled{}
	for _, e := range r.Members {
		for _, token := range e.Tokens {
			if other, taken := holders[token]; taken {
				return Op{}, refuse("token %s is already taken by %s", token, other)
			}
			holders[token] = e
		}
	}
	data := encode(r)
	if len(data) > maxRosterBytes {
		return Op{}, refuse("a ring of %d tokens is over the limit of %d KiB: give nodes fewer with cluster.num_tokens", len(holders), maxRosterBytes>>10)
	}
	return Op{Kind: Set, Path: RingFolder, Data: data, Version: r.version}, nil
}

// member returns nil if there is none.
func (r *roster) member(id uint32) *enrolled {
	if i := slices.IndexFunc(r.Members, func(e enrolled) bool { return e.ID == id }); i >= 0 {
		return &r.Members[i]
	}
	return nil
}

// put lists e last, so that it is the one to blame for a token that is taken.
func (r *roster) put(e enrolled) {
	r.Members = append(slices.DeleteFunc(r.Members, func(o enrolled) bool { return o.ID == e.ID }), e)
	r.Removed = slices.DeleteFunc(r.Removed, func(id uint32) bool { return id == e.ID })
}

func (r *roster) remove(id uint32) {
	r.Members = slices.DeleteFunc(r.Members, func(e enrolled) bool { return e.ID == id })
	r.Removed = append(r.Removed[max(0, len(r.Removed)+1-maxRemoved):], id)
}

// named returns the one member that an ID, a host or one of its addresses names.
func (r *roster) named(name string) (enrolled, error) {
	var found []enrolled
	for _, e := range r.Members {
		if name != "" && slices.Contains([]string{FormatID(e.ID), e.Host, e.Peer, e.GRPC, e.HTTP, e.Hive}, name) {
			found = append(found, e)
		}
	}
	switch len(found) {
	case 0:
		return enrolled{}, refuse("no node of the ring has the ID or address %q", name)
	case 1:
		return found[0], nil
	}
	return enrolled{}, refuse("%q is both %s and %s: give the ID", name, found[0], found[1])
}

// tokens returns them in the form that ring.New takes.
func (r *roster) tokens(p *ring.Partitioner) (_ map[string][]ring.Token, err error) {
	tokens := map[string][]ring.Token{}
	for _, e := range r.Members {
		if tokens[FormatID(e.ID)], err = parseTokens(p, e.Tokens); err != nil {
			return nil, fmt.Errorf("%s: %w", e, err)
		}
	}
	return tokens, nil
}

// parseTokens returns them in ascending order.
func parseTokens(p *ring.Partitioner, texts []string) (tokens []ring.Token, err error) {
	tokens = make([]ring.Token, len(texts))
	for i, text := range texts {
		if tokens[i], err = p.ParseToken(text); err != nil {
			return nil, &Refusal{err.Error()}
		}
	}
	slices.SortFunc(tokens, ring.Token.Compare)
	for i := 1; i < len(tokens); i++ {
		if tokens[i] == tokens[i-1] {
			return nil, refuse("token %s is given twice", tokens[i])
		}
	}
	return tokens, nil
}

// canonical spells tokens as the roster does: in order, and each in the one way.
func canonical(p *ring.Partitioner, texts []string) ([]string, error) {
	tokens, err := parseTokens(p, texts)
	return spell(tokens), err
}

func spell(tokens []ring.Token) []string {
	var texts []string
	for _, t := range slices.SortedFunc(slices.Values(tokens), ring.Token.Compare) {
		texts = append(texts, t.String())
	}
	return texts
}
