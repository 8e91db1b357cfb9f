package syntax

import (
	"regexp"
	"slices"
	"strings"

	"github.com/inari/inari/internal/sql/sqlerr"
)

// ParameterValue is a value for a parameter marker.
type ParameterValue struct {
	Name string // for a marker that has one
	Text string // a literal, or an expression of literals
	// OnlyByName keeps it from a "?".
	OnlyByName bool
}

// Markers counts the parameters of a statement that are written "?".
func Markers(sql string) (n int) {
	for _, t := range newParser(sql).tokens {
		if t.key == "?" {
			n++
		}
	}
	return n
}

// TakesRows reports whether Fill takes many rows of arguments for a statement: whether it is an
// INSERT INTO that ends in one row of VALUES, which has all its parameters. It has no query,
// since that might read the earlier rows.
func TakesRows(sql string) bool {
	_, _, ok := valuesRow(sql)
	return ok
}

func valuesRow(sql string) (start, end int, ok bool) {
	p := newParser(sql)
	if !p.accept("INSERT", "INTO") {
		return 0, 0, false
	}
	for ; p.tok().kind != endToken && !p.at("?") && !p.at(":") && !p.at("SELECT") && !p.at("FROM"); p.take() {
		if opener := p.peek(1); p.at("VALUES") && opener.key == "(" && p.token(int(opener.closer)).key == ")" {
			after := p.token(int(opener.closer) + 1)
			reads := slices.ContainsFunc(p.tokens[p.pos:opener.closer], func(t token) bool { return t.key == "FROM" || t.key == "TABLE" })
			return int(opener.start), int(p.token(int(opener.closer)).end), !reads && (after.kind == endToken || after.key == ";")
		}
	}
	return 0, 0, false
}

// Fill puts arguments in the place of a statement's parameters. As in Spark, this is done on the text.
func Fill(sql string, rows [][]ParameterValue) (string, error) {
	if len(rows) == 0 {
		return sql, nil
	}
	if markers := Markers(sql); markers > 0 && markers != len(rows[0]) {
		return "", sqlerr.BadArgument.New("The statement has %d parameters, but was given %d values.", markers, len(rows[0]))
	} else if markers > 0 && rows[0][0].OnlyByName {
		return "", sqlerr.BadArgument.New("The statement's parameters have no names, so their values must come as a list.")
	}
	if len(rows) == 1 {
		return fill(sql, rows[0])
	}
	start, end, ok := valuesRow(sql)
	if !ok {
		return "", sqlerr.BadArgument.New("Only INSERT INTO … VALUES takes several rows of values at once, and this statement was given %d.", len(rows))
	}
	filled, size := make([]string, len(rows)), len(sql)
	for i, row := range rows {
		var err error
		if filled[i], err = fill(sql[start:end], row); err != nil {
			return "", err
		}
		if size += len(filled[i]); size > MaxStatementBytes {
			return "", sqlerr.LimitExceeded.New("The %d rows of values make a statement of more than %d bytes. Send fewer at a time.", len(rows), MaxStatementBytes)
		}
	}
	return sql[:start] + strings.Join(filled, ",") + sql[end:], nil
}

var sizedInteger = regexp.MustCompile(`^(\d+)[YSL]$`)

// fill puts arguments in the place of each ? in order, or of each :name.
func fill(sql string, arguments []ParameterValue) (filled string, err error) {
	next, named, size := 0, false, len(sql)
	filled = newParser(sql).rewritten(func(p *parser) (string, bool) {
		at, countsRows := -1, p.peek(-1).key == "LIMIT" || p.peek(-1).key == "OFFSET"
		if p.accept("?") {
			at, next = next, next+1
		} else if p.at(":") && p.peek(1).isName() {
			p.take()
			name := p.identifier()
			if at = slices.IndexFunc(arguments, func(a ParameterValue) bool { return a.Name == name }); at < 0 {
				at = slices.IndexFunc(arguments, func(a ParameterValue) bool { return strings.EqualFold(a.Name, name) })
			}
			named = named || at >= 0
		}
		if at < 0 || at >= len(arguments) || size > MaxStatementBytes {
			return "", false
		}
		text := arguments[at].Text
		if countsRows { // Spark takes only an INT there, and Python sends every integer as 64 bits
			text = sizedInteger.ReplaceAllString(text, "$1")
		}
		size += len(text)
		return " " + text + " ", true
	})
	if !named && next == 0 && len(arguments) > 0 {
		return "", sqlerr.BadArgument.New("The statement has no parameter for any of its %d values.", len(arguments))
	}
	if named && next > 0 {
		return "", errMixedArguments.New("A statement has parameters with names, or with none, but not both.")
	}
	return filled, nil
}
