package main

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
)

func TestParseBound(t *testing.T) {
	// It is already the 2nd in Tokyo.
	c := record.Calendar{Zone: time.FixedZone("JST", 9*3600), Written: time.Date(2026, 3, 1, 20, 0, 0, 0, time.UTC)}
	for text, want := range map[string]string{
		"90m": "2026-03-01T18:30:00Z", "2d": "2026-02-27T20:00:00Z", "1d12h": "2026-02-28T08:00:00Z",
		"13:52": "2026-03-02T04:52:00Z", "4:05:06.5": "2026-03-01T19:05:06.5Z", "1:52pm": "2026-03-02T04:52:00Z",
		"2026-02-27": "2026-02-26T15:00:00Z", "2026-03-01T12:00Z": "2026-03-01T12:00:00Z", "1772366400": "2026-03-01T12:00:00Z",
		"Mar 2 23:00": "2026-03-02T14:00:00Z",
		"25:30":       "", "13:61": "", "1352": "", "yesterday": "", "2026-03-01 12:00 tomorrow": "", "2days": "", "2026-02-30": "",
	} {
		got, err := parseBound(c, text)
		if (err != nil) != (want == "") || err == nil && got.UTC().Format(time.RFC3339Nano) != want {
			t.Errorf("%q is %v, %v; want %q", text, got, err, want)
		}
	}
}

func TestParseZone(t *testing.T) {
	for text, want := range map[string]string{"-05:30": "-05:30", "+02": "+02:00", "UTC+0945": "+09:45", "Asia/Tokyo": "+09:00"} {
		if zone, err := parseZone(text); err != nil || time.Now().In(zone).Format("-07:00") != want {
			t.Errorf("%q is %v, %v; want %s", text, zone, err, want)
		}
	}
}

func TestAWrongFormatFlagShowsARightOne(t *testing.T) {
	for flag, want := range map[string]string{
		`--pattern=(?P<id>`:          examplePattern,
		`--pattern=(\d+)`:            examplePattern,
		`--pattern=(?P<staus>\d+)`:   `"staus" is none of time, level, id`,
		`--pattern=job (?P<id>\w+)`:  "matches no record",
		`--duration-unit=fortnights`: "ns, us, ms or s",
	} {
		var out strings.Builder
		root := newRootCommand()
		root.SetArgs([]string{"list", flag, "-"})
		root.SetIn(strings.NewReader("2026-03-01 12:00:00 paid request_id=order-12\n"))
		root.SetOut(&out)
		root.SetErr(&out)
		if code := execute(context.Background(), root); code != 2 || !strings.Contains(out.String(), want) {
			t.Errorf("%s gives exit code %d and %q, want 2 and %q", flag, code, &out, want)
		}
	}
}
