package syntax

import "strings"

var datetimeUnits = words("YEAR QUARTER MONTH WEEK DAY DAYOFYEAR HOUR MINUTE SECOND MILLISECOND MICROSECOND")

func (p *parser) call() Expr {
	if p.atAny("CAST", "TRY_CAST") {
		return p.cast()
	}
	key := p.tok().key
	c := p.callName()
	if p.keywordArguments(key, c) {
		return c
	}
	p.expect("(")
	if !p.at(")") {
		c.Distinct = p.distinct()
		c.Args = list(p, p.argument)
	}
	if key == "FIRST" || key == "LAST" || key == "ANY_VALUE" {
		p.nullHandling(c)
	}
	p.expect(")")
	if p.accept("WITHIN", "GROUP", "(") {
		p.expect("ORDER", "BY")
		c.Within = list(p, p.sortKey)
		p.expect(")")
	}
	if p.accept("FILTER", "(") {
		p.expect("WHERE")
		c.Filter = p.expr()
		p.expect(")")
	}
	p.nullHandling(c)
	if p.at("OVER") && startsOperand(p.peek(1)) {
		p.take()
		c.Over = p.window()
	}
	return c
}

// plainCall reads a call in FROM, which has arguments and nothing more.
func (p *parser) plainCall() *Call {
	c := p.callName()
	if p.at(".") {
		p.unsupported("A function name with a database")
	}
	c.Args = optionalList(p, p.argument)
	return c
}

func (p *parser) callName() *Call {
	return &Call{Name: strings.ToLower(p.identifier())}
}

func (p *parser) argument() Expr {
	if p.tok().isName() && p.peek(1).key == "=>" {
		p.unsupported("A named argument (=>)")
	}
	if p.at("TABLE") && (p.peek(1).key == "(" || startsQuery(p.tok(), p.peek(1))) {
		p.unsupported("A TABLE argument")
	}
	return p.expr()
}

func (p *parser) nullHandling(c *Call) {
	if p.accept("IGNORE", "NULLS") {
		c.Nulls = IgnoreNulls
	} else if p.accept("RESPECT", "NULLS") {
		c.Nulls = RespectNulls
	}
}

func (p *parser) cast() Expr {
	c := &Cast{Try: p.take().key == "TRY_CAST"}
	p.expect("(")
	c.Operand = p.expr()
	p.expect("AS")
	c.Type = p.dataType()
	p.expect(")")
	return c
}

// keywordArguments reads the arguments of the forms listed at Call.
// If this call is none of them, it reads nothing and returns false.
func (p *parser) keywordArguments(function string, c *Call) bool {
	has := func(word string) bool {
		_, found := p.survey(word)
		return found
	}
	var read func(*Call)
	switch function {
	case "STRUCT":
		c.Args = optionalList(p, p.aliasedExpr)
		return true
	case "EXTRACT":
		if has("FROM") {
			read = p.extract
		}
	case "SUBSTRING", "SUBSTR":
		if has("FROM") || has("FOR") {
			read = p.substring
		}
	case "POSITION":
		if has("IN") {
			read = p.position
		}
	case "OVERLAY":
		if has("PLACING") {
			read = p.overlay
		}
	case "TRIM":
		if has("FROM") {
			read = p.trim
		}
	case "TIMESTAMPADD", "DATEADD", "DATE_ADD":
		read = p.withUnit("timestampadd")
	case "TIMESTAMPDIFF", "DATEDIFF", "DATE_DIFF", "TIMEDIFF":
		read = p.withUnit("timestampdiff")
	}
	if read == nil {
		return false
	}
	p.descend()
	defer p.ascend()
	p.expect("(")
	read(c)
	p.expect(")")
	return true
}

func (p *parser) valueAfter(key string) Expr {
	p.expect(key)
	return p.value()
}

func (p *parser) extract(c *Call) {
	c.Args = []Expr{stringLiteral(p.identifier()), p.valueAfter("FROM")}
}

func (p *parser) substring(c *Call) {
	c.Name, c.Args = "substring", []Expr{p.value()}
	if !p.accept(",") {
		p.expect("FROM")
	}
	c.Args = append(c.Args, p.value())
	if p.acceptAny("FOR", ",") != "" {
		c.Args = append(c.Args, p.value())
	}
}

func (p *parser) position(c *Call) {
	c.Name, c.Args = "locate", []Expr{p.value(), p.valueAfter("IN")}
}

func (p *parser) overlay(c *Call) {
	c.Args = []Expr{p.value(), p.valueAfter("PLACING"), p.valueAfter("FROM")}
	if p.accept("FOR") {
		c.Args = append(c.Args, p.value())
	}
}

func (p *parser) trim(c *Call) {
	switch p.acceptAny("BOTH", "LEADING", "TRAILING") {
	case "LEADING":
		c.Name = "ltrim"
	case "TRAILING":
		c.Name = "rtrim"
	}
	if !p.at("FROM") {
		c.Args = []Expr{p.value()}
	}
	c.Args = append(c.Args, p.valueAfter("FROM"))
}

// withUnit returns nil unless there are three arguments: in date_add(day, 1), day is a column.
func (p *parser) withUnit(name string) func(*Call) {
	if commas, _ := p.survey(""); commas != 2 || !datetimeUnits[p.peek(1).key] || p.peek(2).key != "," {
		return nil
	}
	return func(c *Call) {
		c.Name, c.Args = name, []Expr{stringLiteral(p.identifier()), p.valueAfter(","), p.valueAfter(",")}
	}
}
