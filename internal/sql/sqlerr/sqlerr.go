// Package sqlerr holds the errors that SQL users see, under Spark's error classes.
package sqlerr

import (
	"errors"
	"fmt"
)

// A Class names a kind of error. Clients match on the name, so where Spark has a
// class for a fault, Inari uses the same name and SQLSTATE.
type Class struct {
	Name  string // such as "UNRESOLVED_COLUMN.WITH_SUGGESTION"
	State string // SQLSTATE
}

// Classes that several packages raise. Others are declared beside their one use.
var (
	Syntax         = Class{"PARSE_SYNTAX_ERROR", "42601"}
	Unsupported    = Class{"UNSUPPORTED_FEATURE", "0A000"}
	TableNotFound  = Class{"TABLE_OR_VIEW_NOT_FOUND", "42P01"}
	SchemaNotFound = Class{"SCHEMA_NOT_FOUND", "42704"}
	Denied         = Class{"INSUFFICIENT_PRIVILEGES", "42501"}
	ReadFailed     = Class{"FAILED_READ_FILE", "KD001"}
	Unbound        = Class{"UNBOUND_SQL_PARAMETER", "42P02"}
	BadArgument    = Class{"INVALID_SQL_ARG", "42K08"}
	LimitExceeded  = Class{"LIMIT_EXCEEDED", "54000"}
	OutOfMemory    = Class{"UNABLE_TO_ACQUIRE_MEMORY", "53200"}
	Internal       = Class{"INTERNAL_ERROR", "XX000"}
)

// Error is a fault whose text is fit to show to the user who caused it.
type Error struct {
	Class   Class
	Message string
}

// New returns an error of class c.
func (c Class) New(format string, args ...any) *Error {
	return &Error{Class: c, Message: fmt.Sprintf(format, args...)}
}

// Has reports whether err is, or wraps, an error of class c.
func (c Class) Has(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Class == c
}

func (e *Error) Error() string {
	return fmt.Sprintf("[%s] %s SQLSTATE: %s", e.Class.Name, e.Message, e.Class.State)
}
