package duckgen

import (
	"encoding/hex"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/inari/inari/internal/sql/source"
	"github.com/inari/inari/internal/sql/types"
)

// scanManaged is scanFiles for a warehouse table. Only the files that have deletes pay for them.
func scanManaged(t *source.Table, used []bool, files []source.File) string {
	var layout source.Layout
	if files[0].Layout != nil {
		layout = *files[0].Layout
	}
	columns := t.Managed.Schema
	values := make([]string, len(t.Columns))
	urls := make([]string, len(files))
	for i, f := range files {
		urls[i] = f.URL
	}
	var wanted []string
	for i, c := range t.Columns {
		switch {
		case !used[i]:
			values[i] = absent(c.Type)
		case i < len(columns):
			values[i] = "f" + strconv.Itoa(i)
			wanted = append(wanted, fieldEntry(columns[i], values[i], layout))
		case i == len(columns):
			values[i] = "[" + textList("", urls) + "][CAST(f.file_index AS BIGINT) + 1]"
		default:
			values[i] = "f.file_row_number"
		}
	}
	from := "read_parquet(" + locationList(urls) + ", hive_partitioning = false"
	if layout.Exact { // given a schema, DuckDB plans without the files' statistics
		aliases := make([]string, len(columns))
		for i := range columns {
			aliases[i] = "f" + strconv.Itoa(i)
		}
		return fmt.Sprintf("%s FROM %s) AS f(%s)%s", selectUsed(values, used), from, strings.Join(aliases, ", "), withoutDeleted(files))
	}
	if wanted == nil { // DuckDB wants one
		wanted = []string{fieldEntry(columns[0], "f0", layout)}
	}
	// Other writers leave NaN out of a row group's bounds.
	return fmt.Sprintf("%s FROM %s, can_have_nan = true, schema = MAP {%s}) AS f%s",
		selectUsed(values, used), from, strings.Join(wanted, ", "), withoutDeleted(files))
}

// fieldEntry tells DuckDB how to find a field. It needs the parts of a nested one too, or
// it would match them by name.
func fieldEntry(c source.Column, name string, layout source.Layout) string {
	key := strconv.Itoa(c.ID)
	if layout.Names != nil {
		stored, ok := layout.Names[c.ID]
		if !ok {
			stored = "no field with the id " + key
		}
		key = Text(stored)
	}
	children := "NULL"
	if len(c.Parts) > 0 {
		parts := make([]string, len(c.Parts))
		for i, part := range c.Parts {
			parts[i] = fieldEntry(part, part.Name, layout)
		}
		children = "MAP {" + strings.Join(parts, ", ") + "}"
	}
	return fmt.Sprintf("%s: {name: %s, type: %s, default_value: %s, children: %s}",
		key, Text(name), Text(typeName(c.Type)), constantText(layout.Constants[c.ID], c.Type), children)
}

// constantText returns v as text that DuckDB casts to t. Defaults of all types share one map.
func constantText(v any, t types.Type) string {
	var x string
	switch v := v.(type) {
	case nil:
		return "NULL"
	case string:
		if x = Text(v); t.Kind == types.Binary {
			x = "unhex('" + hex.EncodeToString([]byte(v)) + "')"
		}
	case *big.Int:
		x = Text(new(big.Rat).SetFrac(v, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(t.Scale)), nil)).FloatString(t.Scale))
	default:
		if x = Text(fmt.Sprint(v)); t.Kind == types.Date {
			x = "DATE '1970-01-01' + CAST(" + x + " AS INTEGER)"
		} else if t.IsDatetime() {
			x = timestampOfMicros("CAST("+x+" AS BIGINT)", t)
		}
	}
	return "CAST(" + x + " AS VARCHAR)"
}

// withoutDeleted returns a join that drops the rows which position deletes name.
func withoutDeleted(files []source.File) string {
	if len(files[0].Deletes) == 0 {
		return ""
	}
	var deletes []source.Delete
	targets := make([]string, len(files))
	for i, f := range files {
		targets[i] = fmt.Sprintf("(%d, %s, %d)", i, Text(f.URL), f.Sequence)
		deletes = append(deletes, f.Deletes...)
	}
	slices.SortFunc(deletes, func(a, b source.Delete) int { return strings.Compare(a.URL, b.URL) })
	var urls, sequences []string
	for _, d := range slices.Compact(deletes) {
		urls, sequences = append(urls, d.URL), append(sequences, strconv.FormatInt(d.Sequence, 10))
	}
	return fmt.Sprintf(" ANTI JOIN (SELECT CAST(t.number AS UBIGINT) AS number, d.pos FROM read_parquet(%s, hive_partitioning = false) AS d"+
		" JOIN (VALUES %s) AS t(number, url, added) ON d.file_path = t.url AND [%s][CAST(d.file_index AS BIGINT) + 1] >= t.added) AS gone"+
		" ON f.file_index = gone.number AND f.file_row_number = gone.pos",
		locationList(urls), strings.Join(targets, ", "), strings.Join(sequences, ", "))
}

func locationList(locations []string) string {
	paths := make([]string, len(locations))
	for i, location := range locations {
		path, _ := source.LocalPath(location)
		paths[i] = unglob.Replace(path)
	}
	return "[" + textList("", paths) + "]"
}
