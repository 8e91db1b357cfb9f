// Package setting holds a session's settings: where they come from, which may be
// changed and to what, and how they are shown and substituted into statements.
package setting

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/inari/inari/internal/engine"
	"github.com/inari/inari/internal/sql/datetime"
	"github.com/inari/inari/internal/sql/sqlerr"
)

// The keys that Inari acts on.
const (
	TimeZone      = "spark.sql.session.timeZone"
	ShareLevel    = "kyuubi.engine.share.level"
	OverwriteMode = "spark.sql.sources.partitionOverwriteMode"
	ANSI          = "spark.sql.ansi.enabled"
	EngineType    = "kyuubi.engine.type"
	RawStrings    = "spark.sql.parser.escapedStringLiterals"

	subdomain       = "kyuubi.engine.share.level.subdomain"
	substitution    = "spark.sql.variable.substitute"
	poolSize        = "kyuubi.engine.pool.size"
	kyuubiProxyUser = "kyuubi.session.proxy.user"
	hiveProxyUser   = "hive.server2.proxy.user"
)

// What one session may hold.
const (
	maxKeys  = 1000
	maxBytes = 1 << 20
)

var (
	errRestricted = sqlerr.Class{Name: "CANNOT_MODIFY_CONFIG", State: "46110"}
	errValue      = sqlerr.Class{Name: "INVALID_CONF_VALUE", State: "22022"}
	errZone       = sqlerr.Class{Name: "INVALID_CONF_VALUE.TIME_ZONE", State: "22022"}
)

// Policy is what a server's operator has decided about settings.
type Policy struct {
	defaults   *Values
	users      map[string]*Values
	restricted []string
	allowed    []string // beyond the defaultAllowed
	site       Site
}

// NewPolicy checks the defaults for all users and for some by name. Clients can set
// no key in restricted, where an entry that ends in "*" stands for every key that starts so.
func NewPolicy(defaults map[string]string, users map[string]map[string]string, restricted []string) (*Policy, error) {
	p := &Policy{users: map[string]*Values{}}
	for _, key := range restricted {
		p.restricted = append(p.restricted, strings.ToLower(bareKey(key)))
	}
	// These two do the same, so one would be a way round the other.
	if p.checkAllowed(hiveProxyUser) != nil || p.checkAllowed(kyuubiProxyUser) != nil {
		p.restricted = append(p.restricted, hiveProxyUser, kyuubiProxyUser)
	}
	var err error
	if p.defaults, err = (&Values{zone: time.UTC}).with(defaults); err != nil {
		return nil, fmt.Errorf("default settings: %w", err)
	}
	for user, settings := range users {
		if user = strings.ToLower(user); p.users[user] != nil {
			return nil, fmt.Errorf("default settings name user %s twice; names ignore letter case", user)
		}
		if p.users[user], err = p.defaults.with(settings); err != nil {
			return nil, fmt.Errorf("default settings of user %s: %w", user, err)
		}
	}
	return p, nil
}

// Defaults returns the settings of a user whose client sends none. It ignores letter case, as
// signing in does, or ann could shed hers by acting as ANN.
func (p *Policy) Defaults(user string) *Values {
	if v, ok := p.users[strings.ToLower(user)]; ok {
		return v
	}
	return p.defaults
}

// Connect returns who a session acts as, and the settings that it starts with.
func (p *Policy) Connect(login string, sent map[string]string) (user string, v *Values, err error) {
	proxies := map[string]string{}
	for spelled, value := range sent {
		key := bareKey(spelled)
		if err := p.checkAllowed(key); err != nil {
			return "", nil, err
		}
		if key == hiveProxyUser || key == kyuubiProxyUser {
			proxies[key] = value
		}
	}
	user = cmp.Or(proxies[kyuubiProxyUser], proxies[hiveProxyUser], login)
	if v, err = p.Defaults(user).with(sent); err != nil {
		return "", nil, err
	}
	return user, p.overSite(v, user), p.checkForSpark(v, sent)
}

// Change returns v with changes that a client makes once it has connected.
func (p *Policy) Change(v *Values, changes map[string]string) (*Values, error) {
	for key, value := range changes {
		key = bareKey(key)
		if err := p.checkAllowed(key); err != nil {
			return nil, err
		}
		if now, _ := v.Get(key); (known[key].atConnect || v.Type() != DuckDB && atLaunch(key)) && !strings.EqualFold(value, now) {
			return nil, errRestricted.New("The setting %s can be given only when connecting.", key)
		}
	}
	if err := p.checkForSpark(v, changes); err != nil {
		return nil, err
	}
	return v.with(changes)
}

func (p *Policy) checkAllowed(key string) error {
	if listed(p.restricted, key) {
		return errRestricted.New("The setting %s is restricted on this server, so a client cannot change it.", key)
	}
	return nil
}

