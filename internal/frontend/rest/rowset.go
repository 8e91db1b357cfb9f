package rest

import (
	"cmp"
	"math"
	"net/http"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/inari/inari/internal/session"
	"github.com/inari/inari/internal/sql/render"
	"github.com/inari/inari/internal/sql/types"
	"github.com/inari/inari/internal/wire/hiveterms"
)

var orientations = map[string]session.Orientation{"FETCH_NEXT": session.Next, "FETCH_PRIOR": session.Prior, "FETCH_FIRST": session.First}

// pageAsked reads the parameters that a fetch of rows and one of the log share.
func (a *API) pageAsked(r *http.Request, v viewer) (op *session.Operation, o session.Orientation, rows int64, err error) {
	o, known := orientations[cmp.Or(r.URL.Query().Get("fetchorientation"), "FETCH_NEXT")]
	if !known {
		return nil, 0, 0, refusal(http.StatusBadRequest, "fetchorientation must be FETCH_NEXT, FETCH_PRIOR or FETCH_FIRST")
	}
	if rows, err = number(r, "maxrows", 100, 1, math.MaxInt32); err == nil {
		op, err = a.ownOperation(r, v)
	}
	return op, o, rows, err
}

func (a *API) operationLog(w http.ResponseWriter, r *http.Request, v viewer) error {
	op, orientation, most, err := a.pageAsked(r, v)
	if err != nil {
		return err
	} else if orientation == session.Prior {
		return refusal(http.StatusBadRequest, "FETCH_PRIOR in operation log is not supported")
	}
	lines := append([]string{}, op.Log(orientation, most)...)
	return reply(w, object{"logRowSet": lines, "rowCount": len(lines)})
}

func (a *API) describeResult(w http.ResponseWriter, r *http.Request, v viewer) error {
	op, err := a.ownOperation(r, v)
	if err != nil {
		return err
	}
	schema, err := op.Schema(r.Context())
	if err != nil {
		return err
	}
	columns := make([]object, len(schema.Columns))
	for i, c := range schema.Columns {
		columns[i] = object{
			"columnName": c.Name, "dataType": hiveterms.TypeID(c.Type.Kind).String(), "columnIndex": i,
			"precision": c.Type.Precision, "scale": c.Type.Scale, "comment": "",
		}
	}
	return reply(w, object{"columns": columns})
}

// valueKinds names the member of Thrift's union that Kyuubi has each kind in. The rest are strings.
var valueKinds = map[types.Kind]string{
	types.Boolean: "BOOL_VAL", types.TinyInt: "BYTE_VAL", types.SmallInt: "I16_VAL", types.Int: "I32_VAL", types.BigInt: "I64_VAL",
	types.Float: "DOUBLE_VAL", types.Double: "DOUBLE_VAL", types.Binary: "BINARY_VAL",
}

func (a *API) fetchRows(w http.ResponseWriter, r *http.Request, v viewer) error {
	op, orientation, most, err := a.pageAsked(r, v)
	if err != nil {
		return err
	}
	page, err := op.Fetch(r.Context(), orientation, most)
	if err != nil {
		return err
	}
	defer page.Release()
	rows := &textRows{
		out: patient{w}, schema: page.Schema, cell: kyuubiField,
		opening: `{"fields":[`, between: ",", closing: "]}", betweenRows: ",",
	}
	begin(w, "application/json", http.StatusOK)
	rows.text = append(rows.text, `{"rows":[`...)
	for _, batch := range page.Batches {
		if rows.add(batch) != nil {
			op.Close() // or the next fetch would carry on past the rows that were lost
			panic(http.ErrAbortHandler)
		}
	}
	_ = rows.end(`],"rowCount":` + strconv.FormatInt(page.Rows, 10) + "}\n") // it fails only if the caller has left
	return nil
}

func kyuubiField(column arrow.Array, t types.Type, s session.Schema) (render.Func, error) {
	kind, isJSONs := valueKinds[t.Kind]
	spell := textCell
	if isJSONs {
		spell = jsonCell
	}
	value, err := spell(column, t, s)
	head := `{"dataType":"` + cmp.Or(kind, "STRING_VAL") + `","value":`
	return func(dst []byte, row int) []byte { return append(value(append(dst, head...), row), '}') }, err
}
