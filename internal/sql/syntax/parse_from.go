package syntax

import (
	"cmp"

	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/types"
)

var (
	errJoin         = sqlerr.Class{Name: "INCOMPATIBLE_JOIN_TYPES", State: "42613"}
	errTravelColumn = sqlerr.Class{Name: "INVALID_TIME_TRAVEL_TIMESTAMP_EXPR.UNEVALUABLE", State: "42K0E"}
)

// from gives a comma the precedence of JOIN, as Spark does by default:
// in "a, b JOIN c ON …" the condition may name a.
func (p *parser) from() Relation {
	r := p.joins(p.relation())
	for p.accept(",") {
		r = p.joins(&Join{Kind: CrossJoin, Left: r, Right: p.relation()})
	}
	return p.pivots(p.lateralViews(r))
}

func (p *parser) lateralViews(r Relation) Relation {
	for p.accept("LATERAL", "VIEW") {
		r = p.lateralView(r)
	}
	return r
}

func (p *parser) joins(left Relation) Relation {
	for {
		left = p.pivots(left)
		if !p.atAny("JOIN", "NATURAL", "INNER", "CROSS", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI") {
			return left
		}
		j := &Join{Left: left, Natural: p.accept("NATURAL")}
		if j.Natural && p.at("CROSS") {
			p.fail(errJoin, "A join cannot be both NATURAL and CROSS.")
		}
		j.Kind = p.joinKind()
		p.expect("JOIN")
		j.Right = p.relation()
		switch {
		case j.Natural:
		case p.accept("ON"):
			j.On = p.expr()
		case p.accept("USING"):
			j.Using = enclosedList(p, p.identifier)
		}
		if j.Kind == CrossJoin && (j.On != nil || j.Using != nil) {
			j.Kind = InnerJoin
		}
		left = j
	}
}

func (p *parser) joinKind() JoinKind {
	switch {
	case p.accept("CROSS"):
		return CrossJoin
	case p.accept("SEMI"), p.accept("LEFT", "SEMI"):
		return SemiJoin
	case p.accept("ANTI"), p.accept("LEFT", "ANTI"):
		return AntiJoin
	case p.accept("LEFT", "OUTER"), p.accept("LEFT"):
		return LeftJoin
	case p.accept("RIGHT", "OUTER"), p.accept("RIGHT"):
		return RightJoin
	case p.accept("FULL", "OUTER"), p.accept("FULL"):
		return FullJoin
	}
	p.accept("INNER")
	return InnerJoin
}

func (p *parser) relation() Relation {
	p.descend()
	defer p.ascend()
	lateral := p.at("LATERAL") && startsOperand(p.peek(1)) && !p.nameEndsAt(1) && p.accept("LATERAL")
	switch {
	case p.tok().holdsQuery:
		d := &Derived{Query: p.subquery(), Lateral: lateral}
		if p.atSample() {
			d.Query = p.sample(&Derived{Query: d.Query})
		}
		d.Alias = p.tableAlias()
		return d
	case p.at("VALUES") && startsOperand(p.peek(1)) && !p.nameEndsAt(1):
		p.take()
		return p.values()
	case p.at("STREAM", "("):
		p.unsupported("STREAM")
	case p.tok().isName() && p.peek(1).key == "(":
		return &TableFunction{Call: p.plainCall(), Lateral: lateral, Alias: p.tableAlias()}
	case lateral:
		p.unexpected("a subquery or a function after LATERAL")
	case p.at("("):
		inner := enclosed(p, func() Relation { return p.joins(p.relation()) })
		if p.atSample() {
			return &Derived{Query: p.sample(inner), Alias: p.tableAlias()}
		}
		if alias := p.tableAlias(); alias.Name != "" {
			return &Derived{Query: &Query{Body: selectAll(inner)}, Alias: alias}
		}
		return inner
	}
	t := &TableName{Parts: p.dottedName()}
	if p.at("-") && p.peek(1).isName() {
		p.fail(errIdentifier, "A name with a hyphen needs backticks around it.")
	}
	t.AsOf = p.asOf()
	p.refuseTableOptions()
	if p.atSample() {
		d := &Derived{Query: p.sample(t), Alias: p.tableAlias()}
		d.Alias.Name = cmp.Or(d.Alias.Name, t.Parts[len(t.Parts)-1])
		return d
	}
	t.Alias = p.tableAlias()
	return t
}

// nameEndsAt reports whether the token n ahead is a word that follows a table's name.
func (p *parser) nameEndsAt(n int) bool {
	key := p.peek(n).key
	return key == "WHERE" || p.peek(n+1).key == "BY" || (key == "LIMIT" || notTableAliases[key]) && p.peek(n+1).key != "("
}

func (p *parser) tableAlias() TableAlias {
	explicit := p.accept("AS")
	if notTableAliases[p.tok().key] || !explicit && !p.atAlias() {
		if explicit {
			p.unexpected("an alias")
		}
		return TableAlias{}
	}
	alias := TableAlias{Name: p.identifier()}
	if p.at("(") {
		alias.Columns = enclosedList(p, p.identifier)
	}
	return alias
}

func (p *parser) values() *Values {
	row := func() []Expr {
		e := p.expr()
		if c, ok := e.(*Call); ok && c.Name == "struct" && len(c.Args) > 0 {
			return c.Args
		}
		return []Expr{e}
	}
	return &Values{Rows: list(p, row), Alias: p.tableAlias()}
}

func (p *parser) lateralView(input Relation) Relation {
	v := &LateralView{Input: input, Outer: p.acceptBeforeName("OUTER"), Call: p.plainCall()}
	// The name is required, so in "explode(a) AS x" it is AS, and x is the column.
	v.Alias.Name = p.identifier()
	if p.accept("AS") || p.atAlias() {
		v.Alias.Columns = list(p, p.identifier)
	}
	return v
}

// asOf reads what may follow a table's name to say when it is read.
func (p *parser) asOf() *AsOf {
	if p.at("FOR") && p.peek(2).key == "AS" && p.peek(3).key == "OF" {
		p.take()
	} else if p.peek(1).key != "AS" || p.peek(2).key != "OF" {
		return nil
	}
	byVersion := p.acceptAny("VERSION", "SYSTEM_VERSION") != ""
	if !byVersion && p.acceptAny("TIMESTAMP", "SYSTEM_TIME") == "" {
		p.unexpected("'VERSION' or 'TIMESTAMP'")
	}
	p.expect("AS", "OF")
	start := p.tok()
	if byVersion {
		version := p.literal()
		if version == nil || version.Text == "" || version.Type.Kind != types.String && !version.Type.IsIntegral() {
			p.failAt(start, sqlerr.Syntax, "VERSION AS OF takes a snapshot's id, or the name of a branch or tag in quotes.")
			return nil
		}
		return &AsOf{Version: version.Text}
	}
	at := &AsOf{Time: p.loneExpr()}
	if p.err == nil {
		Inspect(at.Time, func(node any) bool {
			if _, is := node.(*Query); is {
				p.failAt(start, errTravelColumn, "TIMESTAMP AS OF cannot hold a subquery.")
			}
			return true
		})
	}
	return at
}

func (p *parser) refuseTableOptions() {
	if p.at("WITH", "(") {
		p.unsupported("WITH options on a table")
	}
}
