package duckgen

import (
	"fmt"
	"strings"

	"github.com/inari/inari/internal/sql/plan"
	"github.com/inari/inari/internal/sql/source"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/types"
)

// rowGroupBytes bounds what a thread holds of wide rows before it writes them.
const rowGroupBytes = 64 << 20

var nullViolation = sqlerr.Class{Name: "NOT_NULL_ASSERT_VIOLATION", State: "42000"}

// Copy returns a statement that writes the rows of q as data files in to's folder. The
// columns of q go to the target's by position, and are of their types or of narrower ones.
// It enforces NOT NULL. The statement's result is one BIGINT, the number of rows written.
func Copy(q *plan.Query, to *source.Target) string { return CopyRows(Query(q), to) }

// CopyTable is Copy for all the rows of t.
func CopyTable(t *source.Table, to *source.Target) string { return CopyRows(Scan(t), to) }

// CopyRows is Copy for a query that is in DuckDB's dialect already.
func CopyRows(query string, to *source.Target) string {
	aliases, values := make([]string, len(to.Schema)), make([]string, len(to.Schema))
	typed := make([]string, len(to.Schema))
	for i, c := range to.Schema {
		aliases[i] = fmt.Sprintf("w%d", i)
		typed[i] = fmt.Sprintf("CAST(w.%s AS %s)", aliases[i], typeName(c.Type))
		values[i] = typed[i]
		if violation := missingValue(typed[i], c); violation != "" {
			values[i] = fmt.Sprintf("CASE WHEN %s THEN %s ELSE %s END", violation,
				raise(nullViolation.New("NULL value appeared in non-nullable field: %s.", sqlerr.Quote(c.Name))), typed[i])
		}
		values[i] += " AS " + identifier(c.Name)
	}
	var keys []string
	for i, p := range to.Partitioning {
		key := fmt.Sprintf("p%d", i)
		for source.FindColumn(to.Schema, key) >= 0 {
			key += "_"
		}
		at := source.FindColumn(to.Schema, p.Column[0])
		x, c := typed[at], to.Schema[at]
		for _, name := range p.Column[1:] {
			c = c.Parts[source.FindColumn(c.Parts, name)]
			x = "struct_extract(" + x + ", " + Text(c.Name) + ")"
		}
		keys, values = append(keys, key), append(values, partitionKey(x, c.Type, p)+" AS "+key)
	}
	var partitioned string
	if keys != nil {
		partitioned = ", PARTITION_BY (" + strings.Join(keys, ", ") + ")"
	}
	folder, _ := source.LocalPath(to.Folder)
	return fmt.Sprintf("COPY (SELECT %s FROM (%s) AS w(%s)) TO %s (FORMAT parquet, COMPRESSION %s, FIELD_IDS {%s}, FILE_SIZE_BYTES %d, ROW_GROUP_SIZE_BYTES %d%s)",
		strings.Join(values, ", "), query, strings.Join(aliases, ", "), Text(folder),
		Text(to.Codec), fieldIDs(to.Schema), to.FileSize, min(to.FileSize, rowGroupBytes), partitioned)
}

func fieldIDs(columns []source.Column) string {
	entries := make([]string, len(columns))
	for i, c := range columns {
		entries[i] = fmt.Sprintf("%s: %d", identifier(c.Name), c.ID)
		if len(c.Parts) > 0 {
			entries[i] = fmt.Sprintf("%s: {__duckdb_field_id: %d, %s}", identifier(c.Name), c.ID, fieldIDs(c.Parts))
		}
	}
	return strings.Join(entries, ", ")
}

// missingValue returns a condition that holds when x is NULL, or has a NULL within it,
// where c allows none. It returns "" if c allows them everywhere.
func missingValue(x string, c source.Column) string {
	var conditions []string
	if c.NotNull {
		conditions = append(conditions, x+" IS NULL")
	}
	for i, part := range c.Parts {
		if c.Type.Kind == types.Struct {
			if inner := missingValue("struct_extract("+x+", "+Text(part.Name)+")", part); inner != "" {
				conditions = append(conditions, x+" IS NOT NULL AND "+inner)
			}
			continue
		}
		list, item := x, fmt.Sprintf("item%d", part.ID)
		if c.Type.Kind == types.Map {
			list = []string{"map_keys", "map_values"}[i] + "(" + x + ")"
			part.NotNull = part.NotNull && i > 0 // no key is NULL
		}
		if inner := missingValue(item, part); inner != "" {
			conditions = append(conditions, fmt.Sprintf("len(list_filter(%s, lambda %s: %s)) > 0", list, item, inner))
		}
	}
	if conditions == nil {
		return ""
	}
	return "(" + strings.Join(conditions, " OR ") + ")"
}
