// Package search is the middle of the pipeline, which is:
//
//   - source: named streams of text, from packages files, follow or opensearch
//   - record: turns a stream into records
//   - search: selects records, by ID on raw bytes ([Search]) or by reading them all ([Each])
//   - request: says what a request's records mean together
//   - view: shows them
package search

import (
	"context"
	"errors"
	"io"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/search/match"
	"github.com/corrid/corrid/cmd/corrid/internal/search/order"
	"github.com/corrid/corrid/cmd/corrid/internal/search/scan"
	"github.com/corrid/corrid/cmd/corrid/internal/source"
)

const (
	// maxWorkers bounds a search's memory, however many processors there are.
	maxWorkers = 8
	// mintSlack is how long before an ID was minted its records may be stamped,
	// by a wrong clock or a wrong zone.
	mintSlack = 24 * time.Hour
)

func workers() int { return min(runtime.GOMAXPROCS(0), maxWorkers) }

// A Query says what to look for.
type Query struct {
	// IDs are those of which a record must hold one.
	IDs      []string
	Matching match.Options
	// Traces, unless nil, is an empty set that decides which records with only a
	// trace ID belong to the requests. Those are found too.
	Traces Traces
	// Linked also looks for all the trace and correlation IDs that the hits name.
	Linked bool
	// Before and After are how many records of context to add to each hit.
	Before, After int
	// Since and Until, unless zero, leave out hits before and after them.
	Since, Until time.Time
	Format       record.Options
}

// inRange reports whether r's time is wanted. An unknown time always is.
func (q *Query) inRange(r *record.Record) bool {
	return r.Time.IsZero() || !r.Time.Before(q.Since) && (q.Until.IsZero() || !r.Time.After(q.Until))
}

// A Search is a query that is ready to run.
type Search struct {
	Query
	matcher *match.Matcher
	// marked is matcher as a scanner wants it.
	marked *match.Matcher
	zones  *zones
}

// New checks the query's IDs and returns a Search for it.
func New(query Query) (*Search, error) {
	query.IDs = slices.Clone(query.IDs)
	for i, text := range query.IDs {
		var err error
		if query.IDs[i], err = match.Clean(text); err != nil {
			return nil, err
		}
	}
	return newSearch(query, new(zones)), nil
}

func newSearch(query Query, known *zones) *Search {
	matcher := match.New(query.Matching, query.IDs...)
	return &Search{query, matcher, scan.WithMarkers(matcher), known}
}

// Matcher returns the matcher for the query's IDs.
func (s *Search) Matcher() *match.Matcher { return s.matcher }

// Run returns the records, which the caller must close. What could not be
// searched is in the report; Run itself fails only if ctx is done. It reads files
// twice at most, and once if the hits name no other ID to look for.
func (s *Search) Run(ctx context.Context, logs source.Source) (*order.Store, Report, error) {
	want := source.Want{Since: s.Since, Until: s.Until, Earliest: s.earliest(), Again: s.Linked || s.Traces != nil}
	first, err := s.find(ctx, logs, want)
	if _, narrows := logs.(source.Database); narrows && err == nil && s.mayHaveWrongZone(&first.report) {
		// The database left out the hits unseen. Only those can show that they name no zone.
		var wider *pass
		if wider, err = s.find(ctx, logs, widened(want, furthestZone)); err == nil && wider.report.OutOfRange+wider.report.Hits+len(wider.report.Problems) > 0 {
			wider.report.Since, wider.report.Until = first.report.Since, first.report.Until
			first, want = wider, widened(want, furthestZone)
		}
	}
	switch {
	case err != nil:
		return nil, Report{}, err
	case s.Linked && len(first.report.Links) > 0:
		return s.findLinked(ctx, logs, want, first)
	case s.Traces != nil && len(first.report.links.ownTraces()) > 0:
		return s.addTraced(ctx, logs, want, first)
	default:
		return first.records, first.report, nil
	}
}

// mayHaveWrongZone reports whether a period may be empty only because of the zone that was assumed.
func (s *Search) mayHaveWrongZone(r *Report) bool {
	return r.Hits+len(r.Problems) == 0 && s.Format.Zone == nil && (!s.Since.IsZero() || !s.Until.IsZero())
}

// findLinked searches again, for the IDs and those that they link to.
func (s *Search) findLinked(ctx context.Context, logs source.Source, want source.Want, first *pass) (*order.Store, Report, error) {
	_ = first.records.Close() // nothing has been read from it
	links, query := first.report.Links, s.Query
	followed := links[:min(len(links), maxFollowed)]
	query.IDs = slices.Clone(s.IDs)
	for _, link := range followed {
		query.IDs = append(query.IDs, link.Value)
	}
	second, err := newSearch(query, s.zones).find(ctx, logs, want)
	if err != nil {
		return nil, Report{}, err
	}
	second.report.Followed, second.report.Links, second.report.MoreLinks = followed, links[len(followed):], first.report.MoreLinks
	return second.records, second.report, nil
}

