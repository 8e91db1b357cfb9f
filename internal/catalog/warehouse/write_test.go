package warehouse

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/inari/inari/internal/catalog"
	"github.com/inari/inari/internal/sql/duckgen"
	"github.com/inari/inari/internal/sql/source"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/types"
)

func TestEveryTypeComesBack(t *testing.T) {
	f := newFixture(t)
	point := types.StructOf(types.Field{Name: "x y", Type: doubleType}, types.Field{Name: "tags", Type: types.ArrayOf(stringType)})
	var d source.Definition
	var values, nulls, shown []string
	for i, c := range []struct {
		t            types.Type
		value, shown string
	}{
		{types.Of(types.Boolean), "true", "true"},
		{types.Of(types.TinyInt), "(-128)::TINYINT", "-128"},
		{types.Of(types.SmallInt), "7::SMALLINT", "7"},
		{intType, "-2147483648", "-2147483648"},
		{bigintType, "9223372036854775807", "9223372036854775807"},
		{types.Of(types.Float), "1.5", "1.5"},
		{doubleType, "'nan'", "NaN"},
		{types.DecimalOf(3, 1), "-12.5", "-12.5"},
		{types.DecimalOf(18, 2), "1.25", "1.25"},
		{types.DecimalOf(20, 2), "-123456789012345678.91", "-123456789012345678.91"},
		{types.DecimalOf(38, 0), "'" + strings.Repeat("9", 38) + "'", strings.Repeat("9", 38)},
		{stringType, "'é😀'", "é😀"},
		{stringType, "''", ""},
		{types.Of(types.Binary), "'ab'::BLOB", "ab"},
		{types.Of(types.Date), "'0001-01-01'", "0001-01-01"},
		{types.Of(types.TimestampNTZ), "'1969-12-31 23:59:59.999999'", "1969-12-31 23:59:59.999999"},
		{types.Of(types.Timestamp), "'2024-03-01 02:00:00+02'", "2024-03-01 00:00:00"},
		{types.ArrayOf(types.ArrayOf(intType)), "[[1, NULL], NULL, []]", "[[1,null],null,[]]"},
		{types.MapOf(stringType, point), `MAP {'k': {'x y': 1, tags: ['a']}}`, `{"k":{"x y":1.0,"tags":["a"]}}`},
		{point, `{'x y': NULL, tags: []}`, `{"x y":null,"tags":[]}`},
	} {
		d.Schema = append(d.Schema, column(fmt.Sprintf(`it's "c.%d"`, i), c.t))
		values, nulls, shown = append(values, c.value), append(nulls, "NULL"), append(shown, c.shown)
	}
	f.create(d, "SELECT "+strings.Join(values, ", "))
	f.insert("SELECT " + strings.Join(nulls, ", "))
	f.wantRows(strings.Join(nulls, "|") + "; " + strings.Join(shown, "|"))
	if got := f.table().Columns[1].Type; got.Kind != types.Int {
		t.Errorf("TINYINT became %s", got)
	}
}

