package rest

import (
	"cmp"
	"context"
	"maps"
	"math"
	"mime"
	"net/http"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/inari/inari/internal/session"
)

// An encoder writes one result.
type encoder interface {
	add(arrow.RecordBatch) error
	finish() error
}

type format struct {
	mediaType, extension string
	begin                func(patient, session.Schema) encoder
}

var formats = map[string]format{
	"json":  {"application/json", "json", beginJSON(jsonCell)},
	"text":  {"application/json", "json", beginJSON(textCell)},
	"csv":   {"text/csv; charset=utf-8", "csv", beginCSV("")},
	"excel": {"text/csv; charset=utf-8", "csv", beginCSV("\uFEFF")}, // without which Excel does not read UTF-8
	"arrow": {"application/vnd.apache.arrow.stream", "arrows", beginArrow},
}

// formatOf goes by name or, without one, by the Accept header.
func formatOf(name string, r *http.Request) (format, error) {
	for accepted := range strings.SplitSeq(r.Header.Get("Accept"), ",") {
		mediaType, _, _ := mime.ParseMediaType(accepted)
		name = cmp.Or(name, map[string]string{"application/json": "json", "text/csv": "csv", formats["arrow"].mediaType: "arrow"}[mediaType])
	}
	f, known := formats[cmp.Or(name, "json")]
	if !known {
		return f, refusal(http.StatusBadRequest, "format must be json, text, csv, excel or arrow")
	}
	return f, nil
}

// chunkedOnly refuses a stream to HTTP/1.0, in which a broken reply ends just as a whole one does.
func chunkedOnly(next handler) handler {
	return func(w http.ResponseWriter, r *http.Request, v viewer) error {
		if !r.ProtoAtLeast(1, 1) {
			return refusal(http.StatusHTTPVersionNotSupported, "a result is streamed only over HTTP/1.1 or later; in nginx, set proxy_http_version 1.1")
		}
		return next(w, r, v)
	}
}

// runSQL runs one statement in a session of its own.
func (a *API) runSQL(w http.ResponseWriter, r *http.Request, v viewer) error {
	var request struct {
		Statement    string            `json:"statement"`
		Parameters   parameters        `json:"parameters"`
		Database     string            `json:"database"`
		Configs      map[string]string `json:"configs"`
		QueryTimeout int64             `json:"queryTimeout"`
		Format       string            `json:"format"`
	}
	if err := decode(w, r, &request, true); err != nil {
		return err
	}
	f, err := formatOf(request.Format, r)
	if err != nil {
		return err
	}
	settings := map[string]string{"use:database": request.Database}
	maps.Copy(settings, request.Configs)
	s, err := a.Sessions.Open(r.Context(), session.Client{Identity: v.Identity, Protocol: Protocol, Settings: settings})
	if err != nil {
		return err
	}
	defer s.Close()
	op, err := s.Start(session.Statement{SQL: request.Statement, Arguments: request.Parameters, Timeout: seconds(request.QueryTimeout)})
	if err != nil {
		return err
	}
	return export(r.Context(), w, op, f, math.MaxInt64)
}

// downloadResult gives a result from its first row, which a long one no longer has once it has been read far.
func (a *API) downloadResult(w http.ResponseWriter, r *http.Request, v viewer) error {
	op, err := a.ownOperation(r, v)
	if err != nil {
		return err
	}
	most, err := number(r, "maxrows", math.MaxInt64, 1, math.MaxInt64)
	if err != nil {
		return err
	}
	f, err := formatOf(cmp.Or(r.URL.Query().Get("format"), "json"), r)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Disposition", `attachment; filename="result.`+f.extension+`"`)
	return export(r.Context(), w, op, f, most)
}

// export sends no status until the result is whole or has filled its spool, so that most faults get one
// of their own. A later fault breaks the connection: the part that was sent must not pass for the whole.
func export(ctx context.Context, w http.ResponseWriter, op *session.Operation, f format, most int64) error {
	schema, err := op.Schema(ctx)
	if err != nil {
		return err
	}
	var out encoder
	start := func() {
		if out == nil {
			begin(w, f.mediaType, http.StatusOK)
			out = f.begin(patient{w}, schema)
		}
	}
	err = op.Stream(ctx, func(batch arrow.RecordBatch) (bool, error) {
		start()
		batch = batch.NewSlice(0, min(most, batch.NumRows()))
		defer batch.Release()
		most -= batch.NumRows()
		return most > 0, out.add(batch)
	})
	if err != nil && out == nil {
		return err
	}
	if start(); err != nil || out.finish() != nil {
		panic(http.ErrAbortHandler)
	}
	return nil
}
