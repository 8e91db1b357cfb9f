package e2e

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/inari/inari/internal/testbed"
)

func wantFlight(t *testing.T, c *flightsql.Client, sql, want string) {
	t.Helper()
	if got, err := testbed.AskFlight(t.Context(), c, sql); !strings.Contains(fmt.Sprint(got, err), want) {
		t.Errorf("%s: got %v, %v; want %s", sql, got, err, want)
	}
}

// Arrow's Go client hands back no token, so its session is that of its connection.
func TestAFlightSessionEndsWithItsConnection(t *testing.T) {
	t.Parallel()
	g := testbed.Start(t, testbed.Options{})
	first, second := g.DialFlight(t), g.DialFlight(t)
	wantFlight(t, first, "SET mine = 1", "mine")
	wantFlight(t, first, "SELECT ${mine} + 1", "[2]")
	wantFlight(t, second, "SET mine", "<undefined>")
	third := g.DialFlight(t)
	for _, value := range []string{"1", "2"} {
		ctx := metadata.AppendToOutgoingContext(t.Context(), "settings", "mine="+value)
		if got, err := testbed.AskFlight(ctx, third, "SELECT ${mine}"); fmt.Sprint(got) != "[["+value+"]]" {
			t.Errorf("with the header mine=%s: %v, %v", value, got, err)
		}
	}
	third.Close()
	wantFlight(t, first, "SELECT repeat('x', 3000000) IS NULL, repeat('y', 3000000) FROM range(3)", "[false false false]")

	info, err := first.Execute(t.Context(), endlessSum)
	if err != nil {
		t.Fatal(err)
	}
	awaitEngineState(t, g, "busy")
	for _, want := range []flight.CancelStatus{flight.CancelStatusCancelled, flight.CancelStatusNotCancellable} {
		if result, err := first.CancelFlightInfo(t.Context(), &flight.CancelFlightInfoRequest{Info: info}); result.GetStatus() != want {
			t.Errorf("cancel: %v, %v; want %v", result, err, want)
		}
	}
	awaitEngineState(t, g, "idle")

	if _, err := first.Execute(context.WithoutCancel(t.Context()), endlessSum); err != nil {
		t.Fatal(err)
	}
	first.Close()
	testbed.Await(t, "one session to be left", func() bool { return len(g.Sessions(t)) == 1 })
	awaitEngineState(t, g, "idle")

	newRESTClient(t, g, "ann").want("DELETE /admin/sessions/"+g.Sessions(t)[0].Identifier, "", 200)
	if _, err := second.Execute(t.Context(), "SELECT 1"); status.Code(err) != codes.Unauthenticated {
		t.Error("the loss of a session was told as", err)
	}
	wantFlight(t, second, "SELECT 1", "[1]")
}

func TestPreparingDescribesAndChangesNothing(t *testing.T) {
	t.Parallel()
	c := testbed.Start(t, testbed.Options{}).DialFlight(t)
	wantFlight(t, c, "CREATE TABLE t (id BIGINT, price DECIMAL(9,2), day DATE, tags ARRAY<STRING>)", "<nil>")
	for sql, want := range map[string]string{
		"SELECT id FROM t WHERE price BETWEEN ? AND ? AND ? < day LIMIT ?":                                "DECIMAL(9,2) DECIMAL(9,2) DATE INT -> BIGINT",
		"SELECT ?, CAST(? AS DOUBLE), substr(?, ?), id + ? FROM t":                                        "STRING DOUBLE STRING INT BIGINT -> VOID DOUBLE STRING BIGINT",
		"INSERT INTO t (tags, id) VALUES (?, 1), (NULL, ?)":                                               "ARRAY<STRING> BIGINT ->",
		"UPDATE t SET day = ? WHERE id IN (?)":                                                            "DATE BIGINT ->",
		"MERGE INTO t USING (SELECT 1 AS n) ON id = n AND day = ? WHEN MATCHED THEN UPDATE SET price = ?": "DATE DECIMAL(9,2) ->",
		"DROP TABLE t": "->", "SET x = 1": "->", "SET x": "-> STRING STRING", "SHOW DATABASES": "-> STRING",
		"SELECT * FROM nowhere WHERE id = ?": "NotFound", "SELECT nothing": "InvalidArgument", "SELEC": "InvalidArgument",
	} {
		prepared, err := c.Prepare(t.Context(), sql)
		got := []string{status.Code(err).String()}
		if err == nil {
			got = nil
			for i, field := range append(prepared.ParameterSchema().Fields(), prepared.DatasetSchema().Fields()...) {
				if i == prepared.ParameterSchema().NumFields() {
					got = append(got, "->")
				}
				name, _ := field.Metadata.GetValue(flightsql.TypeNameKey)
				got = append(got, name)
			}
			if prepared.DatasetSchema().NumFields() == 0 {
				got = append(got, "->")
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, %v; want %s", sql, got, err, want)
		}
	}
	wantFlight(t, c, "SELECT count(*) FROM t", "[0]")
	wantFlight(t, c, "SET x", "<undefined>")
}
