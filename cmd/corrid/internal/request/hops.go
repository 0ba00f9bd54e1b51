package request

import (
	"cmp"
	"slices"
	"sort"
	"strconv"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
)

// A Hop is one service's handling of one request, message or job.
type Hop struct {
	// ID is its hop_id or span_id. A hop or access record with neither gets one that starts with "#".
	ID, Parent string
	// Kind is server, consumer or job, or "" if no record ends the hop.
	Service, Kind string
	// Records are indices into the story's records. A hop that is known only
	// as another's parent has none.
	Records []int
	// Own is the index of the record that ended the hop, and Call that of the
	// parent's record of the call or the publish that began it. Each may be -1.
	Own, Call int
	// First is the index of the first record since the hop, or one below it, began.
	First    int
	Children []*Hop

	// During is what Own says, or without that, the time of all the records. It is
	// by the root's clock: Shift has been taken off, and must be taken off the records' times.
	During Interval
	// Skew is about how far the hop's clock is ahead of its parent's, or 0 if they may agree.
	Shift, Skew time.Duration
	// OwnTime is the hop's duration less its Waits for other hops, if Timed.
	OwnTime time.Duration
	Waits   []Interval
	Timed   bool
	// Queued is how long a message or a job waited before the hop began.
	Queued time.Duration

	// Failed is what Own says, or without that, whether the hop logged an error.
	// Retried means that it failed, and a later attempt succeeded.
	Failed, Retried    bool
	Unfinished, Stream bool
	// OnPath means that the hop is in [Story.Path].
	OnPath bool
	// Loops marks the hop at which a cycle of causes was cut.
	Loops bool

	node *node
	up   *Hop
	top  shortcut
}

// A link is a record's place among hops.
type link struct{ hop, parent string }

// linksOf returns each record's hop and its parent. A span stands in for a hop
// if some record names a parent, as without that spans make no tree.
func linksOf(facts []record.Facts) []link {
	links := make([]link, len(facts))
	// hopOfSpan holds every span that has records: with its hop, or else itself.
	hopOfSpan, hasParents := make(map[string]string), false
	for i := range facts {
		f := &facts[i]
		links[i], hasParents = link{f.HopID, f.CauseID}, hasParents || f.ParentSpanID != ""
		if f.SpanID != "" {
			hopOfSpan[f.SpanID] = cmp.Or(f.HopID, hopOfSpan[f.SpanID], f.SpanID)
		}
	}
	if !hasParents {
		return links
	}
	for i := range facts {
		l, parent := &links[i], hopOfSpan[facts[i].ParentSpanID]
		if l.hop == "" {
			l.hop, parent = hopOfSpan[facts[i].SpanID], cmp.Or(parent, facts[i].ParentSpanID)
		}
		if l.parent == "" && parent != l.hop {
			l.parent = parent
		}
	}
	return links
}

// addGuesses gives links the hops that only an outline has, since no ID names them.
func (s *Story) addGuesses(links []link, o outline) {
	only := make(map[string]string) // by service: its one hop, or "" if it has several
	for _, n := range o.nodes {
		if !n.ended() {
			continue
		}
		hop := ""
		if l := &links[n.index]; l.hop == "" {
			l.hop = "#" + strconv.Itoa(int(n.index))
			if _, several := only[n.service]; !several {
				hop = l.hop
			}
		}
		only[n.service] = hop
	}
	for _, n := range o.nodes {
		l := &links[n.index]
		if n.guessed && l.parent == "" && l.hop != "" {
			l.parent = links[n.up.index].hop
		}
		for _, e := range append(slices.Clip(n.calls), n.lastError, n.remark, n.running) {
			if e != nil && links[e.index].hop == "" {
				links[e.index].hop = l.hop
			}
		}
	}
	for i := range links {
		if r := &s.Records[i]; links[i].hop == "" && !r.Context {
			links[i].hop = only[r.Service]
		}
	}
}

