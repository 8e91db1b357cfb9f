// Package sparkgen writes Spark SQL: a statement from its tree, for users whose own text Spark
// must not see, and the views that make Spark read a lake table exactly as the lake does, with
// the same files, columns, types and values.
package sparkgen

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/inari/inari/internal/sql/source"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/syntax"
	"github.com/inari/inari/internal/sql/types"
)

// Unreadable is the class of the error for a table that Spark would read differently.
var Unreadable = sqlerr.Class{Name: "UNSUPPORTED_FEATURE.LAKE_TABLE_ON_SPARK", State: "0A000"}

// View is a temporary view. SQL creates or replaces it, and changes when its files do.
type View struct{ Name, SQL string }

// Table returns the views to create, in order. The last has the given name and stands for t.
func Table(name string, t *source.Table) ([]View, error) {
	var views []View
	var selects []string
	for i, alike := range t.Alike() {
		layout := alike[0].Layout
		files := fmt.Sprintf("%s/files%d", name, i)
		definition, values, err := scan(t, layout, alike)
		if err != nil {
			return nil, Unreadable.New("Spark cannot read the lake table %s as the lake does: %v. Query it on DuckDB, or copy it there into a warehouse table.",
				sqlerr.Quote(t.Database, t.Name), err)
		}
		views = append(views, View{files, create(files) + definition})
		selects = append(selects, "SELECT "+strings.Join(values, ", ")+" FROM "+sqlerr.Quote(files))
		if t.Format == source.CSV {
			selects[i] += csvFilter(layout)
		}
	}
	if len(selects) == 0 {
		_, values, _ := columns(t, &source.Layout{}, false)
		selects = []string{"SELECT " + strings.Join(values, ", ") + " WHERE false"}
	}
	return append(views, View{name, create(name) + "AS " + strings.Join(selects, " UNION ALL ")}), nil
}

func create(name string) string {
	return "CREATE OR REPLACE TEMPORARY VIEW " + sqlerr.Quote(name) + " "
}

// scan defines a view of files as they are stored, and picks the table's columns from it.
func scan(t *source.Table, layout *source.Layout, files []source.File) (definition string, values []string, err error) {
	options, err := pathOptions(t, files)
	if err != nil {
		return "", nil, err
	}
	if t.Format != source.Parquet {
		more, err := textOptions(t.Format, layout, files)
		if err != nil {
			return "", nil, err
		}
		options += more
	}
	declared, values, err := columns(t, layout, true)
	// Spark keeps the lengths that it listed, so a file that is written again needs a new view.
	stamp := make([]int64, len(files))
	for i, f := range files {
		stamp[i] = f.Size
	}
	return fmt.Sprintf("(%s) USING %s OPTIONS (%s) /* %d %d */", strings.Join(declared, ", "), t.Format, options, t.Modified.UnixNano(), stamp), values, err
}

// columns returns the declarations of the files' columns, and an expression for each of the table's.
func columns(t *source.Table, layout *source.Layout, hasFolders bool) (declared, values []string, err error) {
	firstPartition := len(t.Columns) - t.Partitions
	for i, c := range t.Columns {
		at := indexOf(layout.Columns, c.Name)
		value := absent(c.Type)
		switch {
		case i >= firstPartition && hasFolders:
			value = cast(sqlerr.Quote(c.Name), c.Type)
		case at < 0:
		case t.Format == source.CSV:
			value, err = decodeCell(cellName(at), layout.Columns[at], layout.Dialect)
		default:
			value, err = decodeStored(sqlerr.Quote(layout.Columns[at].Name), layout.Columns[at], c.Type)
			if stored := layout.Columns[at]; stored.Type.Kind != types.Null {
				declared = append(declared, sqlerr.Quote(stored.Name)+" "+syntax.SpellType(storedType(stored)))
			}
		}
		if err != nil {
			return nil, nil, fmt.Errorf("its column %s %w", sqlerr.Quote(c.Name), err)
		}
		values = append(values, value+" AS "+sqlerr.Quote(c.Name))
	}
	if t.Format == source.CSV {
		for i := range layout.Columns {
			declared = append(declared, cellName(i)+" STRING")
		}
	}
	for _, c := range t.Columns[firstPartition:] {
		declared = append(declared, sqlerr.Quote(c.Name)+" STRING")
	}
	return declared, values, nil
}

func indexOf(columns []source.Stored, name string) int {
	return slices.IndexFunc(columns, func(c source.Stored) bool { return strings.EqualFold(c.Name, name) })
}

var (
	globbed = regexp.MustCompile(`[\\{}\[\]*?,]`)
	// Spark takes an escape for a character and not for a byte, and refuses an empty value.
	oddPartition = regexp.MustCompile(`%([^0-7]|.[^0-9A-Fa-f])|=/`)
)

// pathOptions names each file, since Spark would also read those that the lake ignores.
func pathOptions(t *source.Table, files []source.File) (string, error) {
	unglob := func(path string) string { return globbed.ReplaceAllString(path, `\$0`) }
	root := source.PathOf(t.Location)
	names := make([]string, len(files))
	for i, f := range files {
		path := source.PathOf(f.URL)
		name, inside := strings.CutPrefix(path, root+"/")
		folders := name[:strings.LastIndexByte(name, '/')+1]
		switch {
		case strings.Contains(path, ":"), t.Partitions > 0 && globbed.MatchString(path):
			return "", fmt.Errorf("Hadoop misreads the punctuation in the path %s", path) //nolint:staticcheck // a name
		case t.Partitions > 0 && oddPartition.MatchString(folders):
			return "", fmt.Errorf("the partition %s is empty or has escapes beyond ASCII", folders)
		case !inside && len(files) == 1 && t.Partitions == 0:
			return "path " + syntax.SpellString("file:"+unglob(path)), nil
		case !inside:
			return "", fmt.Errorf("the file %s is outside its folder", path)
		}
		names[i] = unglob(name)
	}
	options := "path " + syntax.SpellString("file:"+unglob(root)+"/{"+strings.Join(names, ",")+"}")
	if t.Partitions > 0 {
		options += ", basePath " + syntax.SpellString("file:"+root)
	}
	return options, nil
}

func cast(x string, t types.Type) string { return "CAST(" + x + " AS " + syntax.SpellType(t) + ")" }

func absent(t types.Type) string { return cast("NULL", t) }
