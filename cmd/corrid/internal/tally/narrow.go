package tally

import (
	"context"
	"strings"
	"sync/atomic"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/search"
	"github.com/corrid/corrid/cmd/corrid/internal/search/match"
	"github.com/corrid/corrid/cmd/corrid/internal/source"
	"github.com/corrid/corrid/cmd/corrid/internal/story"
)

// mostSought is how many requests are worth looking up in an index. With more,
// its false alarms lead to nearly every block.
const mostSought = 50_000

// narrow returns what to ask logs for, to have every record of the requests that
// overlap the filter's time: that time, and the IDs that a first reading finds in it.
//
// It uses one bound only, as a request may overlap a period and log nothing in it.
func narrow(ctx context.Context, logs source.Source, reading Reading, filter *Filter) source.Want {
	skipper, ok := logs.(source.Skipper)
	// A pattern may take part of a word for the ID.
	if !ok || filter.Since.IsZero() && filter.Until.IsZero() || reading.Naming.Pattern != nil || !skipper.Rereadable() {
		return source.Want{}
	}
	bound := Filter{Since: filter.Since}
	if bound.Since.IsZero() {
		bound.Until = filter.Until
	}
	want := source.Want{Since: bound.Since, Until: bound.Until, Whole: true}

	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	var found atomic.Int64
	seekers, report, err := search.Each(ctx, logs, want, reading.Format, func() *seeker {
		return &seeker{bound: &bound, reader: story.Reader{Naming: reading.Naming}, ids: make(map[string]bool), found: &found, giveUp: giveUp}
	})
	if err != nil || report.Skipped == 0 {
		return source.Want{}
	}
	for _, s := range seekers {
		for id := range s.ids {
			want.Also = append(want.Also, match.Spell(id)...)
		}
	}
	return want
}

// A seeker collects the IDs of the records that are within a bound, or have no time.
type seeker struct {
	bound  *Filter
	reader story.Reader
	facts  story.Facts
	ids    map[string]bool

	found  *atomic.Int64
	giveUp func()
}

// Consume implements [search.Consumer].
func (s *seeker) Consume(r *record.Record) {
	s.reader.Read(r, &s.facts)
	id, _ := s.facts.ID()
	during := s.facts.During(r)
	if id == "" || s.ids[id] || !s.bound.overlaps(instantOf(during.From).time(), during.To) {
		return
	}
	s.ids[strings.Clone(id)] = true
	if s.found.Add(1) > mostSought {
		s.giveUp()
	}
}
