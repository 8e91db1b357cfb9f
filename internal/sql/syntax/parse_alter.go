package syntax

import "github.com/inari/inari/internal/sql/sqlerr"

var (
	errArgumentOrder = sqlerr.Class{Name: "UNEXPECTED_POSITIONAL_ARGUMENT", State: "4274K"}

	// foreignChanges begin the forms of ALTER, Spark's and Iceberg's, that have no node here.
	foreignChanges = [][]string{
		{"ADD", "PARTITION"}, {"DROP", "PARTITION"}, {"REPLACE", "PARTITION"}, {"PARTITION"}, {"RECOVER", "PARTITIONS"},
		{"ADD", "IF", "NOT", "EXISTS", "PARTITION"}, {"DROP", "IF", "EXISTS", "PARTITION"},
		{"ADD", "CONSTRAINT"}, {"DROP", "CONSTRAINT"}, {"REPLACE", "COLUMNS"}, {"CLUSTER", "BY"}, {"WRITE"},
		{"SET", "LOCATION"}, {"SET", "SERDE"}, {"SET", "SERDEPROPERTIES"}, {"SET", "FILEFORMAT"},
		{"SET", "IDENTIFIER", "FIELDS"}, {"DROP", "IDENTIFIER", "FIELDS"}, {"DEFAULT", "COLLATION"}, {"WITH", "SCHEMA"},
		{"CREATE", "BRANCH"}, {"REPLACE", "BRANCH"}, {"DROP", "BRANCH"}, {"CREATE", "TAG"}, {"REPLACE", "TAG"}, {"DROP", "TAG"},
	}
)

func (p *parser) alterDatabase() Statement {
	d := &AlterDatabase{Name: p.dottedName()}
	if s := p.newOwner(Securable{"DATABASE", d.Name}); s != nil {
		return s
	}
	p.refuseAny(foreignChanges, "ALTER DATABASE")
	d.Change = p.changeProperties(p.expectProperties)
	return d
}

func (p *parser) changeProperties(expectKeyword func()) *ChangeProperties {
	if p.accept("UNSET") {
		expectKeyword()
		p.accept("IF", "EXISTS") // a missing key is no error either way
		return &ChangeProperties{Unset: enclosedList(p, p.stringOrName)}
	}
	p.expect("SET")
	expectKeyword()
	return &ChangeProperties{Set: p.properties(map[string]string{})}
}

// alter reads what follows ALTER TABLE or ALTER VIEW.
func (p *parser) alter(object string) Statement {
	a := &Alter{Name: p.dottedName(), View: object == "VIEW"}
	if s := p.newOwner(Securable{object, a.Name}); s != nil {
		return s
	}
	p.refuseAny(foreignChanges, "ALTER "+object)
	switch {
	case p.accept("RENAME", "TO"):
		return &Rename{From: a.Name, To: p.dottedName(), View: a.View}
	case p.atAny("SET", "UNSET"):
		a.Changes = []Change{p.changeProperties(func() { p.expect("TBLPROPERTIES") })}
	case a.View:
		v := &CreateView{Name: a.Name, Mode: Replace}
		v.Query, v.Text = p.definition()
		return v
	case p.accept("ADD"):
		p.refuseAny(tableConstraints, "ALTER TABLE")
		p.expectColumns()
		a.Changes = p.changes(p.addColumn)
	case p.accept("DROP"):
		p.expectColumns()
		ifExists := p.accept("IF", "EXISTS")
		a.Changes = p.changes(func() Change { return &DropColumn{Path: p.dottedName(), IfExists: ifExists} })
	case p.accept("RENAME"):
		p.expect("COLUMN")
		path := p.dottedName()
		p.expect("TO")
		a.Changes = []Change{&RenameColumn{Path: path, To: p.identifier()}}
	case p.acceptAny("ALTER", "CHANGE") != "":
		p.acceptBeforeName("COLUMN")
		a.Changes = list(p, p.alterColumn)
	default:
		p.unexpected("ADD, ALTER, DROP, RENAME, SET or UNSET")
	}
	return a
}

func (p *parser) expectColumns() {
	if !p.accept("COLUMN") {
		p.expect("COLUMNS")
	}
}

// changes reads a list whose parentheses may be left out.
func (p *parser) changes(item func() Change) []Change {
	if p.at("(") {
		return enclosedList(p, item)
	}
	return list(p, item)
}

func (p *parser) addColumn() Change {
	path, c := p.dottedName(), &AddColumn{}
	if len(path) > 1 {
		c.Parent = path[:len(path)-1]
	}
	c.Column = p.columnDefinition(path[len(path)-1], &c.Position)
	return c
}

func (p *parser) alterColumn() Change {
	c := &AlterColumn{Path: p.dottedName()}
	switch {
	case p.accept("TYPE"):
		c.Type = new(p.columnType())
	case p.accept("COMMENT"):
		c.Comment = new(p.stringValue())
	case p.accept("SET", "NOT", "NULL"):
		c.NotNull = new(true)
	case p.accept("DROP", "NOT", "NULL"):
		c.NotNull = new(false)
	case p.atAny("FIRST", "AFTER"):
		c.Position = p.columnPosition()
	case p.at("SET", "DEFAULT"), p.at("DROP", "DEFAULT"):
		p.unsupported("DEFAULT in a column's definition")
	case p.tok().isName() && p.peek(1).isName():
		p.unsupported("CHANGE COLUMN with a new name and type, in place of RENAME COLUMN and ALTER COLUMN,")
	default:
		p.unexpected("TYPE, COMMENT, FIRST, AFTER, SET NOT NULL or DROP NOT NULL")
	}
	return c
}

func (p *parser) columnPosition() *Position {
	if p.accept("FIRST") {
		return &Position{}
	}
	p.expect("AFTER")
	if p.source(p.tok()) == "``" {
		p.unexpected("a name")
	}
	return &Position{After: p.identifier()}
}

func (p *parser) commentOn() Statement {
	switch {
	case p.acceptDatabase():
		return &AlterDatabase{Name: p.dottedName(), Change: p.newComment()}
	case p.accept("TABLE"):
		return &Alter{Name: p.dottedName(), Changes: []Change{p.newComment()}}
	}
	p.unexpected("'TABLE' or 'DATABASE'")
	return nil
}

func (p *parser) newComment() *ChangeProperties {
	if p.expect("IS"); p.accept("NULL") {
		return &ChangeProperties{Unset: []string{CommentProperty}}
	}
	return &ChangeProperties{Set: map[string]string{CommentProperty: p.stringValue()}}
}

func (p *parser) truncate() Statement {
	p.expect("TABLE")
	t := &Truncate{Table: p.dottedName()}
	if p.at("PARTITION") {
		p.fail(sqlerr.Unsupported, "TRUNCATE TABLE of one partition is not supported. Use DELETE.")
	}
	return t
}

func (p *parser) callProcedure() Statement {
	named := false
	return &CallProcedure{Name: p.dottedName(), Args: optionalList(p, func() (a Argument) {
		if p.peek(1).key == "=>" {
			a.Name, named = p.identifier(), true
			p.take()
		} else if named {
			p.fail(errArgumentOrder, "An argument with no name cannot follow one that has a name.")
		}
		a.Value = p.loneExpr()
		return a
	})}
}
