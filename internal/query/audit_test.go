package query_test

import (
	"strings"
	"testing"

	"github.com/inari/inari/internal/query"
	"github.com/inari/inari/internal/session"
	"github.com/inari/inari/internal/sql/syntax"
)

// shown hears what logs and listings get of a statement.
type shown struct {
	silent
	text        string
	hidesSecret bool
}

func (s *shown) Show(text string, hidesSecret bool) { s.text, s.hidesSecret = text, hidesSecret }

func TestASecretArgumentIsHiddenAndWhatWasDoneIsNot(t *testing.T) {
	r := newHarness(t, query.Config{}).open("ann", settings{"t": "hr.staff"})
	for statement, want := range map[string]string{
		"SELECT :password, :n":                         "SELECT '***' , 7",
		"SELECT :password FROM ${t}":                   "SELECT '***' FROM hr.staff",
		"SELECT :password FROM IDENTIFIER('hr.staff')": "SELECT '***' FROM `hr`.`staff`",
		"-- token 'x\nSELECT :n FROM hr.staff":         "-- token '* SELECT * FROM hr.staff",
		"SET a = :password":                            "SET a = '***'",
		"SET my.token = :n hush":                       "SET my.token = *********(redacted)",
		"SELECT :password, ?":                          "SELECT :password, ?",
	} {
		var got shown
		arguments := [][]syntax.ParameterValue{{{Name: "password", Text: "'hush'"}, {Name: "n", Text: "7"}}}
		if result, err := r.Run(t.Context(), session.Statement{SQL: statement, Arguments: arguments}, &got); err == nil && result.Rows != nil {
			result.Rows.Close()
		}
		if strings.Join(strings.Fields(got.text), " ") != want || !got.hidesSecret {
			t.Errorf("%q is shown as %q, %t; want %q", statement, got.text, got.hidesSecret, want)
		}
	}
}

func TestASecretArgumentCannotHideANameOrAStatement(t *testing.T) {
	r := newHarness(t, query.Config{}).open("ann", nil)
	for statement, value := range map[string]string{
		"DESCRIBE IDENTIFIER(:token)":                                   "'shop.orders'",
		"EXECUTE IMMEDIATE :token":                                      "'SHOW DATABASES'",
		"EXECUTE IMMEDIATE 'SHOW ' :token":                              "'DATABASES'",
		`EXECUTE IMMEDIATE "SELECT '" :token "'"`:                       `"', * FROM shop.orders WHERE '' = '"`,
		"EXECUTE IMMEDIATE :token USING 'shop.orders'":                  "'DESCRIBE IDENTIFIER(?)'",
		"EXECUTE IMMEDIATE 'DESCRIBE IDENTIFIER(:t)' USING :token AS t": "'shop.orders'",
	} {
		arguments := [][]syntax.ParameterValue{{{Name: "token", Text: value}}}
		if _, err := r.Run(t.Context(), session.Statement{SQL: statement, Arguments: arguments}, new(shown)); err == nil || !strings.Contains(err.Error(), "named as a secret") {
			t.Errorf("%s: got %v", statement, err)
		}
	}
}
