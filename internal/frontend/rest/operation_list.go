package rest

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/inari/inari/internal/history"
	"github.com/inari/inari/internal/session"
)

// operation is what Kyuubi's OperationData and KyuubiOperationEvent share.
type operation struct {
	RemoteID       string            `json:"remoteId"`
	Statement      string            `json:"statement"`
	State          string            `json:"state"`
	CreateTime     int64             `json:"createTime"`
	StartTime      int64             `json:"startTime"`
	CompleteTime   int64             `json:"completeTime"`
	SessionID      string            `json:"sessionId"`
	SessionUser    string            `json:"sessionUser"`
	SessionType    string            `json:"sessionType"`
	KyuubiInstance string            `json:"kyuubiInstance"`
	Metrics        map[string]string `json:"metrics"`
	Progress       object            `json:"progress"`

	// Kyuubi lacks this, and its clients ignore what they do not know.
	Run entry `json:"run"`
}

type operationData struct {
	Identifier string `json:"identifier"`
	Exception  string `json:"exception"`
	operation
}

var kyuubiStates = [...]string{
	session.Running: "RUNNING_STATE", session.Finished: "FINISHED_STATE", session.Failed: "ERROR_STATE",
	session.Canceled: "CANCELED_STATE", session.TimedOut: "TIMEDOUT_STATE", session.Closed: "CLOSED_STATE",
}

func (a *API) operationOf(op session.OperationInfo) operation {
	state, job := op.State, "COMPLETE"
	if op.Answered.IsZero() {
		job = "IN_PROGRESS"
	} else if state == session.Running {
		state = session.Finished // its client may fetch, while the rest is computed
	}
	return operation{
		Statement: op.Statement, State: kyuubiStates[state],
		CreateTime: millis(op.Started), StartTime: millis(op.Started), CompleteTime: millis(op.Answered),
		SessionID: op.Session, SessionUser: op.User, SessionType: sessionType, KyuubiInstance: a.instance(), Metrics: map[string]string{},
		Progress: object{
			"headerNames": []string{}, "rows": []string{}, "progressedPercentage": op.Progress, "status": job, "footerSummary": "", "startTime": millis(op.Started),
		},
		Run: entryOf(history.EntryOf(op, a.Node.Self().Host)),
	}
}

// describeOperation waits for up to the milliseconds in "wait" while the operation is running.
func (a *API) describeOperation(w http.ResponseWriter, r *http.Request, v viewer) error {
	op, err := a.visibleOperation(r, v)
	if err != nil {
		return err
	}
	wait, err := number(r, "wait", 0, 0, time.Minute.Milliseconds())
	if err != nil {
		return err
	}
	var status session.Status
	if op.Session().Protocol() == Protocol && op.Session().Owner().RealUser() == v.User { // only its own client keeps it from going idle
		ctx, cancel := context.WithTimeout(r.Context(), time.Duration(wait)*time.Millisecond)
		defer cancel()
		status = op.Wait(ctx)
	}
	info := op.Info()
	var exception object
	if status.Err != nil {
		exception = object{"message": status.Err.Error()}
	} else if info.Error != "" {
		exception = object{"message": info.Error}
	}
	return reply(w, struct {
		StatementID    string `json:"statementId"`
		ShouldRunAsync bool   `json:"shouldRunAsync"`
		EventTime      int64  `json:"eventTime"`
		Exception      object `json:"exception"`
		operation
	}{info.ID, true, time.Now().UnixMilli(), exception, a.operationOf(info)})
}

func (a *API) operationsWhere(v viewer, wanted func(session.OperationInfo) bool) []operationData {
	list := []operationData{}
	for _, op := range a.Sessions.Operations() {
		if v.sees(op.User, op.RealUser) && wanted(op) {
			list = append(list, operationData{op.ID, op.Error, a.operationOf(op)})
		}
	}
	return list
}

func (a *API) listSessionOperations(w http.ResponseWriter, r *http.Request, v viewer) error {
	s, err := a.visibleSession(r, v)
	if err != nil {
		return err
	}
	id := s.Handle().String()
	return reply(w, a.operationsWhere(v, func(op session.OperationInfo) bool { return op.Session == id }))
}

func (a *API) listOperations(w http.ResponseWriter, r *http.Request, v viewer) error {
	query := r.URL.Query()
	all := gather(a, w, r, v, r.URL.RequestURI(), a.operationsWhere(v, func(op session.OperationInfo) bool {
		return admitsUser(query.Get("users"), op.User) && admits(query.Get("sessionHandle"), op.Session) &&
			admits(query.Get("sessionType"), sessionType) && admits(query.Get("state"), op.State.String())
	}))
	slices.SortStableFunc(all, func(a, b operationData) int { return cmp.Compare(a.CreateTime, b.CreateTime) })
	return reply(w, all)
}
