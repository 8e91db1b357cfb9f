package query

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/inari/inari/internal/query/setting"
	"github.com/inari/inari/internal/sql/bind"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/syntax"
	"github.com/inari/inari/internal/sql/types"
)

// What one session's temporary views may come to.
const (
	maxViews     = 1000
	maxViewBytes = 2 * syntax.MaxStatementBytes
)

var (
	errViewExists     = sqlerr.Class{Name: "TEMP_TABLE_OR_VIEW_ALREADY_EXISTS", State: "42P07"}
	errRecursiveView  = sqlerr.Class{Name: "RECURSIVE_VIEW", State: "42K0H"}
	errTooFewColumns  = sqlerr.Class{Name: "CREATE_VIEW_COLUMN_ARITY_MISMATCH.NOT_ENOUGH_DATA_COLUMNS", State: "21S01"}
	errTooManyColumns = sqlerr.Class{Name: "CREATE_VIEW_COLUMN_ARITY_MISMATCH.TOO_MANY_DATA_COLUMNS", State: "21S01"}
	errColumnExists   = sqlerr.Class{Name: "COLUMN_ALREADY_EXISTS", State: "42711"}
)

// tempView is a definition: each use reads the tables as they then are.
type tempView struct {
	bind.View
	text string
	size int // of the whole statement, which the tree keeps alive

	// The rest is for Spark. A view that Spark has checked has no Query.
	columns  []types.Field // of its text, when it was made
	settings *setting.Values
	reads    map[string]bool // the temporary views that it then read
	held     bool            // only Spark has its definition
	// otherMeaning is one of those settings, if DuckDB would read the view differently for lack of it.
	otherMeaning string
}

// views holds temporary views under their names in lower case. It is never changed.
type views map[string]*tempView

func (vs views) find(name []string) *tempView {
	if len(vs) == 0 || len(name) != 1 {
		return nil
	}
	return vs[strings.ToLower(name[0])]
}

func (vs views) names() []string { return slices.Sorted(maps.Keys(vs)) }

// with returns vs and v, which takes the place of any view of its name.
func (vs views) with(v *tempView) views {
	all := views{}
	maps.Copy(all, vs)
	all[v.Name] = v
	return all
}

func (x *execution) createView(ctx context.Context, s *syntax.CreateTempView, size int) error {
	p, err := x.prepare(ctx, s.Query, x.scope())
	if err != nil {
		return err
	}
	return x.keepBoundView(s, p.bound, p.columns, size)
}

func (x *execution) keepBoundView(s *syntax.CreateTempView, bound *bind.Bound, columns []types.Field, size int) error {
	if err := checkViewColumns(s.Name, s.Columns, columns); err != nil {
		return err
	}
	view := &tempView{text: s.Text, size: size, columns: columns, settings: x.settings, reads: map[string]bool{}, View: bind.View{
		Name: strings.ToLower(s.Name), Columns: s.Columns, Query: pinColumns(s.Query, columns), Database: x.database, Zone: x.settings.Zone(), Legacy: x.settings.Legacy(),
	}}
	view.otherMeaning = x.policy.OtherMeaning(x.settings, x.user)
	for _, target := range bound.Targets {
		if v := target.View; v != nil && v.Home == "" {
			view.reads[v.Name] = true
		}
	}
	pinTables(s.Query, bound)
	return x.keepView(view, s)
}

func (x *execution) keepView(view *tempView, s *syntax.CreateTempView) error {
	name := view.Name
	return x.change(func(next *state) error {
		if next.views[name] != nil && !s.Replace {
			return errViewExists.New("Cannot create the temporary view %s because it already exists. Choose another name, or drop or replace the view.", sqlerr.Quote(s.Name))
		}
		if view.reads[name] {
			return errRecursiveView.New("Recursive view %s detected: its new query reads the view itself.", sqlerr.Quote(s.Name))
		}
		next.views = next.views.with(view)
		total := 0
		for _, v := range next.views {
			total += v.size
		}
		if len(next.views) > maxViews || total > maxViewBytes {
			return sqlerr.LimitExceeded.New("A session holds at most %d temporary views, of %d bytes in all.", maxViews, maxViewBytes)
		}
		return nil
	})
}

// usedView returns a view that the query reads, at any depth, and that is wanted.
func usedView(b *bind.Bound, wanted func(*bind.View) bool) *bind.View {
	for _, target := range b.Targets {
		if target.View != nil && wanted(target.View) {
			return target.View
		}
	}
	return nil
}

func usedTempView(b *bind.Bound) *bind.View {
	return usedView(b, func(v *bind.View) bool { return v.Home == "" })
}

func checkViewColumns(view string, names []string, columns []types.Field) error {
	if names == nil {
		names = namesOf(columns)
	}
	if len(names) != len(columns) {
		class := errTooFewColumns
		if len(names) < len(columns) {
			class = errTooManyColumns
		}
		return class.New("Cannot create the view %s: it names %d columns, and its query gives %d.", sqlerr.Quote(view), len(names), len(columns))
	}
	if name, twice := repeated(names); twice {
		return errColumnExists.New("The column %s already exists. Give one of the two another name.", sqlerr.Quote(name))
	}
	return nil
}

// pinTables gives the name of each table and stored view its database, so that no
// temporary view can take its place. Nobody else has the tree yet.
func pinTables(q *syntax.Query, b *bind.Bound) {
	syntax.Inspect(q, func(node any) bool {
		if n, ok := node.(*syntax.TableName); ok && len(n.Parts) == 1 {
			if target := b.Targets[n]; target.Table != nil {
				n.Parts = []string{target.Table.Database, n.Parts[0]}
			} else if target.View != nil && target.View.Home != "" {
				n.Parts = []string{target.View.Home, n.Parts[0]}
			}
		}
		return true
	})
}

// pinColumns makes a query with a star keep today's columns, by name, when what it
// reads gains or moves some. Columns of one name can be kept only by position.
func pinColumns(q *syntax.Query, columns []types.Field) *syntax.Query {
	star := false
	syntax.Inspect(q, func(node any) bool {
		if s, ok := node.(*syntax.Select); ok {
			star = star || slices.ContainsFunc(s.Items, func(e syntax.Expr) bool { _, is := e.(*syntax.Star); return is })
		}
		return !star
	})
	if _, twice := repeated(namesOf(columns)); twice || !star {
		return q
	}
	outer := &syntax.Select{From: &syntax.Derived{Query: q}}
	for _, c := range columns {
		outer.Items = append(outer.Items, &syntax.Name{Parts: []string{c.Name}, Quoted: true})
	}
	return &syntax.Query{Body: outer}
}

func (x *execution) dropTempView(v *tempView) error {
	return x.change(func(next *state) error {
		next.views = maps.Clone(next.views)
		delete(next.views, v.Name)
		return nil
	})
}
