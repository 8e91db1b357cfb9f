package syntax

import (
	"fmt"
	"strings"
	"testing"
)

func rowsOf(texts ...string) (rows [][]ParameterValue) {
	for _, text := range texts {
		var row []ParameterValue
		for value := range strings.FieldsSeq(text) {
			row = append(row, ParameterValue{Name: "n", Text: value})
		}
		rows = append(rows, row)
	}
	return rows
}

func TestFill(t *testing.T) {
	for _, c := range []struct {
		sql  string
		rows [][]ParameterValue
		want string
	}{
		{"SELECT '?', `?`, /* ? */ 1-? -- ?", rowsOf("-1"), "SELECT '?', `?`, /* ? */ 1- -1  -- ?"},
		{"SELECT :N, :other", rowsOf("7"), "SELECT  7 , :other"},
		{"SELECT :a, :A", [][]ParameterValue{{{Name: "a", Text: "1"}, {Name: "A", Text: "2"}}}, "SELECT  1 ,  2"},
		{"SELECT ?", [][]ParameterValue{{{Name: "a", Text: "1", OnlyByName: true}}}, "must come as a list"},
		{"SELECT ? LIMIT ? OFFSET ?", rowsOf("1L 2L 3S"), "SELECT  1L  LIMIT  2  OFFSET  3 "},
		{"SELECT 1", rowsOf("1"), "has no parameter for any"},
		{"INSERT INTO t VALUES (?, (SELECT max(id) FROM t))", rowsOf("1", "2"), "Only INSERT INTO"},
		{"SELECT ?", rowsOf("1 2"), "has 1 parameters, but was given 2"},
		{"INSERT INTO t (a) VALUES (?, f(?));", rowsOf("1 2", "3 4"), "VALUES ( 1 , f( 2 )),( 3 , f( 4 ));"},
		{"INSERT INTO t VALUES (?), (0)", rowsOf("1", "2"), "Only INSERT INTO"},
		{"INSERT INTO t SELECT count(*) FROM VALUES (?)", rowsOf("1", "2"), "Only INSERT INTO"},
		{"INSERT OVERWRITE t VALUES (?)", rowsOf("1", "2"), "Only INSERT INTO"},
		{"INSERT INTO t VALUES (?", rowsOf("1", "2"), "Only INSERT INTO"},
		{"INSERT INTO t VALUES (?)", rowsOf("1", strings.Repeat("9", MaxStatementBytes)), "Send fewer at a time"},
	} {
		if got := fmt.Sprint(Fill(c.sql, c.rows)); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %.200s, want %s", c.sql, got, c.want)
		}
	}
}

func FuzzFill(f *testing.F) {
	f.Add("INSERT INTO t VALUES (?, ':n')", "'); DROP TABLE t; --\\")
	f.Fuzz(func(t *testing.T, sql, value string) {
		row := []ParameterValue{{Text: SpellString(value)}}
		if filled, err := Fill(sql, [][]ParameterValue{row, row}); err == nil {
			before, _ := Split(sql)
			if after, _ := Split(filled); len(after) != len(before) && strings.ToValidUTF8(value, "") == value {
				t.Errorf("%q became %q", sql, filled)
			}
		}
	})
}
