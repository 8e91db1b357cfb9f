package config

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/inari/inari/internal/identity"
)

// Auth says who may connect.
type Auth struct {
	// AllowUnauthenticated lets a node without authentication listen beyond loopback.
	AllowUnauthenticated bool `yaml:"allow_unauthenticated"`
	// HostNames are further names by which browsers and the REST API may reach a node that lets anyone in.
	HostNames []string `yaml:"host_names"`

	Htpasswd       Path `yaml:"htpasswd"`
	LDAP           LDAP `yaml:"ldap"`
	OIDC           OIDC `yaml:"oidc"`
	StormJAAS      Path `yaml:"storm_jaas"`
	StormACL       Path `yaml:"storm_acl"`
	StormACLStrict bool `yaml:"storm_acl_strict"`

	Unchecked   []Listener           `yaml:"unchecked"`
	MaxFailures Limit                `yaml:"max_failures"`
	Groups      map[string][]User    `yaml:"groups"`
	Admins      []User               `yaml:"admins"`
	AdminGroups []string             `yaml:"admin_groups"`
	ProxyUsers  map[string]ProxyRule `yaml:"proxy_users"`
}

// Enabled reports whether there is any way to sign in, and so whether everyone must.
func (a Auth) Enabled() bool {
	return a.Htpasswd != "" || len(a.LDAP.URLs) > 0 || a.OIDC.Issuer != "" || a.StormJAAS != ""
}

// LetsIn reports whether a listener, named as under "ports", takes callers who prove nothing.
func (a Auth) LetsIn(listener string) bool {
	return !a.Enabled() || slices.Contains(a.Unchecked, Listener(listener))
}

// LDAP says how to find users and their groups in a directory.
type LDAP struct {
	URLs           []LDAPURL `yaml:"urls"`
	StartTLS       bool      `yaml:"start_tls"`
	CA             Path      `yaml:"ca"`
	BindDN         string    `yaml:"bind_dn"`
	BindPassword   string    `yaml:"bind_password"`
	UserBase       string    `yaml:"user_base"`
	UserAttribute  string    `yaml:"user_attribute"`
	UserFilter     string    `yaml:"user_filter"`
	GroupBase      string    `yaml:"group_base"`
	GroupAttribute string    `yaml:"group_attribute"`
	GroupFilter    string    `yaml:"group_filter"`
	Timeout        Duration  `yaml:"timeout"`
}

// OIDC says which bearer tokens to believe.
type OIDC struct {
	Issuer      string `yaml:"issuer"`
	Audience    string `yaml:"audience"`
	JWKS        Path   `yaml:"jwks"` // found by discovery, if empty
	CA          Path   `yaml:"ca"`
	UserClaim   string `yaml:"user_claim"`
	GroupsClaim string `yaml:"groups_claim"`
}

// ProxyRule says as whom a user may act, and from where.
type ProxyRule struct {
	Users  []User    `yaml:"users"`
	Groups []string  `yaml:"groups"`
	Hosts  []Network `yaml:"hosts"`
}

// TLS is the node's certificate, and whom it trusts.
type TLS struct {
	Cert      Path       `yaml:"cert"`
	Key       Path       `yaml:"key"`
	CA        Path       `yaml:"ca"`
	Plaintext []Listener `yaml:"plaintext"`
}

// Covers reports whether a listener, named as under "ports", speaks TLS.
func (t TLS) Covers(listener string) bool {
	return t.Cert != "" && !slices.Contains(t.Plaintext, Listener(listener))
}

// Audit says where the trail goes.
type Audit struct {
	File Path `yaml:"file"`
}

// Listener is a key under "ports".
type Listener string

func (l *Listener) parse(text string) error {
	return choose(l, text, "hive", "http", "grpc", "drpc", "drpc_invocations")
}

// User is a user's name, as identity.Name spells it.
type User string

func (u *User) parse(text string) error {
	name, err := identity.Name(text)
	*u = User(name)
	return err
}

// LDAPURL is the scheme, host and port of a directory.
type LDAPURL string

// parse does not repeat the text, in case it holds a password.
func (l *LDAPURL) parse(text string) error {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "ldap" && u.Scheme != "ldaps" || u.Hostname() == "" || u.User != nil || strings.Trim(u.Path, "/") != "" {
		return errors.New("must be ldaps://HOST or ldap://HOST, with no more than a port after it")
	}
	*l = LDAPURL(u.Scheme + "://" + u.Host)
	return nil
}

// Network is written as an IP address, a CIDR block, or * for every address.
type Network struct {
	block netip.Prefix
	all   bool
}

func (n *Network) parse(text string) error {
	if n.all = text == "*"; n.all {
		return nil
	}
	if address, err := netip.ParseAddr(text); err == nil {
		n.block = netip.PrefixFrom(address.Unmap(), address.Unmap().BitLen())
	} else if n.block, err = netip.ParsePrefix(text); err != nil {
		return fmt.Errorf(`%q is not an IP address, a block such as 10.1.0.0/16, or "*"`, text)
	}
	return nil
}

// Contains reports whether host, an IP address, is in n.
func (n Network) Contains(host string) bool {
	address, err := netip.ParseAddr(host)
	return n.all || err == nil && n.block.Contains(address.Unmap().WithZone(""))
}
