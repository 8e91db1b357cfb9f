package datetime

import (
	"slices"
	"strings"

	"github.com/inari/inari/internal/sql/sqlerr"
)

var (
	errPattern   = sqlerr.Class{Name: "INVALID_DATETIME_PATTERN", State: "22007"}
	errOldLetter = sqlerr.Class{Name: "INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_PATTERN_RECOGNITION", State: "42K0B"}
)

// Token is one piece of a Java date pattern: a run of one letter such as "yyyy", a bracket
// around an optional part, or literal text.
type Token struct {
	Text    string
	Literal bool
}

// Pattern is a Java date pattern that Spark accepts.
type Pattern []Token

// longestRun is how often each letter may stand.
var longestRun = map[byte]int{
	'G': 4, 'y': 6, 'D': 3, 'M': 4, 'L': 4, 'd': 2, 'Q': 4, 'q': 4, 'E': 4, 'F': 1, 'a': 1, 'h': 2, 'K': 2, 'k': 2, 'H': 2, 'm': 2, 's': 2,
	'S': 9, 'V': 2, 'z': 4, 'O': 4, 'X': 5, 'x': 5, 'Z': 5,
}

// Compile splits a pattern such as "yyyy-MM-dd'T'HH", for writing or else for reading. Its errors are of type *sqlerr.Error.
func Compile(pattern string, reading bool) (p Pattern, err error) {
	optional := 0
	for rest := pattern; rest != ""; {
		c, length := rest[0], 1
		switch {
		case c == '\'':
			var text string
			if text, length = quoted(rest); length < 0 {
				return nil, errPattern.New("The date pattern '%s' has an unclosed quote.", pattern)
			}
			p = append(p, Token{text, true})
		case c == '[':
			p, optional = append(p, Token{Text: "["}), optional+1
		case c == ']' && optional > 0:
			p, optional = append(p, Token{Text: "]"}), optional-1
		case strings.IndexByte("]{}#", c) >= 0:
			return nil, errOldLetter.New("In the date pattern '%s', the character %c needs quotes.", pattern, c)
		case c|0x20 >= 'a' && c|0x20 <= 'z':
			length = len(rest) - len(strings.TrimLeft(rest, rest[:1]))
			if err := checkLetters(rest[:length], pattern, reading); err != nil {
				return nil, err
			}
			p = append(p, Token{Text: rest[:length]})
		default:
			for length < len(rest) && rest[length]&0xc0 == 0x80 {
				length++
			}
			p = append(p, Token{rest[:length], true})
		}
		rest = rest[length:]
	}
	for range optional {
		p = append(p, Token{Text: "]"})
	}
	return p, nil
}

// quoted reads the text in the quotes that start pattern. Its length is negative if they do not close.
func quoted(pattern string) (text string, length int) {
	for length = 1; length < len(pattern); length++ {
		if strings.HasPrefix(pattern[length:], "''") {
			length++
		} else if pattern[length] == '\'' {
			if length == 1 {
				return "'", 2
			}
			return strings.ReplaceAll(pattern[1:length], "''", "'"), length + 1
		}
	}
	return "", -1
}

func checkLetters(letters, pattern string, reading bool) error {
	letter := letters[0]
	switch {
	case strings.IndexByte("YWwu", letter) >= 0:
		return errOldLetter.New("The date pattern '%s' counts in weeks, with %c, which Spark 3 and later do not. For the year write y; for a week use `weekofyear` or `extract`.", pattern, letter)
	case longestRun[letter] == 0, reading && (letter == 'Q' || letter == 'q'):
		return errPattern.New("The date pattern '%s' cannot have the letter %c.", pattern, letter)
	case len(letters) > longestRun[letter], letters == "V", letters == "OO", letters == "OOO", reading && (letter == 'E' || letter == 'F'):
		return errOldLetter.New("The date pattern '%s' cannot have %s, in Spark 3 and later.", pattern, letters)
	case reading && (letter == 'G' || letter == 'O' || letters == "ZZZZ"):
		return sqlerr.Unsupported.New("Reading the letters %s of the date pattern '%s' is not supported by the embedded engine.", letters, pattern)
	}
	return nil
}

func (p Pattern) has(letter byte) bool {
	return slices.ContainsFunc(p, func(token Token) bool { return !token.Literal && token.Text[0] == letter })
}
