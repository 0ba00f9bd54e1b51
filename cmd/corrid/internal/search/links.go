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
	// maxFollowed is how many linked IDs one search follows.
	maxFollowed = 64
	// maxLinks is how many it keeps count of.
	maxLinks = 1000
)

// linkKeys are the keys that name a request, as record.FoldKey gives them.
var linkKeys = []struct {
	name string
	keys []string
}{
	{"correlation_id", []string{"correlationid", "xcorrelationid"}},
	{"trace_id", []string{"traceid", "@tr", "traceparent", "logginggoogleapiscom/trace"}},
}

// A linkSet holds the first of the other IDs that hits give for their request.
type linkSet struct {
	byID map[string]link
	more bool
}

// A link is an ID under its key, and where it was first seen.
type link struct {
	record.Field
	source     string
	line, part int
}

func byPlace(a, b link) int {
	return cmp.Or(strings.Compare(a.source, b.source), cmp.Compare(a.line, b.line), cmp.Compare(a.part, b.part), strings.Compare(a.Key, b.Key))
}

func (s *Search) addLinks(links *linkSet, r *record.Record) {
	if r.Context || links.more {
		return
	}
	add := func(key, value string) {
		if _, known := links.byID[value]; known || value == "" || s.matcher.Is(value) {
			return
		}
		if id := linkedID(value); id != "" && !s.matcher.Is(id) {
			links.add(link{record.Field{Key: key, Value: strings.Clone(id)}, r.Source, r.Line, r.Part})
			links.more = len(links.byID) > maxLinks
		}
	}
	for _, kind := range linkKeys {
		add(kind.name, r.Value(kind.keys...))
	}
	if key := s.Format.Keys.ID; key != "" {
		add(key, r.Value(record.FoldKey(key)))
	}
	// Many loggers use this key for other things, such as "off" or a stack.
	if value := r.Value("trace"); isTraceID(linkedID(value)) {
		add("trace_id", value)
	}
}

func isTraceID(id string) bool {
	return len(id) >= 16 && strings.Trim(match.Canonical(id), "0123456789abcdef") == ""
}

func (links *linkSet) add(l link) {
	if links.byID == nil {
		links.byID = make(map[string]link)
	}
	if old, ok := links.byID[l.Value]; !ok || byPlace(l, old) < 0 {
		links.byID[l.Value] = l
	}
}

func (links *linkSet) merge(other *linkSet) {
	for _, l := range other.byID {
		links.add(l)
	}
	if len(links.byID) > 4*maxLinks {
		for _, l := range slices.SortedFunc(maps.Values(links.byID), byPlace)[maxLinks+1:] {
			delete(links.byID, l.Value)
		}
	}
}

// sorted returns the links by key and then by place, and whether there were more.
func (links *linkSet) sorted() (fields record.Fields, more bool) {
	all := slices.SortedFunc(maps.Values(links.byID), byPlace)
	for _, l := range all[:min(len(all), maxLinks)] {
		fields = append(fields, l.Field)
	}
	slices.SortStableFunc(fields, func(a, b record.Field) int { return strings.Compare(a.Key, b.Key) })
	return fields, len(all) > maxLinks
}

// linkedID returns the ID in a field's value, or "" if it holds none that corrid would carry.
func linkedID(value string) string {
	if id := match.InField(value); idtext.Check(id) == nil {
		return id
	}
	return ""
}
