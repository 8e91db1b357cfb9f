package syntax

import (
	"slices"
	"unicode/utf8"

	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/types"
)

var errEscape = sqlerr.Class{Name: "INVALID_ESC", State: "42604"}

// precedence ranks the infix operators that bind tighter than predicates, NOT, AND and OR.
var precedence = map[string]int{
	"=": 1, "==": 1, "<>": 1, "!=": 1, "<": 1, "<=": 1, "!>": 1, ">": 1, ">=": 1, "!<": 1, "<=>": 1,
	"|":  2,
	"^":  3,
	"&":  4,
	"<<": 5, ">>": 5, ">>>": 5,
	"+": 6, "-": 6, "||": 6,
	"*": 7, "/": 7, "%": 7, "DIV": 7,
}

func (p *parser) expr() Expr {
	p.descend()
	defer p.ascend()
	return p.run("OR", p.conjunction)
}

// loneExpr reads an expression that is part of no query.
func (p *parser) loneExpr() Expr {
	e := p.expr()
	p.checkSize(&Query{Body: &Select{Items: []Expr{e}}})
	return e
}

func (p *parser) conjunction() Expr { return p.run("AND", p.negation) }

func (p *parser) run(op string, operand func() Expr) Expr {
	first := operand()
	if !p.at(op) {
		return first
	}
	l := &Logical{Op: op, Operands: []Expr{first}}
	for p.accept(op) {
		l.Operands = append(l.Operands, operand())
	}
	return l
}

func (p *parser) negation() Expr {
	count := 0
	for p.at("!") || p.at("NOT") && startsOperand(p.peek(1)) {
		p.take()
		count++
	}
	e := p.predicate(p.value())
	for range count {
		e = not(e)
	}
	return e
}

func not(e Expr) Expr { return &Unary{Op: "NOT", Operand: e} }

func notIf(negated bool, e Expr) Expr {
	if negated {
		return not(e)
	}
	return e
}

func (p *parser) predicate(operand Expr) Expr {
	if p.accept("IS") {
		return p.is(operand)
	}
	negated := p.accept("NOT")
	switch {
	case p.accept("BETWEEN"):
		low := p.value()
		p.expect("AND")
		return notIf(negated, &Between{Operand: operand, Low: low, High: p.value()})
	case p.accept("IN"):
		return notIf(negated, p.in(operand))
	case p.acceptAny("RLIKE", "REGEXP") != "":
		return notIf(negated, &Like{Op: "RLIKE", Operand: operand, Pattern: p.value(), Escape: '\\'})
	case p.atAny("LIKE", "ILIKE"):
		return p.like(operand, negated)
	case negated:
		p.unexpected("BETWEEN, IN or LIKE")
	}
	return operand
}

func (p *parser) is(operand Expr) Expr {
	negated := p.accept("NOT")
	switch {
	case p.acceptAny("NULL", "UNKNOWN") != "":
		return &IsNull{Operand: operand, Not: negated}
	case p.atAny("TRUE", "FALSE"):
		return notIf(negated, &Binary{Op: "<=>", Left: operand, Right: p.literal()})
	case p.accept("DISTINCT", "FROM"):
		return notIf(!negated, &Binary{Op: "<=>", Left: operand, Right: p.value()})
	}
	p.unexpected("NULL, TRUE, FALSE or DISTINCT FROM")
	return operand
}

func (p *parser) in(operand Expr) Expr {
	// To Spark, "IN ((SELECT …))" is a list of one scalar subquery.
	doubled := p.peek(1).key == "(" && p.peek(1).closer == p.tok().closer-1
	if p.tok().holdsQuery && !doubled {
		return &In{Operand: operand, Query: p.subquery()}
	}
	return &In{Operand: operand, List: enclosedList(p, p.expr)}
}

func (p *parser) like(operand Expr, negated bool) Expr {
	op := p.take().key
	match := func(pattern Expr, escape rune) Expr {
		return notIf(negated, &Like{Op: op, Operand: operand, Pattern: pattern, Escape: escape})
	}
	if !p.atAny("ANY", "SOME", "ALL") || p.peek(1).key != "(" {
		return match(p.value(), p.escape())
	}
	l := &Logical{Op: "OR"}
	if p.take().key == "ALL" {
		l.Op = "AND"
	}
	l.Quantified = true
	l.Operands = enclosedList(p, func() Expr {
		pattern := p.expr()
		if literal, ok := pattern.(*Literal); !ok || literal.Type.Kind != types.String {
			l.Quantified = false
		}
		return match(pattern, '\\')
	})
	if len(l.Operands) == 1 {
		return l.Operands[0]
	}
	return l
}

func (p *parser) escape() rune {
	if !p.at("ESCAPE") || p.peek(1).kind != stringToken {
		return '\\'
	}
	p.take()
	t := p.tok()
	text := p.stringValue()
	r, size := utf8.DecodeRuneInString(text)
	if size == 0 || size != len(text) {
		p.failAt(t, errEscape, "ESCAPE takes exactly one character.")
	}
	return r
}

// value reads an expression that has no predicate or logical operator at its top.
func (p *parser) value() Expr { return p.infix(1) }

