// Package datetime reads time zones, and reads and writes dates and timestamps, by Spark's rules.
package datetime

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"time"
	_ "time/tzdata" // answers must not depend on the host having a zone database

	"github.com/inari/inari/internal/sql/sqlerr"
)

var (
	errZone = sqlerr.Class{Name: "INVALID_TIMEZONE", State: "22009"}

	offsetForm = regexp.MustCompile(`^(?:UTC|GMT|UT)?([+-])(?:(\d\d?)(?::(\d\d?)(?::(\d\d))?)?|(\d\d)(\d\d)(\d\d)?)$`)
	regionForm = regexp.MustCompile(`^[A-Z][A-Za-z0-9_+-]*(/[A-Za-z0-9_+-]+)*$`)
)

// shortZones are the abbreviations that Java, and so Spark, accepts.
var shortZones = map[string]string{
	"Z": "UTC", "UT": "UTC", "GMT": "UTC", "Etc/UTC": "UTC", "Etc/GMT": "UTC",
	"EST": "-05:00", "MST": "-07:00", "HST": "-10:00",
	"ACT": "Australia/Darwin", "AET": "Australia/Sydney", "AGT": "America/Argentina/Buenos_Aires",
	"ART": "Africa/Cairo", "AST": "America/Anchorage", "BET": "America/Sao_Paulo", "BST": "Asia/Dhaka",
	"CAT": "Africa/Harare", "CNT": "America/St_Johns", "CST": "America/Chicago", "CTT": "Asia/Shanghai",
	"EAT": "Africa/Addis_Ababa", "ECT": "Europe/Paris", "IET": "America/Indiana/Indianapolis",
	"IST": "Asia/Kolkata", "JST": "Asia/Tokyo", "MIT": "Pacific/Apia", "NET": "Asia/Yerevan",
	"NST": "Pacific/Auckland", "PLT": "Asia/Karachi", "PNT": "America/Phoenix",
	"PRT": "America/Puerto_Rico", "PST": "America/Los_Angeles", "SST": "Pacific/Guadalcanal",
	"VST": "Asia/Ho_Chi_Minh",
}

const maxOffset = 18 * 60 * 60

// ParseZone reads a region such as "Asia/Tokyo", or an offset such as "+09:00" or "GMT+9".
func ParseZone(name string) (*time.Location, error) {
	id := cmp.Or(shortZones[name], name)
	if m := offsetForm.FindStringSubmatch(id); m != nil {
		hours, minutes, seconds := number(m[2]+m[5]), number(m[3]+m[6]), number(m[4]+m[7])
		if offset := hours*3600 + minutes*60 + seconds; offset <= maxOffset && minutes < 60 && seconds < 60 {
			label := fmt.Sprintf("%s%02d:%02d", m[1], hours, minutes)
			if m[1] == "-" {
				offset = -offset
			}
			return time.FixedZone(label, offset), nil
		}
	} else if id != "Local" && regionForm.MatchString(id) {
		if zone, err := time.LoadLocation(id); err == nil {
			return zone, nil
		}
	}
	return nil, errZone.New("The time zone %q is invalid. Use a region such as 'America/Los_Angeles' or an offset such as '+08:00'.", name)
}

// ZoneID returns a name that ParseZone reads back as zone. The zone's own name leaves out the
// seconds of an offset, which Arrow's types and older Java clients cannot take.
func ZoneID(zone *time.Location) string {
	if offset, fixed := FixedOffset(zone); fixed && offset%time.Minute != 0 {
		return fmt.Sprintf("%s:%02d", zone, offset.Abs()%time.Minute/time.Second)
	}
	return zone.String()
}

// FixedOffset returns the offset from UTC of a zone from ParseZone that never changes it.
func FixedOffset(zone *time.Location) (offset time.Duration, fixed bool) {
	name := zone.String()
	_, seconds := time.Unix(0, 0).In(zone).Zone()
	return time.Duration(seconds) * time.Second, name == "UTC" || name[0] == '+' || name[0] == '-'
}

// number reads digits that a pattern has matched; none is zero.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
