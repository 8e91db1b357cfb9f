package rest

import (
	"net/http"

	"github.com/inari/inari/internal/sql/syntax"
)

// splitScript spares a client a lexer of its own, which would take a semicolon in some comment for an end.
func splitScript(w http.ResponseWriter, r *http.Request, _ viewer) error {
	var request struct {
		Script string `json:"script"`
	}
	if err := decode(w, r, &request, true); err != nil {
		return err
	}
	statements, _ := syntax.Split(request.Script)
	return reply(w, map[string][]string{"statements": append([]string{}, statements...)})
}
