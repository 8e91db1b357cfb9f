package rest

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/inari/inari/internal/history"
)

const maxHistoryPage = 1000

// entry is a history.Entry, with its times in milliseconds.
type entry struct {
	ID           string  `json:"id"`
	SessionID    string  `json:"sessionId"`
	Node         string  `json:"node"`
	User         string  `json:"user"`
	RealUser     string  `json:"realUser"`
	Protocol     string  `json:"protocol"`
	Database     string  `json:"database"`
	Statement    string  `json:"statement"`
	EngineType   string  `json:"engineType"`
	Engine       string  `json:"engine"`
	State        string  `json:"state"`
	ErrorClass   string  `json:"errorClass"`
	Error        string  `json:"error"`
	Rows         int64   `json:"rows"`
	StartTime    int64   `json:"startTime"`
	AnswerMillis float64 `json:"answerMillis"`
	TotalMillis  float64 `json:"totalMillis"`
}

func entryOf(e history.Entry) entry {
	until := func(t time.Time) float64 {
		if t.IsZero() {
			t = time.Now()
		}
		return float64(t.Sub(e.Started).Microseconds()) / 1000
	}
	return entry{
		e.ID, e.Session, e.Node, e.User, e.RealUser, e.Protocol, e.Database, e.Statement, e.EngineType, e.Engine,
		e.State, e.ErrorClass, e.Error, e.Rows, e.Started.UnixMilli(), until(e.Answered), until(e.Ended),
	}
}

func (a *API) listHistory(w http.ResponseWriter, r *http.Request, v viewer) error {
	query := r.URL.Query()
	limit, err := number(r, "limit", 100, 1, maxHistoryPage)
	if err != nil {
		return err
	}
	filter := history.Filter{User: query.Get("user"), State: query.Get("state"), Text: query.Get("text"), Limit: int(limit) + 1}
	if !v.admin {
		filter.Viewer = v.User
	}
	if page := query.Get("page"); page != "" {
		started, id, _ := strings.Cut(page, "_")
		micros, err := strconv.ParseInt(started, 10, 64)
		if err != nil {
			return refusal(http.StatusBadRequest, "page must be the nextPage of an earlier reply")
		}
		filter.Before, filter.BeforeID = time.UnixMicro(micros), id
	}
	found, err := a.History.List(r.Context(), filter)
	if err != nil {
		return refusal(http.StatusServiceUnavailable, "read the history from the store: %v", err)
	}
	entries, next := []entry{}, ""
	if len(found) > int(limit) {
		found = found[:limit]
		next = strconv.FormatInt(found[limit-1].Started.UnixMicro(), 10) + "_" + found[limit-1].ID
	}
	for _, e := range found {
		entries = append(entries, entryOf(e))
	}
	return reply(w, object{"entries": entries, "nextPage": next})
}
