package search

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/search/match"
	"github.com/corrid/corrid/cmd/corrid/internal/search/order"
	"github.com/corrid/corrid/cmd/corrid/internal/source"
)

// Traces says whose a trace is. Package request has the rule.
type Traces interface {
	// Add takes a record that may tie a trace to a request.
	Add(*record.Facts)
	// Owner returns the ID of the one request that has the trace, or else "".
	Owner(trace string) string
}

// A place tells a record from all others.
type place struct {
	source string
	offset int64
	part   int
}

func placeOf(r *record.Record) place { return place{r.Source, r.Offset, r.Part} }

// addTraced adds to what the first pass found the records that have only a trace
// ID, if that is one request's alone. Only the end of the second pass tells.
func (s *Search) addTraced(ctx context.Context, logs source.Source, want source.Want, first *pass) (*order.Store, Report, error) {
	traces := first.report.links.ownTraces()
	query := Query{IDs: traces, Format: s.Format}
	candidates := new(order.Store)
	defer candidates.Close()
	var mu sync.Mutex
	var second Report
	byTrace := newSearch(query, s.zones)
	read := byTrace.each(ctx, logs, want, func(search func(*Report, func(*record.Record)) error) error {
		var own Report
		var names namer
		writer := candidates.NewWriter()
		err := search(&own, func(r *record.Record) {
			id, trace := names.of(r, s.Format)
			if byTrace.matcher.Is(id) { // a request has the trace that its ID spells, whether or not it logs one
				trace, names.facts.TraceID = id, id
			}
			switch {
			case !byTrace.matcher.Is(trace):
			case id != "":
				mu.Lock()
				defer mu.Unlock()
				s.Traces.Add(&names.facts)
			case !s.holdsID(r): // or else the first pass has it
				writer.Add(r)
			}
		})
		writer.Close()
		names.release()
		mu.Lock()
		defer mu.Unlock()
		second.add(&own)
		return err
	})
	if err := ctx.Err(); err != nil {
		return nil, Report{}, errors.Join(err, first.records.Close())
	}
	report := &first.report
	report.Problems = sortedProblems(slices.Concat(report.Problems, read.Problems, second.Problems))
	owned := func(trace string) bool { return s.Traces.Owner(trace) != "" }
	report.Links = slices.DeleteFunc(report.Links, func(link record.Field) bool { return owned(match.Canonical(link.Value)) })

	var names namer
	defer names.release()
	added := make(map[place]bool)
	writer := first.records.NewWriter()
	for r := range candidates.All {
		switch _, trace := names.of(r, s.Format); {
		case !owned(trace):
		case !s.inRange(r):
			report.leaveOut(r)
		default:
			report.count(r)
			report.Traced++
			if writer.Add(r); s.Before+s.After > 0 {
				added[placeOf(r)] = true
			}
		}
	}
	writer.Close()
	if len(added) > 0 {
		first.records.Skip = func(r *record.Record) bool { return r.Context && added[placeOf(r)] }
	}
	report.fail("the records found by trace ID", candidates.Close())
	return first.records, *report, nil
}

// A namer reads the IDs of records. The zero value is ready, and is cheap until it is used.
type namer struct {
	reader *record.Reader
	facts  record.Facts
}

// readers are large, and a search may need one for each of a million documents.
var readers = sync.Pool{New: func() any { return new(record.Reader) }}

// read returns the facts of r, which are valid until the next call.
func (n *namer) read(r *record.Record, format record.Options) *record.Facts {
	if n.reader == nil {
		n.reader, _ = readers.Get().(*record.Reader)
		if n.reader.Keys != format.Keys || n.reader.IDPattern != format.IDPattern {
			*n.reader = record.Reader{Options: format}
		}
	}
	n.reader.Read(r, &n.facts)
	return &n.facts
}

// of returns the IDs of r's request and its trace, as [Traces] takes them. Either may be "".
func (n *namer) of(r *record.Record, format record.Options) (id, trace string) {
	facts := n.read(r, format)
	if facts.IDFrom != record.KeyTraceID {
		id = match.Canonical(facts.ID)
	}
	return id, match.Canonical(facts.TraceID)
}

func (n *namer) release() {
	if n.reader != nil {
		readers.Put(n.reader)
		n.reader = nil
	}
}
