package syntax

import (
	"strings"

	"github.com/inari/inari/internal/sql/sqlerr"
)

var (
	errColumnAliases = sqlerr.Class{Name: "COLUMN_ALIASES_NOT_ALLOWED", State: "42601"}
	errMergeWhen     = sqlerr.Class{Name: "MERGE_WITHOUT_WHEN", State: "42601"}

	errNotLast = [...]sqlerr.Class{
		Matched:            {Name: "NON_LAST_MATCHED_CLAUSE_OMIT_CONDITION", State: "42613"},
		NotMatched:         {Name: "NON_LAST_NOT_MATCHED_BY_TARGET_CLAUSE_OMIT_CONDITION", State: "42613"},
		NotMatchedBySource: {Name: "NON_LAST_NOT_MATCHED_BY_SOURCE_CLAUSE_OMIT_CONDITION", State: "42613"},
	}
)

// queryOrWrite reads the statements that may begin with WITH.
func (p *parser) queryOrWrite() Statement {
	with := p.with()
	c := &Modify{With: with}
	switch {
	case p.accept("INSERT"):
		return p.insert(with)
	case p.accept("UPDATE"):
		c.Table = p.changedTable()
		p.expect("SET")
		c.Actions = []Action{{Set: list(p, p.assignment)}}
		c.On = p.exprAfter("WHERE")
	case p.accept("DELETE"):
		p.expect("FROM")
		c.Table, c.Actions = p.changedTable(), []Action{{Delete: true}}
		c.On = p.exprAfter("WHERE")
	case p.accept("MERGE"):
		p.merge(c)
	default:
		q := p.queryAfter(with)
		p.checkSize(q)
		return q
	}
	p.checkSize(c.Reads())
	return c
}

func (p *parser) exprAfter(keyword string) Expr {
	if !p.accept(keyword) {
		return nil
	}
	return p.expr()
}

func (p *parser) insert(with []*CTE) *Insert {
	s := &Insert{Overwrite: p.accept("OVERWRITE")}
	if !s.Overwrite {
		p.expect("INTO")
	} else if p.at("LOCAL", "DIRECTORY") || p.at("DIRECTORY") && (p.peek(1).kind == stringToken || p.peek(1).key == "USING") {
		p.unsupported("INSERT OVERWRITE DIRECTORY")
	}
	p.acceptBeforeName("TABLE")
	s.Table = p.dottedName()
	p.refuseTableOptions()
	if p.accept("PARTITION") {
		s.Partition = enclosedList(p, p.partitionGiven)
	}
	switch {
	case p.at("IF", "NOT", "EXISTS"):
		p.unsupported("IF NOT EXISTS in INSERT")
	case p.at("REPLACE"):
		p.unsupported("INSERT … REPLACE")
	case p.accept("BY", "NAME"):
		s.ByName = true
	case p.at("(") && !p.tok().holdsQuery:
		s.Columns = enclosedList(p, p.identifier)
	}
	s.Query = p.query()
	nullDefaults(s.Query)
	if with != nil {
		s.Query = &Query{With: with, Body: s.Query}
	}
	p.checkSize(s.Query)
	return s
}

// nullDefaults replaces DEFAULT in an INSERT's VALUES, since no column has another.
func nullDefaults(q *Query) {
	if v, ok := q.Body.(*Values); ok {
		for _, row := range v.Rows {
			for i, cell := range row {
				if IsDefault(cell) {
					row[i] = &Literal{}
				}
			}
		}
	}
}

// IsDefault reports whether e is the word DEFAULT, which may also be a column's name.
func IsDefault(e Expr) bool {
	n, ok := e.(*Name)
	return ok && !n.Quoted && len(n.Parts) == 1 && strings.EqualFold(n.Parts[0], "default")
}

func (p *parser) partitionGiven() PartitionColumn {
	c := PartitionColumn{Name: p.identifier()}
	if p.accept("=") {
		if c.Value = p.literal(); c.Value == nil {
			p.unexpected("a constant")
		}
	}
	return c
}

func (p *parser) changedTable() *TableName {
	t := &TableName{Parts: p.dottedName()}
	if !p.at("SET") {
		t.Alias = p.tableAlias()
	}
	if t.Alias.Columns != nil {
		p.fail(errColumnAliases, "The columns of a table that is being changed cannot have aliases.")
	}
	p.refuseTableOptions()
	return t
}

func (p *parser) assignedName() *Name { return &Name{Parts: p.dottedName()} }

func (p *parser) assignment() Assignment {
	column := p.assignedName()
	p.expect("=")
	return Assignment{Column: column, Value: p.expr()}
}

func (p *parser) merge(c *Modify) {
	if p.at("WITH", "SCHEMA") {
		p.unsupported("MERGE WITH SCHEMA EVOLUTION")
	}
	p.expect("INTO")
	c.Table = p.changedTable()
	p.expect("USING")
	c.Source = p.relation()
	p.expect("ON")
	c.On = p.expr()
	for p.at("WHEN") {
		start := p.take()
		a := p.action()
		if n := len(c.Actions); n > 0 {
			if last := c.Actions[n-1]; a.When < last.When {
				p.failAt(start, sqlerr.Syntax, "The clauses of MERGE go in this order: WHEN MATCHED, WHEN NOT MATCHED, WHEN NOT MATCHED BY SOURCE.")
			} else if a.When == last.When && last.Condition == nil {
				p.failAt(start, errNotLast[a.When], "Of several WHEN clauses of one kind, only the last can omit its condition.")
			}
		}
		c.Actions = append(c.Actions, a)
	}
	if len(c.Actions) == 0 {
		p.fail(errMergeWhen, "There must be at least one WHEN clause in a MERGE statement.")
	}
}

func (p *parser) action() (a Action) {
	switch {
	case p.accept("NOT", "MATCHED", "BY", "SOURCE"):
		a.When = NotMatchedBySource
	case p.accept("NOT", "MATCHED", "BY", "TARGET"), p.accept("NOT", "MATCHED"):
		a.When = NotMatched
	default:
		p.expect("MATCHED")
	}
	a.Condition = p.exprAfter("AND")
	p.expect("THEN")
	switch {
	case a.When == NotMatched:
		p.expect("INSERT")
		if !p.accept("*") {
			a.Set = p.insertedValues()
		}
	case p.accept("DELETE"):
		a.Delete = true
	case a.When == Matched && p.accept("UPDATE", "SET", "*"):
	default:
		p.expect("UPDATE", "SET")
		a.Set = list(p, p.assignment)
	}
	return a
}

func (p *parser) insertedValues() []Assignment {
	columns := enclosedList(p, p.assignedName)
	p.expect("VALUES")
	start := p.tok()
	values := enclosedList(p, p.expr)
	if len(values) != len(columns) {
		p.failAt(start, sqlerr.Syntax, "INSERT names %d columns, but has %d values.", len(columns), len(values))
		return nil
	}
	set := make([]Assignment, len(columns))
	for i := range set {
		set[i] = Assignment{Column: columns[i], Value: values[i]}
	}
	return set
}
