package syntax

import (
	"strconv"

	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/types"
)

var errFraction = sqlerr.Class{Name: "INVALID_FRACTION_OF_SAMPLE", State: "22023"}

func (p *parser) pivots(r Relation) Relation {
	for p.atAny("PIVOT", "UNPIVOT") && p.atClause() {
		if p.take().key == "PIVOT" {
			r = p.pivot(r)
		} else {
			r = p.unpivot(r)
		}
	}
	return r
}

// oneOrList reads an item, or several in parentheses.
func oneOrList[T any](p *parser, item func() T) []T {
	if p.at("(") {
		return enclosedList(p, item)
	}
	return []T{item()}
}

func (p *parser) columnName() *Name {
	return &Name{Quoted: p.tok().kind == quotedToken, Parts: p.dottedName()}
}

func (p *parser) pivot(input Relation) Relation {
	p.expect("(")
	v := &Pivot{Input: input, Aggregates: list(p, func() Expr {
		e := p.expr()
		if p.accept("AS") || p.tok().isName() && (!p.at("FOR") || p.at("FOR", "FOR")) {
			return &Alias{Expr: e, Name: p.identifier()}
		}
		return e
	})}
	p.expect("FOR")
	v.Columns = oneOrList(p, p.columnName)
	p.expect("IN")
	v.Values = enclosedList(p, p.aliasedExpr)
	p.expect(")")
	return v
}

func (p *parser) unpivot(input Relation) Relation {
	u := &Unpivot{Input: input, IncludeNulls: p.accept("INCLUDE", "NULLS")}
	p.accept("EXCLUDE", "NULLS")
	p.expect("(")
	u.Values = oneOrList(p, p.identifier)
	p.expect("FOR")
	u.Name = p.identifier()
	p.expect("IN")
	u.Groups = enclosedList(p, func() UnpivotGroup {
		g := UnpivotGroup{Columns: oneOrList(p, p.columnName)}
		if p.accept("AS") || p.tok().isName() {
			g.Label = p.identifier()
		}
		return g
	})
	p.expect(")")
	if p.accept("AS") || p.atAlias() && !notTableAliases[p.tok().key] {
		u.Alias = p.identifier()
	}
	return u
}

func (p *parser) atSample() bool { return p.at("TABLESAMPLE", "(") }

// sample reads TABLESAMPLE as the query that it stands for.
func (p *parser) sample(from Relation) *Query {
	p.expect("TABLESAMPLE", "(")
	rows := selectAll(from)
	q := &Query{Body: rows}
	keep := func(fraction float64) {
		if !(fraction >= 0 && fraction <= 1) {
			p.fail(errFraction, "A sample must be from none to all of the rows.")
		}
		rows.Where = binary("<", &Call{Name: "rand"}, &Literal{Type: types.Of(types.Double), Text: strconv.FormatFloat(fraction, 'g', -1, 64)})
	}
	switch {
	case p.accept("BUCKET"):
		part := p.typeParameter()
		p.expect("OUT", "OF")
		if keep(float64(part) / float64(p.typeParameter())); p.at("ON") {
			p.unsupported("TABLESAMPLE with BUCKET ON")
		}
	case p.peek(1).key == "PERCENT":
		percent, err := strconv.ParseFloat(p.source(p.tok()), 64)
		if err != nil {
			p.unexpected("a number")
		}
		keep(percent / 100)
		p.take()
		p.take()
	default:
		q.Limit = p.expr()
		p.expect("ROWS")
	}
	if p.expect(")"); p.at("REPEATABLE", "(") {
		// Which rows a seed picks depends on how Spark has split them.
		p.unsupported("TABLESAMPLE with REPEATABLE")
	}
	return q
}
