package warehouse

import (
	"strings"
	"testing"

	"github.com/inari/inari/internal/catalog"
	"github.com/inari/inari/internal/sql/duckgen"
	"github.com/inari/inari/internal/sql/source"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/types"
)

func dotted(path string) []string { return strings.Split(path, ".") }

func nestedTable() source.Definition {
	pair := types.StructOf(types.Field{Name: "a", Type: intType}, types.Field{Name: "b", Type: intType})
	return source.Definition{Schema: []source.Column{
		column("a", intType), column("b", intType), column("s", pair), column("l", types.ArrayOf(pair)), column("m", types.MapOf(stringType, pair)),
	}}
}

func TestFieldsAreFollowedByIDAtEveryDepth(t *testing.T) {
	f := newFixture(t)
	f.create(nestedTable(), "SELECT 1, 2, {a: 1, b: 2}, [{a: 1, b: 2}, NULL], MAP {'k': {a: 1, b: 2}}")
	first := f.table()
	everywhere := func(alterations func(parent []string, in func(string) []string) []catalog.Alteration) {
		for _, parent := range [][]string{nil, {"S"}, {"l", "element"}, {"m", "value"}} {
			f.must(f.alter(alterations(parent, func(name string) []string { return append(parent, name) })...))
		}
	}
	everywhere(func(_ []string, in func(string) []string) []catalog.Alteration { // swap the names
		return []catalog.Alteration{
			catalog.RenameColumn{Path: in("a"), Name: "x"}, catalog.RenameColumn{Path: in("b"), Name: "a"}, catalog.RenameColumn{Path: in("x"), Name: "b"},
			catalog.AlterColumn{Path: in("a"), Type: &bigintType, Place: catalog.Place{First: true}},
		}
	})
	f.wantRows(`2|1|{"a":2,"b":1}|[{"a":2,"b":1},null]|{"k":{"a":2,"b":1}}`)
	if got, err := f.query("SELECT s.a, l[1].b, m['k'].a FROM (" + duckgen.Scan(f.table()) + ") AS t(a, b, s, l, m) WHERE s.a = 2 AND b = 1"); strings.Join(got, ";") != "2|1|2" {
		t.Errorf("single fields: %v, %v", got, err)
	}
	everywhere(func(parent []string, in func(string) []string) []catalog.Alteration { // use a name again
		return []catalog.Alteration{
			catalog.DropColumn{Path: in("b")}, catalog.AddColumn{Parent: parent, Column: column("b", stringType), Place: catalog.Place{After: "a"}},
		}
	})
	f.insert("SELECT 5000000000, 'x', {a: 3, b: 'x'}, NULL, NULL")
	f.wantRows(`2|NULL|{"a":2,"b":null}|[{"a":2,"b":null},null]|{"k":{"a":2,"b":null}}; 5000000000|x|{"a":3,"b":"x"}|NULL|NULL`)
	everywhere(func(_ []string, in func(string) []string) []catalog.Alteration { // leave none that the first file has
		return []catalog.Alteration{catalog.DropColumn{Path: in("a")}}
	})
	f.wantRows(`NULL|{"b":null}|[{"b":null},null]|{"k":{"b":null}}; x|{"b":"x"}|NULL|NULL`)

	past, err := f.TableAt(f.ctx, f.table(), catalog.Moment{Snapshot: first.Managed.Snapshot})
	if f.must(err); f.rows(past) != f.rows(first) {
		t.Errorf("the first version has %s", f.rows(past))
	}
}

func TestWidenedColumnsStillPruneAndRewrite(t *testing.T) {
	f := newFixture(t)
	wide := types.DecimalOf(30, 1)
	f.create(source.Definition{
		Schema:       []source.Column{column("n", intType), column("x", types.Of(types.Float)), column("d", types.DecimalOf(3, 1))},
		Partitioning: []source.PartitionField{by(source.Identity, 0, "n"), by(source.Bucket, 8, "n"), by(source.Identity, 0, "x"), by(source.Identity, 0, "d")},
	}, "VALUES (-1, 0.5, -1.5), (2, 1.5, 2.5)")
	f.must(f.alter(catalog.AlterColumn{Path: dotted("n"), Type: &bigintType}, catalog.AlterColumn{Path: dotted("x"), Type: &doubleType},
		catalog.AlterColumn{Path: dotted("d"), Type: &wide}))
	for range mergeAt + 1 {
		f.insert("VALUES (5000000000, 2.5, 1000.5)")
	}
	for _, filter := range []source.Filter{where(0, source.Equal, int64(-1)), where(1, source.Less, 1.0)} {
		if got := f.rows(f.table().Prune(filter)); got != "-1|0.5|-1.5" {
			t.Errorf("%v keeps %s", filter, got)
		}
	}
	f.must(f.write(f.table(), catalog.Change{Mode: catalog.OverwritePartitions}, "VALUES (2, 1.5, 2.5), (5000000000, 2.5, 1000.5)"))
	f.wantRows("-1|0.5|-1.5; 2|1.5|2.5; 5000000000|2.5|1000.5")
}

