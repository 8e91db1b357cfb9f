package sparkgen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/inari/inari/internal/sql/render"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/syntax"
	"github.com/inari/inari/internal/sql/types"
)

// bareCalls need no parentheses, unless a column has their name.
var bareCalls = []string{"current_user", "session_user", "user"}

func (p *printer) exprs(list []syntax.Expr, in *scope) string {
	return join(list, ", ", func(e syntax.Expr) string { return p.expr(e, in) })
}

// operand prints an expression that no operator beside it can take apart.
func (p *printer) operand(e syntax.Expr, in *scope) string {
	switch e.(type) {
	case *syntax.Name, *syntax.Call, *syntax.Cast, *syntax.Subquery, *syntax.Subscript, *syntax.FieldAccess:
		return p.expr(e, in)
	}
	return "(" + p.expr(e, in) + ")"
}

func (p *printer) expr(e syntax.Expr, in *scope) string {
	if p.err != nil {
		return ""
	}
	switch e := e.(type) {
	case *syntax.Literal:
		return p.spend(literal(e))
	case *syntax.Name:
		if name := strings.ToLower(e.Parts[0]); len(e.Parts) == 1 && slices.Contains(bareCalls, name) && !in.hasColumn(name) {
			return p.call(&syntax.Call{Name: name}, in)
		}
		return p.spend(sqlerr.Quote(in.unqualify(e.Parts, 1)...))
	case *syntax.Star:
		except := join(e.Except, ", ", func(n *syntax.Name) string { return sqlerr.Quote(in.unqualify(n.Parts, 1)...) })
		return p.spend(when(e.Qualifier != nil, sqlerr.Quote(in.unqualify(e.Qualifier, 0)...)+".") + "*" + when(except != "", " EXCEPT ("+except+")"))
	case *syntax.Call:
		return p.call(e, in)
	case *syntax.Alias:
		return p.expr(e.Expr, in) + " AS " + p.spend(quote(e.Name))
	case *syntax.Aliases:
		return p.expr(e.Expr, in) + " AS" + p.spend(nameList(e.Names))
	case *syntax.Cast:
		return when(e.Try, "TRY_") + "CAST(" + p.expr(e.Operand, in) + " AS " + p.spend(syntax.SpellType(e.Type)) + ")"
	case *syntax.Subscript:
		return p.operand(e.Base, in) + "[" + p.expr(e.Index, in) + "]"
	case *syntax.FieldAccess:
		return p.operand(e.Base, in) + "." + p.spend(quote(e.Field))
	case *syntax.Case:
		return p.caseExpr(e, in)
	case *syntax.Subquery:
		return p.subquery(e.Query, in)
	case *syntax.Exists:
		return "EXISTS " + p.subquery(e.Query, in)
	case *syntax.Lambda:
		params := p.spend(join(e.Params, ", ", quote))
		if len(e.Params) > 1 {
			params = "(" + params + ")"
		}
		return params + " -> " + p.expr(e.Body, in.with(rows{columns: e.Params}))
	case *syntax.Parameter:
		return ":" + p.spend(quote(e.Name)) // which Spark finds unbound
	}
	return p.operator(e, in)
}

