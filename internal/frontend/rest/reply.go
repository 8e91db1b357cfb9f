package rest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"time"
)

// object is a reply that nothing in Inari reads back. openapi.yaml gives its fields.
type object = map[string]any

func reply(w http.ResponseWriter, body any) error {
	send(w, http.StatusOK, body)
	return nil
}

func replyText(w http.ResponseWriter, format string, args ...any) error {
	begin(w, "text/plain; charset=utf-8", http.StatusOK)
	fmt.Fprintf(w, format, args...)
	return nil
}

func send(w http.ResponseWriter, status int, body any) {
	begin(w, "application/json", status)
	_ = json.NewEncoder(w).Encode(body) // it fails only if the caller has left
}

// begin keeps a browser from storing a reply, and from taking users' text for a page or a script.
func begin(w http.ResponseWriter, mediaType string, status int) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(transferTimeout))
	w.Header().Set("Content-Type", mediaType)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
}

// patient gives each write its own deadline.
type patient struct{ http.ResponseWriter }

func (w patient) Write(p []byte) (int, error) {
	_ = http.NewResponseController(w.ResponseWriter).SetWriteDeadline(time.Now().Add(transferTimeout))
	return w.ResponseWriter.Write(p)
}

func millis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}
