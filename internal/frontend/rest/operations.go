package rest

import (
	"net/http"
	"strings"

	"github.com/inari/inari/internal/session"
)

func (a *API) startStatement(w http.ResponseWriter, r *http.Request, v viewer) error {
	var request struct {
		Statement    string            `json:"statement"`
		RunAsync     bool              `json:"runAsync"`
		QueryTimeout int64             `json:"queryTimeout"`
		ConfOverlay  map[string]string `json:"confOverlay"`
	}
	if err := decode(w, r, &request, false); err != nil {
		return err
	}
	return a.start(w, r, v, session.Statement{SQL: request.Statement, Overlay: request.ConfOverlay, Timeout: seconds(request.QueryTimeout)}, request.RunAsync)
}

var listings = map[string]session.MetadataKind{
	"typeInfo": session.TypeInfo, "catalogs": session.Catalogs, "schemas": session.Schemas, "tables": session.Tables,
	"tableTypes": session.TableTypes, "columns": session.Columns, "functions": session.Functions,
	"primaryKeys": session.PrimaryKeys, "crossReference": session.CrossReference,
}

func (a *API) startListing(w http.ResponseWriter, r *http.Request, v viewer) error {
	kind, known := listings[r.PathValue("listing")]
	if !known {
		NotFound(w, r)
		return nil
	}
	var request struct {
		Schema     string   `json:"schemaName"`
		Table      string   `json:"tableName"`
		Column     string   `json:"columnName"`
		Function   string   `json:"functionName"`
		TableTypes []string `json:"tableTypes"`
	}
	if err := decode(w, r, &request, false); err != nil {
		return err
	}
	return a.start(w, r, v, session.Metadata{
		Kind: kind, Schema: request.Schema, Table: request.Table, Column: request.Column, Function: request.Function, TableTypes: request.TableTypes,
	}, false)
}

func (a *API) start(w http.ResponseWriter, r *http.Request, v viewer, work session.Work, async bool) error {
	s, err := a.ownSession(r, v)
	if err != nil {
		return err
	}
	var op *session.Operation
	if async {
		op, err = s.Start(work)
	} else {
		op, err = s.Run(r.Context(), work)
	}
	if err != nil {
		return err
	}
	return reply(w, object{"identifier": op.Handle().String()})
}

// visibleOperation is visibleSession for an operation.
func (a *API) visibleOperation(r *http.Request, v viewer) (*session.Operation, error) {
	op, err := a.Sessions.OperationByID(idOf(r))
	if err == nil && !v.sees(op.Session().User(), op.Session().Owner().RealUser()) {
		return nil, session.MissingOperation(session.Handle{ID: idOf(r)})
	}
	return op, err
}

func (a *API) ownOperation(r *http.Request, v viewer) (*session.Operation, error) {
	op, err := a.visibleOperation(r, v)
	if err != nil {
		return nil, err
	}
	return op, a.checkOpener(op.Session(), v)
}

func (a *API) actOnOperation(w http.ResponseWriter, r *http.Request, v viewer) error {
	var request struct {
		Action string `json:"action"`
	}
	if err := decode(w, r, &request, false); err != nil {
		return err
	}
	switch strings.ToLower(request.Action) {
	case "cancel":
		return a.endOperation(w, r, v, (*session.Operation).Cancel, "canceled")
	case "close":
		return a.closeOperation(w, r, v)
	}
	return refusal(http.StatusBadRequest, "Invalid action %q: it is cancel or close", request.Action)
}

func (a *API) closeOperation(w http.ResponseWriter, r *http.Request, v viewer) error {
	return a.endOperation(w, r, v, (*session.Operation).Close, "closed")
}

func (a *API) endOperation(w http.ResponseWriter, r *http.Request, v viewer, end func(*session.Operation), ended string) error {
	op, err := a.visibleOperation(r, v)
	if err != nil {
		return err
	}
	if end(op); op.Session().Owner().RealUser() != v.User {
		a.recordStop(r, v, "an operation of "+op.Session().User())
	}
	return replyText(w, "Operation %s is %s successfully.", op.Handle(), ended)
}
