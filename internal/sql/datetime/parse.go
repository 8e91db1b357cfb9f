package datetime

import (
	"cmp"
	"regexp"
	"time"
)

// The forms that Spark reads, as patterns that both Go and DuckDB understand.
const (
	// Blank is what Spark trims from around a value before it casts.
	Blank = `[\x00-\x20\x7f]*`
	// DateForm captures the year, month and day.
	DateForm = `(?s)^` + Blank + `([+-]?\d{4,7})(?:-(\d\d?)(?:-(\d\d?)(?:[ T].*)?)?)?` + Blank + `$`
	// TimeOnlyForm matches a time of day, which Spark puts on today's date.
	TimeOnlyForm = `^` + Blank + `(?:T\d|\d\d?:\d)`
)

// maxYear keeps timestamps within 64 bits of microseconds, and dates within DuckDB's range.
const maxYear = 290_000

var (
	dateForm = regexp.MustCompile(DateForm)
	// timestampForm captures the year, month, day, hour, minute, second, fraction and zone.
	timestampForm = regexp.MustCompile(`^` + Blank + `([+-]?\d{4,6})(?:-(\d\d?)(?:-(\d\d?)(?:[ T](\d\d?)(?::(\d\d?)` +
		`(?::(\d\d?)(?:\.(\d*))? *([A-Za-z+-][^\x00-\x20]*)?)?)?)?)?)?` + Blank + `$`)
)

// ParseDate returns the days from 1970 to the date in s.
func ParseDate(s string) (days int64, ok bool) {
	m := dateForm.FindStringSubmatch(s)
	if m == nil {
		return 0, false
	}
	wall, ok := wallClock(m[1], m[2], m[3], "", "", "")
	return Days(wall), ok
}

// ParseTimestamp returns the wall-clock reading in s, as a time in UTC, and the
// zone that s names, or nil.
func ParseTimestamp(s string) (wall time.Time, zone *time.Location, ok bool) {
	m := timestampForm.FindStringSubmatch(s)
	if m == nil {
		return time.Time{}, nil, false
	}
	wall, ok = wallClock(m[1], m[2], m[3], m[4], m[5], m[6])
	wall = wall.Add(time.Duration(number((m[7] + "000000")[:6])) * time.Microsecond)
	if m[8] != "" {
		var err error
		zone, err = ParseZone(m[8])
		ok = ok && err == nil
	}
	return wall, zone, ok
}

func wallClock(year, month, day, hour, minute, second string) (time.Time, bool) {
	y, mo, d := number(year), number(cmp.Or(month, "1")), number(cmp.Or(day, "1"))
	h, mi, s := number(hour), number(minute), number(second)
	t := time.Date(y, time.Month(mo), d, h, mi, s, 0, time.UTC)
	return t, int(t.Month()) == mo && t.Day() == d && h < 24 && mi < 60 && s < 60 && max(y, -y) <= maxYear
}

// Wall returns what clocks in zone read at an instant, as a time in UTC.
func Wall(instant time.Time, zone *time.Location) time.Time {
	_, offset := instant.In(zone).Zone()
	return instant.UTC().Add(time.Duration(offset) * time.Second)
}

// Instant returns when clocks in zone read wall. As in Java, a reading that occurs
// twice is the earlier, and one that is skipped takes the offset from before the gap.
func Instant(wall time.Time, zone *time.Location) time.Time {
	withOffsetAt := func(t time.Time) time.Time { return wall.Add(-Wall(t, zone).Sub(t)) }
	before, after := withOffsetAt(wall.AddDate(0, 0, -1)), withOffsetAt(wall.AddDate(0, 0, 1))
	if !Wall(before, zone).Equal(wall) && Wall(after, zone).Equal(wall) {
		return after
	}
	return before
}

// Days returns the days from 1970 to a wall-clock reading's date.
func Days(wall time.Time) int64 {
	return time.Date(wall.Year(), wall.Month(), wall.Day(), 0, 0, 0, 0, time.UTC).Unix() / (24 * 60 * 60)
}
