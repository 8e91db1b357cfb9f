package sparkgen

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/inari/inari/internal/sql/syntax"
)

// unnamed is Spark's own alias for a subquery that has none. Without an alias, Spark may take
// the next keyword for one: "FROM t WHERE (a)" names t WHERE, and its column a.
const unnamed = "__auto_generated_subquery_name"

// query returns the text of q, and those of its columns' names that it can tell.
func (p *printer) query(q *syntax.Query, in *scope) (text string, columns []string) {
	with, in := p.with(q.With, in)
	text, columns, sorting := p.body(q.Body, in)
	order := p.orderBy(q.OrderBy, sorting)
	if q.InParts {
		order = strings.Replace(order, "ORDER", "SORT", 1)
	}
	return with + text + when(q.Spread != nil, " DISTRIBUTE BY ") + p.exprs(q.Spread, sorting) + order + p.clause(" LIMIT ", q.Limit, in) + p.clause(" OFFSET ", q.Offset, in), columns
}

func (p *printer) subquery(q *syntax.Query, in *scope) string {
	text, _ := p.query(q, in)
	return "(" + text + ")"
}

func (p *printer) with(ctes []*syntax.CTE, in *scope) (text string, inside *scope) {
	text = join(ctes, ", ", func(c *syntax.CTE) string {
		p.ctes++
		defined := &cte{c.Name, quote(fmt.Sprint("with ", p.ctes)), c.Columns}
		inside := in
		if in = (&scope{outer: in, cte: defined}); c.Recursive {
			inside = in
		}
		query, columns := p.query(c.Query, inside)
		defined.columns = renamed(columns, c.Columns)
		return defined.printed + nameList(c.Columns) + when(c.MaxLevel > 0, fmt.Sprint(" MAX RECURSION LEVEL ", c.MaxLevel)) + " AS (" + query + ")"
	})
	return when(text != "", "WITH "+when(text != "" && ctes[0].Recursive, "RECURSIVE ")+text+" "), in
}

func renamed(columns, names []string) []string {
	if names != nil {
		return names
	}
	return columns
}

// body also returns what an ORDER BY after it can see.
func (p *printer) body(b syntax.Body, in *scope) (text string, columns []string, sorting *scope) {
	switch b := b.(type) {
	case *syntax.Select:
		return p.selectBlock(b, in)
	case *syntax.SetOperation:
		left, columns := p.setOperand(b.Left, b.Op, in)
		right, _ := p.setOperand(b.Right, "", in)
		return left + " " + b.Op + when(b.All, " ALL") + " " + right, columns, in.with(rows{columns: columns})
	case *syntax.Values:
		text, columns = p.values(b, in)+when(b.Alias.Name != "", alias(b.Alias)), b.Alias.Columns
	case *syntax.Query:
		text, columns = p.query(b, in)
		text = "(" + text + ")"
	default:
		p.unknown(b)
	}
	return text, columns, in.with(rows{columns: columns})
}

// setOperand leaves a chain of one operator without parentheses.
func (p *printer) setOperand(b syntax.Body, chain string, in *scope) (string, []string) {
	text, columns, _ := p.body(b, in)
	_, enclosed := b.(*syntax.Query)
	if set, ok := b.(*syntax.SetOperation); enclosed || ok && set.Op == chain {
		return text, columns
	}
	return "(" + text + ")", columns
}

func (p *printer) selectBlock(s *syntax.Select, in *scope) (text string, columns []string, sorting *scope) {
	var from string
	var sources []rows
	if s.From != nil {
		from, sources = p.relation(s.From, in)
		from = when(!strings.HasPrefix(from, " LATERAL VIEW"), " FROM ") + from
	}
	in = in.with(sources...)
	where := p.clause(" WHERE ", s.Where, in)

	in = in.with(rows{}) // the aliases so far
	items := join(s.Items, ", ", func(e syntax.Expr) string {
		text := p.expr(e, in)
		switch e := e.(type) {
		case *syntax.Alias:
			columns, in.sources[0].columns = append(columns, e.Name), append(in.sources[0].columns, e.Name)
		case *syntax.Aliases:
			columns = append(columns, e.Names...)
		case *syntax.Name:
			columns = append(columns, e.Parts[len(e.Parts)-1])
		case *syntax.Star:
			for _, r := range sources {
				if e.Qualifier == nil || strings.EqualFold(r.alias, e.Qualifier[len(e.Qualifier)-1]) {
					columns = append(columns, r.columns...)
				}
			}
		}
		return text
	})
	windows := join(s.Windows, ", ", func(w syntax.NamedWindow) string { return quote(w.Name) + " AS " + p.window(w.Window, in) })
	return "SELECT " + when(s.Distinct, "DISTINCT ") + items + from + where + p.groupBy(s.GroupBy, in) +
		p.clause(" HAVING ", s.Having, in) + when(windows != "", " WINDOW "+windows), deciding(columns), in
}

// deciding keeps the names that decide how another is printed. Stars over stars would multiply the rest.
func deciding(columns []string) (kept []string) {
	for _, name := range bareCalls {
		if slices.ContainsFunc(columns, func(c string) bool { return strings.EqualFold(c, name) }) {
			kept = append(kept, name)
		}
	}
	return kept
}

