package ring

import (
	"cmp"
	"crypto/md5"
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"
)

// The names of the partitioners.
const (
	Murmur3         = "murmur3"          // hashes; tokens are signed 64-bit numbers
	Random          = "random"           // hashes with MD5; tokens are numbers from 0 to 2^127
	ByteOrdered     = "byte-ordered"     // keeps the order of a key's bytes; tokens are hex
	OrderPreserving = "order-preserving" // keeps the order of Java strings; tokens are the keys themselves
	Collating       = "collating"        // keeps a locale's dictionary order; tokens are hex
)

const (
	defaultLocale = "en_US"
	maxTokenText  = 4096
)

var (
	names     = []string{murmur3: Murmur3, random: Random, byteOrdered: ByteOrdered, orderPreserving: OrderPreserving, collating: Collating}
	maxRandom = new(big.Int).Lsh(big.NewInt(1), 127)
)

// A Partitioner turns keys into tokens. It may be used by many goroutines at once.
type Partitioner struct {
	kind      kind
	locale    language.Tag
	collators sync.Pool // a Collator keeps state between calls
}

// NewPartitioner returns the partitioner of that name, in any letter case. Only [Collating] takes
// a locale, such as sv_SE; an empty one means en_US.
func NewPartitioner(name, locale string) (*Partitioner, error) {
	i := slices.Index(names, strings.ToLower(name))
	if i <= 0 {
		return nil, fmt.Errorf("%q is not a partitioner; they are %s", name, strings.Join(names[1:], ", "))
	}
	p := &Partitioner{kind: kind(i)}
	if p.kind != collating {
		if locale != "" {
			return nil, fmt.Errorf("the %s partitioner takes no locale; only %s does", p.Name(), Collating)
		}
		return p, nil
	}
	var err error
	if p.locale, err = language.Parse(cmp.Or(locale, defaultLocale)); err != nil {
		return nil, fmt.Errorf("%q is not a locale such as %s", locale, defaultLocale)
	}
	p.collators.New = func() any { return collate.New(p.locale) }
	return p, nil
}

// Name returns the partitioner's name, such as [Murmur3].
func (p *Partitioner) Name() string { return names[p.kind] }

// Locale returns the locale of a collating partitioner, and "" for the others.
func (p *Partitioner) Locale() string {
	if p.kind != collating {
		return ""
	}
	return strings.ReplaceAll(p.locale.String(), "-", "_")
}

// String names all that decides a key's token, down to the version of the collation tables.
// Partitioners whose strings are equal agree on every key.
func (p *Partitioner) String() string {
	if p.kind != collating {
		return p.Name()
	}
	return fmt.Sprintf("%s (%s, CLDR %s, Unicode %s)", Collating, p.Locale(), collate.CLDRVersion, collate.UnicodeVersion)
}

// Ordered reports whether tokens are in the order of their keys.
func (p *Partitioner) Ordered() bool { return p.kind != murmur3 && p.kind != random }

// Token returns a key's token. The empty key has the lowest. It fails only if the partitioner
// is [OrderPreserving] or [Collating], and the key is not UTF-8.
func (p *Partitioner) Token(key string) (Token, error) {
	switch {
	case p.kind == murmur3:
		return murmur3Token(key), nil
	case p.kind == random:
		return md5Token(key), nil
	case p.kind == byteOrdered || key == "":
		return bytesToken(p.kind, key), nil
	case !utf8.ValidString(key):
		return Token{}, fmt.Errorf("%.64q is not UTF-8, which the %s partitioner needs", key, p.Name())
	case p.kind == orderPreserving:
		return stringToken(key), nil
	}
	collator := p.collators.Get().(*collate.Collator)
	defer p.collators.Put(collator)
	return bytesToken(collating, string(collator.KeyFromString(new(collate.Buffer), key))), nil
}

func murmur3Token(key string) Token {
	if key == "" {
		return int64Token(math.MinInt64)
	}
	hash := hashMurmur3(key)
	if hash == math.MinInt64 { // which is the empty key's alone
		hash = math.MaxInt64
	}
	return int64Token(hash)
}

// md5Token is the absolute value of the digest, read as a signed number.
func md5Token(key string) Token {
	if key == "" {
		return bigToken(big.NewInt(-1))
	}
	digest := md5.Sum([]byte(key))
	n := new(big.Int).SetBytes(digest[:])
	if n.Cmp(maxRandom) > 0 {
		n.Sub(new(big.Int).Lsh(maxRandom, 1), n)
	}
	return bigToken(n)
}

// ParseToken reads a token that a node may hold, as [Token.String] writes it.
func (p *Partitioner) ParseToken(text string) (Token, error) {
	if len(text) > maxTokenText {
		return Token{}, fmt.Errorf("a token of %d bytes is over the limit of %d", len(text), maxTokenText)
	}
	refuse := func(want string) (Token, error) {
		return Token{}, fmt.Errorf("%.64q is not a token of the %s partitioner, which is %s", text, p.Name(), want)
	}
	switch p.kind {
	case murmur3:
		n, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return refuse("a whole number from -2^63 to 2^63-1")
		}
		return int64Token(n), nil
	case random:
		n, ok := new(big.Int).SetString(text, 10)
		if !ok || n.Sign() < 0 || n.Cmp(maxRandom) > 0 {
			return refuse("a whole number from 0 to 2^127")
		}
		return bigToken(n), nil
	case orderPreserving:
		return p.Token(text)
	default:
		b, err := hex.DecodeString(strings.Repeat("0", len(text)%2) + text)
		if err != nil {
			return refuse("written in hex")
		}
		return bytesToken(p.kind, string(b)), nil
	}
}
