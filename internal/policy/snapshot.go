package policy

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

// formatVersion goes up with any change that an older release would misread.
const formatVersion = 1

// entry is the policy of one object. The zero entry is that of an object with no record.
type entry struct {
	owner string
	since int64
	rules
}

// rules is the part of an entry that only this package reads.
type rules struct {
	Version int      `json:"version"`
	Grants  []Grant  `json:"grants,omitempty"`
	Rules   []Rule   `json:"rules,omitempty"`
	Groups  []string `json:"groups,omitempty"` // of a user: see Keeper.Remember
}

func decode(r Record) (*entry, error) {
	e := &entry{owner: r.Owner, since: r.Since}
	if r.Rules == "" {
		return e, nil
	}
	err := json.Unmarshal([]byte(r.Rules), &e.rules)
	switch {
	case e.Version > formatVersion:
		return nil, fmt.Errorf("a newer release of Inari wrote the policy of %s", r.Object)
	case err != nil:
		return nil, fmt.Errorf("read the policy of %s: %w", r.Object, err)
	}
	return e, nil
}

func (e entry) record(o Object) Record {
	e.Version = formatVersion
	text, _ := json.Marshal(e.rules) // strings and numbers cannot fail
	return Record{Object: o, Owner: e.owner, Since: e.since, Rules: string(text)}
}

// snapshot is all policy at one version. It is never changed.
type snapshot struct {
	version int64
	// objects is by database, so that a change copies only its own. The rest are under "".
	objects map[string]map[Object]*entry
	roles   map[Principal][]string // granted directly
}

var absent = &entry{}

func (s *snapshot) of(o Object) *entry {
	if e := s.objects[o.Database][o]; e != nil {
		return e
	}
	return absent
}

// edit returns a copy of an entry that may be changed.
func (s *snapshot) edit(o Object) entry {
	e := *s.of(o)
	e.Grants, e.Rules = slices.Clone(e.Grants), slices.Clone(e.Rules)
	return e
}

func (s *snapshot) all(yield func(Object, *entry) bool) {
	for _, objects := range s.objects {
		for o, e := range objects {
			if !yield(o, e) {
				return
			}
		}
	}
}

// with returns s as it is after some changes.
func (s *snapshot) with(c Changes) (*snapshot, error) {
	if c.Version == s.version {
		return s, nil
	}
	next := &snapshot{version: c.Version, objects: map[string]map[Object]*entry{}, roles: s.roles}
	if !c.Whole {
		maps.Copy(next.objects, s.objects)
	}
	copied := map[string]bool{}
	for _, r := range c.Records {
		if !copied[r.Database] {
			own := map[Object]*entry{}
			maps.Copy(own, next.objects[r.Database])
			next.objects[r.Database], copied[r.Database] = own, true
		}
		e, err := decode(r)
		if err != nil {
			return nil, err
		}
		if next.objects[r.Database][r.Object] = e; r.Dropped {
			delete(next.objects[r.Database], r.Object)
		}
	}
	maps.DeleteFunc(next.objects, func(_ string, objects map[Object]*entry) bool { return len(objects) == 0 })
	if c.Whole || copied[""] {
		next.indexRoles()
	}
	return next, nil
}

func (s *snapshot) indexRoles() {
	s.roles = map[Principal][]string{}
	for o, e := range s.objects[""] {
		if o.Kind == RoleKind {
			for _, g := range e.Grants {
				s.roles[g.To] = append(s.roles[g.To], o.Name)
			}
		}
	}
}

// withRoles adds to some principals every role that they have, at any depth.
func (s *snapshot) withRoles(principals []Principal) map[Principal]bool {
	all := make(map[Principal]bool, len(principals))
	for i := 0; i < len(principals); i++ {
		if p := principals[i]; !all[p] {
			all[p] = true
			for _, name := range s.roles[p] {
				principals = append(principals, Principal{Role, name})
			}
		}
	}
	return all
}
