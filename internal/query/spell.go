package query

import (
	"strings"

	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/syntax"
	"github.com/inari/inari/internal/sql/types"
)

func sentence(s string) string { return strings.TrimSuffix(s, ".") + "." }

func firstLine(s string) string {
	line, _, _ := strings.Cut(s, "\n")
	return line
}

func join[T any](items []T, separator string, spell func(T) string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = spell(item)
	}
	return strings.Join(parts, separator)
}

func quoteName(name string) string { return sqlerr.Quote(name) }

func spellPath(parts []string) string { return join(parts, ".", syntax.SpellName) }

// declaration spells a column so that the parser reads it back.
func declaration(c types.Field) string {
	return syntax.SpellName(c.Name) + " " + syntax.SpellType(c.Type)
}