// growTree puts every record in exactly one hop, and says of each hop what the outline does.
func (s *Story) growTree(o outline, reader *record.Reader) {
	facts := make([]record.Facts, len(s.Records))
	for i := range s.Records {
		if !s.Records[i].Context { // whose hop may be another request's
			reader.Read(&s.Records[i], &facts[i])
		}
	}
	links := linksOf(facts)
	s.addGuesses(links, o)

	byID := make(map[string]*Hop)
	var hops []*Hop
	get := func(id string, first int) *Hop {
		if byID[id] == nil {
			byID[id] = &Hop{ID: id, First: first, Own: -1, Call: -1}
			hops = append(hops, byID[id])
		}
		return byID[id]
	}
	for i, link := range links {
		h, r := get(link.hop, i), &s.Records[i]
		h.Records, h.Service, h.Failed = append(h.Records, i), cmp.Or(h.Service, r.Service), h.Failed || facts[i].Failed
		if h.ID != "" && h.Parent == "" {
			h.Parent = link.parent
		}
		if !r.Context {
			from, to := facts[i].During(r)
			h.During.Cover(Interval{from, to})
		}
	}
	for _, n := range o.nodes {
		if h := byID[links[n.index].hop]; h.ID != "" {
			h.describe(n)
		}
	}
	// Going from last to first leaves the cut in a cycle at its earliest hop.
	for _, h := range slices.Backward(hops) {
		if h.Parent != "" {
			parent := get(h.Parent, h.First)
			if h.Loops = !h.top.join(&parent.top); !h.Loops {
				h.up, parent.Children = parent, append(parent.Children, h)
			}
		}
	}
	s.Roots = slices.DeleteFunc(hops, func(h *Hop) bool { return h.up != nil })
	for _, root := range s.Roots {
		s.settle(root)
	}
	if outside := byID[""]; outside != nil {
		outside.First = len(s.Records)
	}
	if sortHops(s.Roots); !s.HasHops() || s.During.From.IsZero() && byID[""] != nil {
		s.During = byID[""].During
	}
	if s.CauseAt >= 0 && !s.Recovered {
		for h := byID[links[s.CauseAt].hop]; h != nil && h.ID != ""; h = h.up {
			h.OnPath, s.Path = true, append(s.Path, h)
		}
		slices.Reverse(s.Path)
	}
}

var kindNames = [...]string{served: "server", consumed: "consumer", ranJob: "job", accessed: "server"}

func (h *Hop) describe(n *node) {
	if !n.ended() {
		if h.node == nil {
			h.Failed, h.Unfinished = n.failed(), n.running != nil
		}
		return
	}
	h.node, h.Own, h.Service, h.Kind = n, int(n.index), n.service, kindNames[n.kind]
	h.Failed, h.Retried, h.Stream = n.failed(), n.retried, n.is(stream)
	h.OwnTime, h.Timed = n.ownTime()
	if n.is(timed) && n.to != never {
		h.During = Interval{n.from().time(), n.to.time()}
	}
}

// settle puts h and the hops below it on the root's clock. h.Shift is known.
func (s *Story) settle(h *Hop) {
	h.During = h.During.less(h.Shift)
	calls := make(map[*node]*event)
	if h.node != nil {
		paired, _ := h.node.pairCalls()
		for i, child := range h.node.children {
			calls[child] = paired[i]
		}
	}
	for _, child := range h.Children {
		child.Shift = h.Shift
		if h.node != nil && child.node != nil {
			child.follow(h, calls[child.node])
		}
		s.settle(child)
	}
	if n := h.node; n != nil && n.is(coarse) && len(h.Children) > 0 && h.Children[0].node != nil && !h.Children[0].node.is(coarse) {
		// A proxy's whole seconds say less of where it belongs than the hop behind it does.
		inner := h.Children[0].During
		h.During = inner
		if n.is(timed) && !inner.From.IsZero() {
			h.During.To = inner.From.Add(n.took)
		}
	}
	if h.Timed && h.node.to != never {
		for _, wait := range h.node.waits() {
			h.Waits = append(h.Waits, Interval{wait[0].time(), wait[1].time()}.less(h.Shift))
		}
	}
	if h.ID != "" {
		s.During.Cover(h.During)
	}
	if from := h.During.From; !from.IsZero() && from.Before(s.Records[h.First].SortTime()) {
		h.First = sort.Search(h.First, func(i int) bool { return s.Records[i].SortTime().After(from) })
	} else if h.Shift < 0 {
		h.First = min(len(s.Records)-1, sort.Search(len(s.Records), func(i int) bool { return s.Records[i].SortTime().After(from) }))
	}
}

// follow sets what lies between parent and h: a call, a queue, or clocks that disagree.
func (h *Hop) follow(parent *Hop, call *event) {
	h.Skew = parent.node.skewOf(h.node, call)
	h.Shift += h.Skew
	sent := parent.node.event
	if call != nil {
		h.Call, sent = int(call.index), call
	}
	if h.node.kind.isQueued() && h.Skew == 0 && h.node.to != never && sent.to != never {
		h.Queued = max(0, time.Duration(h.node.from()-sent.to))
	}
}

func (in Interval) less(d time.Duration) Interval {
	if in.From.IsZero() {
		return in
	}
	return Interval{in.From.Add(-d), in.To.Add(-d)}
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
