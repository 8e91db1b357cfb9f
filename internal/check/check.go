// Package check tells which statements of a script the embedded engine can run, and what the others need.
// It runs none of them.
package check

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/inari/inari/internal/catalog"
	"github.com/inari/inari/internal/query/setting"
	"github.com/inari/inari/internal/sql/functions"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/syntax"
	"github.com/inari/inari/internal/sql/types"
)

// Verdict says where a statement would run.
type Verdict string

// The verdicts.
const (
	Embedded Verdict = "embedded"
	// Likely is for a statement whose syntax and functions are supported, and whose tables are not known.
	Likely Verdict = "likely"
	Spark  Verdict = "spark"
	Faulty Verdict = "error"
)

// Finding is the verdict on a statement.
type Finding struct {
	File    string   `json:"file"`
	Line    int      `json:"line"`
	Verdict Verdict  `json:"verdict"`
	Reasons []string `json:"reasons,omitempty"`
}

// Describe returns a table's or view's columns, or an error of the class sqlerr.TableNotFound.
type Describe func(ctx context.Context, database, name string) ([]types.Field, error)

// Checker remembers the tables that one script makes for the next.
type Checker struct {
	describe Describe
	policy   *setting.Policy
	initial  *setting.Values
	database string
	tables   map[tableName][]types.Field // nil for one whose columns are not known
}

// New returns a checker whose sessions start in database, with settings. With a nil describe, it knows
// only the tables that scripts make.
func New(describe Describe, database string, settings map[string]string) (*Checker, error) {
	policy, err := setting.NewPolicy(map[string]string{setting.EngineType: string(setting.Auto)}, nil, nil)
	if err != nil {
		return nil, err
	}
	_, initial, err := policy.Connect("check", settings)
	if database == "" {
		database = catalog.DefaultDatabase
	}
	return &Checker{describe, policy, initial, database, map[tableName][]types.Field{}}, err
}

// session is the state that lasts for one script.
type session struct {
	*Checker
	settings *setting.Values
	database string
	views    map[string][]types.Field // the temporary ones, like tables
}

// Script checks the statements of one session. It fails only if a table could not be looked up.
func (c *Checker) Script(ctx context.Context, file, script string) (findings []Finding, err error) {
	s := &session{c, c.initial, c.database, map[string][]types.Field{}}
	for line, sql := range syntax.Statements(script) {
		f := Finding{File: file, Line: line}
		if f.Verdict, f.Reasons, err = s.judge(ctx, sql); err != nil {
			return findings, fmt.Errorf("%s:%d: %w", file, line, err)
		}
		findings = append(findings, f)
	}
	return findings, nil
}

// mostVariables is how many of those without a value a finding names.
const mostVariables = 10

func (s *session) judge(ctx context.Context, sql string) (Verdict, []string, error) {
	statement, err := s.parse(sql)
	if err == nil {
		reasons := missingFunctions(statement)
		if err = s.follow(ctx, statement); len(reasons) > 0 {
			return Spark, reasons, nil
		}
		if key := s.settings.SparkOnly(); key != "" {
			return Spark, []string{"Only Spark honours the setting " + key + "."}, nil
		}
	}
	if unknown, ok := errors.AsType[unknownTable](err); ok {
		return Likely, []string{unknown.Error()}, nil
	}
	fault, ok := errors.AsType[*sqlerr.Error](err)
	if !ok {
		return Embedded, nil, err
	}
	message, _, _ := strings.Cut(fault.Message, "\n")
	if strings.HasPrefix(fault.Class.Name, sqlerr.Unsupported.Name) {
		return Spark, []string{message}, nil
	}
	reasons := []string{"[" + fault.Class.Name + "] " + message}
	unset := s.settings.Unset(sql)
	for _, key := range unset[:min(len(unset), mostVariables)] {
		reasons = append(reasons, "The variable "+key+" has no value; give it one with --conf.")
	}
	return Faulty, reasons, nil
}

func (s *session) parse(sql string) (_ syntax.Statement, err error) {
	if sql, err = s.settings.Substitute(sql); err != nil {
		return nil, err
	}
	if sql, err = syntax.Expand(sql); err != nil {
		return nil, err
	}
	return setting.ParseDiscreetly(sql)
}

// missingFunctions names them all, where typing a statement would stop at the first.
func missingFunctions(statement syntax.Statement) (reasons []string) {
	q := queryOf(statement)
	if q == nil {
		return nil
	}
	syntax.Inspect(q, func(node any) bool {
		call, ok := node.(*syntax.Call)
		if !ok || call.Name == "range" {
			return true
		}
		if _, offered := functions.Usage(call.Name); offered {
			return true
		}
		if name := sqlerr.Quote(call.Name); functions.IsSparks(call.Name) {
			reasons = append(reasons, "The function "+name+" is not supported by the embedded engine.")
		} else {
			reasons = append(reasons, "The function "+name+" is not built into Spark: it is your own, or misspelt.")
		}
		return true
	})
	slices.Sort(reasons)
	return slices.Compact(reasons)
}

func queryOf(statement syntax.Statement) *syntax.Query {
	switch s := statement.(type) {
	case *syntax.Query:
		return s
	case *syntax.Modify:
		return s.Reads()
	case *syntax.Insert:
		return s.Query
	case *syntax.CreateTable:
		return s.Query
	case *syntax.CreateView:
		return s.Query
	case *syntax.CreateTempView:
		return s.Query
	case *syntax.Explain:
		return s.Query
	case *syntax.DescribeQuery:
		return s.Query
	}
	return nil
}
