package syntax

import "github.com/inari/inari/internal/sql/types"

// Expr is an expression. Parentheses leave no node.
type Expr interface{ expr() }

type (
	// Literal is a constant. Text holds, by kind: "" for Null; "true" or "false";
	// for integers and decimals, plain digits with no exponent, "-" if negative, and
	// exactly Type.Scale digits after a "."; for Float and Double, text that
	// strconv.ParseFloat accepts; for String and Binary, the unescaped bytes; for
	// Date and the timestamps, the unescaped string, not yet checked; for YearMonth
	// a count of months, and for DayTime a count of microseconds.
	//
	// As in Spark, a minus sign before a number is part of the literal.
	Literal struct {
		Type types.Type
		Text string
	}

	// Name is a dotted name: a column, perhaps qualified, perhaps with struct fields.
	Name struct {
		Parts  []string
		Quoted bool // some part was in backticks
	}

	// Star is * or qualifier.*, in a select list or as an argument.
	Star struct {
		Qualifier []string
		Except    []*Name
	}

	// Call is a function call. Keyword forms arrive as the plain call Spark makes of them:
	//
	//	EXTRACT(f FROM x)            extract('f', x), f as written
	//	SUBSTRING(s FROM a FOR b)    substring(s, a, b)
	//	POSITION(a IN b)             locate(a, b)
	//	OVERLAY(s PLACING r FROM a)  overlay(s, r, a)
	//	TRIM(BOTH c FROM s)          trim(c, s); LEADING is ltrim, TRAILING is rtrim
	//	TIMESTAMPADD(unit, n, t)     timestampadd('unit', n, t); also DATEADD, DATE_ADD
	//	TIMESTAMPDIFF(unit, a, b)    timestampdiff('unit', a, b); also DATEDIFF, DATE_DIFF, TIMEDIFF
	//	(a, b)                       struct(a, b)
	//
	// CURRENT_DATE and its like, without parentheses, are a Name: a column wins over them.
	Call struct {
		Name     string // lower case
		Args     []Expr // struct's may be *Alias
		Distinct bool
		Row      bool // a struct written as (a, b)
		Nulls    NullHandling
		Within   []SortKey // WITHIN GROUP (ORDER BY …)
		Filter   Expr      // FILTER (WHERE …)
		Over     *Window   // nil unless a window function
	}

	// Alias is "expr AS name" in a select list, in VALUES or in struct(…).
	Alias struct {
		Expr Expr
		Name string
	}

	// Aliases is "generator(…) AS (names)" in a select list.
	Aliases struct {
		Expr  Expr
		Names []string
	}

	// Unary is a prefix operator: "-", "+", "~" or "NOT" (also for "!").
	// Every negated predicate, such as NOT IN or "<>", is NOT around the plain one.
	Unary struct {
		Op      string
		Operand Expr
	}

	// Binary is an infix operator: + - * / % DIV & | ^ << >> >>> || = <=> < <= > >=.
	// "==" is "=", and IS NOT DISTINCT FROM is "<=>".
	Binary struct {
		Op          string
		Left, Right Expr
	}

	// Logical is a run of one operator, "AND" or "OR". Keeping the run flat lets
	// generated filters have thousands of terms without counting as nesting.
	Logical struct {
		Op         string
		Operands   []Expr // two or more
		Quantified bool   // it was written as LIKE ANY or LIKE ALL of string literals
	}

	// IsNull is "x IS [NOT] NULL", or UNKNOWN. IS TRUE and IS FALSE arrive as "<=>".
	IsNull struct {
		Operand Expr
		Not     bool
	}

	// Between is "x BETWEEN low AND high".
	Between struct{ Operand, Low, High Expr }

	// In is "x IN (list)" or "x IN (query)".
	In struct {
		Operand Expr
		List    []Expr
		Query   *Query
	}

	// Like is a pattern match. Op is "LIKE", "ILIKE" or "RLIKE" (also for REGEXP).
	Like struct {
		Op               string
		Operand, Pattern Expr
		Escape           rune // '\\' unless ESCAPE names another
	}

	// Case is a CASE expression. Operand and Else may be nil.
	Case struct {
		Operand Expr
		Whens   []When
		Else    Expr
	}

	// Cast is CAST, TRY_CAST or "::". CHAR(n) and VARCHAR(n) are STRING.
	Cast struct {
		Operand Expr
		Type    types.Type
		Try     bool
	}

	// Subscript is "base[index]".
	Subscript struct{ Base, Index Expr }

	// FieldAccess is "base.field" where base is not a Name.
	FieldAccess struct {
		Base  Expr
		Field string
	}

	// Subquery is a query used as a value.
	Subquery struct{ Query *Query }

	// Exists is "EXISTS (query)".
	Exists struct{ Query *Query }

	// Lambda is "(x, y) -> body".
	Lambda struct {
		Params []string
		Body   Expr
	}

	// Parameter is ":name", a value given when the query is run.
	Parameter struct{ Name string }
)

// When is one branch of a Case.
type When struct{ Condition, Result Expr }

// NullHandling is a call's IGNORE NULLS or RESPECT NULLS.
type NullHandling uint8

// The zero value means that neither was written.
const (
	IgnoreNulls NullHandling = iota + 1
	RespectNulls
)

// Window is an OVER clause: either a Name, or a definition.
type Window struct {
	Name        string
	PartitionBy []Expr
	OrderBy     []SortKey
	Frame       *Frame
}

// Frame is ROWS or RANGE BETWEEN Start AND End.
type Frame struct {
	Range      bool
	Start, End Bound // End is CurrentRow if only a start was written
}

// Bound is one end of a Frame.
type Bound struct {
	Kind   BoundKind
	Offset Expr // for Preceding and Following
}

// BoundKind says where a Bound lies.
type BoundKind uint8

// In order from the first row to the last.
const (
	UnboundedPreceding BoundKind = iota
	Preceding
	CurrentRow
	Following
	UnboundedFollowing
)

// SortKey is one item of ORDER BY.
type SortKey struct {
	Expr       Expr
	Descending bool
	NullsFirst bool // as written, or else Spark's default: first when ascending
}

func (*Literal) expr()     {}
func (*Name) expr()        {}
func (*Star) expr()        {}
func (*Call) expr()        {}
func (*Alias) expr()       {}
func (*Aliases) expr()     {}
func (*Unary) expr()       {}
func (*Binary) expr()      {}
func (*Logical) expr()     {}
func (*IsNull) expr()      {}
func (*Between) expr()     {}
func (*In) expr()          {}
func (*Like) expr()        {}
func (*Case) expr()        {}
func (*Cast) expr()        {}
func (*Subscript) expr()   {}
func (*FieldAccess) expr() {}
func (*Subquery) expr()    {}
func (*Exists) expr()      {}
func (*Lambda) expr()      {}
func (*Parameter) expr()   {}
