// Package toarrow gives results the Arrow types and names that clients expect. An engine's
// own batches hold the right values, but under generated names and plainer types.
package toarrow

import (
	"fmt"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/inari/inari/internal/sql/types"
)

var plain = [...]arrow.DataType{
	types.Null: arrow.Null, types.Boolean: arrow.FixedWidthTypes.Boolean,
	types.TinyInt: arrow.PrimitiveTypes.Int8, types.SmallInt: arrow.PrimitiveTypes.Int16,
	types.Int: arrow.PrimitiveTypes.Int32, types.BigInt: arrow.PrimitiveTypes.Int64,
	types.Float: arrow.PrimitiveTypes.Float32, types.Double: arrow.PrimitiveTypes.Float64,
	types.String: arrow.BinaryTypes.String, types.Binary: arrow.BinaryTypes.Binary,
	types.Date: arrow.FixedWidthTypes.Date32, types.TimestampNTZ: &arrow.TimestampType{Unit: arrow.Microsecond},
	types.YearMonth: arrow.FixedWidthTypes.MonthDayNanoInterval, // pyarrow cannot read Arrow's type for months alone
	types.DayTime:   arrow.FixedWidthTypes.Duration_us,
	types.Calendar:  arrow.FixedWidthTypes.MonthDayNanoInterval,
}

// Type returns the Arrow type for t, with instants in zone.
func Type(t types.Type, zone *time.Location) arrow.DataType {
	switch t.Kind {
	case types.Decimal:
		return &arrow.Decimal128Type{Precision: int32(t.Precision), Scale: int32(t.Scale)}
	case types.Timestamp:
		return &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: zone.String()}
	case types.Array:
		return arrow.ListOf(Type(*t.Elem, zone))
	case types.Map:
		return arrow.MapOf(Type(*t.Key, zone), Type(*t.Elem, zone))
	case types.Struct:
		return arrow.StructOf(Fields(t.Fields, zone)...)
	}
	return plain[t.Kind]
}

// Fields describes columns, all of which may be null.
func Fields(columns []types.Field, zone *time.Location) []arrow.Field {
	fields := make([]arrow.Field, len(columns))
	for i, c := range columns {
		fields[i] = arrow.Field{Name: c.Name, Type: Type(c.Type, zone), Nullable: true}
	}
	return fields
}

// Batch returns an engine's batch under a schema that was made for its columns. The two share
// their values.
func Batch(batch arrow.RecordBatch, schema *arrow.Schema) (arrow.RecordBatch, error) {
	if int(batch.NumCols()) != schema.NumFields() {
		return nil, fmt.Errorf("a result of %d columns arrived with %d", schema.NumFields(), batch.NumCols())
	}
	columns := make([]arrow.Array, batch.NumCols())
	for i := range columns {
		var err error
		if columns[i], err = Column(batch.Column(i), schema.Field(i).Type); err != nil {
			return nil, err
		}
	}
	return array.NewRecordBatch(schema, columns, batch.NumRows()), nil
}

// Column is Batch for one column.
func Column(column arrow.Array, as arrow.DataType) (arrow.Array, error) {
	data := retype(column.Data(), as)
	if data == nil {
		return nil, fmt.Errorf("a column of Arrow's %s arrived as %s", as, column.DataType())
	}
	return array.MakeFromData(data), nil
}

// retype returns nil if data cannot hold values of that type.
func retype(data arrow.ArrayData, as arrow.DataType) arrow.ArrayData {
	from, children := data.DataType(), data.Children()
	fits := from.ID() == as.ID()
	switch as := as.(type) {
	case *arrow.NullType:
		return array.NewNull(data.Len()).Data()
	case *arrow.MonthDayNanoIntervalType:
		if from.ID() == arrow.INT32 {
			return widenMonths(array.NewInt32Data(data))
		}
	case *arrow.MonthIntervalType:
		fits = from.ID() == arrow.INT32
	case *arrow.DurationType:
		fits = from.ID() == arrow.INT64
	case *arrow.Decimal128Type:
		fits = fits && from.(*arrow.Decimal128Type).Scale == as.Scale
	case *arrow.TimestampType:
		fits = fits && from.(*arrow.TimestampType).Unit == as.Unit
	case arrow.NestedType:
		if !fits || len(children) != as.NumFields() {
			return nil
		}
		children = make([]arrow.ArrayData, len(children))
		for i, field := range as.Fields() {
			if children[i] = retype(data.Children()[i], field.Type); children[i] == nil {
				return nil
			}
		}
	}
	if !fits {
		return nil
	}
	return array.NewData(as, data.Len(), data.Buffers(), children, data.NullN(), data.Offset())
}

func widenMonths(months *array.Int32) arrow.ArrayData {
	wide := array.NewMonthDayNanoIntervalBuilder(memory.DefaultAllocator)
	for i := range months.Len() {
		if months.IsNull(i) {
			wide.AppendNull()
		} else {
			wide.Append(arrow.MonthDayNanoInterval{Months: months.Value(i)})
		}
	}
	return wide.NewArray().Data()
}
