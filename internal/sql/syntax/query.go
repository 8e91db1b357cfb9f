package syntax

// Query is a complete query: a body with its WITH, ORDER BY, LIMIT and OFFSET.
type Query struct {
	With    []*CTE
	Body    Body
	OrderBy []SortKey // ORDER BY ALL is one key, the unquoted Name "all"
	// Spread holds the keys of DISTRIBUTE BY. With InParts, OrderBy is SORT BY, which need order
	// only the rows of each partition. CLUSTER BY is both.
	Spread  []Expr
	InParts bool
	Limit   Expr // nil for none, and for LIMIT ALL
	Offset  Expr
}

// CTE is one entry of WITH.
type CTE struct {
	Name    string
	Columns []string
	Query   *Query
	// Recursive says that its WITH is, so that Query may read it.
	Recursive bool
	MaxLevel  int // of MAX RECURSION LEVEL, or 0
}

// Body is a *Select, *SetOperation, *Values or parenthesised *Query.
// "TABLE t" is the Select of * from t.
type Body interface{ body() }

// Select is one SELECT block. Hints are dropped.
type Select struct {
	Distinct bool
	Items    []Expr   // may be *Alias or *Star
	From     Relation // nil if absent; a comma is a CrossJoin
	Where    Expr
	GroupBy  *GroupBy
	Having   Expr
	Windows  []NamedWindow
}

// GroupBy is a GROUP BY clause.
type GroupBy struct {
	Exprs []Expr // GROUP BY ALL is one entry, the unquoted Name "all"
	// Sets is nil for a plain list. ROLLUP, CUBE and GROUPING SETS are multiplied
	// out into sets of indexes into Exprs, where an expression may stand twice.
	Sets [][]int
}

// NamedWindow is one entry of a WINDOW clause.
type NamedWindow struct {
	Name   string
	Window *Window
}

// SetOperation joins two bodies. Op is "UNION", "INTERSECT" or "EXCEPT" (also for MINUS).
type SetOperation struct {
	Op          string
	All         bool
	Left, Right Body
}

// Relation is something in FROM.
type Relation interface{ relation() }

type (
	// TableName is a reference to a table, view or CTE.
	TableName struct {
		Parts []string
		AsOf  *AsOf // nil for now
		Alias TableAlias
	}

	// Derived is a query in FROM.
	Derived struct {
		Query   *Query
		Lateral bool
		Alias   TableAlias
	}

	// Values is an inline table. "(1, 2)" is a row of two cells, and "1" a row of one.
	Values struct {
		Rows  [][]Expr // cells may be *Alias
		Alias TableAlias
	}

	// TableFunction is a call in FROM, such as range(10).
	TableFunction struct {
		Call    *Call
		Lateral bool
		Alias   TableAlias
	}

	// Join has at most one of Natural, On and Using.
	Join struct {
		Kind        JoinKind
		Left, Right Relation
		Natural     bool
		On          Expr
		Using       []string
	}

	// LateralView is "input LATERAL VIEW [OUTER] generator(…) name AS columns".
	LateralView struct {
		Input Relation // nil if there is no FROM
		Outer bool
		Call  *Call
		Alias TableAlias
	}

	// Pivot is "input PIVOT (aggregates FOR columns IN (values))".
	Pivot struct {
		Input      Relation
		Aggregates []Expr // may be *Alias
		Columns    []*Name
		Values     []Expr // may be *Alias
	}

	// Unpivot is "input UNPIVOT (values FOR name IN (groups))".
	Unpivot struct {
		Input        Relation
		IncludeNulls bool
		Values       []string
		Name         string
		Groups       []UnpivotGroup
		Alias        string
	}
)

// UnpivotGroup is the columns that make one row of an Unpivot.
type UnpivotGroup struct {
	Columns []*Name
	Label   string // empty for their own names
}

// TableAlias is "AS name (columns)". Both parts may be empty.
type TableAlias struct {
	Name    string
	Columns []string
}

// AsOf is the moment at which a table is read. One of its fields is set.
type AsOf struct {
	Version string // a snapshot's id, a branch or a tag
	Time    Expr
}

// JoinKind says which rows a Join keeps.
type JoinKind uint8

// The kinds of join.
const (
	InnerJoin JoinKind = iota
	CrossJoin
	LeftJoin
	RightJoin
	FullJoin
	SemiJoin
	AntiJoin
)

func (*Query) statement() {}

func (*Query) body()        {}
func (*Select) body()       {}
func (*SetOperation) body() {}
func (*Values) body()       {}

func (*TableName) relation()     {}
func (*Derived) relation()       {}
func (*Values) relation()        {}
func (*TableFunction) relation() {}
func (*Join) relation()          {}
func (*LateralView) relation()   {}
func (*Pivot) relation()         {}
func (*Unpivot) relation()       {}
