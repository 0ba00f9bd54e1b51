package search

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/search/match"
	"github.com/corrid/corrid/cmd/corrid/internal/source"
)

// Past so many IDs or documents, searching for each ID is no quicker than reading the period.
const (
	maxPicked     = 32
	maxCandidates = 10_000
)

// pick returns phrases of which each record of the requests that name value holds
// one. It returns none if they are many, or if logs could not be searched for them.
func pick(ctx context.Context, logs source.Source, want source.Want, value string, format record.Options) (phrases []string) {
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	var mu sync.Mutex
	var names namer
	defer names.release()
	picked := make(map[string]bool)
	// The value leads to IDs, an ID to its traces, and a trace to the requests that have it.
	for fresh, first := []string{value}, true; len(fresh) > 0; first = false {
		s := newSearch(Query{IDs: fresh, Format: format}, new(zones))
		phrases, fresh = append(phrases, s.matcher.Spellings()...), nil
		var report Report
		read := s.each(ctx, logs, want, func(search func(*Report, func(*record.Record)) error) error {
			mu.Lock()
			defer mu.Unlock()
			if report.Sources > maxCandidates || len(picked) > maxPicked {
				giveUp()
			}
			return search(&report, func(r *record.Record) {
				facts := names.read(r, format)
				ids := []string{match.Canonical(facts.ID), match.Canonical(facts.TraceID)}
				if !first && !picked[ids[0]] && !picked[ids[1]] { // it only mentions one
					return
				}
				for _, id := range ids {
					if id = strings.Clone(id); id != "" && !picked[id] {
						picked[id], fresh = true, append(fresh, id)
					}
				}
			})
		})
		if ctx.Err() != nil || len(picked) > maxPicked || len(read.Problems)+len(report.Problems) > 0 {
			return nil
		}
		if len(picked) == 0 && report.Sources > 0 { // only the other records can show whether the logs have IDs at all
			return nil
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(phrases)))
}
