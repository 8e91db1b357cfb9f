package setting

import (
	"fmt"
	"strings"
	"testing"

	"github.com/inari/inari/internal/sql/sqlerr"
	"github.com/inari/inari/internal/sql/syntax"
)

type settings = map[string]string

func values(t testing.TB, s settings) *Values {
	t.Helper()
	p, err := NewPolicy(s, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	return p.Defaults("")
}

func TestClientWinsOverUserOverServer(t *testing.T) {
	p, err := NewPolicy(settings{"a": "server", "b": "server", "c": "server"},
		map[string]settings{"Bob": {"b": "bob", "c": "bob", TimeZone: "Asia/Tokyo"}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	for user, want := range map[string]string{"ann": "server server client UTC", "bob": "server bob client Asia/Tokyo", "BOB": "server bob client Asia/Tokyo"} {
		_, v, err := p.Connect(user, settings{"set:hiveconf:c": "client"})
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprintln(v.Show("a"), v.Show("b"), v.Show("c"), v.Zone()); got != want+"\n" {
			t.Errorf("%s has %s, want %s", user, got, want)
		}
	}
	if _, err := NewPolicy(nil, map[string]settings{"bob": {}, "Bob": {}}, nil); err == nil || !strings.Contains(err.Error(), "twice") {
		t.Errorf("one user in two spellings: %v", err)
	}
}

func TestARestrictedKeyIsRefusedHoweverItIsSpelled(t *testing.T) {
	p, err := NewPolicy(settings{TimeZone: "+01:00"}, nil, []string{TimeZone, "kyuubi.engine.*", hiveProxyUser})
	if err != nil {
		t.Fatal(err)
	}
	for _, prefix := range []string{"", " ", "set:", "set:hiveconf:", "hivevar:", "set:system:", "metaconf:", "spark:", "hivevar:set:hiveconf: "} {
		for key, value := range (settings{TimeZone: "UTC", ShareLevel: "USER", kyuubiProxyUser: "bob", "KYUUBI.engine.x": "1"}) {
			change := settings{prefix + key: value}
			_, _, atConnect := p.Connect("ann", change)
			_, later := p.Change(p.Defaults("ann"), change)
			if !errRestricted.Has(atConnect) || !errRestricted.Has(later) {
				t.Errorf("%v: %v at connect and %v later", change, atConnect, later)
			}
		}
	}
	if _, _, err := p.Connect("ann", settings{"kyuubi.engineer": "1"}); err != nil {
		t.Error(err)
	}
}

func TestWhatWouldNotBeHonouredIsRefusedByName(t *testing.T) {
	for setting, accepted := range map[string]bool{
		"spark.sql.ansi.enabled=TRUE":                 true,
		"spark.sql.shuffle.partitions=8":              true,
		"spark.sql.adaptive.enabled=false":            true,
		"spark.executor.memory=8g":                    true,
		"kyuubi.client.version=1.10":                  true,
		"spark.sql.ansi.enabled=false":                true,
		"spark.sql.ansi.enabled=off":                  false,
		"spark.sql.caseSensitive=true":                false,
		"spark.sql.legacy.timeParserPolicy=LEGACY":    false,
		"spark.sql.legacy.sizeOfNull=true":            false,
		"spark.sql.files.ignoreCorruptFiles=true":     false,
		"spark.sql.session.timezone=UTC":              false,
		"spark.sql.session.timeZone=":                 false,
		"spark.sql.variable.substitute=maybe":         false,
		"kyuubi.operation.plan.only.mode=parse":       false,
		"kyuubi.engine.share.level.subdomain=../etc/": false,
		"env:PATH=/tmp":                               false,
	} {
		key, value, _ := strings.Cut(setting, "=")
		_, err := NewPolicy(nil, map[string]settings{"bob": {key: value}}, nil)
		if accepted != (err == nil) || err != nil && !strings.Contains(err.Error(), key) {
			t.Errorf("%s: %v", setting, err)
		}
	}
}

func TestSettingsAreBounded(t *testing.T) {
	many := settings{}
	for i := range maxKeys + 1 {
		many[fmt.Sprint(i)] = ""
	}
	for _, s := range []settings{many, {"k": strings.Repeat("v", maxBytes)}} {
		if _, err := values(t, nil).with(s); !sqlerr.LimitExceeded.Has(err) {
			t.Errorf("%d settings: %v", len(s), err)
		}
	}
}

func TestSecretsAreNotShown(t *testing.T) {
	for setting, hidden := range map[string]bool{
		"spark.hadoop.fs.s3a.access.key=x":         true,
		"fs.azure.account.key.blob=x":              true,
		"DB_PASSWORD=x":                            true,
		"url=jdbc:mysql://h/db?user=u&password=x":  true,
		"url=postgres://ann:x@h/db":                true,
		"url=https://example.com:8080/a@b?page=12": false,
		"word=token":                               false,
	} {
		key, value, _ := strings.Cut(setting, "=")
		if got := values(t, settings{key: value}).Show(key); got != map[bool]string{true: redacted, false: value}[hidden] {
			t.Errorf("%s is shown as %s", setting, got)
		}
	}
}

func variables(t testing.TB) *Values {
	s := settings{"a": "1", "b": "${a}${a}", "loop": "${pool}", "pool": "${loop}", "token": "x", "via": "${token}", "wide0": strings.Repeat("x", 1<<16), "void0": ""}
	for i := range 40 {
		for _, name := range []string{"wide", "void"} {
			s[fmt.Sprint(name, i+1)] = strings.Repeat(fmt.Sprintf("${%s%d}", name, i), 2)
		}
	}
	return values(t, s)
}

func TestSubstitution(t *testing.T) {
	v := variables(t)
	for text, want := range (settings{
		"'${a}' ${hivevar:a} ${hiveconf:a} ${spark:a} ${sparkconf:a} ${system:a}": "'1' 1 1 1 1 1",

		"${b}-${b}":                     "11-11",
		"<${unset}>":                    "<>",
		"${spark.sql.session.timeZone}": "UTC",
		"${zz:a} ${ a} ${} $a ${a":      "${zz:a} ${ a} ${} $a ${a",
		"${loop}":                       "[INVALID_VARIABLE_REFERENCE]",
		"${via}":                        "[INVALID_VARIABLE_REFERENCE]",
		"${env:HOME}":                   "[UNSUPPORTED_FEATURE]",
		"${system:user.name}":           "[UNSUPPORTED_FEATURE]",
		"${wide40}":                     "[LIMIT_EXCEEDED]",
		"${void40}":                     "[LIMIT_EXCEEDED]",
	}) {
		got, err := v.Substitute(text)
		if err != nil {
			got, _, _ = strings.Cut(err.Error(), " ")
		}
		if got != want {
			t.Errorf("%s gave %s, want %s", text, got, want)
		}
	}
	if got, _ := values(t, settings{"a": "1", substitution: "False"}).Substitute("${a}"); got != "${a}" {
		t.Errorf("with substitution off, got %s", got)
	}
}

func FuzzSubstitute(f *testing.F) {
	f.Add("${a} ${hivevar:b} ${x:${a}} password = 'a''b")
	v := variables(f)
	f.Fuzz(func(t *testing.T, text string) {
		got, err := v.Substitute(text)
		if err == nil && (len(got) > 2*syntax.MaxStatementBytes || !strings.Contains(text, "}") && got != text) {
			t.Errorf("%q gave %q", text, got)
		}
		for _, masked := range []string{maskSecrets(text), RedactStatement(text, true)} {
			if strings.Count(masked, "\n") != strings.Count(text, "\n") {
				t.Errorf("%q was masked as %q", text, masked)
			}
		}
	})
}

func TestTheOverwriteModeIsReadAsItIsChecked(t *testing.T) {
	for mode, want := range map[string]bool{"dynamic": true, " Dynamic": true, "DYNAMIC\n": true, " static ": false} {
		if got := values(t, settings{OverwriteMode: mode}).DynamicOverwrite(); got != want {
			t.Errorf("with %q, DynamicOverwrite is %t", mode, got)
		}
	}
}
