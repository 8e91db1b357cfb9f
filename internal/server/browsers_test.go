package server

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestOtherSitesAreKnownWithoutFetchMetadata(t *testing.T) {
	const browser = "Mozilla/5.0 Chrome/140"
	for _, c := range []struct {
		path, agent, referer string
		foreign              bool
	}{
		{"/drpc/f/x", browser, "http://other.test/", true},
		{"/drpc/f/x", browser, "", true},
		{"/api/v1/sessions", browser, "http://node.test:8080/", true},
		{"/api/v1/sessions", browser, "http://node.test/", false},
		{"/", browser, "http://other.test/", false},
		{"/drpc/f/x", "curl/8", "", false},
		{"/drpc/f/x", "Mozilla/5.0 (Windows NT) WindowsPowerShell/5.1", "", false},
	} {
		r := httptest.NewRequest(http.MethodGet, "http://node.test"+c.path, nil)
		r.Header = http.Header{"User-Agent": {c.agent}, "Referer": {c.referer}}
		if mayBeFromAnotherSite(r) != c.foreign {
			t.Errorf("%+v", c)
		}
	}
}
