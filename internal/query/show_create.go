package query

import (
	"fmt"
	"strings"

	"github.com/inari/inari/internal/catalog"
	"github.com/inari/inari/internal/session"
	"github.com/inari/inari/internal/sql/source"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/syntax"
	"github.com/inari/inari/internal/sql/types"
)

// showCreateTable gives, for a warehouse table or a stored view, a statement that Inari runs.
func showCreateTable(r *relation) (*session.Result, error) {
	if r.temporary != nil {
		return nil, errExpectPermanent.New("SHOW CREATE TABLE expects a table, but %s is a temporary view.", sqlerr.Quote(r.name))
	}
	if r.isView && r.viewText == "" {
		return nil, sqlerr.Denied.New("Only the owner of %s, and who may read all that it reads, may see its query.", sqlerr.Quote(r.database, r.name))
	}
	var b strings.Builder
	if r.isView {
		fmt.Fprintf(&b, "CREATE VIEW %s (\n  %s)\n", spellPath([]string{r.database, r.name}), join(r.Schema, ",\n  ", spellViewColumn))
	} else {
		fmt.Fprintf(&b, "CREATE TABLE %s (\n  %s)\nUSING %s\n", r.fullName(), join(r.Schema, ",\n  ", spellColumn), r.table.Format)
	}
	if len(r.Partitioning) > 0 {
		fmt.Fprintf(&b, "PARTITIONED BY (%s)\n", join(r.Partitioning, ", ", spellPartitionField))
	}
	if comment := r.Properties[syntax.CommentProperty]; comment != "" {
		fmt.Fprintf(&b, "COMMENT %s\n", syntax.SpellString(comment))
	}
	if properties := visibleProperties(r.Properties); properties != nil {
		fmt.Fprintf(&b, "TBLPROPERTIES (\n  %s)\n", join(properties, ",\n  ", func(d detail) string {
			return syntax.SpellString(d.key) + " = " + syntax.SpellString(d.value)
		}))
	}
	if r.isView {
		fmt.Fprintf(&b, "AS %s\n", r.viewText)
	} else if !r.inWarehouse() && !r.partial {
		fmt.Fprintf(&b, "LOCATION %s\n", syntax.SpellString(r.table.Location))
	}
	return list("createtab_stmt", []string{b.String()})
}

func (r *relation) fullName() string { return spellPath([]string{catalog.Name, r.database, r.name}) }

func spellColumn(c source.Column) string {
	text := declaration(types.Field{Name: c.Name, Type: c.Type})
	if c.NotNull {
		text += " NOT NULL"
	}
	return text + spellComment(c)
}

func spellViewColumn(c source.Column) string { return syntax.SpellName(c.Name) + spellComment(c) }

func spellComment(c source.Column) string {
	if c.Comment == "" {
		return ""
	}
	return " COMMENT " + syntax.SpellString(c.Comment)
}

func spellPartitionField(f source.PartitionField) string {
	switch column := spellPath(f.Column); f.Transform {
	case source.Identity:
		return column
	case source.Bucket, source.Truncate:
		return fmt.Sprintf("%s(%d, %s)", f.Transform, f.Width, column)
	default:
		return fmt.Sprintf("%s(%s)", f.Transform, column)
	}
}
