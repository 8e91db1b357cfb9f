package datetime

import (
	"reflect"
	"testing"
	"time"
)

func TestZones(t *testing.T) {
	for name, want := range map[string]string{"Asia/Tokyo": "Asia/Tokyo", "GMT+9": "+09:00", "-0330": "-03:30", "PST": "America/Los_Angeles", "Z": "UTC"} {
		if zone, err := ParseZone(name); err != nil || zone.String() != want {
			t.Errorf("%s is %v, %v; want %s", name, zone, err, want)
		}
	}
	for _, name := range []string{"", "Local", "Mars/Base", "+19:00", "+01:60", "../etc/passwd", "asia/tokyo"} {
		if _, err := ParseZone(name); !errZone.Has(err) {
			t.Errorf("%q: %v", name, err)
		}
	}
}

func TestAReadingThatIsSkippedOrRepeatedFollowsJava(t *testing.T) {
	zone, err := ParseZone("America/New_York")
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		"2024-03-10 02:30:00": "2024-03-10 07:30:00", "2024-03-10 03:00:00": "2024-03-10 07:00:00",
		"2024-11-03 01:30:00": "2024-11-03 05:30:00", "2024-11-03 02:00:00": "2024-11-03 07:00:00",
	} {
		wall, _, ok := ParseTimestamp(text)
		if got := Instant(wall, zone).Format(time.DateTime); !ok || got != want {
			t.Errorf("%s is %s UTC, want %s", text, got, want)
		}
	}
}

func TestPatternsSplitIntoLettersAndText(t *testing.T) {
	want := Pattern{{"yyyy", false}, {"年", true}, {"T'[", true}, {"[", false}, {"H", false}, {"mm", false}, {"]", false}}
	if got, err := Compile("yyyy年'T''['[Hmm", true); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	for _, pattern := range []string{"yyyy]", "YYYY", "MMMMM", "'open"} {
		if got, err := Compile(pattern, false); err == nil {
			t.Errorf("%s gave %v", pattern, got)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"2024-02-29", " 2024-3-5T1:2:3.5 Asia/Tokyo", "-0044", "yyyy-MM-dd'T'", "GMT+1:30"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if wall, _, ok := ParseTimestamp(text); ok {
			if days, ok := ParseDate(text); !ok || days != Days(wall) {
				t.Fatalf("%q is the timestamp %v, but day %d, %v", text, wall, days, ok)
			}
		}
		if zone, err := ParseZone(text); err == nil {
			FixedOffset(zone)
		}
	})
}

func FuzzPattern(f *testing.F) {
	f.Add("yyyy-MM-dd[ HH:mm[:ss.SSS]]XXX", "2024-02-29 01:02Z")
	f.Add("yyMMMdhha VV", "24feb911PM Asia/Tokyo")
	f.Fuzz(func(t *testing.T, pattern, text string) {
		if p, err := Compile(pattern, false); err == nil {
			if _, err := p.Format(time.Unix(int64(len(text))<<33-1<<36, 5000).UTC()); err != nil {
				t.Error(err)
			}
		}
		if p, err := Compile(pattern, true); err == nil {
			if wall, _, _, ok := p.Read(text); ok && max(wall.Year(), -wall.Year()) > maxYear {
				t.Errorf("read %v", wall)
			}
		}
	})
}
