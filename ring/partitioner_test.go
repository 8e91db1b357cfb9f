package ring

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func named(name string) *Partitioner { return must(NewPartitioner(name, "")) }

func forEach(t *testing.T, names []string, test func(*testing.T, *Partitioner)) {
	for _, name := range names {
		t.Run(name, func(t *testing.T) { test(t, named(name)) })
	}
}

var (
	hashing = []string{Murmur3, Random}
	ordered = []string{ByteOrdered, OrderPreserving, Collating}
	every   = slices.Concat(hashing, ordered)
)

func TestTokensEqualCassandras(t *testing.T) {
	classes := map[string]string{
		"Murmur3Partitioner": Murmur3, "RandomPartitioner": Random,
		"ByteOrderedPartitioner": ByteOrdered, "OrderPreservingPartitioner": OrderPreserving,
	}
	lines := slices.Collect(bytes.Lines(must(os.ReadFile("testdata/tokens.jsonl"))))
	if len(lines) != 60 {
		t.Fatalf("read %d cases, want 60", len(lines))
	}
	for _, line := range lines {
		var c struct {
			Partitioner, Key, Token string
			KeyHex                  string `json:"key_hex"`
		}
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		key := c.Key + string(must(hex.DecodeString(c.KeyHex)))
		if got := must(named(classes[c.Partitioner]).Token(key)).String(); got != c.Token {
			t.Errorf("%s of %q = %s, want %s", c.Partitioner, key, got, c.Token)
		}
	}
}

func TestOrderOfKeys(t *testing.T) {
	for _, c := range []struct{ name, locale, keys string }{
		{ByteOrdered, "", " A Z a a\x00 aaaaaaaa aaaaaaaaa aaaaaaaab \uffff 😀 \xff"},
		{OrderPreserving, "", " A Z a a\x00 aaaa aaaaa aaaab 😀 \ue000 \uffff"},
		{Collating, "", " 1 10 2 a A ä aa ab b B e é f z"},
		{Collating, "sv_SE", " a A ab b z ä ö"},
	} {
		p := must(NewPartitioner(c.name, c.locale))
		keys := strings.Split(c.keys, " ")
		for i := 1; i < len(keys); i++ {
			if must(p.Token(keys[i-1])).Compare(must(p.Token(keys[i]))) >= 0 {
				t.Errorf("%s: %q does not sort before %q", p, keys[i-1], keys[i])
			}
		}
	}
}

func TestOrderOfNumbers(t *testing.T) {
	for name, text := range map[string]string{
		Murmur3: "-9223372036854775808 -1 0 1 9223372036854775807",
		Random:  "0 9 10 18446744073709551615 18446744073709551616 170141183460469231731687303715884105728",
	} {
		p := named(name)
		var tokens []Token
		for field := range strings.FieldsSeq(text) {
			tokens = append(tokens, must(p.ParseToken(field)))
		}
		if !slices.IsSortedFunc(tokens, Token.Compare) || must(p.Token("")).Compare(tokens[0]) > 0 {
			t.Errorf("%s: %v is not sorted, after the empty key", name, tokens)
		}
	}
}

// Saved tokens would come to mean other keys if an update of the collation library changed this.
func TestCollationTablesArePinned(t *testing.T) {
	p := named(Collating)
	if got, want := p.String(), "collating (en_US, CLDR 23, Unicode 6.2.0)"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			if got := must(p.Token("a")).String(); got != "15ef00000020000002" {
				t.Errorf("the token of a is %s", got)
			}
		})
	}
	group.Wait()
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want one with %q", err, want)
	}
}

func TestBadPartitioners(t *testing.T) {
	for _, c := range [][3]string{
		{"md5", "", "they are murmur3, random, byte-ordered, order-preserving, collating"},
		{"", "", "is not a partitioner"},
		{"Murmur3", "en_US", "takes no locale"},
		{Collating, "english!", "is not a locale"},
	} {
		_, err := NewPartitioner(c[0], c[1])
		wantError(t, err, c[2])
	}
}

func TestBadKeysAndTokens(t *testing.T) {
	for _, name := range []string{OrderPreserving, Collating} {
		_, err := named(name).Token("a\xff")
		wantError(t, err, "is not UTF-8")
	}
	for _, c := range [][3]string{
		{Murmur3, "9223372036854775808", "from -2^63 to 2^63-1"},
		{Murmur3, "", "whole number"},
		{Murmur3, "1e3", "whole number"},
		{Random, "-1", "from 0 to 2^127"},
		{Random, "170141183460469231731687303715884105729", "from 0 to 2^127"},
		{Random, "1_000", "whole number"},
		{Random, strings.Repeat("9", 5000), "over the limit"},
		{ByteOrdered, "reach", "in hex"},
		{OrderPreserving, "\xff", "is not UTF-8"},
	} {
		_, err := named(c[0]).ParseToken(c[1])
		wantError(t, err, c[2])
	}
	if got := must(named(ByteOrdered).ParseToken("ABC")).String(); got != "0abc" {
		t.Errorf("ABC was read as %s, want 0abc", got)
	}
}

func FuzzParseToken(f *testing.F) {
	for _, seed := range []string{"", "0", "-0", "+7", "-9223372036854775808", "170141183460469231731687303715884105728", "abc", "江枫😀", "\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range every {
			p := named(name)
			if token, err := p.ParseToken(text); err == nil {
				roundTrip(t, p, token)
			}
			if token, err := p.Token(text); err == nil && text != "" && len(text) < 20 {
				roundTrip(t, p, token)
			}
		}
	})
}

func roundTrip(t *testing.T, p *Partitioner, token Token) {
	t.Helper()
	if again, err := p.ParseToken(token.String()); err != nil || again != token {
		t.Errorf("%s: %q was read back as %q, %v", p, token, again, err)
	}
}

func TestRandomTokensCanBeSaved(t *testing.T) {
	forEach(t, every, func(t *testing.T, p *Partitioner) {
		seen := map[Token]bool{}
		for range 100 {
			token := p.randomToken()
			roundTrip(t, p, token)
			seen[token] = true
		}
		if len(seen) != 100 {
			t.Errorf("%d of 100 tokens were distinct", len(seen))
		}
	})
}