// listed ignores case. An entry that ends in "*" stands for every key that starts so.
func listed(entries []string, key string) bool {
	key = strings.ToLower(key)
	return slices.ContainsFunc(entries, func(entry string) bool {
		prefix, wild := strings.CutSuffix(strings.ToLower(entry), "*")
		return key == prefix || wild && strings.HasPrefix(key, prefix)
	})
}

// bareKey drops the prefixes by which Hive tells kinds of variable apart. As in
// Kyuubi, there is only one kind.
func bareKey(key string) string {
	key = strings.TrimPrefix(strings.TrimSpace(key), "set:")
	switch prefix, rest, found := strings.Cut(key, ":"); prefix {
	case "hiveconf", "hivevar", "system", "metaconf", "spark", "sparkconf":
		if found {
			return bareKey(rest)
		}
	}
	return key
}

// Values is a set of settings. It is never changed, so sessions may share one.
type Values struct {
	set  map[string]string
	zone *time.Location
}

// Engine returns the key of the engine that runs a session's queries.
func (v *Values) Engine(user, sessionID string) (engine.Key, error) {
	name, _ := v.Get(ShareLevel)
	level, err := engine.ParseShareLevel(name)
	if err != nil {
		return engine.Key{}, err
	}
	return engine.NewKey(level, user, sessionID, v.set[subdomain])
}

// is reads a value as check does: in any letter case, and whatever spaces are around it.
func (v *Values) is(key, value string) bool {
	return strings.EqualFold(strings.TrimSpace(v.set[key]), value)
}

// Legacy reports whether ANSI mode is off.
func (v *Values) Legacy() bool { return v.is(ANSI, "false") }

// DynamicOverwrite reports whether INSERT OVERWRITE replaces only the partitions that it writes to.
func (v *Values) DynamicOverwrite() bool { return v.is(OverwriteMode, "DYNAMIC") }

// RawStrings reports whether Spark leaves the escapes in strings as they are.
func (v *Values) RawStrings() bool { return v.is(RawStrings, "true") }

// Zone returns the session's time zone.
func (v *Values) Zone() *time.Location { return v.zone }

// ZoneName returns the time zone as it was given, which is how it is stored.
func (v *Values) ZoneName() string {
	name, _ := v.Get(TimeZone)
	return strings.TrimSpace(name)
}

// Get returns a key's value, or its built-in default. It may be a secret.
func (v *Values) Get(key string) (value string, ok bool) {
	key = bareKey(key)
	if value, ok = v.set[key]; ok {
		return value, true
	}
	value = cmp.Or(known[key].initial, fixed[key])
	return value, value != ""
}

// Keys lists the keys that have been set, sorted.
func (v *Values) Keys() []string { return slices.Sorted(maps.Keys(v.set)) }

// Reset returns v with one key as it is in initial.
func (v *Values) Reset(key string, initial *Values) *Values {
	key = bareKey(key)
	next := &Values{set: maps.Clone(v.set), zone: v.zone}
	delete(next.set, key)
	if value, ok := initial.set[key]; ok {
		next.set[key] = value
	}
	if key == TimeZone {
		next.zone = initial.zone
	}
	return next
}

func (v *Values) with(changes map[string]string) (*Values, error) {
	if len(changes) == 0 {
		return v, nil
	}
	next := &Values{set: make(map[string]string, len(v.set)+len(changes)), zone: v.zone}
	maps.Copy(next.set, v.set)
	// In order, so that of two spellings of one key the same always wins.
	for _, spelled := range slices.Sorted(maps.Keys(changes)) {
		key, value := bareKey(spelled), changes[spelled]
		if key == TimeZone {
			var err error
			if next.zone, err = datetime.ParseZone(strings.TrimSpace(value)); err != nil {
				return nil, errZone.New("The value %q of %s is no time zone. Use a region such as 'America/Los_Angeles' or an offset such as '+08:00'.", value, key)
			}
		}
		// Both may be slices of a long statement, which they would keep alive.
		next.set[strings.Clone(key)] = strings.Clone(value)
	}
	size := 0
	for _, key := range next.Keys() {
		value := next.set[key]
		// A new type of engine may not honour what the old one did.
		if old, had := v.set[key]; !had || old != value || next.Type() != v.Type() {
			if err := check(key, strings.TrimSpace(value)); err != nil && (next.Type() == DuckDB || !sparkHonours(key)) {
				return nil, err
			}
		}
		size += len(key) + len(value)
	}
	if len(next.set) > maxKeys || size > maxBytes {
		return nil, sqlerr.LimitExceeded.New("A session holds at most %d settings, of %d bytes in all.", maxKeys, maxBytes)
	}
	return next, nil
}
