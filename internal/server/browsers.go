package server

import (
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/inari/inari/internal/frontend/rest"
)

// keepOutOtherSites refuses what a browser sends for another site's page.
func (s *Server) keepOutOtherSites(next http.Handler) http.Handler {
	next = http.NewCrossOriginProtection().Handler(next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case mayBeFromAnotherSite(r):
			http.Error(w, "In a browser, only this node's own pages may ask for this.", http.StatusForbidden)
		case s.mayBeRebound(r):
			http.Error(w, "This node lets anyone in, so it answers this only under localhost and its address. "+
				"To use another name, turn authentication on or add the name to auth.host_names.", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// mayBeFromAnotherSite lets a link lead to the console, but not to a route: even a GET can call a function, or move a cursor.
func mayBeFromAnotherSite(r *http.Request) bool {
	if site := r.Header.Get("Sec-Fetch-Site"); site != "" {
		return (site == "cross-site" || site == "same-site") && r.URL.Path != "/"
	}
	// Browsers send that header only to HTTPS and localhost. A page can withhold its Referer, but not forge one.
	acts := strings.HasPrefix(r.URL.Path, "/drpc") || strings.HasPrefix(r.URL.Path, rest.Prefix) && r.URL.Path != rest.Prefix+"/openapi.json"
	page, err := url.Parse(r.Referer())
	return acts && isBrowser(r) && (err != nil || page.Host != r.Host)
}

func isBrowser(r *http.Request) bool {
	return strings.HasPrefix(r.UserAgent(), "Mozilla/") && !strings.Contains(r.UserAgent(), "PowerShell/")
}

// mayBeRebound reports whether a request could be from a site that has pointed its own name at this node. To
// the browser that is the page's own origin, so only a password or the name tells it from the console.
func (s *Server) mayBeRebound(r *http.Request) bool {
	c := s.config
	if !c.Auth.LetsIn(string(HTTP)) {
		return false
	}
	host := (&url.URL{Host: r.Host}).Hostname()
	ours := append([]string{"", "localhost", c.Bind, s.node.Self().Host}, c.Auth.HostNames...)
	if _, err := netip.ParseAddr(host); err == nil || slices.ContainsFunc(ours, func(name string) bool { return strings.EqualFold(name, host) }) {
		return false
	}
	// A node that is meant for the network leaves Hive's, Storm's and Iceberg's clients their names for it.
	forTheNetwork := c.Auth.Enabled() || c.Auth.AllowUnauthenticated
	fromBrowser := r.Header["Origin"] != nil || isBrowser(r)
	return !forTheNetwork || fromBrowser || strings.HasPrefix(r.URL.Path, rest.Prefix)
}
