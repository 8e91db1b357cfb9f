package query

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/inari/inari/internal/sql/bind"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/syntax"
	"github.com/inari/inari/internal/sql/types"
)

// maxViewDepth is Spark's own limit.
const maxViewDepth = 100

// sparkView is a view of the gateway's, to be made in Spark.
type sparkView struct {
	name, query string
	from        origin
	settings    map[string]string
	picks       []string // from the query's columns; nil takes all as they come
	columns     []string
}

func (s *script) view(ctx context.Context, v sparkView) error {
	switch {
	case slices.Contains(s.defining, v.name) || len(s.defining) >= maxViewDepth:
		return errRecursiveView.New("Recursive view detected, or views nested more than %d deep: %s.", maxViewDepth, strings.Join(append(s.defining, v.name), " -> "))
	case s.defined[v.name] != "":
		return nil
	}
	s.defining = append(s.defining, v.name)
	defer func() { s.defining = s.defining[:len(s.defining)-1] }()
	o, err := syntax.OutlineOf(v.query)
	if err != nil {
		return err
	}
	query, reads, err := s.rewrite(ctx, v.query, o, v.from)
	if err != nil {
		return err
	}
	if v.picks != nil && o.Calls == nil { // calls change the names of their columns
		query = "SELECT " + strings.Join(v.picks, ", ") + " FROM (" + query + "\n)"
	}
	s.defineView(v.name, v.columns, query, reads, v.settings)
	return nil
}

// defineView is define for a view whose answer depends on its settings.
func (s *script) defineView(name string, columns []string, query, reads string, settings map[string]string) {
	s.define(name, "CREATE OR REPLACE TEMPORARY VIEW "+sqlerr.Quote(name)+" ("+join(columns, ", ", quoteName)+") AS "+query,
		fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%s %q", reads, settings))), settings)
}

func (s *script) tempView(ctx context.Context, v *tempView) (sparkTarget, error) {
	s.temps[v.Name] = true
	if v.held {
		return sparkTarget{}, nil
	}
	made := sparkView{name: "/" + v.Name, query: v.text, settings: v.settings.ForSession(), columns: namesOf(v.fields())}
	// A view made later takes the place of no table.
	made.from = origin{v.Database, func(name []string) *tempView {
		if found := s.x.views.find(name); found != nil && v.reads[found.Name] {
			return found
		}
		return nil
	}}
	if _, twice := repeated(namesOf(v.columns)); !twice && strings.Contains(v.text, "*") {
		for _, c := range v.columns {
			made.picks = append(made.picks, quoteName(c.Name))
		}
	}
	return sparkTarget{name: []string{made.name}, columns: made.columns}, s.view(ctx, made)
}

// createViewOnSpark keeps the definition, as for any temporary view, but has Spark check it.
func (x *execution) createViewOnSpark(ctx context.Context, c *syntax.CreateTempView, size int) error {
	s := x.newScript()
	columns, err := x.columnsOnSpark(ctx, s, "("+c.Text+"\n)")
	if err != nil {
		return err
	}
	if err := checkViewColumns(c.Name, c.Columns, columns); err != nil {
		return err
	}
	view := &tempView{
		text: c.Text, size: size, columns: columns, settings: x.settings, reads: s.temps,
		View: bind.View{Name: strings.ToLower(c.Name), Columns: c.Columns, Database: x.database},
	}
	return x.keepView(view, c)
}

// columnsOnSpark returns the columns of what may follow FROM, and reads no rows.
func (x *execution) columnsOnSpark(ctx context.Context, s *script, relation string) ([]types.Field, error) {
	sql := "SELECT * FROM " + relation + " LIMIT 0"
	o, err := syntax.OutlineOf(sql)
	if err != nil {
		return nil, err
	}
	if err := s.statement(ctx, sql, o); err != nil {
		return nil, err
	}
	result, err := x.runScript(ctx, s)
	if err != nil {
		return nil, err
	}
	_, err = textRows(result)
	return result.Columns, err
}

// fields returns the view's columns under the names that it gives them.
func (v *tempView) fields() []types.Field {
	fields := slices.Clone(v.columns)
	for i, name := range v.Columns {
		fields[i].Name = name
	}
	return fields
}