func (p *parser) infix(lowest int) Expr {
	left := p.prefix()
	for {
		rank := precedence[p.tok().key]
		if rank < lowest || p.at("DIV") && !startsOperand(p.peek(1)) {
			return left
		}
		left = binary(p.take().key, left, p.infix(rank+1))
	}
}

func binary(op string, left, right Expr) Expr {
	switch op {
	case "<>", "!=":
		return not(binary("=", left, right))
	case "==":
		op = "="
	case "!>":
		op = "<="
	case "!<":
		op = ">="
	}
	return &Binary{Op: op, Left: left, Right: right}
}

func (p *parser) prefix() Expr {
	var operators []string
	for p.atAny("+", "~") || p.at("-") && p.peek(1).kind != numberToken {
		operators = append(operators, p.take().key)
	}
	e := p.postfix(p.primary())
	for _, op := range slices.Backward(operators) {
		e = &Unary{Op: op, Operand: e}
	}
	return e
}

func (p *parser) postfix(e Expr) Expr {
	for {
		switch {
		case p.accept("["):
			e = &Subscript{Base: e, Index: p.expr()}
			p.expect("]")
		case p.accept("."):
			quoted := p.tok().kind == quotedToken
			if name, ok := e.(*Name); ok {
				name.Parts, name.Quoted = append(name.Parts, p.identifier()), name.Quoted || quoted
			} else {
				e = &FieldAccess{Base: e, Field: p.identifier()}
			}
		case p.accept("::"):
			e = &Cast{Operand: e, Type: p.dataType()}
		case p.at(":"):
			p.unsupported("The VARIANT path operator (:)")
		case p.at("COLLATE") && p.peek(1).isName() && startsOperand(p.peek(1)):
			p.unsupported("COLLATE")
		default:
			return e
		}
	}
}

func (p *parser) primary() Expr {
	if l := p.literal(); l != nil {
		return l
	}
	t, next := p.tok(), p.peek(1)
	switch {
	case t.key == "(":
		return p.parenthesised()
	case p.accept("*"):
		return p.star(nil)
	case p.accept(":"):
		return &Parameter{Name: p.identifier()}
	case t.key == "?":
		p.fail(sqlerr.Unbound, "No value was given for this parameter.")
	case !t.isName():
	case next.key == "->":
		return p.lambda([]string{p.identifier()})
	case t.key == "CASE" && (startsOperand(next) || next.isName() && p.peek(2).key == "WHEN"):
		return p.caseExpr()
	case t.key == "EXISTS" && next.holdsQuery:
		p.take()
		return &Exists{Query: p.subquery()}
	case t.key == "SELECT" && startsQuery(t, next) && next.key != "FROM":
	case next.key == "(":
		return p.call()
	default:
		return p.name()
	}
	p.unexpected("an expression")
	return nil
}

func (p *parser) name() Expr {
	n := &Name{}
	for {
		n.Quoted = n.Quoted || p.tok().kind == quotedToken
		n.Parts = append(n.Parts, p.identifier())
		if p.accept(".", "*") {
			return p.star(n.Parts)
		}
		if !p.accept(".") {
			break
		}
	}
	if p.at("(") {
		p.unsupported("A function name with a database")
	}
	return n
}

func (p *parser) star(qualifier []string) Expr {
	s := &Star{Qualifier: qualifier}
	if p.at("EXCEPT", "(") && !p.peek(1).holdsQuery {
		p.take()
		s.Except = enclosedList(p, p.columnName)
	}
	return s
}

func (p *parser) parenthesised() Expr {
	t := p.tok()
	if t.holdsQuery {
		return &Subquery{Query: p.subquery()}
	}
	if commas, _ := p.survey(""); commas == 0 {
		return enclosed(p, p.expr)
	}
	if p.token(int(t.closer)+1).key == "->" {
		return p.lambda(enclosedList(p, p.identifier))
	}
	items := enclosedList(p, p.aliasedExpr)
	if len(items) == 1 { // the comma was a type's, as in (x::map<int, int>)
		if _, aliased := items[0].(*Alias); aliased {
			p.unexpected("")
		}
		return items[0]
	}
	return &Call{Name: "struct", Row: true, Args: items}
}

// survey looks through the parentheses that open at the next token, but not those
// inside them. It counts commas, and says whether word is there as more than a column's name.
func (p *parser) survey(word string) (commas int, found bool) {
	for i := p.pos + 1; i < int(p.tok().closer); i++ {
		switch t := p.tokens[i]; t.key {
		case "(":
			i = int(t.closer)
		case ",":
			commas++
		case word:
			found = found || isInfix(p.token(i-1), p.token(i+1))
		}
	}
	return commas, found
}

func (p *parser) lambda(params []string) Expr {
	p.expect("->")
	return &Lambda{Params: params, Body: p.expr()}
}

func (p *parser) caseExpr() Expr {
	p.expect("CASE")
	c := &Case{}
	if !p.at("WHEN") {
		c.Operand = p.expr()
	}
	for len(c.Whens) == 0 || p.at("WHEN") {
		p.expect("WHEN")
		condition := p.expr()
		p.expect("THEN")
		c.Whens = append(c.Whens, When{Condition: condition, Result: p.expr()})
	}
	if p.accept("ELSE") {
		c.Else = p.expr()
	}
	p.expect("END")
	return c
}