func TestColumnsMayHaveTheEnginesOwnNames(t *testing.T) {
	f := newFixture(t)
	d := source.Definition{Partitioning: []source.PartitionField{by(source.Identity, 0, "W0")}}
	for _, name := range []string{"file_index", "file_row_number", "w0", "p0", "f0"} {
		d.Schema = append(d.Schema, column(name, intType))
	}
	f.create(d, "VALUES (11, 12, 13, 14, 15)")
	table := f.table().WithRowIDs()
	if got, want := f.rows(table), "11|12|13|14|15|"+table.Files[0].URL+"|0"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestOnlyFilesOfAnotherSchemaAreReadByFieldID(t *testing.T) {
	f := newFixture(t)
	f.create(idKind(), "VALUES (1, 'a')")
	f.must(f.alter(catalog.AlterColumn{Path: dotted("id"), Comment: new("changes no file")}))
	if sql := duckgen.Scan(f.table()); strings.Contains(sql, "schema =") {
		t.Errorf("a slow scan: %s", sql)
	}
	f.must(f.alter(catalog.DropColumn{Path: dotted("kind")}, catalog.AddColumn{Column: column("kind", stringType)}))
	f.insert("VALUES (2, 'b')")
	f.wantRows("1|NULL; 2|b")
}

func TestEveryCodec(t *testing.T) {
	f := newFixture(t)
	for _, codec := range codecs {
		d := idKind(by(source.Identity, 0, "kind"))
		d.Properties = map[string]string{"write.parquet.compression-codec": codec}
		f.must(f.tryCreate(d, true, "VALUES (1, 'a')"))
		got, err := f.query("SELECT DISTINCT lower(compression) FROM parquet_metadata(" + duckgen.Text(localPath(f.table().Files[0].URL)) + ")")
		if f.must(err); !slices.Equal(got, []string{codec}) {
			t.Errorf("asked for %s, got %v", codec, got)
		}
		f.wantRows("1|a")
	}
}

func TestTheFolderMayNotLookLikeAPattern(t *testing.T) {
	if _, err := Open(filepath.Join(t.TempDir(), "a[1]"), nil, nil); err == nil || !strings.Contains(err.Error(), "pattern") {
		t.Errorf("got %v", err)
	}
}

func TestBadDefinitionsAreRefused(t *testing.T) {
	f := newFixture(t)
	of := func(columns ...source.Column) source.Definition { return source.Definition{Schema: columns} }
	with := func(key, value string) source.Definition {
		return source.Definition{Schema: idKind().Schema, Properties: map[string]string{key: value}}
	}
	before := f.onDisk()
	for _, c := range []struct {
		d     source.Definition
		class sqlerr.Class
		words string
	}{
		{of(), sqlerr.Unsupported, "at least one column"},
		{of(column("a", intType), column("A", intType)), columnExists, "`A`"},
		{of(column("_FILE", intType)), columnExists, "_file"},
		{of(column("a", types.ArrayOf(types.Type{}))), badType, "VOID"},
		{of(column("a", types.IntervalOf(types.Day, types.Day))), badType, "INTERVAL DAY"},
		{idKind(by(source.Identity, 0, "knd")), unresolvedColumn, "`kind`"},
		{idKind(by(source.Days, 0, "id")), badPartitioning, "by days"},
		{idKind(by(source.Bucket, 0, "id")), badPartitioning, "from 1"},
		{idKind(by(source.Identity, 0, "id"), by(source.Identity, 0, "ID")), badPartitioning, "twice"},
		{source.Definition{
			Schema:       []source.Column{column("a", types.DecimalOf(3, 1)), column("b", types.DecimalOf(9, 2))},
			Partitioning: []source.PartitionField{by(source.Identity, 0, "a"), by(source.Identity, 0, "b")},
		}, sqlerr.Unsupported, "decimals of two types"},
		{with("format-version", "3"), sqlerr.Unsupported, "version 2"},
		{with("uuid", "x"), badProperty, "uuid"},
		{with("write.target-file-size-bytes", "1GB"), badProperty, "1GB"},
		{with("write.parquet.compression-codec", "lzo"), badProperty, "lzo"},
	} {
		f.wantError(f.tryCreate(c.d, false, ""), c.class, c.words)
	}
	if after := f.onDisk(); !slices.Equal(before, after) {
		t.Errorf("left %v", after)
	}
}

func TestNotNullHoldsAtEveryDepth(t *testing.T) {
	f := newFixture(t)
	required := source.Column{NotNull: true}
	pair := types.StructOf(types.Field{Name: "a", Type: intType})
	f.create(source.Definition{Schema: []source.Column{
		{Name: "id", Type: intType, NotNull: true},
		{Name: "list", Type: types.ArrayOf(pair), Parts: []source.Column{{Parts: []source.Column{required}}}},
		{Name: "map", Type: types.MapOf(intType, intType), Parts: []source.Column{{}, required}},
	}}, "VALUES (1, [NULL, {a: 1}], MAP {1: 2}), (2, NULL, NULL)")
	for name, query := range map[string]string{
		"id": "SELECT NULL, NULL, NULL", "list": "SELECT 3, [{a: NULL}], NULL", "map": "SELECT 3, NULL, MAP {1: NULL}",
	} {
		f.wantError(f.write(f.table(), catalog.Change{}, query), sqlerr.Class{Name: "NOT_NULL_ASSERT_VIOLATION", State: "42000"}, "`"+name+"`")
	}
	f.wantRows(`1|[null,{"a":1}]|{1:2}; 2|NULL|NULL`)
}

func TestOverwrites(t *testing.T) {
	f := newFixture(t)
	f.create(idKind(by(source.Identity, 0, "kind")), "VALUES (1, 'a'), (2, 'a'), (3, 'b'), (4, NULL), (5, 'NULL')")
	f.must(f.write(f.table(), catalog.Change{Mode: catalog.Overwrite, Filter: where(1, source.Equal, "b")}, "VALUES (6, 'b')"))
	f.wantRows("1|a; 2|a; 4|NULL; 5|NULL; 6|b")
	f.wantError(f.write(f.table(), catalog.Change{Mode: catalog.Overwrite, Filter: where(0, source.Equal, int64(1))}, ""), sqlerr.Unsupported, "rows to keep")
	f.must(f.write(f.table(), catalog.Change{Mode: catalog.OverwritePartitions}, "VALUES (7, NULL), (8, 'c'), (9, 'a')"))
	f.must(f.write(f.table(), catalog.Change{Mode: catalog.OverwritePartitions}, "SELECT 1, 'a' WHERE false"))
	f.wantRows("5|NULL; 6|b; 7|NULL; 8|c; 9|a")
	if got := strings.Join(f.Partitions(f.table()), " "); got != "kind=NULL kind=a kind=b kind=c kind=null" {
		t.Errorf("partitions: %s", got)
	}
	f.must(f.write(f.table(), catalog.Change{Mode: catalog.Overwrite}, ""))
	f.wantRows("")
	var history []string
	for _, s := range f.table().Managed.Snapshots {
		history = append(history, s.Operation+" "+s.Summary["total-records"])
	}
	if got := strings.Join(history, ", "); got != "append 5, overwrite 5, overwrite 5, delete 0" {
		t.Errorf("history: %s", got)
	}
}

func TestOverwriteOfPartitionsAfterThePartitioningChanged(t *testing.T) {
	f := newFixture(t)
	f.create(idKind(), "VALUES (1, 'a'), (2, 'b')")
	f.must(f.repartition(by(source.Identity, 0, "kind")))
	dynamic := catalog.Change{Mode: catalog.OverwritePartitions}
	f.must(f.write(f.table(), dynamic, "VALUES (3, 'c')"))
	f.wantError(f.write(f.table(), dynamic, "VALUES (4, 'a')"), sqlerr.Unsupported, "rewrite_data_files")
	f.compact(catalog.Compaction{})
	f.must(f.write(f.table(), dynamic, "VALUES (4, 'a')"))
	f.wantRows("2|b; 3|c; 4|a")
}

func (f *fixture) compact(c catalog.Compaction) {
	f.t.Helper()
	t := f.table()
	urls := f.PlanCompaction(t, c)
	f.must(f.write(t, catalog.Change{Mode: catalog.Compact, Files: urls}, duckgen.Scan(t.Only(urls))))
}

func TestReplaceKeepsHistory(t *testing.T) {
	f := newFixture(t)
	f.must(f.tryCreate(idKind(by(source.Bucket, 2, "id")), true, "VALUES (1, 'a')"))
	first := f.table()
	f.wantError(f.tryCreate(idKind(), false, ""), catalog.TableExists, "`t`")
	other := source.Definition{Schema: []source.Column{column("id", stringType)}, Partitioning: []source.PartitionField{by(source.Bucket, 2, "id")}}
	for range 3 {
		f.must(f.tryCreate(other, true, "VALUES ('x')"))
	}
	f.wantRows("x")
	if meta := versionOf(f.table()).state.meta; len(meta.Schemas()) != 2 || len(meta.PartitionSpecs()) != 2 {
		t.Errorf("%d schemas and %d specs, want 2 of each", len(meta.Schemas()), len(meta.PartitionSpecs()))
	}
	past, err := f.TableAt(f.ctx, f.table(), catalog.Moment{Snapshot: first.Managed.Snapshot})
	if f.must(err); f.rows(past) != "1|a" {
		t.Errorf("the first version has %s", f.rows(past))
	}
	f.must(f.tryCreate(idKind(), true, ""))
	f.wantRows("")
}

// The rows are several times the engine's memory, which may only write in the staging folder.
func TestLargeWritesStreamIntoBoundedFiles(t *testing.T) {
	const rows, fileSize = 400_000, 8 << 20
	for name, partitioning := range map[string][]source.PartitionField{"plain": nil, "partitioned": {by(source.Bucket, 4, "id")}} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.confine(192 << 20)
			d := idKind(partitioning...)
			d.Properties = map[string]string{"write.target-file-size-bytes": fmt.Sprint(fileSize), "write.parquet.compression-codec": "uncompressed"}
			f.create(d, fmt.Sprintf("SELECT i, i || repeat('x', 1000) FROM range(%d) AS r(i)", rows))
			table := f.table()
			for _, file := range table.Files {
				if info, err := os.Stat(localPath(file.URL)); err != nil || info.Size() != file.Size || file.Size > 3*fileSize {
					t.Fatalf("a file of %d bytes: %v, %v", file.Size, info, err)
				}
			}
			got, err := f.query("SELECT count(DISTINCT id), count(*) FROM (" + duckgen.Scan(table) + ") AS t(id)")
			if f.must(err); got[0] != fmt.Sprintf("%[1]d|%[1]d", rows) {
				t.Errorf("got %s rows", got)
			}
			if _, err := f.query("COPY (SELECT 1) TO " + duckgen.Text(filepath.Join(localPath(table.Location), "x.csv"))); err == nil {
				t.Error("the engine wrote in the table's folder")
			}
		})
	}
}
