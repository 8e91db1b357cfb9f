package hive

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	hs "github.com/beltran/gohive/hiveserver"

	"github.com/inari/inari/internal/session/sessiontest"
	"github.com/inari/inari/internal/sql/types"
	"github.com/inari/inari/internal/wire"
)

func schemaOf(of ...arrow.DataType) *arrow.Schema {
	fields := make([]arrow.Field, len(of))
	for i := range of {
		fields[i] = arrow.Field{Name: fmt.Sprint("c", i), Type: of[i], Nullable: true}
	}
	return arrow.NewSchema(fields, nil)
}

// fetchArrow reads a page as Kyuubi's driver does, by a schema of its own making. It gives nil at the end.
func (p *peer) fetchArrow(op *hs.TOperationHandle, rows int64, schema *arrow.Schema) arrow.RecordBatch {
	reply := p.fetch(op, hs.TFetchOrientation_FETCH_NEXT, rows)
	if wantSuccess(p.t, reply.Status); len(reply.Results.Columns) == 0 {
		return nil
	}
	var head bytes.Buffer
	described := ipc.GetSchemaPayload(schema, memory.DefaultAllocator)
	must(described.WritePayload(&head))
	return must(must(ipc.NewReader(io.MultiReader(&head, bytes.NewReader(reply.Results.Columns[0].BinaryVal.Values[0])))).Read())
}

func TestKyuubisArrowFormat(t *testing.T) {
	g := start(t, Config{})
	stamp := &arrow.TimestampType{Unit: arrow.Microsecond}
	stored, _, err := array.RecordFromJSON(memory.DefaultAllocator, schemaOf(stamp, arrow.PrimitiveTypes.Int32, arrow.ListOf(arrow.BinaryTypes.String)),
		strings.NewReader(`[{}, {"c0": 1000000, "c1": 14, "c2": ["a"]}]`))
	if err != nil {
		t.Fatal(err)
	}
	g.Tables["kinds"] = sessiontest.Table{Batch: stored, Columns: []types.Field{
		{Type: types.Of(types.Timestamp)}, {Type: types.IntervalOf(types.Year, types.Month)}, {Type: types.ArrayOf(types.Of(types.String))},
	}}
	open := func(keys ...string) *peer {
		settings := map[string]string{formatKey: "ARROW"}
		for _, key := range keys {
			settings[key] = "true"
		}
		return g.dial(wire.SASL, "ann").open(&hs.TOpenSessionReq{ClientProtocol: jdbc, Configuration: settings})
	}
	describe := func(p *peer, op *hs.TOperationHandle) *hs.TGetResultSetMetadataResp {
		return must(p.GetResultSetMetadata(p.ctx, &hs.TGetResultSetMetadataReq{OperationHandle: op}))
	}
	const client = "kyuubi.client.version"

	p := open(client)
	op, ids := p.run("count 350").OperationHandle, []int64(nil)
	for schema := schemaOf(arrow.PrimitiveTypes.Int64); ; { // pages that end within the engine's batches
		batch := p.fetchArrow(op, 130, schema)
		if batch == nil {
			break
		}
		ids = append(ids, batch.Column(0).(*array.Int64).Values()...)
	}
	if len(ids) != 350 || ids[130] != 130 || ids[349] != 349 {
		t.Error(ids)
	}

	for want, c := range map[string]struct {
		p     *peer
		stamp arrow.DataType
	}{"false] 1970-01-01T00:00:01": {p, stamp}, "true] 1970-01-01 00:00:01": {open(client, textStampsKey), arrow.BinaryTypes.String}} {
		op, schema := c.p.run("kinds").OperationHandle, schemaOf(c.stamp, arrow.FixedWidthTypes.MonthInterval, arrow.BinaryTypes.String)
		described, nulls, row := describe(c.p, op), c.p.fetchArrow(op, 1, schema), c.p.fetchArrow(op, 1, schema)
		zone := described.Schema.Columns[0].TypeDesc.Types[0].PrimitiveEntry.TypeQualifiers.Qualifiers["session.timeZone"].GetStringValue()
		got := fmt.Sprintln(described.Status.InfoMessages, row.Column(0).ValueStr(0), row.Column(1), row.Column(2).ValueStr(0), nulls.Column(2).IsNull(0), zone)
		if !strings.Contains(got, "format__=arrow") || !strings.HasSuffix(got, want+` [14] ["a"] true UTC`+"\n") {
			t.Error(got)
		}
	}

	p = open()
	if op := p.run("count 1").OperationHandle; describe(p, op).Status.InfoMessages != nil || p.fetch(op, hs.TFetchOrientation_FETCH_NEXT, 1).Results.Columns[0].I64Val == nil {
		t.Error("Hive's own driver was sent Arrow")
	}
}
