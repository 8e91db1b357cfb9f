package syntax

func (p *parser) query() *Query {
	p.descend()
	defer p.ascend()
	return p.queryAfter(p.with())
}

func (p *parser) with() []*CTE {
	if !p.accept("WITH") {
		return nil
	}
	recursive := p.at("RECURSIVE") && p.peek(1).isName() && p.peek(1).key != "AS" && p.accept("RECURSIVE")
	return list(p, func() *CTE { return p.cte(recursive) })
}

func (p *parser) queryAfter(with []*CTE) *Query {
	q := &Query{With: with, Body: p.unions()}
	if p.accept("ORDER", "BY") {
		q.OrderBy = list(p, p.sortKey)
	}
	p.spread(q)
	if s, ok := q.Body.(*Select); ok {
		s.Windows = append(s.Windows, p.namedWindows()...)
	} else if p.at("WINDOW") {
		p.unsupported("A WINDOW clause outside its SELECT")
	}
	if p.accept("LIMIT") && !p.accept("ALL") {
		q.Limit = p.expr()
	}
	if p.accept("OFFSET") {
		q.Offset = p.expr()
	}
	if p.at("|>") {
		p.unsupported("The pipe operator |>")
	}
	return q
}

func (p *parser) spread(q *Query) {
	if q.OrderBy != nil && p.atAny("CLUSTER", "DISTRIBUTE", "SORT") && p.peek(1).key == "BY" {
		p.unsupported("ORDER BY together with " + p.tok().key + " BY")
	}
	if p.accept("CLUSTER", "BY") {
		q.Spread, q.InParts = list(p, p.expr), true
		for _, e := range q.Spread {
			q.OrderBy = append(q.OrderBy, SortKey{Expr: e, NullsFirst: true})
		}
		return
	}
	if p.accept("DISTRIBUTE", "BY") {
		q.Spread = list(p, p.expr)
	}
	if p.accept("SORT", "BY") {
		q.OrderBy, q.InParts = list(p, p.sortKey), true
	}
}

func (p *parser) subquery() *Query { return enclosed(p, p.query) }

func (p *parser) cte(recursive bool) *CTE {
	c := &CTE{Name: p.identifier(), Recursive: recursive}
	if p.at("(") && !p.tok().holdsQuery {
		c.Columns = enclosedList(p, p.identifier)
	}
	if p.accept("MAX", "RECURSION", "LEVEL") {
		c.MaxLevel = max(p.typeParameter(), 1)
	}
	p.accept("AS")
	c.Query = p.subquery()
	return c
}

func (p *parser) unions() Body {
	return p.setOperations(p.intersections, "UNION", "EXCEPT", "MINUS")
}

func (p *parser) intersections() Body { return p.setOperations(p.queryPrimary, "INTERSECT") }

func (p *parser) setOperations(operand func() Body, operators ...string) Body {
	left := operand()
	for p.atAny(operators...) {
		op := p.take().key
		if op == "MINUS" {
			op = "EXCEPT"
		}
		all := p.acceptAny("ALL", "DISTINCT") == "ALL"
		left = &SetOperation{Op: op, All: all, Left: left, Right: operand()}
	}
	return left
}

func (p *parser) queryPrimary() Body {
	switch {
	case p.accept("SELECT"):
		return p.selectBlock(nil)
	case p.accept("VALUES"):
		return p.values()
	case p.accept("TABLE"):
		return selectAll(&TableName{Parts: p.dottedName()})
	case p.at("("):
		return p.subquery()
	case p.accept("FROM"):
		from := p.from()
		if p.at("INSERT") {
			p.unsupported("An INSERT that starts with FROM")
		} else if p.accept("SELECT") {
			return p.selectBlock(from)
		}
		return selectAll(from)
	case p.atAny("MAP", "REDUCE"):
		p.unsupported("TRANSFORM with a script")
	}
	p.unexpected("")
	return nil
}

func selectAll(from Relation) *Select { return &Select{Items: []Expr{&Star{}}, From: from} }

