package rest

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/inari/inari/internal/session"
	"github.com/inari/inari/internal/sql/render"
	"github.com/inari/inari/internal/sql/types"
)

func beginCSV(mark string) func(patient, session.Schema) encoder {
	return func(out patient, s session.Schema) encoder {
		header := []byte(mark)
		for i, c := range s.Columns {
			if i > 0 {
				header = append(header, ',')
			}
			header = appendInert(header, []byte(c.Name))
		}
		return &textRows{
			out: out, schema: s, cell: csvCell, between: ",", closing: "\r\n", ending: func(int64) string { return "" },
			text: append(header, "\r\n"...),
		}
	}
}

// csvCell gives nothing for a null, and quotes all text, so that an empty string differs from one.
func csvCell(column arrow.Array, t types.Type, s session.Schema) (render.Func, error) {
	text, err := spellJSON(s).Bare(column, t)
	isNumber := t.IsNumeric() || t.Kind == types.Boolean
	var scratch []byte
	return func(dst []byte, row int) []byte {
		if render.IsNull(column, row) {
			return dst
		}
		if scratch = text(scratch[:0], row); isNumber && string(scratch) != "-Infinity" {
			return append(dst, scratch...)
		}
		return appendInert(dst, scratch)
	}, err
}

const (
	formulaStarts = "=+-@＝＋－＠"
	// cellEnds part cells, whatever the quotes, for a spreadsheet that expects another separator than ours.
	cellEnds = ";\t\r\n"
)

// appendInert quotes text, with an apostrophe wherever a spreadsheet could begin a formula.
func appendInert(dst, text []byte) []byte {
	dst = append(dst, '"')
	for atStart := true; len(text) > 0; {
		r, size := utf8.DecodeRune(text)
		if atStart && strings.ContainsRune(formulaStarts, r) {
			dst = append(dst, '\'')
		} else if r == '"' {
			dst = append(dst, '"')
		}
		atStart = strings.ContainsRune(cellEnds, r) || atStart && (r == '"' || unicode.IsSpace(r) || !unicode.IsGraphic(r))
		dst, text = utf8.AppendRune(dst, r), text[size:]
	}
	return append(dst, '"')
}
