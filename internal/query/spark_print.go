package query

import (
	"context"
	"crypto/sha256"
	"fmt"
	"hash"
	"maps"
	"strconv"
	"time"

	"github.com/inari/inari/internal/policy"
	"github.com/inari/inari/internal/query/setting"
	"github.com/inari/inari/internal/sql/bind"
	"github.com/inari/inari/internal/sql/datetime"
	"github.com/inari/inari/internal/sql/source"
	"github.com/inari/inari/internal/sql/sparkgen"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/syntax"
	"github.com/inari/inari/internal/sql/typecheck"
)

// printing is the sparkgen.Names of one piece of a bound tree. Each view and each guarded
// table in it becomes a temporary view, which keeps its own settings and which no statement
// of the user's can name.
type printing struct {
	*script
	ctx            context.Context
	bound          *bind.Bound
	user, database string    // what current_user() and current_database() give
	reads          hash.Hash // of the definitions of all that the piece reads
}

func (s *script) printing(ctx context.Context, bound *bind.Bound) (printing, error) {
	return printing{s, ctx, bound, s.x.user, s.x.database, sha256.New()}, typecheck.Guards(bound, s.x.scope().env())
}

func (p printing) Session(function string) string {
	return p.sessionValue(function, p.user, p.database)
}

func (p printing) Relation(name *syntax.TableName) (r sparkgen.Relation, err error) {
	target := p.bound.Targets[name]
	r, made := p.printed[target]
	switch {
	case made:
	case target.View != nil:
		r, err = p.boundView(target.View)
	case target.Table == nil:
		err = sqlerr.Internal.New("The name %s has not been bound.", sqlerr.Quote(name.Parts...))
	default:
		if r, err = p.table(target.Table, name.AsOf); err == nil && target.Guard != nil {
			r, err = p.guarded(r, target.Table, target.Guard)
		}
	}
	if name.AsOf == nil {
		p.printed[target] = r
	}
	p.noteRead(r, target.Table)
	return r, err
}

func (p printing) noteRead(r sparkgen.Relation, t *source.Table) {
	if name, err := syntax.ParseName(r.SQL); err == nil {
		fmt.Fprint(p.reads, p.defined[name[0]])
	}
	if t != nil { // a view keeps the types that it was made with
		for _, c := range t.Columns {
			fmt.Fprint(p.reads, c.Name, c.Type)
		}
	}
}

// table returns all of t, as it is stored. The gateway has found the moment, under the session's settings.
func (s *script) table(t *source.Table, at *syntax.AsOf) (sparkgen.Relation, error) {
	r := sparkgen.Relation{SQL: sqlerr.Quote(sparkCatalog, t.Database, t.Name), Database: t.Database, Columns: namesOf(t.Columns)}
	switch {
	case t.Managed == nil:
		target, err := s.lakeTable(t)
		r.SQL = sqlerr.Quote(target.name...)
		return r, err
	case at != nil && at.Time != nil:
		r.SQL += fmt.Sprint(" VERSION AS OF ", syntax.SpellString(strconv.FormatInt(t.Managed.Snapshot, 10)))
	case at != nil:
		r.SQL += " VERSION AS OF " + syntax.SpellString(at.Version)
	}
	s.tables = append(s.tables, policy.TableOf(t))
	return r, s.attach()
}

func (p printing) boundView(v *bind.View) (sparkgen.Relation, error) {
	columns, settings := v.Columns, viewSettings(v.Zone, v.Legacy)
	if v.Home == "" {
		temporary := p.x.views[v.Name]
		if err := p.x.checkConfined(temporary.settings); err != nil {
			return sparkgen.Relation{}, err
		}
		columns, settings = namesOf(temporary.fields()), printedSettings(temporary.settings.ForSession())
	}
	p.reads = sha256.New()
	query, err := sparkgen.Query(v.Query, p)
	if v.Sealed {
		query = sparkgen.Fence(query)
	}
	return p.keep(v.Home, v.Name, columns, query, settings), err
}

func (p printing) guarded(stored sparkgen.Relation, t *source.Table, g *bind.Guard) (sparkgen.Relation, error) {
	p.reads = sha256.New()
	p.noteRead(stored, t)
	query, columns, err := sparkgen.Guarded(stored, t, g, func(r *bind.Rule) sparkgen.Names {
		own := p
		own.user, own.database = r.User, r.Database
		return own
	})
	return p.keep(t.Database, t.Name, columns, query, viewSettings(time.UTC, false)), err
}

// keep adds the step that makes a view. A session may read one name with several users' rights, and Spark
// may act on a statement after it was cancelled. So for a confined user, each definition has a name of its own.
func (p printing) keep(database, name string, columns []string, query string, settings map[string]string) sparkgen.Relation {
	var view string
	for n := 1; view == "" || p.defined[view] != ""; n++ {
		view = fmt.Sprint(database, "/", name, "/", n)
	}
	if database != "" && !p.x.access.Admin() { // what an admin leaves in Spark relies on names that stay
		view = fmt.Sprintf("%s/%s/%.16x", database, name, sha256.Sum256(fmt.Appendf(nil, "%q %q %q", columns, query, settings)))
	}
	p.defineView(view, columns, query, fmt.Sprintf("%.8x", p.reads.Sum(nil)), settings)
	return sparkgen.Relation{SQL: sqlerr.Quote(view), Database: database, Columns: columns}
}

func viewSettings(zone *time.Location, legacy bool) map[string]string {
	name := "UTC"
	if zone != nil {
		name = datetime.ZoneID(zone)
	}
	return printedSettings(map[string]string{setting.TimeZone: name, setting.ANSI: strconv.FormatBool(!legacy)})
}

// printedSettings has Spark read strings and quoted names as they are printed, whatever the site's defaults.
func printedSettings(settings map[string]string) map[string]string {
	maps.Copy(settings, map[string]string{setting.RawStrings: "false", "spark.sql.parser.quotedRegexColumnNames": "false"})
	return settings
}

// storedView prints a view for a statement that Spark gets as text, since its author may be anybody.
func (s *script) storedView(ctx context.Context, database, name string) (sparkTarget, error) {
	mention := &syntax.TableName{Parts: []string{database, name}}
	bound, err := s.resolver.bind(ctx, &syntax.Query{Body: &syntax.Select{From: mention}}, s.x.scope())
	if err != nil {
		return sparkTarget{}, err
	}
	p, err := s.printing(ctx, bound)
	if err != nil {
		return sparkTarget{}, err
	}
	r, err := p.Relation(mention)
	parts, _ := syntax.ParseName(r.SQL) // it is a view's
	return sparkTarget{parts, database, r.Columns}, err
}
