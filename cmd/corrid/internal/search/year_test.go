package search

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
)

// datedLog returns the path of a log that was last written to at 10:00 UTC on 1 June 2021.
func datedLog(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(logs(t, "a.log", text), "a.log")
	must(t, os.Chtimes(path, time.Time{}, time.Date(2021, 6, 1, 10, 0, 0, 0, time.UTC)))
	return path
}

func TestALogOfAWholeYearStaysInOrder(t *testing.T) {
	records, report := run(t, Query{}, datedLog(t, "Jun  1 15:00:00 n pay: "+id+"\nJun  1 09:00:00 n pay: "+id))
	wantPlaces(t, records, "a.log:1 a.log:2")
	wantSummary(t, report, "1 time just after the file's date, so put a year back (--tz")
}

func TestALogFromEastOfUTCKeepsItsYearWithItsZone(t *testing.T) {
	records, report := run(t, Query{Format: record.Options{Zone: time.FixedZone("+09:00", 9*3600)}}, datedLog(t, "Jun  1 19:00:00 n pay: "+id))
	if records[0].Time.Year() != 2021 || strings.Contains(Summary(&report), "a year back") {
		t.Errorf("%v: %s", records[0].Time, Summary(&report))
	}
}

func TestTheYearOfStandardInput(t *testing.T) {
	file, err := os.Open(datedLog(t, "Jun  1 09:00:00 n pay: "+id))
	must(t, err)
	defer file.Close()
	if records, _ := runOn(t, Query{}, piped(file)); records[0].Time.Year() != 2021 {
		t.Errorf("redirected from a file of 2021: %v", records[0].Time)
	}
}
