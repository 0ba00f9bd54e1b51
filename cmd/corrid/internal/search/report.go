package search

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/source"
)

// A Report says what a search read, assumed, left out and failed at.
type Report struct {
	// Report is what the source said. Its problems include the query's own.
	source.Report
	// Hits counts the records that hold the ID, or for [Each], all records.
	Hits int
	// Sources and Bytes count the streams read, and the text in them.
	// SourcesHit counts those with hits.
	Sources, SourcesHit int
	Bytes               int64
	// Skipped is how much of Bytes an index ruled out.
	Skipped int64

	// These count records by what their times lacked.
	NoZone, NoYear, YearBack, NoDateOrder, Untimed int
	// Zone is what was taken for a missing zone. Nil means UTC.
	Zone *time.Location

	// Near counts the matches that were only part of a longer word.
	Near int
	// OutOfRange counts the records that were left out for their time.
	OutOfRange int
	// Clipped counts the hits that may lack their first lines or their context.
	Clipped int
	// BareCR counts the records that may be many, with lines that end in CR.
	BareCR int

	// Followed are the linked IDs that were searched for, and Links the others,
	// or with MoreLinks, the first of them.
	Followed, Links record.Fields
	MoreLinks       bool
}

// add takes in the counts and problems of other.
func (r *Report) add(other *Report) {
	r.Hits += other.Hits
	r.Sources += other.Sources
	r.SourcesHit += other.SourcesHit
	r.Bytes += other.Bytes
	r.Skipped += other.Skipped
	r.NoZone += other.NoZone
	r.NoYear += other.NoYear
	r.YearBack += other.YearBack
	r.NoDateOrder += other.NoDateOrder
	r.Untimed += other.Untimed
	r.Near += other.Near
	r.OutOfRange += other.OutOfRange
	r.Clipped += other.Clipped
	r.BareCR += other.BareCR
	r.Problems = append(r.Problems, other.Problems...)
}

// fail notes a problem in a stream. Of those with one cause, it keeps the first.
func (r *Report) fail(name string, err error) {
	if err == nil {
		return
	}
	problem := source.Problem{Path: name, Err: err}
	if n := len(r.Problems); n == 0 || r.Problems[n-1].Error() != problem.Error() {
		r.Problems = append(r.Problems, problem)
	}
}

// finish takes in what the source said.
func (r *Report) finish(read source.Report) {
	read.Problems = append(read.Problems, r.Problems...)
	slices.SortStableFunc(read.Problems, func(a, b source.Problem) int { return strings.Compare(a.Path, b.Path) })
	read.Problems = slices.CompactFunc(read.Problems, func(a, b source.Problem) bool { return a.Error() == b.Error() })
	r.Report = read
	r.Sources, r.Bytes, r.Skipped = r.Sources+read.Unopened, r.Bytes+read.UnopenedBytes, r.Skipped+read.UnopenedBytes
}

// count takes in a record that is shown.
func (r *Report) count(shown *record.Record) {
	if !shown.Context {
		r.Hits++
	}
	switch {
	case shown.Time.IsZero() && shown.Assumed&record.NoDateOrder != 0:
		r.NoDateOrder++
	case shown.Time.IsZero():
		r.Untimed++
	}
	if endsLinesInCR(shown) {
		r.BareCR++
	}
	if shown.Assumed&record.NoZone != 0 {
		r.NoZone++
	}
	if shown.Assumed&record.NoYear != 0 {
		r.NoYear++
	}
	if shown.Assumed&record.YearBack != 0 {
		r.YearBack++
	}
}

// endsLinesInCR reports whether r is a whole file with CRs in it, or has the
// start of another record after a CR.
func endsLinesInCR(r *record.Record) bool {
	_, rest, found := strings.Cut(r.Raw, "\r")
	if !found {
		return false
	}
	role := record.RoleOf(rest, func() string { return "" })
	return role == record.Header || role == record.Keyed || r.Line == 1 && !strings.Contains(r.Raw, "\n")
}

// Summary returns the report as one line. It may hold text from logs.
func (r *Report) Summary() string {
	return strings.Join(append([]string{plural(r.Hits, "record") + " in " + r.Where()}, r.Notes()...), "; ")
}

// Where says what was read, as in "3 of 17 files (1.2 GB)".
func (r *Report) Where() string {
	if r.Scope != "" {
		return r.Scope
	}
	where := fmt.Sprintf("%s (%s)", plural(r.Sources, "file"), source.ByteSize(r.Bytes))
	if 0 < r.SourcesHit && r.SourcesHit < r.Sources {
		return fmt.Sprintf("%d of %s", r.SourcesHit, where)
	}
	return where
}

// Notes says what was assumed, left out and failed. They may hold text from logs.
func (r *Report) Notes() []string {
	var parts []string
	if r.Skipped > 0 {
		parts = append(parts, r.skippedNote())
	}
	if r.Note != "" {
		parts = append(parts, r.Note)
	}
	for _, note := range []struct {
		count      int
		noun, text string
	}{
		{r.UTF16, "file", "read as UTF-16 throughout"},
		{r.NoZone, "time", "with no zone, assumed " + r.Zone.String() + " (--tz)"},
		{r.NoYear, "time", "with no year, assumed from the file's date"},
		{r.YearBack, "time", "just after the file's date, so put a year back (--tz, if the log is from further east)"},
		{r.NoDateOrder, "date", "not read, as the day or the month could be first (--date-order)"},
		{r.Untimed, "record", "with no time"},
		{r.Near, "near match", "left out (--substring)"},
		{r.OutOfRange, "record", "left out (--since, --until)"},
		{r.Clipped, "record", fmt.Sprintf("may lack lines more than %d MiB before the ID (unpack to a file)", source.Lookback>>20)},
		{r.BareCR, "record", `not split at CR, since only LF ends a line (tr '\r' '\n')`},
		{len(r.Special), "special file", "skipped: " + abridge(r.Special)},
	} {
		if note.count > 0 {
			parts = append(parts, plural(note.count, note.noun)+" "+note.text)
		}
	}
	if len(r.Followed) > 0 {
		parts = append(parts, "also searched for "+describeLinks(r.Followed))
	}
	if len(r.Links) > 0 {
		links := describeLinks(r.Links)
		if r.MoreLinks {
			links += " at least"
		}
		parts = append(parts, "linked to "+links+", not searched (--linked)")
	}
	for _, problem := range r.Problems {
		parts = append(parts, "failed: "+problem.Error())
	}
	return parts
}

func describeLinks(links record.Fields) string {
	names := make([]string, len(links))
	for i, link := range links {
		names[i] = link.Key + " " + link.Value
	}
	return abridge(names)
}

func abridge(items []string) string {
	const shown = 3
	if len(items) <= shown {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
}

func plural(n int, noun string) string {
	switch {
	case n == 1:
		return "1 " + noun
	case strings.HasSuffix(noun, "ch"):
		return fmt.Sprintf("%d %ses", n, noun)
	default:
		return fmt.Sprintf("%d %ss", n, noun)
	}
}
