package hive

import (
	"context"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	hs "github.com/beltran/gohive/hiveserver"

	"github.com/inari/inari/internal/session"
	"github.com/inari/inari/internal/sql/sqlerr"
)

// How long a status call waits for a running statement. dbt and Superset sleep five
// seconds after each RUNNING. JDBC asks again at once, but its cancel queues behind the call.
const (
	pythonHold = 5 * time.Second
	jdbcHold   = 500 * time.Millisecond
)

// reflectionListing is the exact text with which SQLAlchemy and Superset list tables and views.
var reflectionListing = regexp.MustCompile("^SHOW (TABLES|VIEWS)( IN `([^`]|``)+`)?$")

func (c *caller) executeStatement(ctx context.Context, request *hs.TExecuteStatementReq) *hs.TExecuteStatementResp {
	op, err := c.execute(ctx, request)
	if err == nil {
		return &hs.TExecuteStatementResp{Status: statusOf(nil), OperationHandle: operationHandle(op, hs.TOperationType_EXECUTE_STATEMENT)}
	}
	status := statusOf(err)
	// SQLAlchemy knows that a table is absent only by Hive's words for it.
	if table, ok := strings.CutPrefix(request.Statement, "DESCRIBE "); ok && (sqlerr.TableNotFound.Has(err) || sqlerr.SchemaNotFound.Has(err)) {
		status.InfoMessages = []string{"SemanticException [Error 10001]: Table not found " + validText(table)}
	}
	return &hs.TExecuteStatementResp{Status: status}
}

func (c *caller) execute(ctx context.Context, request *hs.TExecuteStatementReq) (*session.Operation, error) {
	s, err := c.session(request.SessionHandle)
	if err != nil {
		return nil, err
	}
	statement := session.Statement{
		SQL:                request.Statement,
		Overlay:            request.ConfOverlay,
		Timeout:            time.Duration(max(0, min(request.QueryTimeout, math.MaxInt32))) * time.Second,
		Form:               formOf(s, request.ConfOverlay),
		NamesOnly:          isPython(s) && reflectionListing.MatchString(request.Statement),
		DescribeTablesOnly: isPython(s),
		DatesAsStrings:     isPython(s),
	}
	if request.RunAsync {
		return s.Start(statement)
	}
	return s.Run(ctx, statement)
}

// wireStates has no PENDING, on which Superset would stop waiting.
var wireStates = [...]hs.TOperationState{
	session.Running:  hs.TOperationState_RUNNING_STATE,
	session.Finished: hs.TOperationState_FINISHED_STATE,
	session.Failed:   hs.TOperationState_ERROR_STATE,
	session.Canceled: hs.TOperationState_CANCELED_STATE,
	session.TimedOut: hs.TOperationState_TIMEDOUT_STATE,
	session.Closed:   hs.TOperationState_CLOSED_STATE,
}

func (c *caller) getOperationStatus(ctx context.Context, request *hs.TGetOperationStatusReq) *hs.TGetOperationStatusResp {
	op, err := c.operation(request.OperationHandle)
	if err != nil {
		return &hs.TGetOperationStatusResp{Status: statusOf(err)}
	}
	status := op.Status()
	wasRunning := status.State == session.Running
	if wasRunning {
		status = hold(ctx, op)
	}
	response := &hs.TGetOperationStatusResp{
		Status:           statusOf(nil),
		OperationState:   new(wireStates[status.State]),
		OperationStarted: new(status.Started.UnixMilli()),
		HasResultSet:     new(true),
	}
	if status.State != session.Running {
		response.OperationCompleted = new(status.Ended.UnixMilli())
	}
	if status.Err != nil {
		fault := statusOf(status.Err)
		response.SqlState, response.ErrorCode, response.ErrorMessage = fault.SqlState, fault.ErrorCode, fault.ErrorMessage
	}
	// Hive's 2.3 driver polls again for every row, and beeline would redraw its bar each time.
	if wasRunning && request.GetGetProgressUpdate() {
		response.ProgressUpdateResponse = progressOf(status)
	}
	return response
}

func hold(ctx context.Context, op *session.Operation) session.Status {
	limit := jdbcHold
	if isPython(op.Session()) {
		limit = pythonHold
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return op.Wait(ctx)
}

// progressOf gives nothing for a statement that ended within its first poll, so that
// beeline draws a bar only for slow ones.
func progressOf(status session.Status) *hs.TProgressUpdateResp {
	job := hs.TJobExecutionStatus_IN_PROGRESS
	if status.State != session.Running {
		if status.Ended.Sub(status.Started) < jdbcHold {
			return nil
		}
		job = hs.TJobExecutionStatus_COMPLETE
	}
	if status.State == session.Finished {
		status.Progress = 1
	}
	state, percent := strings.ToUpper(status.State.String()), strconv.Itoa(int(status.Progress*100))
	return &hs.TProgressUpdateResp{
		// beeline formats exactly nine cells, and throws if there are fewer.
		HeaderNames:          []string{"", "", "STATUS", "", "PERCENT", "", "", "", ""},
		Rows:                 [][]string{{"Statement", "", state, "", percent, "", "", "", ""}},
		ProgressedPercentage: status.Progress,
		Status:               job,
		FooterSummary:        state,
		StartTime:            status.Started.UnixMilli(),
	}
}

func (c *caller) cancelOperation(_ context.Context, request *hs.TCancelOperationReq) *hs.TCancelOperationResp {
	op, err := c.operation(request.OperationHandle)
	if err == nil {
		op.Cancel()
	}
	return &hs.TCancelOperationResp{Status: statusOf(err)}
}

func (c *caller) closeOperation(_ context.Context, request *hs.TCloseOperationReq) *hs.TCloseOperationResp {
	op, err := c.operation(request.OperationHandle)
	if err == nil {
		op.Close()
	}
	return &hs.TCloseOperationResp{Status: statusOf(err)}
}

// getQueryID gives an empty id for an unknown handle, as the reply has no status.
func (c *caller) getQueryID(_ context.Context, request *hs.TGetQueryIdReq) *hs.TGetQueryIdResp {
	op, err := c.operation(request.OperationHandle)
	if err != nil {
		return &hs.TGetQueryIdResp{}
	}
	return &hs.TGetQueryIdResp{QueryId: op.Handle().String()}
}
