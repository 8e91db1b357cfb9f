// Package console serves the web console: static pages that use the REST API, and their sign-in.
package console

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"strings"
	"time"
)

// The routes, as patterns of http.ServeMux. They need no sign-in.
const (
	PagePattern    = "GET /{$}"
	FilesPattern   = "GET /console/{file...}"
	SignInPattern  = "POST /console/session"
	SignOutPattern = "DELETE /console/session"
)

const (
	cookieName = "inari_console"
	// header is on all the console's requests. No form can send it, nor another site's script.
	header       = "Inari-Console"
	maxFormBytes = 64 << 10
	formTimeout  = time.Minute

	policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)

// static has the editor library too, once `make editor` has put it there.
//
//go:embed static
var static embed.FS

// Files serves PagePattern and FilesPattern.
func Files(w http.ResponseWriter, r *http.Request) {
	name := "static/" + cmp.Or(r.PathValue("file"), "index.html")
	content, err := fs.ReadFile(static, name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	h := w.Header()
	h.Set("Content-Security-Policy", policy)
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Referrer-Policy", "same-origin")
	h.Set("Cross-Origin-Opener-Policy", "same-origin")
	h.Set("Cache-Control", "no-cache")
	h.Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(content)))
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
}

// IsFrom reports whether the console made a request.
func IsFrom(r *http.Request) bool { return r.Header.Get(header) != "" }

// TicketOf returns the ticket that a request is signed in with, or "". One that could change something must
// be the console's own; a download is a plain link.
func TicketOf(r *http.Request) string {
	cookie, err := r.Cookie(cookieName)
	if err != nil || !IsFrom(r) && r.Method != http.MethodGet {
		return ""
	}
	return cookie.Value
}

// Door signs browsers in and out.
type Door struct {
	// Ticket checks a password, or a token in its place.
	Ticket func(ctx context.Context, user, password, host string) (string, error)
	Refuse func(w http.ResponseWriter, r *http.Request, why error)
}

// SignIn serves SignInPattern.
func (d Door) SignIn(w http.ResponseWriter, r *http.Request) {
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(formTimeout))
	var form struct{ User, Password string }
	if !IsFrom(r) || json.NewDecoder(http.MaxBytesReader(w, r.Body, maxFormBytes)).Decode(&form) != nil {
		http.Error(w, "Sign in on the console's page.", http.StatusBadRequest)
		return
	}
	host, _, _ := net.SplitHostPort(r.RemoteAddr)
	ticket, err := d.Ticket(r.Context(), form.User, form.Password, host)
	if err != nil {
		d.Refuse(w, r, err)
		return
	}
	setCookie(w, r, ticket, 0)
}

// SignOut serves SignOutPattern.
func (Door) SignOut(w http.ResponseWriter, r *http.Request) { setCookie(w, r, "", -1) }

func setCookie(w http.ResponseWriter, r *http.Request, value string, maxAge int) {
	http.SetCookie(w, &http.Cookie{
		Name: cookieName, Value: value, Path: "/", MaxAge: maxAge, HttpOnly: true, SameSite: http.SameSiteStrictMode,
		Secure: r.TLS != nil || strings.HasPrefix(r.Header.Get("Origin"), "https:"), // a proxy may have ended the TLS
	})
	w.WriteHeader(http.StatusNoContent)
}
