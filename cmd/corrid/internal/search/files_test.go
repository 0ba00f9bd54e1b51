package search

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/search/scan"
	"github.com/corrid/corrid/cmd/corrid/internal/source"
	"github.com/corrid/corrid/internal/testenv"
)

func TestEveryWayOfSavingALogGivesTheSameRecord(t *testing.T) {
	text := entry(1, "é")
	for name, content := range map[string]string{
		"plain":           text,
		"no line end":     strings.TrimSpace(text),
		"CRLF":            strings.ReplaceAll(text, "\n", "\r\n"),
		"BOM":             "\ufeff" + text,
		"tar.gz, padded":  gzipped(t, tarred(t, "a.log", text)) + strings.Repeat("\x00", 512),
		"binary after it": text + "\x00\x01\xff\xfe",
	} {
		for _, path := range []string{logs(t, "a.gz", content), "-"} {
			records, report := runOn(t, Query{}, piped(iotest.OneByteReader(strings.NewReader(content)), path))
			if len(records) != 1 || len(report.Problems) > 0 || records[0].Time.Second() != 1 || records[0].Raw+"\n" != text {
				t.Errorf("%s from %s: %+v, %v", name, path, records, report.Problems)
			}
		}
	}
}

func TestWhatCannotBeSearchedIsNamedAndTheRestIsFound(t *testing.T) {
	var long strings.Builder
	for i := range 20_000 {
		fmt.Fprintln(&long, "level=info n="+fmt.Sprint(i*i))
	}
	archive := gzipped(t, entry(2, "")+long.String()+entry(9, "lost"))
	dir := logs(t, "a.log", entry(1, ""), "cut.gz", archive[:len(archive)/2], "head.gz", archive[:3], "b.7z", "7z\xbc\xaf\x27\x1c...")
	must(t, os.Symlink("nowhere", filepath.Join(dir, "dangling")))
	broken := io.MultiReader(strings.NewReader(entry(3, "")), iotest.ErrReader(io.ErrClosedPipe))

	records, report := runOn(t, Query{}, piped(broken, dir, filepath.Join(dir, "missing"), "-"))
	wantPlaces(t, records, "a.log:1 cut.gz:1 -:1")
	wantSummary(t, report, "cut.gz: gzip data is cut short", "head.gz: gzip data is cut short", "b.7z: cannot read 7z",
		"dangling: no such file", "missing: no such file", "-: io: read/write on closed pipe")
}

func TestLongestLine(t *testing.T) {
	testenv.NotQuick(t)
	line := func(length int) string { return strings.Repeat("=", length-len(id)) + id + "\n" }
	records, report := runOn(t, Query{}, piped(strings.NewReader(line(record.MaxLine))))
	wantPlaces(t, records, "-:1")
	wantNoProblems(t, report)

	records, report = run(t, Query{}, logs(t, "a.log", entry(1, "")+line(record.MaxLine+1)+entry(2, "")))
	wantPlaces(t, records, "a.log:1 a.log:3")
	if wantSummary(t, report, "a.log: line 2 is longer than 64 MiB"); len(report.Problems) != 1 {
		t.Errorf("problems: %v", report.Problems)
	}
}

func TestARecordThatOutgrowsWhatAPipeKeepsIsSaidToBeClipped(t *testing.T) {
	text := "2026-03-01 12:00:00 ERROR dump\n" + strings.Repeat("  "+strings.Repeat("x", 1<<16)+"\n", 2*source.Lookback>>16) + "  " + id
	records, report := run(t, Query{}, logs(t, "a.log", text))
	if wantPlaces(t, records, "a.log:1"); report.Clipped != 0 {
		t.Error("a file's record was clipped")
	}
	records, report = runOn(t, Query{}, piped(strings.NewReader(text)))
	if wantSummary(t, report, "may lack lines"); len(records) != 1 || !strings.HasSuffix(records[0].Raw, id) {
		t.Errorf("found %s", places(records))
	}
}

// This holds at the real chunk size what package scan's test holds at small ones.
func TestRecordsAcrossChunkEdges(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	const hit = "2026-03-01 12:00:00 ERROR failed\n\tat " + id + "\n\tat main\n"
	var text strings.Builder
	var want []string
	for edge, line := 1, 1; edge <= 24; edge, line = edge+1, line+4 {
		filler := edge*scan.ChunkSize - text.Len() - random.IntN(len(hit))
		text.WriteString(`{"msg":"` + strings.Repeat("x", filler-len(`{"msg":""}`+"\n")) + `"}` + "\n" + hit)
		want = append(want, fmt.Sprintf("-:%d", line+1))
	}
	for _, path := range []string{logs(t, "-", text.String()), "-"} {
		records, _ := runOn(t, Query{}, piped(strings.NewReader(text.String()), path))
		wantPlaces(t, records, strings.Join(want, " "))
		for _, r := range records {
			if r.Raw+"\n" != hit {
				t.Errorf("line %d is %q", r.Line, r.Raw)
			}
		}
	}
}

func TestAMissingYearComesFromTheFile(t *testing.T) {
	dir := logs(t, "a.log", "Jan  1 00:00:01 n pay: "+id+"\nDec 31 23:59:59 n pay: "+id+"\n")
	written := time.Date(2021, 1, 2, 0, 0, 0, 0, time.UTC)
	must(t, os.Chtimes(filepath.Join(dir, "a.log"), written, written))
	records, report := run(t, Query{}, dir)
	if wantPlaces(t, records, "a.log:2 a.log:1"); records[0].Time.Year() != 2020 {
		t.Errorf("December is in %d, want 2020", records[0].Time.Year())
	}
	wantSummary(t, report, "2 times with no year", "assumed UTC")
}

// Bytes that were appended in another encoding cannot be found, so say how the file was read.
func TestSummaryCountsFilesReadAsUTF16(t *testing.T) {
	const text = "\xff\xfea\x00\n\x00" + id + "\n"
	_, report := run(t, Query{}, logs(t, "a.log", text, "b.gz", gzipped(t, text), "c.gz", gzipped(t, "a")))
	wantSummary(t, report, "2 files read as UTF-16 throughout")
}

func TestAMessageThatJournalctlLeftOutIsNamed(t *testing.T) {
	for _, text := range []string{
		journal(`"MESSAGE":null`),
		"{\n\t\"__REALTIME_TIMESTAMP\" : \"1772366400120000\",\n\t\"MESSAGE\" : null\n}\n",
		"Mar 01 12:00:00 node pay[7]: [112B blob data]\n",
	} {
		records, report := run(t, Query{}, logs(t, "a.log", text+entry(1, "")))
		if wantSummary(t, report, "a.log: journalctl left out", "--all"); len(records) != 1 {
			t.Errorf("found %s", places(records))
		}
		_, report = everyRecord(t, piped(strings.NewReader(text)))
		wantSummary(t, report, "--all")
	}
	_, report := run(t, Query{}, logs(t, "a.log", `{"MESSAGE":null}`))
	wantNoProblems(t, report)
}

// FuzzStored holds that no bytes crash a search or a reading of every record.
func FuzzStored(f *testing.F) {
	text := entry(1, "")
	for _, seed := range []string{tarred(f, "a", text), zipped(f, "a.gz", gzipped(f, text)), "time;message\n1;\"" + id + "\n\"\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, stored string) {
		hits, _ := runOn(t, Query{}, piped(strings.NewReader(stored)))
		if all, _ := everyRecord(t, piped(strings.NewReader(stored))); len(hits) > 0 && len(all) == 0 && !strings.ContainsAny(stored, ",;|\t#") {
			t.Errorf("%d hits in no records", len(hits))
		}
	})
}
