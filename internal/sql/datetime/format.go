package datetime

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/inari/inari/internal/sql/sqlerr"
)

// Format writes t as clocks in its zone read it. Its errors are of type *sqlerr.Error.
func (p Pattern) Format(t time.Time) (string, error) {
	var out strings.Builder
	for _, token := range p {
		switch zone := t.Location().String(); {
		case token.Literal:
			out.WriteString(token.Text)
		case token.Text[0] == 'z' && zone != "UTC" && zone[0] != '+' && zone[0] != '-':
			// Java takes these from a locale's data.
			return "", sqlerr.Unsupported.New("The name of the time zone %s, which the letter z asks for, is not supported by the embedded engine.", zone)
		case token.Text[0] == 'y':
			out.WriteString(p.year(t.Year(), len(token.Text)))
		default:
			out.WriteString(field(t, token.Text[0], len(token.Text)))
		}
	}
	return out.String(), nil
}

func (p Pattern) year(year, width int) string {
	if year < 1 && p.has('G') {
		year = 1 - year
	}
	digits := padded(max(year, -year), width)
	switch {
	case width == 2:
		return digits[len(digits)-2:]
	case year < 0:
		return "-" + digits
	case width >= 4 && len(digits) > width:
		return "+" + digits
	}
	return digits
}

func padded(n, width int) string {
	digits := strconv.Itoa(n)
	return "000000000"[:max(width-len(digits), 0)] + digits
}

// field writes n of one letter.
func field(t time.Time, letter byte, n int) string {
	name := func(full, short string) string {
		if n == 4 {
			return full
		}
		return short
	}
	_, offset := t.Zone()
	switch letter {
	case 'G':
		if t.Year() < 1 {
			return name("Before Christ", "BC")
		}
		return name("Anno Domini", "AD")
	case 'M', 'L':
		if n > 2 {
			return name(t.Month().String(), t.Month().String()[:3])
		}
		return padded(int(t.Month()), n)
	case 'Q', 'q':
		quarter := (int(t.Month()) + 2) / 3
		if n > 2 {
			return name([...]string{"1st", "2nd", "3rd", "4th"}[quarter-1]+" quarter", "Q"+strconv.Itoa(quarter))
		}
		return padded(quarter, n)
	case 'E':
		return name(t.Weekday().String(), t.Weekday().String()[:3])
	case 'a':
		return t.Format("PM")
	case 'S':
		return padded(t.Nanosecond(), 9)[:n]
	case 'z':
		if t.Location().String() == "UTC" {
			return name("Coordinated Universal Time", "UTC")
		}
		return ZoneID(t.Location())
	case 'V':
		return ZoneID(t.Location())
	case 'O', 'X', 'x', 'Z':
		return offsetText(offset, letter, n)
	case '[', ']':
		return ""
	}
	hour := t.Hour()
	numbers := [...]int{t.YearDay(), t.Day(), (t.Day()-1)%7 + 1, hour, (hour+23)%24 + 1, hour % 12, (hour+11)%12 + 1, t.Minute(), t.Second()}
	return padded(numbers[strings.IndexByte("DdFHkKhms", letter)], n)
}

// offsetStyle says how letters spell an offset: as that many X would, and with what text for none.
func offsetStyle(letter byte, n int) (width int, zero string) {
	switch {
	case letter == 'Z' && n < 4:
		return 2, "+0000"
	case letter == 'x':
		return n, [...]string{"+00", "+0000", "+00:00", "+0000", "+00:00"}[n-1]
	}
	return n, "Z"
}

func offsetText(offset int, letter byte, n int) string {
	sign, size := "+", max(offset, -offset)
	if offset < 0 {
		sign = "-"
	}
	hours, minutes, seconds := size/3600, size/60%60, size%60
	width, zero := offsetStyle(letter, n)
	text, colon := fmt.Sprintf("%s%02d", sign, hours), ""
	if letter == 'O' || letter == 'Z' && n == 4 {
		text, colon, zero = "GMT"+sign+padded(hours, min(n, 2)), ":", "GMT"
	} else if width == 3 || width == 5 {
		colon = ":"
	}
	if offset == 0 {
		return zero
	}
	withSeconds := seconds > 0 && (width > 3 || letter == 'O')
	if width > 1 || minutes > 0 || withSeconds {
		text += colon + padded(minutes, 2)
	}
	if withSeconds {
		text += colon + padded(seconds, 2)
	}
	return text
}
