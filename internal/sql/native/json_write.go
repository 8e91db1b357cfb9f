package native

import (
	"cmp"
	"encoding/base64"
	"time"

	"github.com/inari/inari/internal/sql/render"
	"github.com/inari/inari/internal/sql/types"
)

// toJSON takes a type, a value of it and options.
func toJSON(args []Value) Value {
	return text(string(optionsOf(args[2].Text).append(nil, args[1], typeOf(args[0].Text))))
}

func (o JSONOptions) append(dst []byte, v Value, t types.Type) []byte {
	switch {
	case v.Null:
		return append(dst, "null"...)
	case t.IsNested():
		return o.appendItems(dst, v, t)
	case t.IsFloating():
		return appendJSONFloat(dst, v.Float, t.Bits())
	case t.IsNumeric() || t.Kind == types.Boolean:
		return append(dst, plainText(v, t)...)
	}
	return appendJSONString(dst, o.text(v, t), false)
}

func (o JSONOptions) text(v Value, t types.Type) string {
	const clock = "yyyy-MM-dd'T'HH:mm:ss.SSS"
	switch t.Kind {
	case types.Binary:
		return base64.StdEncoding.EncodeToString([]byte(v.Text))
	case types.Date:
		return must(writingWith(cmp.Or(o.DateFormat, "yyyy-MM-dd")).Format(time.Unix(v.Int*24*60*60, 0).UTC()))
	case types.Timestamp:
		return must(writingWith(cmp.Or(o.TimestampFormat, clock+"XXX")).Format(time.UnixMicro(v.Int).In(zoneOf(o.Zone))))
	case types.TimestampNTZ:
		return must(writingWith(cmp.Or(o.WallFormat, clock)).Format(time.UnixMicro(v.Int).UTC()))
	case types.YearMonth, types.DayTime:
		return render.IntervalLiteral(v.Int, t)
	case types.Calendar:
		return calendarText(v)
	}
	return v.Text
}

func (o JSONOptions) appendItems(dst []byte, v Value, t types.Type) []byte {
	brackets := "{}"
	if t.Kind == types.Array {
		brackets = "[]"
	}
	dst = append(dst, brackets[0])
	start := len(dst)
	for i, item := range v.Items {
		if t.Kind == types.Struct && item.Null && !o.KeepNulls {
			continue
		}
		if len(dst) > start {
			dst = append(dst, ',')
		}
		switch t.Kind {
		case types.Struct:
			dst = o.append(append(appendJSONString(dst, t.Fields[i].Name, false), ':'), item, t.Fields[i].Type)
		case types.Map:
			dst = o.append(append(appendJSONString(dst, plainText(item.Items[0], *t.Key), false), ':'), item.Items[1], *t.Elem)
		default:
			dst = o.append(dst, item, *t.Elem)
		}
	}
	return append(dst, brackets[1])
}
