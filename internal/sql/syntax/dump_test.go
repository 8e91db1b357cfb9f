package syntax

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/inari/inari/internal/sql/types"
)

// dump writes a tree on one line. It leaves out positions and zero fields, and writes
// the commonest nodes in short.
func dump(node any) string {
	switch n := node.(type) {
	case types.Type:
		return n.String()
	case *Literal:
		return fmt.Sprintf("%s:%s", n.Type, n.Text)
	case *Name:
		if !n.Quoted {
			return strings.Join(n.Parts, ".")
		}
	case *TableName:
		if n.Alias.Name == "" {
			return strings.Join(n.Parts, ".")
		}
	case *Unary:
		return fmt.Sprintf("(%s %s)", n.Op, dump(n.Operand))
	case *Binary:
		return fmt.Sprintf("(%s %s %s)", dump(n.Left), n.Op, dump(n.Right))
	case *Logical:
		return n.Op + dump(n.Operands)
	case *Call:
		if !n.Distinct && n.Nulls == 0 && n.Filter == nil && n.Over == nil {
			return n.Name + dump(n.Args)
		}
	case JoinKind:
		return []string{"inner", "cross", "left", "right", "full", "semi", "anti"}[n]
	case rune:
		return string(n)
	}
	var parts []string
	switch v := reflect.Indirect(reflect.ValueOf(node)); v.Kind() {
	case reflect.Slice:
		for _, item := range v.Seq2() {
			parts = append(parts, dump(item.Interface()))
		}
		return "[" + strings.Join(parts, " ") + "]"
	case reflect.Struct:
		for field, value := range v.Fields() {
			switch {
			case value.IsZero():
			case value.Kind() == reflect.Bool:
				parts = append(parts, field.Name)
			default:
				parts = append(parts, field.Name+"="+dump(value.Interface()))
			}
		}
		return v.Type().Name() + "{" + strings.Join(parts, " ") + "}"
	}
	return fmt.Sprint(node)
}
