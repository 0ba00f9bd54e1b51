package search

import (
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
	// Of them, Traced have only the request's trace ID.
	Hits, Traced int
	// Sources and Bytes count the streams read, and the text in them.
	Sources int
	Bytes   int64
	// UTF16 counts the streams in that encoding, in which text in UTF-8 is not found.
	UTF16 int
	// Narrowed means that the source left out records, so these are not its totals.
	Narrowed bool
	// Skipped is how much of Bytes an index ruled out.
	Skipped int64

	// These count records by what their times lacked.
	NoZone, NoYear, YearBack, NoDateOrder, Untimed int
	// LocalZone counts those of NoZone that were read in this machine's zone.
	LocalZone int
	// Zone is what was taken for the others. Nil means UTC.
	Zone *time.Location

	// Near counts the matches that were only part of a longer word.
	Near int
	// OutOfRange counts the records that were left out for their time, and
	// OutOfRangeNoZone those of them whose time names no zone.
	OutOfRange, OutOfRangeNoZone int
	// Cut counts the records that had more lines than the limit.
	Cut int
	// Clipped counts the hits that may lack their first lines or their context.
	Clipped int
	// BareCR counts the records that may be many, with lines that end in CR.
	BareCR int

	// Followed are the linked IDs that were searched for, and Links the others,
	// or with MoreLinks, the first of them.
	Followed, Links record.Fields
	MoreLinks       bool

	// hit holds the names of the files with hits, of which lastHit is the latest.
	hit     map[string]bool
	lastHit string
	// links are what Links is made of. They include those of hits that were left out.
	links linkSet
}

// SourcesHit counts the files with hits.
func (r *Report) SourcesHit() int { return len(r.hit) }

func (r *Report) noteHit(name string) {
	if r.hit == nil {
		r.hit = make(map[string]bool)
	}
	r.hit[name], r.lastHit = true, name
}

// open takes in a stream that is read.
func (r *Report) open(stream *source.Stream) {
	if r.Sources++; stream.UTF16 {
		r.UTF16++
	}
}

// leaveOut takes in a hit whose time is not wanted.
func (r *Report) leaveOut(hit *record.Record) {
	if r.OutOfRange++; hit.Assumed&record.NoZone != 0 {
		r.OutOfRangeNoZone++
	}
}

// add takes in the counts and problems of other.
func (r *Report) add(other *Report) {
	r.Hits += other.Hits
	r.Sources += other.Sources
	r.UTF16 += other.UTF16
	r.LocalZone += other.LocalZone
	r.OutOfRangeNoZone += other.OutOfRangeNoZone
	r.Cut += other.Cut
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
	r.links.merge(&other.links)
	for name := range other.hit {
		r.noteHit(name)
	}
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
	read.Problems = sortedProblems(append(read.Problems, r.Problems...))
	r.Report = read
	r.Links, r.MoreLinks = r.links.sorted()
	r.Sources, r.Bytes, r.Skipped = r.Sources+read.Unopened, r.Bytes+read.UnopenedBytes, r.Skipped+read.UnopenedBytes
}

func sortedProblems(all []source.Problem) []source.Problem {
	slices.SortFunc(all, func(a, b source.Problem) int { return strings.Compare(a.Error(), b.Error()) })
	return slices.CompactFunc(all, func(a, b source.Problem) bool { return a.Error() == b.Error() })
}

// count takes in a record that is shown.
func (r *Report) count(shown *record.Record) {
	if !shown.Context {
		if r.Hits++; shown.Line > 0 && shown.Source != r.lastHit { // a document has no line
			r.noteHit(strings.Clone(shown.Source))
		}
	}
	if shown.Cut {
		r.Cut++
	}
	if shown.Assumed&record.LocalZone != 0 {
		r.LocalZone++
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
