// Package query is the third stage of the pipeline, which is:
//
//   - source: yields named streams, from files, archives, pipes or a cluster
//   - record: turns a stream into records
//   - query: selects records, by ID on raw bytes ([Search]) or by reading them all ([Each])
//   - story: turns records into hops and a call tree
//   - view: shows them
package search

import (
	"context"
	"errors"
	"io"
	"runtime"
	"sync"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/search/match"
	"github.com/corrid/corrid/cmd/corrid/internal/search/order"
	"github.com/corrid/corrid/cmd/corrid/internal/search/scan"
	"github.com/corrid/corrid/cmd/corrid/internal/source"
)

const (
	// maxWorkers bounds a query's memory, however many processors there are.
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
	// Linked also looks for the trace and correlation IDs that the hits name.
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
}

// New checks the query's IDs and returns a Search for it.
func New(query Query) (*Search, error) {
	ids := make([]string, len(query.IDs))
	for i, text := range query.IDs {
		var err error
		if ids[i], err = match.Clean(text); err != nil {
			return nil, err
		}
	}
	return newSearch(query, ids), nil
}

func newSearch(query Query, ids []string) *Search {
	query.IDs = ids
	matcher := match.New(query.Matching, ids...)
	return &Search{query, matcher, scan.WithMarkers(matcher)}
}

// Matcher returns the matcher for the query's IDs.
func (s *Search) Matcher() *match.Matcher { return s.matcher }

// Run returns the records, which the caller must close. What could not be
// searched is in the report; Run itself fails only if ctx is done.
func (s *Search) Run(ctx context.Context, logs source.Source) (*order.Store, Report, error) {
	want := source.Want{Since: s.Since, Until: s.Until, Earliest: s.earliest(), Again: s.Linked, Whole: !s.Matching.Substring}
	records, report, err := s.find(ctx, logs, want, s)
	if err != nil || !s.Linked || len(report.Links) == 0 {
		return records, report, err
	}
	_ = records.Close() // nothing has been read from it
	followed := report.Links[:min(len(report.Links), maxFollowed)]
	rest, ids := report.Links[len(followed):], s.IDs[:len(s.IDs):len(s.IDs)]
	for _, link := range followed {
		ids = append(ids, link.Value)
	}
	more := report.MoreLinks
	records, report, err = s.find(ctx, logs, want, newSearch(s.Query, ids))
	report.Followed, report.Links, report.MoreLinks = followed, rest, more
	return records, report, err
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

// find makes one pass over the logs, for the IDs of pass.
func (s *Search) find(ctx context.Context, logs source.Source, want source.Want, pass *Search) (*order.Store, Report, error) {
	var (
		records = new(order.Store)
		mu      sync.Mutex
		report  = Report{Zone: s.Format.Zone}
		links   linkSet
		shown   sightings
	)
	want.Phrases = pass.matcher.Spellings()
	read := logs.Read(ctx, want, func(stream *source.Stream) error {
		var own Report
		var ownLinks linkSet
		var ownShown []sighting
		writer := records.NewWriter()
		err := pass.search(ctx, stream, &own, func(r *record.Record) {
			if seen := sightingOf("", r); !stream.Late {
				ownShown = append(ownShown, seen)
			} else if shown.repeats(seen) {
				return
			}
			own.count(r)
			s.addLinks(&ownLinks, r)
			writer.Add(r)
		})
		writer.Close()
		shown.add(ownShown)
		own.SourcesHit = min(own.Hits, 1)
		mu.Lock()
		defer mu.Unlock()
		report.add(&own)
		links.merge(&ownLinks)
		return err
	})
	if err := ctx.Err(); err != nil {
		return nil, Report{}, errors.Join(err, records.Close())
	}
	report.finish(read)
	report.Links, report.MoreLinks = links.sorted()
	return records, report, nil
}

// search passes to emit the wanted records of a stream, and counts the rest in report.
func (s *Search) search(ctx context.Context, stream *source.Stream, report *Report, emit func(*record.Record)) error {
	scanner := s.newScanner(stream)
	selector := s.newSelector(stream, report, emit)
	report.Sources++
	defer func() {
		report.Bytes += scanner.Offset()
		report.Near += scanner.Near
		for _, line := range scanner.TooLong {
			selector.tooLong(line)
		}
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
