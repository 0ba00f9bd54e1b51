package search

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/search/match"
	"github.com/corrid/corrid/internal/idtext"
)

const (
	// maxFollowed is how many linked IDs, or traces, one search follows.
	maxFollowed = 64
	// maxLinks is how many it keeps count of.
	maxLinks = 1000
)

// A linkSet holds the first of the other IDs that hits give for their request.
type linkSet struct {
	byID  map[string]link
	names namer
}

// A link is an ID under its key, and where it was first seen.
type link struct {
	record.Field
	place
	// ownTrace marks a trace in a record whose request is one that is sought.
	ownTrace bool
}

func byPlace(a, b link) int {
	return cmp.Or(strings.Compare(a.source, b.source), cmp.Compare(a.offset, b.offset), cmp.Compare(a.part, b.part), strings.Compare(a.Key, b.Key))
}

func (s *Search) addLinks(links *linkSet, r *record.Record) {
	if r.Context || len(links.byID) > maxLinks {
		return
	}
	isSought := func(id string) bool { return s.matcher.Is(id) || s.matcher.Is(match.Canonical(id)) }
	add := func(key, id string, ownTrace bool) {
		if old, known := links.byID[id]; (!known || ownTrace && !old.ownTrace) && !isSought(id) && idtext.Check(id) == nil {
			links.add(link{record.Field{Key: key, Value: strings.Clone(id)}, placeOf(r), ownTrace})
		}
	}
	facts := links.names.read(r, s.Format)
	add("trace_id", facts.TraceID, facts.IDFrom != record.KeyTraceID && isSought(facts.ID))
	switch facts.IDFrom {
	case record.KeyGivenID:
		add(cmp.Or(s.Format.Keys.ID, "ID"), facts.ID, false)
	case record.KeyCorrelationID:
		add("correlation_id", facts.ID, false)
	default:
	}
}

func (links *linkSet) add(l link) {
	if links.byID == nil {
		links.byID = make(map[string]link)
	}
	old, known := links.byID[l.Value]
	ownTrace := l.ownTrace || old.ownTrace
	if known && byPlace(old, l) < 0 {
		l = old
	}
	l.ownTrace = ownTrace
	links.byID[l.Value] = l
}

// merge takes in other, which is done with.
func (links *linkSet) merge(other *linkSet) {
	other.names.release()
	for _, l := range other.byID {
		links.add(l)
	}
	if len(links.byID) > 4*maxLinks {
		for _, l := range links.inOrder()[maxLinks+1:] {
			delete(links.byID, l.Value)
		}
	}
}

func (links *linkSet) inOrder() []link { return slices.SortedFunc(maps.Values(links.byID), byPlace) }

// sorted returns the links by key and then by place, and whether there were more.
func (links *linkSet) sorted() (fields record.Fields, more bool) {
	all := links.inOrder()
	for _, l := range all[:min(len(all), maxLinks)] {
		fields = append(fields, l.Field)
	}
	slices.SortStableFunc(fields, func(a, b record.Field) int { return strings.Compare(a.Key, b.Key) })
	return fields, len(all) > maxLinks
}

// ownTraces returns the first of the traces that the sought requests are in.
func (links *linkSet) ownTraces() (traces []string) {
	for _, l := range links.inOrder() {
		if l.ownTrace && len(traces) < maxFollowed {
			traces = append(traces, match.Canonical(l.Value))
		}
	}
	return traces
}
