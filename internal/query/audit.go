package query

import (
	"cmp"
	"crypto/rand"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/inari/inari/internal/audit"
	"github.com/inari/inari/internal/catalog"
	"github.com/inari/inari/internal/policy"
	"github.com/inari/inari/internal/query/setting"
	"github.com/inari/inari/internal/sql/bind"
	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/syntax"
)

var startsWithSet = regexp.MustCompile(`(?is)^(?:\s|--[^\n]*|/\*.*?\*/)*SET\b`)

// discreet returns a statement without its secrets, and whether it had any.
func discreet(r request) (text string, hidesSecret bool) {
	masked, hidesArgument := withoutSecretArguments(r.Arguments, "***")
	if hidesArgument && r.unfilled != "" {
		filled, _ := fillIn(r.unfilled, masked)
		r.SQL = cmp.Or(filled, r.unfilled)
		if _, ok := r.parsed.(*syntax.Set); ok {
			r.parsed, _ = syntax.Parse(r.SQL)
		}
	}
	if s, ok := r.parsed.(*syntax.Set); ok && s.HasValue {
		value := setting.Redact(s.Key, s.Value)
		return "SET " + s.Key + " = " + value, hidesArgument || value != s.Value
	} else if r.parsed == nil && startsWithSet.MatchString(r.SQL) { // with no telling where its value starts
		return "SET ***", true
	}
	text = setting.RedactStatement(r.SQL, r.parsed != nil)
	return text, hidesArgument || text != r.SQL
}

// withoutSecretArguments masks the values whose names mark them as secrets. The filled statement has lost those names.
func withoutSecretArguments(rows [][]syntax.ParameterValue, mask string) (masked [][]syntax.ParameterValue, hides bool) {
	isSecret := func(a syntax.ParameterValue) bool { return setting.Redact(a.Name, "") != "" }
	if len(rows) == 0 || !slices.ContainsFunc(rows[0], isSecret) {
		return nil, false
	}
	for _, row := range rows {
		row = slices.Clone(row)
		for i := range row {
			if isSecret(row[i]) {
				row[i].Text = "'" + mask + "'"
			}
		}
		masked = append(masked, row)
	}
	return masked, true
}

// checkSecretsStayValues refuses to make a name or a statement of a secret, whose mask would hide what was done.
func checkSecretsStayValues(sql string, arguments [][]syntax.ParameterValue) error {
	if len(arguments) == 0 {
		return nil
	}
	// Reading a string undoes its escape, so quotes that are joined to the value cannot pass for its own.
	mark := "m" + rand.Text()
	mask := mark + `\n`
	masked, hides := withoutSecretArguments(arguments, mask)
	if !hides {
		return nil
	}
	if filled, err := fillIn(sql, masked); err != nil || strings.Count(filled, mark) != strings.Count(filled, "'"+mask+"'") {
		return sqlerr.BadArgument.New("A parameter that is named as a secret can only be a value, not a name or a statement. Rename it.")
	}
	return nil
}

// recordStatement adds a statement to the trail once it has ended or, if it gives rows, begun.
func (x *execution) recordStatement(r request, err error) {
	kind := audit.Statement
	switch r.parsed.(type) {
	case *syntax.ShowGrants, *syntax.ShowRoles, *syntax.ShowRules:
	case syntax.AccessStatement:
		kind = audit.Grant
	}
	e := x.event(kind, r.shown, err)
	if fault, ok := errors.AsType[*sqlerr.Error](err); ok && r.hidesSecret && !e.Refused {
		e.Err = errors.New(fault.Class.Name) // the message may quote the secret
	}
	x.trail.Record(e)
}

func (r *runner) event(kind audit.Kind, what string, err error) audit.Event {
	return audit.Event{
		Kind: kind, Who: r.identity, Protocol: r.protocol, Session: r.id, What: what, Err: err,
		Refused: policy.Denied.Has(err) || bind.BrokenRule.Has(err) || catalog.IsHidden(err),
	}
}