// earliest returns the time before which none of the IDs can have been logged,
// or zero if one of them does not say.
func (s *Search) earliest() (earliest time.Time) {
	for _, id := range s.IDs {
		minted, ok := match.MintedAt(id, time.Now())
		if !ok {
			return time.Time{}
		}
		if minted = minted.Add(-mintSlack).Truncate(time.Second); earliest.IsZero() || minted.Before(earliest) {
			earliest = minted
		}
	}
	return earliest
}

// A pass is what one reading of the logs found.
type pass struct {
	records *order.Store
	report  Report
}

func (s *Search) find(ctx context.Context, logs source.Source, want source.Want) (*pass, error) {
	p := &pass{records: new(order.Store), report: Report{Zone: s.Format.Zone}}
	var mu sync.Mutex
	read := s.each(ctx, logs, want, func(search func(*Report, func(*record.Record)) error) error {
		var own Report
		writer := p.records.NewWriter()
		err := search(&own, func(r *record.Record) {
			own.count(r)
			s.addLinks(&own.links, r)
			writer.Add(r)
		})
		writer.Close()
		mu.Lock()
		defer mu.Unlock()
		p.report.add(&own)
		return err
	})
	if err := ctx.Err(); err != nil {
		return nil, errors.Join(err, p.records.Close())
	}
	p.report.finish(read)
	return p, nil
}

// each calls use for every stream, with a function that searches it. That leaves
// out the records that it gave before, from a file that rotation has since copied.
func (s *Search) each(ctx context.Context, logs source.Source, want source.Want, use func(search func(*Report, func(*record.Record)) error) error) source.Report {
	var given fingerprints
	want.Phrases, want.Whole = s.matcher.Spellings(), !s.Matching.Substring
	return logs.Read(ctx, allowForZone(want, s.Format.Zone), func(stream *source.Stream) error {
		return use(func(report *Report, emit func(*record.Record)) error {
			var own []fingerprint
			defer func() { given.add(own) }()
			return s.search(ctx, stream, report, func(r *record.Record) {
				if mark := fingerprintOf("", r); !stream.Late {
					own = append(own, mark)
				} else if given.repeats(mark) {
					return
				}
				emit(r)
			})
		})
	})
}

// search passes to emit the wanted records of a stream, and counts the rest in report.
func (s *Search) search(ctx context.Context, stream *source.Stream, report *Report, emit func(*record.Record)) error {
	scanner := s.newScanner(stream)
	selector := s.newSelector(stream, report, emit)
	report.open(stream)
	defer func() {
		report.Bytes += scanner.Offset()
		report.Near += scanner.Near
		selector.checkScanner(scanner)
	}()
	for {
		limit := selector.skipGap(scanner)
		if limit < 0 {
			return nil
		}
		hits, err := scanner.Next(limit)
		if errors.Is(err, io.EOF) && scanner.Offset() == limit && limit < stream.Size {
			err = nil
		}
		for _, hit := range hits {
			selector.hit(hit)
		}
		selector.catchUp(scanner.Offset())
		stream.Passed(scanner.Unfinished())
		switch {
		case errors.Is(err, io.EOF):
			stream.Passed(scanner.Offset())
			return nil
		case err != nil:
			return err
		case ctx.Err() != nil:
			return source.ErrInterrupted
		}
	}
}

func (s *Search) newScanner(stream *source.Stream) *scan.Scanner {
	if stream.InOrder() {
		return scan.New(stream.Text, s.marked, 1, scan.ChunkSize)
	}
	return scan.New(stream.Text, s.marked, workers(), scan.ChunkSize)
}

// skipGap moves the scanner over the gap that it has come to, if it has. It
// returns how far to scan from there, or -1 if the rest need not even be unpacked.
func (s *selector) skipGap(scanner *scan.Scanner) (limit int64) {
	for len(s.stream.Gaps) > 0 {
		gap := s.stream.Gaps[0]
		if scanner.Offset() < gap.From {
			return gap.From
		}
		if s.stream.InOrder() && s.owed > 0 && scanner.Offset() < gap.To { // context comes only with the scan
			return gap.To
		}
		s.report.Skipped += gap.To - scanner.Offset()
		scanner.Skip(gap.To, gap.Line, gap.LineStart)
		if s.stream.Gaps = s.stream.Gaps[1:]; s.stream.InOrder() {
			return -1
		}
	}
	return s.stream.Size
}