func TestAFormerPartitionColumnCanBeDropped(t *testing.T) {
	f := newFixture(t)
	f.create(idKind(by(source.Identity, 0, "kind")), "VALUES (1, 'a'), (2, 'b')")
	f.must(f.repartition())
	f.must(f.alter(catalog.DropColumn{Path: dotted("kind")}))
	f.must(f.write(f.table(), catalog.Change{Mode: catalog.Overwrite, Filter: where(0, source.Equal, int64(1))}, "VALUES (3)"))
	f.wantRows("2; 3")
}

func TestCommentsAndProperties(t *testing.T) {
	f := newFixture(t)
	d := idKind()
	d.Schema[0].NotNull, d.Properties = true, map[string]string{"a": "1", "b": "2"}
	f.create(d, "")
	f.must(f.alter(catalog.AlterColumn{Path: dotted("id"), Comment: new("the key")}))
	f.must(f.alter(catalog.AlterColumn{Path: dotted("id"), NotNull: new(false)}, catalog.DropColumn{Path: dotted("none"), IfExists: true},
		catalog.SetProperties{Set: map[string]string{"c": "3"}, Unset: []string{"a"}}))
	f.slots.Purge()
	got := f.table().Managed
	if id := got.Schema[0]; id.Comment != "the key" || id.NotNull || len(got.Properties) != 2 || got.Properties["c"] != "3" {
		t.Errorf("got %+v", got.Definition)
	}
}

func TestBadAlterationsChangeNothing(t *testing.T) {
	f := newFixture(t)
	d := nestedTable()
	d.Partitioning = []source.PartitionField{by(source.Bucket, 2, "s", "a")}
	f.create(d, "")
	before := f.table()
	for _, c := range []struct {
		a     catalog.Alteration
		class sqlerr.Class
		words string
	}{
		{catalog.AddColumn{Column: column("A", intType)}, fieldExists, "`A`"},
		{catalog.AddColumn{Column: column("s.a_bucket", intType)}, fieldExists, "partition fields"},
		{catalog.AddColumn{Column: source.Column{Name: "n", Type: intType, NotNull: true}}, badChange, "NOT NULL"},
		{catalog.AddColumn{Parent: dotted("l"), Column: column("n", intType)}, badChange, "struct"},
		{catalog.AddColumn{Parent: dotted("a"), Column: column("n", intType)}, unresolvedColumn, "`a`.`n`"},
		{catalog.AddColumn{Column: column("n", intType), Place: catalog.Place{After: "z"}}, unresolvedColumn, "`z`"},
		{catalog.RenameColumn{Path: dotted("s.a"), Name: "B"}, fieldExists, "`B`"},
		{catalog.DropColumn{Path: dotted("s")}, badChange, "partitioned by it"},
		{catalog.DropColumn{Path: dotted("l.element")}, badChange, "struct"},
		{catalog.AlterColumn{Path: dotted("a"), Type: &stringType}, badChange, `"INT" to "STRING"`},
		{catalog.AlterColumn{Path: dotted("m.key"), Type: &stringType}, badChange, "key of a map"},
		{catalog.AlterColumn{Path: dotted("a"), NotNull: new(true)}, badChange, "NOT NULL"},
		{catalog.SetProperties{Set: map[string]string{nameMappingKey: "{"}}, badProperty, nameMappingKey},
	} {
		f.wantError(f.alter(catalog.AddColumn{Column: column("fine", intType)}, c.a), c.class, c.words)
	}
	if f.table() != before {
		t.Error("the table changed")
	}
}
