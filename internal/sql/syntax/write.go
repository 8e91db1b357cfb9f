package syntax

type (
	// Insert is INSERT INTO or INSERT OVERWRITE. A WITH before it is part of Query.
	Insert struct {
		Table     []string
		Overwrite bool
		Partition []PartitionColumn
		Columns   []string
		ByName    bool
		Query     *Query
	}

	// Modify is MERGE or, with no Source, UPDATE or DELETE. Each of those has one action,
	// for the rows that match On, which is their WHERE and may be nil.
	Modify struct {
		With    []*CTE
		Table   *TableName
		Source  Relation
		On      Expr
		Actions []Action
	}
)

// PartitionColumn is one item of an INSERT's PARTITION clause.
type PartitionColumn struct {
	Name  string
	Value *Literal // nil if the query supplies it
}

// Action is one WHEN clause.
type Action struct {
	When      Match
	Condition Expr
	Delete    bool         // otherwise it inserts NotMatched rows, and updates others
	Set       []Assignment // nil for SET * and INSERT *
}

// Match says which rows an Action is for.
type Match uint8

// The kinds of WHEN clause, in the order in which they must stand.
const (
	Matched Match = iota
	NotMatched
	NotMatchedBySource
)

// Assignment is "column = value", where the column may be a field of a struct.
type Assignment struct {
	Column *Name
	Value  Expr
}

// Reads returns a query that holds every part of c but its Table. It is for walking, not for running.
func (c *Modify) Reads() *Query {
	s := &Select{From: c.Source, Where: c.On}
	for _, a := range c.Actions {
		if a.Condition != nil {
			s.Items = append(s.Items, a.Condition)
		}
		for _, set := range a.Set {
			s.Items = append(s.Items, set.Value)
		}
	}
	return &Query{With: c.With, Body: s}
}

func (*Insert) statement() {}
func (*Modify) statement() {}
