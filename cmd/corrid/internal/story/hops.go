package story

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/search/match"
)

// A Hop is one service's handling of one request or message.
type Hop struct {
	ID, Cause string
	// Records are indices into the request's records. A hop that is known only
	// as another's cause has none.
	Records []int
	// Own is the index of the record that the hop wrote about itself, or -1.
	Own int
	// During is what Own says, or without that, the time of all the records.
	During   Interval
	Failed   bool
	Children []*Hop
	// Loops marks the hop at which a cycle of causes was cut.
	Loops bool
	// First is the index of the first record since the hop, or one below it, began.
	First int

	// above is some hop higher up in the tree, or nil for a root.
	above *Hop
}

// A link is a record's place among hops.
type link struct{ hop, cause string }

// linksOf returns each record's hop and its cause. A span stands in for a hop
// if some record names a parent, as without that spans make no tree.
func linksOf(records []record.Record) []link {
	links, spans := make([]link, len(records)), make([]link, len(records))
	// hopOfSpan holds every span that has records: with its hop, or else itself.
	hopOfSpan, hasParents := make(map[string]string), false
	for i := range records {
		if r := &records[i]; !r.Context { // whose hop may be another request's
			links[i] = link{r.Value("hopid"), r.Value("causationid")}
			spans[i] = link{match.InField(r.Value("spanid")), match.InField(r.Value("parentspanid"))}
			hasParents = hasParents || spans[i].cause != ""
			if span := spans[i].hop; span != "" {
				hopOfSpan[span] = cmp.Or(links[i].hop, hopOfSpan[span], span)
			}
		}
	}
	if !hasParents {
		return links
	}
	for i, span := range spans {
		l, cause := &links[i], hopOfSpan[span.cause]
		if l.hop == "" {
			l.hop, cause = hopOfSpan[span.hop], cmp.Or(cause, span.cause)
		}
		if l.cause == "" && cause != l.hop {
			l.cause = cause
		}
	}
	return links
}

// callTree returns the hops that nothing caused, in time order. Every record is
// in exactly one hop under them: those that name no hop are in one with no ID,
// which comes last.
func callTree(records []record.Record, reader *Reader) []*Hop {
	byID := make(map[string]*Hop)
	var hops []*Hop
	get := func(id string, first int) *Hop {
		if byID[id] == nil {
			byID[id] = &Hop{ID: id, First: first, Own: -1}
			hops = append(hops, byID[id])
		}
		return byID[id]
	}
	var facts Facts
	for i, link := range linksOf(records) {
		reader.Read(&records[i], &facts)
		h := get(link.hop, i)
		h.add(i, &records[i], &facts)
		if h.ID != "" && h.Cause == "" {
			h.Cause = link.cause
		}
	}
	for _, h := range hops {
		if !h.During.From.IsZero() && h.During.From.Before(records[h.First].SortTime()) {
			h.First = sort.Search(h.First, func(i int) bool { return records[i].SortTime().After(h.During.From) })
		}
	}
	// Going from last to first leaves the cut in a cycle at its earliest hop.
	for _, h := range slices.Backward(hops) {
		if h.Cause == "" {
			continue
		}
		parent := get(h.Cause, h.First)
		if h.Loops = parent.root() == h; !h.Loops {
			h.above, parent.Children = parent, append(parent.Children, h)
		}
	}
	roots := slices.DeleteFunc(hops, func(h *Hop) bool { return h.above != nil })
	if outside := byID[""]; outside != nil {
		outside.First = len(records)
	}
	sortHops(roots)
	return roots
}

func (h *Hop) add(index int, r *record.Record, facts *Facts) {
	h.Records = append(h.Records, index)
	if r.Context {
		return
	}
	h.Failed = h.Failed || facts.Failed(r)
	if facts.IsHop() && h.ID != "" && !r.Time.IsZero() {
		if h.Own < 0 {
			h.During = Interval{}
		}
		h.Own = index
	} else if h.Own >= 0 {
		return // from work that outlived the hop
	}
	h.During.Cover(facts.During(r))
}

// root halves the path as it climbs, so that a deep tree is not climbed again.
func (h *Hop) root() *Hop {
	for h.above != nil {
		if h.above.above != nil {
			h.above = h.above.above
		}
		h = h.above
	}
	return h
}

// sortHops puts hops, and those below them, in the order in which they began.
func sortHops(hops []*Hop) {
	for _, h := range hops {
		if sortHops(h.Children); len(h.Children) > 0 {
			h.First = min(h.First, h.Children[0].First)
		}
	}
	slices.SortStableFunc(hops, func(a, b *Hop) int { return cmp.Or(a.First-b.First, a.During.From.Compare(b.During.From)) })
}

// An Interval runs from one time to another. It is zero if it has none.
type Interval struct{ From, To time.Time }

// Cover widens the interval to hold other.
func (in *Interval) Cover(other Interval) {
	if other.From.IsZero() {
		return
	}
	if in.From.IsZero() || other.From.Before(in.From) {
		in.From = other.From
	}
	if other.To.After(in.To) {
		in.To = other.To
	}
}

// Length returns how long the interval is.
func (in Interval) Length() time.Duration { return in.To.Sub(in.From) }