func (p *printer) groupBy(g *syntax.GroupBy, in *scope) string {
	switch {
	case g == nil:
		return ""
	case g.Sets == nil:
		return " GROUP BY " + p.exprs(g.Exprs, in)
	}
	// The order of first mention gives grouping_id its bits.
	var distinct []string
	texts, seen := make([]string, len(g.Exprs)), map[string]bool{}
	for i, e := range g.Exprs {
		texts[i] = p.expr(e, in)
		if key := withNamesInLowerCase(texts[i]); !seen[key] {
			distinct, seen[key] = append(distinct, texts[i]), true
		}
	}
	sets := join(g.Sets, ", ", func(set []int) string {
		return "(" + join(set, ", ", func(i int) string { return when(p.err == nil, p.spend(texts[i])) }) + ")"
	})
	return " GROUP BY " + strings.Join(distinct, ", ") + " GROUPING SETS (" + sets + ")"
}

var quoted = regexp.MustCompile(`'(?:[^'\\]|\\.)*'|` + "`[^`]*`")

func withNamesInLowerCase(printed string) string {
	return quoted.ReplaceAllStringFunc(printed, func(s string) string {
		if s[0] == '`' {
			return strings.ToLower(s)
		}
		return s
	})
}

func (p *printer) values(v *syntax.Values, in *scope) string {
	return "VALUES " + join(v.Rows, ", ", func(row []syntax.Expr) string {
		_, named := row[0].(*syntax.Alias)
		c, called := row[0].(*syntax.Call)
		// Parentheses around one cell make no row of it.
		return when(len(row) == 1 && (named || called && c.Name == "struct"), "STRUCT") + "(" + p.exprs(row, in) + ")"
	})
}

func alias(a syntax.TableAlias) string {
	return " AS " + quote(cmp.Or(a.Name, unnamed)) + nameList(a.Columns)
}

func (p *printer) relation(r syntax.Relation, in *scope) (text string, sources []rows) {
	switch r := r.(type) {
	case *syntax.TableName:
		return p.table(r, in)
	case *syntax.Derived:
		text, columns := p.query(r.Query, in)
		return when(r.Lateral, "LATERAL ") + "(" + text + ")" + alias(r.Alias), aliased(r.Alias, columns)
	case *syntax.Values:
		return p.values(r, in) + alias(r.Alias), aliased(r.Alias, nil)
	case *syntax.TableFunction:
		return when(r.Lateral, "LATERAL ") + p.tableCall(r.Call, in) + alias(r.Alias), aliased(r.Alias, nil)
	case *syntax.LateralView:
		if r.Input != nil {
			text, sources = p.relation(r.Input, in)
		}
		text += " LATERAL VIEW " + when(r.Outer, "OUTER ") + p.tableCall(r.Call, in.with(sources...)) + " " + quote(r.Alias.Name) +
			when(r.Alias.Columns != nil, " AS "+join(r.Alias.Columns, ", ", quote))
		return text, append(sources, aliased(r.Alias, nil)...)
	case *syntax.Join:
		return p.join(r, in)
	case *syntax.Pivot:
		return p.pivot(r, in)
	case *syntax.Unpivot:
		return p.unpivot(r, in)
	}
	return p.unknown(r), nil
}

func aliased(a syntax.TableAlias, columns []string) []rows {
	return []rows{{alias: a.Name, columns: renamed(columns, a.Columns)}}
}

func (p *printer) table(t *syntax.TableName, in *scope) (string, []rows) {
	var found Relation
	if c := in.findCTE(t.Parts); c != nil {
		found = Relation{SQL: c.printed, Columns: c.columns}
	} else if p.err == nil {
		found, p.err = p.names.Relation(t)
	}
	return named(t, found)
}

func named(t *syntax.TableName, found Relation) (string, []rows) {
	a := syntax.TableAlias{Name: cmp.Or(t.Alias.Name, t.Parts[len(t.Parts)-1]), Columns: t.Alias.Columns}
	sources := aliased(a, found.Columns)
	sources[0].database = when(t.Alias.Name == "", found.Database)
	return found.SQL + alias(a), sources
}

var joinKinds = [...]string{
	syntax.InnerJoin: "INNER", syntax.CrossJoin: "CROSS", syntax.LeftJoin: "LEFT", syntax.RightJoin: "RIGHT",
	syntax.FullJoin: "FULL", syntax.SemiJoin: "LEFT SEMI", syntax.AntiJoin: "LEFT ANTI",
}

func (p *printer) join(j *syntax.Join, in *scope) (string, []rows) {
	left, sources := p.relation(j.Left, in)
	beside := in
	if isLateral(j.Right) {
		beside = in.with(sources...)
	}
	right, more := p.enclosedRelation(j.Right, beside)
	both := slices.Concat(sources, more)
	text := left + when(j.Natural, " NATURAL") + " " + joinKinds[j.Kind] + " JOIN " + right +
		p.clause(" ON ", j.On, in.with(both...)) + when(j.Using != nil, " USING"+nameList(j.Using))
	if j.Kind == syntax.SemiJoin || j.Kind == syntax.AntiJoin {
		return text, sources
	}
	return text, both
}

func (p *printer) enclosedRelation(r syntax.Relation, in *scope) (string, []rows) {
	text, sources := p.relation(r, in)
	switch r.(type) {
	case *syntax.Join, *syntax.Pivot, *syntax.Unpivot:
		text = "(" + text + ")"
	}
	return text, sources
}

func isLateral(r syntax.Relation) bool {
	d, derived := r.(*syntax.Derived)
	f, called := r.(*syntax.TableFunction)
	return derived && d.Lateral || called && f.Lateral
}
