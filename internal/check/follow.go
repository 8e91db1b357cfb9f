package check

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/inari/inari/internal/query/setting"
	"github.com/inari/inari/internal/sql/bind"
	"github.com/inari/inari/internal/sql/plan"
	"github.com/inari/inari/internal/sql/source"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/syntax"
	"github.com/inari/inari/internal/sql/typecheck"
	"github.com/inari/inari/internal/sql/types"
)

type tableName struct{ database, name string }

func (s *session) qualify(parts []string) tableName {
	parts = append([]string{s.database}, parts...)
	return tableName{strings.ToLower(parts[len(parts)-2]), strings.ToLower(parts[len(parts)-1])}
}

type unknownTable struct{ name []string }

func (e unknownTable) Error() string {
	return "The columns of " + sqlerr.Quote(e.name...) + " are not known, so types were not checked."
}

// Resolve implements bind.Resolver.
func (s *session) Resolve(ctx context.Context, _ string, parts []string) (_ bind.Target, err error) {
	name := s.qualify(parts)
	columns, found := s.views[name.name]
	if !found || len(parts) > 1 {
		columns, found = s.tables[name]
	}
	if !found && s.describe != nil {
		if columns, err = s.describe(ctx, name.database, name.name); err != nil {
			return bind.Target{}, err
		}
		s.tables[name] = columns
	}
	if columns == nil {
		return bind.Target{}, unknownTable{parts}
	}
	return bind.Target{Table: tableOf(name, columns)}, nil
}

// tableOf takes any column for a partition, so that an INSERT may give it a value.
func tableOf(name tableName, columns []types.Field) *source.Table {
	t := &source.Table{Database: name.database, Name: name.name, Columns: columns, Managed: &source.Managed{}}
	for _, c := range columns {
		t.Managed.Schema = append(t.Managed.Schema, source.Column{Name: c.Name, Type: c.Type})
		t.Managed.Partitioning = append(t.Managed.Partitioning, source.PartitionField{Column: []string{c.Name}, Transform: source.Identity})
	}
	return t
}

func (s *session) env() plan.Env {
	return plan.Env{Database: s.database, Zone: s.settings.Zone(), Now: time.Now(), Legacy: s.settings.Legacy()}
}

// columnsOf gives the first columns the names, if there are any.
func (s *session) columnsOf(ctx context.Context, q *syntax.Query, names ...string) ([]types.Field, error) {
	bound, err := bind.Query(ctx, q, s.database, s)
	if err != nil {
		return nil, err
	}
	typed, err := typecheck.Query(bound, s.env())
	if err != nil {
		return nil, err
	}
	columns := slices.Clone(typed.Columns())
	for i := range min(len(names), len(columns)) {
		columns[i].Name = names[i]
	}
	return columns, nil
}

// follow types a statement, and notes what it changes for those after it.
func (s *session) follow(ctx context.Context, statement syntax.Statement) (err error) {
	switch st := statement.(type) {
	case *syntax.Use:
		s.database = st.Name[len(st.Name)-1]
	case *syntax.Set:
		if st.HasValue {
			err = s.set(st.Key, st.Value)
		}
	case *syntax.SetTimeZone:
		if st.Zone != "" {
			err = s.set(setting.TimeZone, st.Zone)
		}
	case *syntax.Reset:
		if s.settings = s.settings.Reset(st.Key, s.initial); st.Key == "" {
			s.settings = s.initial
		}
	case *syntax.CreateTempView:
		s.views[strings.ToLower(st.Name)], err = s.columnsOf(ctx, st.Query, st.Columns...)
	case *syntax.CreateView:
		var names []string
		for _, c := range st.Columns {
			names = append(names, c.Name)
		}
		s.tables[s.qualify(st.Name)], err = s.columnsOf(ctx, st.Query, names...)
	case *syntax.CreateTable:
		s.tables[s.qualify(st.Name)], err = s.columnsOfNew(ctx, st)
	case *syntax.Alter:
		s.tables[s.qualify(st.Name)] = nil
	case *syntax.DropTable:
		s.tables[s.qualify(st.Name)] = nil
	case *syntax.Rename:
		columns := s.tables[s.qualify(st.From)]
		s.tables[s.qualify(st.From)], s.tables[s.qualify(st.To)] = nil, columns
	case *syntax.DropView:
		delete(s.views, strings.ToLower(strings.Join(st.Name, ".")))
	case *syntax.Insert:
		err = s.write(ctx, st.Table, st.Query, func(b *bind.Bound, t *source.Table) error {
			_, _, err := typecheck.Insert(b, st, t, s.env(), false)
			return err
		})
	case *syntax.Modify:
		err = s.write(ctx, st.Table.Parts, st.Reads(), func(b *bind.Bound, t *source.Table) error {
			_, err := typecheck.Change{Statement: st, Table: t, Bound: b, Env: s.env()}.Rewrite(nil)
			return err
		})
	default:
		if q := queryOf(statement); q != nil {
			_, err = s.columnsOf(ctx, q)
		}
	}
	return err
}

func (s *session) set(key, value string) error {
	changed, err := s.policy.Change(s.settings, map[string]string{key: value})
	if err == nil {
		s.settings = changed
	}
	return err
}

func (s *session) columnsOfNew(ctx context.Context, st *syntax.CreateTable) (columns []types.Field, err error) {
	switch {
	case st.Query != nil:
		return s.columnsOf(ctx, st.Query)
	case st.Like != nil:
		like, err := s.Resolve(ctx, s.database, st.Like)
		if err != nil {
			return nil, err
		}
		return like.Table.Columns, nil
	}
	for _, c := range st.Columns {
		columns = append(columns, types.Field{Name: c.Name, Type: c.Type})
	}
	return columns, nil
}

func (s *session) write(ctx context.Context, table []string, reads *syntax.Query, check func(*bind.Bound, *source.Table) error) error {
	target, err := s.Resolve(ctx, s.database, table)
	if err != nil {
		return err
	}
	bound, err := bind.Query(ctx, reads, s.database, s)
	if err != nil {
		return err
	}
	return check(bound, target.Table)
}
