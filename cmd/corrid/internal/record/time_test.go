package record_test

import (
	"testing"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
)

var times = []struct {
	text, want string
	assumed    record.Assumption
}{
	{"2026-03-01T13:00:00.12+01:00", "2026-03-01T12:00:00.12Z", 0},
	{"2026-03-01T06:30:00-0530", "2026-03-01T12:00:00Z", 0},
	{"2026-03-01 14:00:00.5+02", "2026-03-01T12:00:00.5Z", 0},
	{"2026-03-01 13:00:00 +0100 CET m=+0.1", "2026-03-01T12:00:00Z", 0},
	{"2026-03-01 04:00:00 PST", "2026-03-01T12:00:00Z", 0},
	{"2026-03-01t12:00:00.1234567891z", "2026-03-01T12:00:00.123456789Z", 0},
	{"20260301T120000Z", "2026-03-01T12:00:00Z", 0},
	{"2026-03-01 12:00:00,120", "2026-03-01T12:00:00.12Z", record.NoZone},
	{"2026/3/1 12:00", "2026-03-01T12:00:00Z", record.NoZone},
	{"Sun, 01 Mar 2026 12:00:00 GMT", "2026-03-01T12:00:00Z", 0},
	{"01-MAR-26 12:00:00", "2026-03-01T12:00:00Z", record.NoZone},
	{"March 1, 2026 12:05:00 AM", "2026-03-01T00:05:00Z", record.NoZone},
	{"Sun Mar 01 12:00:00.12 2025", "2025-03-01T12:00:00.12Z", record.NoZone},
	{"Sun Mar  1 12:00:00 UTC 2025", "2025-03-01T12:00:00Z", 0},
	{"01.03.2026 12:00:00", "2026-03-01T12:00:00Z", record.NoZone},
	{"13/03/2026 12:00:00", "2026-03-13T12:00:00Z", record.NoZone},
	{"3/13/2026 1:00:00 PM", "2026-03-13T13:00:00Z", record.NoZone},
	{"01/03/2026 12:00:00", "", record.NoDateOrder},

	// The file was written on 1 June 2026.
	{"Mar  1 12:00:00", "2026-03-01T12:00:00Z", record.NoZone | record.NoYear},
	{"Dec 31 23:59:59", "2025-12-31T23:59:59Z", record.NoZone | record.NoYear},
	{"Feb 29 12:00:00", "2024-02-29T12:00:00Z", record.NoZone | record.NoYear},
	{"Jun  1 00:00:00", "2026-06-01T00:00:00Z", record.NoZone | record.NoYear},
	{"Jun  1 02:00:00", "2025-06-01T02:00:00Z", record.NoZone | record.NoYear | record.YearBack},
	{"0602 00:00:00.5", "2025-06-02T00:00:00.5Z", record.NoZone | record.NoYear},

	{"1772366400", "2026-03-01T12:00:00Z", 0},
	{"1772366400.123456789", "2026-03-01T12:00:00.123456789Z", 0},
	{"1.77236640012e9", "2026-03-01T12:00:00.12Z", 0},
	{"1772366400120.5", "2026-03-01T12:00:00.1205Z", 0},
	{"1772366400120001", "2026-03-01T12:00:00.120001Z", 0},
	{"1772366400120000001", "2026-03-01T12:00:00.120000001Z", 0},
	{"999999999000", "2001-09-09T01:46:39Z", 0},

	{"", "", 0},
	{"0", "", 0},
	{"20260301", "", 0},
	{"2026-02-30 12:00:00", "", 0},
	{"2026-13-01 12:00:00", "", 0},
	{"2026-03-01 25:00:00", "", 0},
	{"0001-01-01T00:00:00Z", "", 0},
	{"9999-12-31T23:00:00-05:00", "", 0},
}

func format(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339Nano)
}

func TestTimes(t *testing.T) {
	for _, c := range times {
		if got, assumed := calendar.Parse(c.text); format(got) != c.want || assumed != c.assumed {
			t.Errorf("Parse(%q) = %q assuming %b, want %q assuming %b", c.text, format(got), assumed, c.want, c.assumed)
		}
	}
}

func TestTimesWithAZoneAndADateOrder(t *testing.T) {
	for _, c := range []struct {
		zone       string
		order      record.DateOrder
		text, want string
	}{
		{"Europe/Paris", record.DayFirst, "01/07/2026 12:00:00", "2026-07-01T10:00:00Z"},
		{"Europe/Paris", record.MonthFirst, "01/07/2026 12:00:00", "2026-01-07T11:00:00Z"},
		{"Europe/Paris", 0, "2026-03-01T12:00:00Z", "2026-03-01T12:00:00Z"},
		{"Asia/Kolkata", 0, "2026-03-01 17:30:00", "2026-03-01T12:00:00Z"},
		{"Europe/Paris", 0, "Jun  1 02:00:00", "2026-06-01T00:00:00Z"},
		{"UTC", 0, "Jun  1 02:00:00", "2025-06-01T02:00:00Z"},
	} {
		zone, err := time.LoadLocation(c.zone)
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := (record.Calendar{Zone: zone, Order: c.order, Written: calendar.Written}).Parse(c.text); format(got) != c.want {
			t.Errorf("%q in %s = %q, want %q", c.text, c.zone, format(got), c.want)
		}
	}
}

// FuzzTime holds that any time that is read can be printed and read back, and
// that the spellings read what the time package writes.
func FuzzTime(f *testing.F) {
	for _, c := range times {
		f.Add(c.text, uint32(1772366400), int8(4))
	}
	f.Fuzz(func(t *testing.T, text string, seconds uint32, quarterHours int8) {
		if got, _ := calendar.Parse(text); !got.IsZero() {
			if again, _ := calendar.Parse(format(got)); !again.Equal(got) {
				t.Errorf("%q gives %v, which reads back as %v", text, got, again)
			}
		}
		want := time.Unix(int64(seconds), 0).In(time.FixedZone("", int(quarterHours)%56*900))
		for _, layout := range []string{time.RFC1123Z, "02/Jan/2006:15:04:05 -0700", "2006-01-02 3:04:05 PM -07:00", "20060102T150405Z0700"} {
			if got, _ := calendar.Parse(want.Format(layout)); !got.Equal(want) {
				t.Errorf("%q reads as %v", want.Format(layout), got)
			}
		}
	})
}