// selectBlock takes the FROM that came before SELECT, if one did.
func (p *parser) selectBlock(from Relation) *Select {
	if p.at("TRANSFORM", "(") {
		if after := p.token(int(p.peek(1).closer) + 1).key; after == "USING" || after == "ROW" {
			p.unsupported("TRANSFORM with a script")
		}
	}
	s := &Select{Distinct: p.distinct(), Items: list(p, p.selectItem)}
	if s.From = from; from == nil && p.accept("FROM") {
		s.From = p.from()
	}
	s.From = p.lateralViews(s.From)
	if p.accept("WHERE") {
		s.Where = p.expr()
	}
	if p.accept("GROUP") {
		p.expect("BY")
		s.GroupBy = p.groupBy()
	}
	if p.accept("HAVING") {
		s.Having = p.expr()
	}
	s.Windows = p.namedWindows()
	return s
}

// distinct takes DISTINCT or ALL, unless the word is a column's name.
func (p *parser) distinct() bool {
	next := p.peek(1)
	return (startsOperand(next) || next.key == "*" || p.at("DISTINCT", "FROM")) && p.acceptAny("DISTINCT", "ALL") == "DISTINCT"
}

func (p *parser) selectItem() Expr {
	// Spark would take "SELECT a, FROM t" for a column named FROM, and then miss it.
	if next := p.peek(1); p.at("FROM") && (next.isName() || next.key == "(") && startsOperand(next) &&
		!p.nameEndsAt(1) && next.key != "NOT" && p.peek(2).key != "FROM" {
		p.unexpected("an expression")
	}
	return p.aliasedExpr()
}

func (p *parser) aliasedExpr() Expr {
	e := p.expr()
	if _, isStar := e.(*Star); isStar {
		return e
	}
	explicit := p.accept("AS")
	if p.at("(") && p.peek(1).isName() && (p.peek(2).key == "," || p.peek(2).key == ")") {
		return &Aliases{Expr: e, Names: enclosedList(p, p.identifier)}
	}
	if explicit || p.atAlias() {
		return &Alias{Expr: e, Name: p.identifier()}
	}
	return e
}

func (p *parser) sortKey() SortKey {
	key := SortKey{Expr: p.expr(), Descending: p.acceptAny("ASC", "DESC") == "DESC"}
	key.NullsFirst = !key.Descending
	if p.accept("NULLS") {
		if key.NullsFirst = p.accept("FIRST"); !key.NullsFirst {
			p.expect("LAST")
		}
	}
	return key
}

func (p *parser) namedWindows() []NamedWindow {
	if !p.accept("WINDOW") {
		return nil
	}
	return list(p, func() NamedWindow {
		name := p.identifier()
		p.expect("AS")
		return NamedWindow{Name: name, Window: p.window()}
	})
}

func (p *parser) window() *Window {
	if !p.accept("(") {
		return &Window{Name: p.identifier()}
	}
	w := &Window{}
	switch {
	case p.tok().isName() && p.peek(1).key == ")":
		w.Name = p.identifier()
	case p.accept("PARTITION", "BY"), p.accept("DISTRIBUTE", "BY"), p.accept("CLUSTER", "BY"):
		w.PartitionBy = list(p, p.expr)
	}
	if p.accept("ORDER", "BY") || p.accept("SORT", "BY") {
		w.OrderBy = list(p, p.sortKey)
	}
	if p.atAny("ROWS", "RANGE") {
		w.Frame = &Frame{Range: p.take().key == "RANGE", End: Bound{Kind: CurrentRow}}
		between := p.accept("BETWEEN")
		w.Frame.Start = p.bound()
		if between {
			p.expect("AND")
			w.Frame.End = p.bound()
		}
	}
	p.expect(")")
	return w
}

func (p *parser) bound() Bound {
	switch {
	case p.accept("UNBOUNDED", "PRECEDING"):
		return Bound{Kind: UnboundedPreceding}
	case p.accept("UNBOUNDED", "FOLLOWING"):
		return Bound{Kind: UnboundedFollowing}
	case p.accept("CURRENT", "ROW"):
		return Bound{Kind: CurrentRow}
	}
	offset := p.expr()
	if p.accept("FOLLOWING") {
		return Bound{Kind: Following, Offset: offset}
	}
	p.expect("PRECEDING")
	return Bound{Kind: Preceding, Offset: offset}
}
