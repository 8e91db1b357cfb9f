package query

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/inari/inari/internal/sql/bind"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/syntax"
)

// A standIn is the temporary view in Spark for a lake table or a view of the gateway's.
type standIn struct {
	view           string
	database, name string // a temporary view has no database
}

// refreshHeldReads keeps up to date what a function or a view in Spark reads, since no
// statement need name it. One that is broken or gone fails in Spark, if it is used.
func (s *script) refreshHeldReads(ctx context.Context) {
	temps, missing := maps.Clone(s.temps), s.missing // these are about the statement's own names
	for _, held := range s.x.heldReads {
		if held.database != "" {
			name := syntax.TableMention{Mention: syntax.Mention{Parts: []string{held.database, held.name}}}
			_, _ = s.target(ctx, name, origin{held.database, s.x.views.find})
		} else if v := s.x.views[held.name]; v != nil {
			_, _ = s.tempView(ctx, v)
		}
		if s.defined[held.view] == "" {
			s.steps = append(s.steps, step{slot: "view " + held.view, sql: "DROP VIEW IF EXISTS " + sqlerr.Quote(held.view)})
		}
	}
	s.temps, s.missing = temps, missing
}

var mentionsTemporary = regexp.MustCompile(`(?i)\b(?:temp|temporary)\s+(?:view|function)\b`)

// redefinesUnseen reports whether a statement may change a temporary object in a way that the journal does not follow.
func (x *execution) redefinesUnseen(s *script, o *syntax.Outline) bool {
	isHeld := func(name ...string) bool {
		v := x.views.find(name)
		return v != nil && v.held
	}
	switch {
	case s.opaque:
		return mentionsTemporary.MatchString(s.last.sql)
	case o.Is("ALTER", "VIEW"):
		return isHeld(o.View)
	}
	return (o.Is("ALTER", "TABLE") || o.Is("DROP", "TABLE")) && len(o.Tables) > 0 && isHeld(o.Tables[0].Parts...)
}

// noteHeld records what a statement that has run leaves in the Spark session.
func (x *execution) noteHeld(s *script, o *syntax.Outline) error {
	if x.redefinesUnseen(s, o) {
		x.spark.cannotRestore()
	}
	name := strings.ToLower(o.View)
	if o.Is("DROP", "VIEW") {
		v := x.views[name]
		if v == nil || !v.held {
			return nil
		}
		x.spark.remember(s)
		return x.dropTempView(v)
	}
	definition := o.Is("CREATE", "TEMPORARY") || o.Is("DROP", "TEMPORARY", "FUNCTION")
	holds := definition || slices.ContainsFunc([][]string{
		{"ADD"}, {"BEGIN"}, {"CACHE"}, {"CREATE", "GLOBAL"}, {"DECLARE"}, {"EXECUTE"}, {"SET", "VAR"}, {"SET", "VARIABLE"},
	}, func(words []string) bool { return o.Is(words...) })
	if !holds {
		return nil
	}
	if definition || o.Is("ADD") {
		x.spark.remember(s)
	} else if !o.Is("BEGIN") && !o.Is("EXECUTE") && (!o.Is("CACHE") || name != "") {
		x.spark.cannotRestore()
	}
	return x.change(func(next *state) error {
		if next.pin == "" {
			next.pin = strings.Join(slices.DeleteFunc(slices.Clone(o.Head[:min(len(o.Head), 3)]), notCommandWord), " ")
		}
		for _, read := range s.standIns {
			if !slices.Contains(next.heldReads, read) {
				next.heldReads = append(slices.Clip(next.heldReads), read)
			}
		}
		if name != "" {
			next.views = next.views.with(&tempView{held: true, View: bind.View{Name: name}})
		}
		return nil
	})
}

func notCommandWord(word string) bool {
	return !slices.Contains(strings.Fields("ADD BEGIN CACHE CREATE DECLARE DROP EXECUTE FUNCTION GLOBAL SET TABLE TEMPORARY VAR VARIABLE VIEW"), word)
}
