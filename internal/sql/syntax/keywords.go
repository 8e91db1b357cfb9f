package syntax

import "strings"

// Spark reserves no word by default: "SELECT from, order FROM table" is a query.
// Its parser looks ahead without bound to tell keywords from names. This one decides
// from the word and the token after it, by the rules in this file.

var (
	// notTableAliases are the only words that Spark never takes as a table's alias.
	notTableAliases = words("ANTI CROSS EXCEPT FULL INNER INTERSECT JOIN LATERAL LEFT MINUS NATURAL ON RIGHT SEMI UNION USING")

	// queryContinuers can follow a query in parentheses and make a larger query of it.
	queryContinuers = words("UNION INTERSECT EXCEPT MINUS ORDER SORT CLUSTER DISTRIBUTE LIMIT OFFSET |>")

	// operandFollowers show that the word before them was a column.
	operandFollowers = words("AND AS BETWEEN FROM ILIKE IN IS LIKE OR RLIKE THEN")

	likeWords     = words("ILIKE LIKE RLIKE")
	prefixSymbols = words("( - + ~ ! : ?")
)

func words(list string) map[string]bool {
	set := map[string]bool{}
	for _, w := range strings.Fields(list) {
		set[w] = true
	}
	return set
}

func startsOperand(t token) bool {
	if t.kind == symbolToken {
		return prefixSymbols[t.key]
	}
	return t.kind != endToken && (t.isCall || !operandFollowers[t.key])
}

// isInfix reports whether the word between two tokens is a keyword that leads to an operand.
func isInfix(before, after token) bool {
	return before.key != "," && before.key != "." && startsOperand(after)
}

func startsQuery(t, next token) bool {
	switch t.key {
	case "SELECT":
		return startsOperand(next) || next.key == "*" || next.key == "FROM"
	case "VALUES":
		return startsOperand(next)
	case "WITH", "TABLE", "FROM":
		return next.isName() && startsOperand(next)
	}
	return false
}

// atClause reports whether the next word begins a clause, and so is not an alias.
func (p *parser) atClause() bool {
	switch next := p.peek(1); p.tok().key {
	case "FROM", "WHERE", "HAVING":
		// Spark reads a last, dangling WHERE as an alias and returns every row. That is never meant.
		return true
	case "GROUP", "ORDER", "SORT", "CLUSTER", "DISTRIBUTE":
		return next.key == "BY"
	case "UNION", "INTERSECT", "EXCEPT", "MINUS":
		return next.key != "," && next.key != "FROM"
	case "LIMIT", "OFFSET":
		return startsOperand(next) && next.key != "WHERE"
	case "WINDOW":
		return next.isName() && p.peek(2).key == "AS"
	case "SELECT":
		return startsQuery(p.tok(), next) && next.key != "FROM"
	case "INSERT":
		return next.key == "INTO" || next.key == "OVERWRITE"
	case "LATERAL":
		return next.key == "VIEW"
	case "PIVOT", "TABLESAMPLE":
		return next.key == "("
	case "UNPIVOT":
		return next.key == "(" || next.key == "INCLUDE" || next.key == "EXCLUDE"
	}
	return false
}

func (p *parser) atAlias() bool { return p.tok().isName() && !p.atClause() }