func (p *printer) operator(e syntax.Expr, in *scope) string {
	switch e := e.(type) {
	case *syntax.Unary:
		return e.Op + " (" + p.expr(e.Operand, in) + ")"
	case *syntax.Binary:
		left := p.operand
		// Spark's parser takes a long chain in a loop, and parentheses by recursion.
		if l, ok := e.Left.(*syntax.Binary); ok && l.Op == e.Op {
			left = p.expr
		}
		return left(e.Left, in) + " " + e.Op + " " + p.operand(e.Right, in)
	case *syntax.Logical:
		return join(e.Operands, " "+e.Op+" ", func(e syntax.Expr) string { return p.operand(e, in) })
	case *syntax.IsNull:
		return p.operand(e.Operand, in) + " IS " + when(e.Not, "NOT ") + "NULL"
	case *syntax.Between:
		return p.operand(e.Operand, in) + " BETWEEN " + p.operand(e.Low, in) + " AND " + p.operand(e.High, in)
	case *syntax.In:
		if e.Query != nil {
			return p.operand(e.Operand, in) + " IN " + p.subquery(e.Query, in)
		}
		return p.operand(e.Operand, in) + " IN (" + p.exprs(e.List, in) + ")"
	case *syntax.Like:
		return p.operand(e.Operand, in) + " " + e.Op + " " + p.operand(e.Pattern, in) + when(e.Escape != '\\', " ESCAPE "+syntax.SpellString(string(e.Escape)))
	}
	return p.unknown(e)
}

// unknown keeps a node that the parser gains from being dropped.
func (p *printer) unknown(node any) string {
	p.fail(sqlerr.Internal.New("Cannot print a %T for Spark.", node))
	return ""
}

func (p *printer) caseExpr(e *syntax.Case, in *scope) string {
	return "CASE" + p.clause(" ", e.Operand, in) + join(e.Whens, "", func(w syntax.When) string {
		return " WHEN " + p.expr(w.Condition, in) + " THEN " + p.expr(w.Result, in)
	}) + p.clause(" ELSE ", e.Else, in) + " END"
}

// clause is empty if e is nil.
func (p *printer) clause(keyword string, e syntax.Expr, in *scope) string {
	if e == nil {
		return ""
	}
	return keyword + p.expr(e, in)
}

var numberSuffixes = map[types.Kind]string{types.TinyInt: "Y", types.SmallInt: "S", types.BigInt: "L", types.Decimal: "BD", types.Float: "F", types.Double: "D"}

func literal(l *syntax.Literal) string {
	switch t := l.Type; {
	case t.Kind == types.Null:
		return "NULL"
	case t.Kind == types.String:
		return syntax.SpellString(l.Text)
	case t.Kind == types.Binary:
		return fmt.Sprintf("X'%X'", l.Text)
	case t.IsDatetime():
		return t.SQL() + " " + syntax.SpellString(l.Text)
	case t.IsInterval():
		n, _ := strconv.ParseInt(l.Text, 10, 64) // the parser has checked it
		return render.IntervalLiteral(n, t)
	}
	return l.Text + numberSuffixes[l.Type.Kind]
}

func (p *printer) window(w *syntax.Window, in *scope) string {
	if w.Name != "" {
		return p.spend(quote(w.Name))
	}
	text := when(w.PartitionBy != nil, " PARTITION BY ") + p.exprs(w.PartitionBy, in) + p.orderBy(w.OrderBy, in)
	if f := w.Frame; f != nil {
		text += when(f.Range, " RANGE") + when(!f.Range, " ROWS") + " BETWEEN " + p.bound(f.Start, in) + " AND " + p.bound(f.End, in)
	}
	return "(" + strings.TrimPrefix(text, " ") + ")"
}

func (p *printer) bound(b syntax.Bound, in *scope) string {
	return p.clause("", b.Offset, in) + [...]string{
		syntax.UnboundedPreceding: "UNBOUNDED PRECEDING", syntax.Preceding: " PRECEDING", syntax.CurrentRow: "CURRENT ROW",
		syntax.Following: " FOLLOWING", syntax.UnboundedFollowing: "UNBOUNDED FOLLOWING",
	}[b.Kind]
}

func (p *printer) orderBy(keys []syntax.SortKey, in *scope) string {
	return when(keys != nil, " ORDER BY ") + join(keys, ", ", func(k syntax.SortKey) string {
		return p.expr(k.Expr, in) + when(k.Descending, " DESC") + when(k.NullsFirst && k.Descending, " NULLS FIRST") + when(!k.NullsFirst && !k.Descending, " NULLS LAST")
	})
}
