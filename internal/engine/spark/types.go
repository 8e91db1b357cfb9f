package spark

import (
	"cmp"
	"fmt"
	"strings"

	pb "github.com/inari/inari/internal/engine/spark/connectpb"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/types"
)

// textOf returns the expression that spells a column as text, if its type is one that
// we cannot carry and Spark can spell.
func textOf(t *pb.DataType, column string) string {
	switch {
	case t.GetVariant() != nil:
		return "to_json(" + column + ")"
	case t.GetTime() != nil:
		return "CAST(" + column + " AS STRING)"
	}
	return ""
}

// asText returns the relation with such columns as text, or nil if it has none.
func asText(relation *pb.Relation, fields []*pb.DataType_Field) *pb.Relation {
	rename := &pb.Relation_Rename{Input: relation} // the columns' own names may clash
	project := &pb.Relation_Project{Input: &pb.Relation{Rename: rename}}
	needed := false
	for i, field := range fields {
		column := fmt.Sprint("c", i)
		rename.Names = append(rename.Names, column)
		if text := textOf(field.GetType(), column); text != "" {
			column, needed = text, true
		}
		project.Expressions = append(project.Expressions, &pb.Expression{Sql: &pb.SQL{Text: column}})
	}
	if !needed {
		return nil
	}
	return &pb.Relation{Project: project}
}

// columnsOf describes a result as it is after asText.
func columnsOf(fields []*pb.DataType_Field) ([]types.Field, error) {
	columns := make([]types.Field, len(fields))
	for i, field := range fields {
		t, foreign := typeOf(field.GetType())
		if textOf(field.GetType(), "") != "" {
			t = types.Of(types.String)
		} else if foreign != "" {
			return nil, sqlerr.Unsupported.New("The column `%s` holds %s, which the gateway cannot send. Convert it to text or binary in the query.", field.GetName(), foreign)
		}
		columns[i] = types.Field{Name: field.GetName(), Type: t}
	}
	return columns, nil
}

// plainKinds has the types without parameters, by their field in DataType.
var plainKinds = map[string]types.Kind{
	"null": types.Null, "binary": types.Binary, "boolean": types.Boolean, "byte": types.TinyInt, "short": types.SmallInt,
	"integer": types.Int, "long": types.BigInt, "float": types.Float, "double": types.Double,
	"text": types.String, "char": types.String, "varchar": types.String,
	"date": types.Date, "timestamp": types.Timestamp, "timestamp_ntz": types.TimestampNTZ, "calendar": types.Calendar,
}

// typeOf returns our type for Spark's, or else names the part of it that we lack.
func typeOf(t *pb.DataType) (_ types.Type, foreign string) {
	switch k := t.GetKind().(type) {
	case nil:
		return types.Type{}, "a type that is new in this Spark"
	case *pb.DataType_Decimal_:
		if k.Decimal.GetScale() < 0 {
			return types.Type{}, "a DECIMAL of negative scale"
		}
		return types.DecimalOf(int(k.Decimal.GetPrecision()), int(k.Decimal.GetScale())), ""
	case *pb.DataType_YearMonth:
		return intervalOf(k.YearMonth, types.Year, types.Month)
	case *pb.DataType_DayTime:
		return intervalOf(k.DayTime, types.Day, types.Second)
	case *pb.DataType_UserDefined_:
		return typeOf(k.UserDefined.GetStoredAs())
	case *pb.DataType_Array_:
		element, foreign := typeOf(k.Array.GetElement())
		return types.ArrayOf(element), foreign
	case *pb.DataType_Map_:
		key, inKey := typeOf(k.Map.GetKey())
		value, inValue := typeOf(k.Map.GetValue())
		return types.MapOf(key, value), cmp.Or(inKey, inValue)
	case *pb.DataType_Struct_:
		var fields []types.Field
		for _, field := range k.Struct.GetFields() {
			member, inMember := typeOf(field.GetType())
			fields, foreign = append(fields, types.Field{Name: field.GetName(), Type: member}), cmp.Or(foreign, inMember)
		}
		return types.StructOf(fields...), foreign
	}
	message := t.ProtoReflect()
	name := string(message.WhichOneof(message.Descriptor().Oneofs().Get(0)).Name())
	if kind, ok := plainKinds[name]; ok {
		return types.Of(kind), ""
	}
	return types.Type{}, "the type " + strings.ToUpper(name)
}

func intervalOf(t *pb.DataType_Interval, first, last types.Unit) (_ types.Type, foreign string) {
	if t.GetFrom() < 0 || t.GetFrom() > t.GetTo() || t.GetTo() > int32(last-first) {
		return types.Type{}, "an INTERVAL with unknown fields"
	}
	return types.IntervalOf(first+types.Unit(t.GetFrom()), first+types.Unit(t.GetTo())), ""
}
