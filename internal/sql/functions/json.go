package functions

import (
	"cmp"
	"strings"

	"github.com/inari/inari/internal/sql/datetime"
	"github.com/inari/inari/internal/sql/native"
	"github.com/inari/inari/internal/sql/plan"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/syntax"
	"github.com/inari/inari/internal/sql/types"
)

var (
	errJSONSchema  = sqlerr.Class{Name: "INVALID_SCHEMA.NON_STRING_LITERAL", State: "42K07"}
	errJSONOptions = sqlerr.Class{Name: "INVALID_OPTIONS.NON_MAP_FUNCTION", State: "42K06"}
)

func jsonFunctions() entriesByName {
	return entriesByName{
		"get_json_object":   {takes: takes(text, text), build: computedInGo(tString)},
		"json_array_length": {takes: takes(onlyText), build: computedInGo(tInt)},
		"json_object_keys":  {takes: takes(onlyText), build: computedInGo(tTexts)},
		"from_json":         {takes: takes(onlyText, anything, anything.maybe()), build: fromJSON, shownArgs: 1},
		"to_json": {takes: takes(anything, anything.maybe()), shownArgs: 1, build: func(c *call) *plan.Expr {
			t := c.Args[0].Type
			if !t.IsNested() {
				Fail(Mismatch("INVALID_JSON_SCHEMA"), "`to_json` takes a struct, an array or a map, not %s.", t.SQL())
			}
			return inGo(tString, c.Name, typeArgument(t), c.Args[0], c.jsonOptions(1))
		}},
		"schema_of_json": {takes: takes(onlyText.literal(), anything.maybe()), build: func(c *call) *plan.Expr {
			t, ok := native.SchemaOfJSON(c.Args[0].Text)
			if !ok || len(c.Args) > 1 {
				Refuse("`schema_of_json` with options, or of anything but well-formed JSON")
			}
			return plan.String(syntax.SpellType(t))
		}},
	}
}

// jsonOptions reads the argument in a place, if there is one, as a literal map of options.
func (c *call) jsonOptions(place int) *plan.Expr {
	o := native.JSONOptions{Zone: datetime.ZoneID(c.Zone)}
	var keys, values []*plan.Expr
	if place < len(c.Args) {
		if c.Args[place].Text != mapTemplate {
			Fail(errJSONOptions, "The options of %s must be written as map('key', 'value').", sqlerr.Quote(c.Name))
		}
		keys, values = c.constants(c.Args[place].Args[0], "options"), c.constants(c.Args[place].Args[1], "options")
	}
	for i := range min(len(keys), len(values)) {
		value := values[i].Text
		switch key, choice := strings.ToLower(keys[i].Text), strings.ToLower(value); {
		case key == "dateformat":
			o.DateFormat = value
		case key == "timestampformat":
			o.TimestampFormat = value
		case key == "timestampntzformat":
			o.WallFormat = value
		case key == "timezone":
			o.Zone = datetime.ZoneID(checked(datetime.ParseZone(value)))
		case key == "mode" && (choice == "failfast" || choice == "permissive"):
			o.FailFast = choice == "failfast"
		case key == "ignorenullfields" && (choice == "true" || choice == "false"):
			o.KeepNulls = choice == "false"
		default:
			Refuse("The JSON option %s = '%s'", keys[i].Text, value)
		}
	}
	return plan.String(o.Encode())
}

func fromJSON(c *call) *plan.Expr {
	if schema := c.Args[1]; schema.Type.Kind != types.String || schema.Kind == plan.Null || schema.Has(plan.HasColumn) {
		Fail(errJSONSchema, "The schema given to `from_json` must be a constant string.")
	} else if schema.Kind != plan.Constant || strings.HasPrefix(strings.TrimSpace(schema.Text), "{") {
		Refuse("A schema that is computed or in JSON, in the place of one such as 'a INT, b STRING',")
	}
	t := checked(syntax.ParseSchema(c.Args[1].Text))
	if checkType(t); !t.IsNested() {
		Fail(Mismatch("INVALID_JSON_SCHEMA"), "The schema of `from_json` must be a struct, an array or a map, not %s.", t.SQL())
	}
	if t.Kind == types.Map {
		c.Rename("entries")
	}
	canonical := inGo(tString, c.Name, typeArgument(t), c.Args[0], c.jsonOptions(2))
	return c.fromCanonical(plan.SQL(canonicalType(t), "CAST(@0 AS JSON)", canonical), t)
}

// canonicalType is the form in which package native hands over a value of type t.
func canonicalType(t types.Type) types.Type {
	switch t.Kind {
	case types.Array:
		return types.ArrayOf(canonicalType(*t.Elem))
	case types.Map:
		if t.Key.Kind != types.String {
			Fail(Mismatch("INVALID_JSON_MAP_KEY_TYPE"), "A map in JSON has keys of type STRING, not %s.", t.Key.SQL())
		}
		return canonicalType(entriesType(t))
	case types.Struct:
		return numbered("f", len(t.Fields), func(i int) *plan.Expr { return plan.NullOf(canonicalType(t.Fields[i].Type)) }).Type
	case types.YearMonth, types.DayTime, types.Calendar:
		Refuse("Reading %s from JSON", t.SQL())
	}
	return tString
}

func (b *Builder) fromCanonical(e *plan.Expr, t types.Type) *plan.Expr {
	switch t.Kind {
	case types.Array:
		return b.each(e, func(element *plan.Expr) *plan.Expr { return b.fromCanonical(element, *t.Elem) })
	case types.Map:
		return mapOfEntries(b.fromCanonical(e, entriesType(t)))
	case types.Struct:
		return b.remade(e, func(fields []*plan.Expr) *plan.Expr {
			for i, f := range t.Fields {
				fields[i] = b.fromCanonical(fields[i], f.Type)
			}
			return Row(t, fields)
		})
	}
	return plan.SQL(t, cmp.Or(map[types.Kind]string{
		types.Binary: "unhex(@0)", types.Date: "DATE '1970-01-01' + CAST(@0 AS INTEGER)",
		types.Timestamp: "make_timestamptz(CAST(@0 AS BIGINT))", types.TimestampNTZ: "make_timestamp(CAST(@0 AS BIGINT))",
	}[t.Kind], "@0"), e)
}
