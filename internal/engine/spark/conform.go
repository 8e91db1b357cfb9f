package spark

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/types"
)

// sentAs is the Arrow type in which Spark sends each kind.
var sentAs = [...]arrow.Type{
	types.Null: arrow.NULL, types.Boolean: arrow.BOOL, types.TinyInt: arrow.INT8, types.SmallInt: arrow.INT16,
	types.Int: arrow.INT32, types.BigInt: arrow.INT64, types.Decimal: arrow.DECIMAL128,
	types.Float: arrow.FLOAT32, types.Double: arrow.FLOAT64, types.String: arrow.STRING, types.Binary: arrow.BINARY,
	types.Date: arrow.DATE32, types.TimestampNTZ: arrow.TIMESTAMP, types.Timestamp: arrow.TIMESTAMP,
	types.YearMonth: arrow.INTERVAL_MONTHS, types.DayTime: arrow.DURATION, types.Calendar: arrow.INTERVAL_MONTH_DAY_NANO,
	types.Array: arrow.LIST, types.Map: arrow.MAP, types.Struct: arrow.STRUCT,
}

// conformBatch gives a batch the arrays that package types documents. It copies no values.
func conformBatch(batch arrow.RecordBatch, columns []types.Field) (arrow.RecordBatch, error) {
	if int(batch.NumCols()) != len(columns) {
		return nil, sqlerr.Internal.New("Spark announced %d columns and sent %d.", len(columns), batch.NumCols())
	}
	fields, arrays := make([]arrow.Field, len(columns)), make([]arrow.Array, len(columns))
	for i, column := range columns {
		data := conform(batch.Column(i).Data(), column.Type)
		if data == nil {
			return nil, sqlerr.Unsupported.New("Spark sent the %s column `%s` as Arrow's %s, which the gateway does not read. "+
				"Leave spark.sql.execution.arrow.useLargeVarTypes off.", column.Type.SQL(), column.Name, batch.Column(i).DataType())
		}
		fields[i], arrays[i] = arrow.Field{Name: column.Name, Type: data.DataType(), Nullable: true}, array.MakeFromData(data)
	}
	return array.NewRecordBatch(arrow.NewSchema(fields, nil), arrays, batch.NumRows()), nil
}

// conform returns nil if data is not what Spark should send for t.
func conform(data arrow.ArrayData, t types.Type) arrow.ArrayData {
	if data.DataType().ID() != sentAs[t.Kind] {
		return nil
	}
	as, children, fits := data.DataType(), data.Children(), true
	switch sent := as.(type) {
	case *arrow.Decimal128Type:
		fits = int(sent.Scale) == t.Scale
	case *arrow.TimestampType:
		fits = sent.Unit == arrow.Microsecond
	case *arrow.DurationType:
		as, fits = arrow.PrimitiveTypes.Int64, sent.Unit == arrow.Microsecond
	case *arrow.MonthIntervalType:
		as = arrow.PrimitiveTypes.Int32
	case *arrow.ListType:
		element := conform(children[0], *t.Elem)
		if fits = element != nil; fits {
			as, children = arrow.ListOf(element.DataType()), []arrow.ArrayData{element}
		}
	case *arrow.MapType:
		entries := conform(children[0], types.StructOf(types.Field{Name: "key", Type: *t.Key}, types.Field{Name: "value", Type: *t.Elem}))
		if fits = entries != nil; fits {
			as, children = arrow.MapOf(entries.Children()[0].DataType(), entries.Children()[1].DataType()), []arrow.ArrayData{entries}
		}
	case *arrow.StructType:
		if len(children) != len(t.Fields) {
			return nil
		}
		fields := sent.Fields()
		children = slices.Clone(children)
		for i, member := range t.Fields {
			if children[i] = conform(children[i], member.Type); children[i] == nil {
				return nil
			}
			fields[i].Type = children[i].DataType()
		}
		as = arrow.StructOf(fields...)
	}
	if !fits {
		return nil
	}
	return array.NewData(as, data.Len(), data.Buffers(), children, data.NullN(), data.Offset())
}
