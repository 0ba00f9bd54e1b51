package search

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/follow"
	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/source"
)

func TestTimesWithNoZoneAreLocalIfThatFitsTheFilesDate(t *testing.T) {
	defer func(was *time.Location) { time.Local = was }(time.Local)
	time.Local = time.FixedZone("west", -5*3600)
	written := time.Date(2026, 3, 1, 17, 0, 5, 0, time.UTC)
	filler := strings.Repeat("2026-03-01 09:00:00 INFO other\n", 10_000)
	local := "2026-03-01 08:00:00 INFO " + id + "\n" + filler + "2026-03-01 12:00:00 ERROR last\n\tat main\n"
	for name, c := range map[string]struct {
		content string
		zone    *time.Location
		hour    int
	}{
		"local":          {local, nil, 13},
		"local, gzipped": {gzipped(t, local), nil, 13},
		"local, in tar":  {tarred(t, "a.log", local), nil, 13},
		"UTC":            {strings.Replace(local, "12:00", "17:00", 1), nil, 8},
		"neither":        {strings.Replace(local, "12:00", "10:00", 1), nil, 8},
		"--tz":           {local, time.UTC, 8},
	} {
		path := filepath.Join(logs(t, "a.log", c.content), "a.log")
		must(t, os.Chtimes(path, written, written))
		records, report := run(t, Query{Format: record.Options{Zone: c.zone}}, path)
		if len(records) != 1 || records[0].Time.UTC().Hour() != c.hour || (report.LocalZone == 1) != (c.hour == 13) {
			t.Errorf("%s: %+v, %s", name, records, Summary(&report))
		}
		if all, _ := everyRecord(t, piped(nil, path)); c.zone == nil && all[0].Time.UTC().Hour() != c.hour {
			t.Errorf("%s: reading every record gives %v", name, all[0].Time)
		}
		if name == "local, in tar" { // which cannot be followed
			continue
		}
		stdin, err := os.Open(path)
		must(t, err)
		var hours []int
		_, err = prepare(t, Query{Format: record.Options{Zone: c.zone}}).Follow(t.Context(), follow.New([]string{source.Stdin}, stdin), func(u Update) error {
			for r := range u.Records {
				hours = append(hours, r.Time.UTC().Hour())
			}
			return nil
		})
		if must(t, errors.Join(err, stdin.Close())); len(hours) != 1 || hours[0] != c.hour {
			t.Errorf("%s: following it as standard input gives the hours %v", name, hours)
		}
	}
}
