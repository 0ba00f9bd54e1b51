package request

import (
	"cmp"
	"slices"
	"sort"
)

// An outline is who called whom in one request, as far as its events tell.
type outline struct {
	// nodes are in the order of their events, with those that have no end last.
	nodes []*node
	// outermost is the hop that answered the request, or nil if there are no nodes.
	// attempts holds it and the other requests to its service under the same ID.
	outermost *node
	attempts  []*node
}

// A node is a hop.
type node struct {
	// event is the one that ended the hop, or if none did, its first.
	*event
	up       *node
	children []*node
	calls    []*event
	// These are the last of their kinds, or nil.
	lastError, remark, running *event
	// guessed means that up comes from times alone.
	guessed bool
	// retried means that the hop failed, and a later attempt succeeded.
	retried bool

	top shortcut
}

func (n *node) ended() bool { return n.kind.endsHop() }

// failed is what the hop's end says. With no end, any error is a failure.
func (n *node) failed() bool {
	if n.ended() {
		return n.is(failed)
	}
	return n.lastError != nil || n.failedCall() != nil
}

// outlineOf links events, which are in order.
func outlineOf(events []event) outline {
	var o outline
	hops := hopIndex{outline: &o}
	for _, takes := range []func(kind) bool{func(k kind) bool { return k < accessed }, func(k kind) bool { return k == accessed }} {
		for i := range events {
			// A hop that has its own record may also have its framework's access record.
			if e := &events[i]; takes(e.kind) && (e.kind != accessed || e.is(bySpan) || hops.find(e.hop) == nil) {
				hops.addEnd(e)
			}
		}
	}
	slices.SortFunc(o.nodes, func(a, b *node) int { return a.compare(b.event) })
	for i := range events {
		switch e := &events[i]; e.kind {
		case called, published:
			n := hops.nodeOf(e)
			n.calls = append(n.calls, e)
		case erred:
			hops.nodeOf(e).lastError = e
		case remarked:
			hops.nodeOf(e).remark = e
		case stillRunning:
			hops.nodeOf(e).running = e
		default:
		}
	}
	for _, n := range o.nodes {
		if parent := hops.find(n.parent); parent != nil {
			parent.adopt(n)
		}
	}
	o.placeRoots()
	o.markRetries()
	return o
}

// adopt makes child one of n's, unless that would close a cycle.
func (n *node) adopt(child *node) {
	if child.top.join(&n.top) {
		child.up, n.children = n, append(n.children, child)
	}
}

// A shortcut leads towards the root of a tree, so that a deep tree is not climbed again and again.
type shortcut struct{ higher *shortcut }

// join puts a root under parent, and reports false if parent is in that root's own tree.
func (s *shortcut) join(parent *shortcut) bool {
	root := parent
	for root.higher != nil {
		root.higher = cmp.Or(root.higher.higher, root.higher)
		root = root.higher
	}
	if root != s {
		s.higher = parent
	}
	return root != s
}

// A hopIndex finds the nodes of an outline. Most requests have few, and need no maps.
type hopIndex struct {
	*outline
	byHop     map[uint32]*node
	byService map[string][]*node
}

// addEnd adds the hop that e ends, unless an event just before it ended that too.
func (x *hopIndex) addEnd(e *event) {
	const reach = 16 // which keeps the time linear
	for _, n := range x.nodes[max(0, len(x.nodes)-reach):] {
		if e.repeats(n.event) {
			if e.is(explained) && !n.is(explained) {
				n.event = e
			}
			return
		}
	}
	x.add(e)
}

func (x *hopIndex) add(e *event) *node {
	const few = 8
	n := &node{event: e}
	x.nodes = append(x.nodes, n)
	if len(x.nodes) == few {
		x.byHop = make(map[uint32]*node)
		for _, n := range slices.Backward(x.nodes) {
			x.byHop[n.hop] = n
		}
	} else if len(x.nodes) > few && x.byHop[e.hop] == nil {
		x.byHop[e.hop] = n
	}
	return n
}

func (x *hopIndex) find(hop uint32) *node {
	if hop == 0 {
		return nil
	}
	if x.byHop != nil {
		return x.byHop[hop]
	}
	for _, n := range x.nodes {
		if n.hop == hop {
			return n
		}
	}
	return nil
}

// nodeOf returns the hop that logged e. One that e does not name is found by service and time.
func (x *hopIndex) nodeOf(e *event) *node {
	if n := x.find(e.hop); n != nil {
		return n
	}
	if e.hop != 0 && !e.is(bySpan) {
		return x.add(e)
	}
	if x.byService == nil {
		x.byService = make(map[string][]*node)
		for _, n := range x.nodes {
			if n.ended() {
				x.byService[n.service] = append(x.byService[n.service], n)
			}
		}
	}
	ours := x.byService[e.service]
	if len(ours) == 0 {
		x.byService[e.service] = []*node{x.add(e)}
		return x.byService[e.service][0]
	}
	// An exception may be logged just after the end, so a hop that had not begun comes second.
	next := sort.Search(len(ours), func(i int) bool { return ours[i].compare(e) >= 0 })
	if next == len(ours) || next > 0 && ours[next].is(timed) && !ours[next].holds(e) {
		next--
	}
	if n := ours[next]; e.kind != stillRunning || n.work == e.work && n.to+n.slack(e) >= e.to {
		return n
	}
	return x.add(e)
}

// placeRoots chooses the outermost of the hops that name no parent, and puts the
// others inside it by their times.
func (o *outline) placeRoots() {
	if len(o.nodes) == 1 {
		o.outermost, o.attempts = o.nodes[0], o.nodes
		return
	}
	roots := slices.DeleteFunc(slices.Clone(o.nodes), func(n *node) bool { return n.up != nil })
	slices.SortStableFunc(roots, func(a, b *node) int { return cmp.Or(cmp.Compare(a.from(), b.from()), cmp.Compare(b.took, a.took)) })
	for _, n := range roots {
		if o.outermost == nil || cmp.Or(o.outermost.claim(roots[0])-n.claim(roots[0]), n.outside(o.outermost)) > 0 {
			o.outermost = n
		}
	}
	var open []*node // each holds the next
	for _, n := range roots {
		if n == o.outermost || n.isBeside(o.outermost) {
			o.attempts, open = append(o.attempts, n), append(open[:0], n)
			continue
		}
		if n.kind.isQueued() {
			continue
		}
		for len(open) > 1 && !open[len(open)-1].holds(n.event) {
			open = open[:len(open)-1]
		}
		parent := o.outermost
		if last := len(open) - 1; last >= 0 {
			// Two calls that ran at once look nested, so a failure goes only under a failure.
			if parent = open[last]; n.failed() && !parent.failed() {
				parent = open[0]
			}
		}
		n.guessed = true
		if parent.adopt(n); n.ended() && len(open) > 0 {
			open = append(open, n)
		}
	}
	for _, n := range o.nodes {
		slices.SortFunc(n.children, func(a, b *node) int { return a.compare(b.event) })
	}
	slices.SortFunc(o.attempts, func(a, b *node) int { return a.compare(b.event) })
}

// claim ranks a root's claim to be the outermost hop. The lowest wins.
func (n *node) claim(earliest *node) int {
	named := n.hop != 0 && !n.is(bySpan)
	orphan := n.parent != 0 && !n.is(bySpan)
	switch {
	case n.ended() && !orphan && (!n.kind.isQueued() || n == earliest):
		return 0
	case !n.ended() && !orphan && (named || n.running != nil):
		return 1
	case n.ended() && !n.kind.isQueued():
		return 2
	case n.ended():
		return 3
	default:
		return 4
	}
}

// outside is positive if n is more likely than other to have waited for the
// other. It goes by their own figures where it can, since clocks may disagree.
func (n *node) outside(other *node) int {
	switch {
	case !n.is(timed) && !other.is(timed):
		return n.compare(other.event)
	case !other.is(timed):
		return -other.outside(n)
	case !n.is(timed): // a proxy, most likely, unless it ended first or answered a call
		return either(n.to+n.slack(other.event) > other.to && !slices.ContainsFunc(other.calls, n.answers))
	case n.gaveUpOn(other):
		return 1
	case other.gaveUpOn(n):
		return -1
	default:
		return cmp.Compare(n.took, other.took)
	}
}

// gaveUpOn reports whether n answered without waiting for other, which may then have taken longer.
func (n *node) gaveUpOn(other *node) bool {
	if !n.timedOut() && !n.blamesUpstream() {
		return false
	}
	beganFirst := n.overlaps(other.event) && n.from() < other.from()
	// A proxy has the same request as the service behind it, and is known by that when clocks disagree.
	inFront := n.service != other.service && !other.is(failed) && fitsRoute(n.work, other.work)
	return beganFirst && n.timedOut() || inFront && (beganFirst || n.is(noLevel) && !other.is(noLevel))
}

func either(positive bool) int {
	if positive {
		return 1
	}
	return -1
}

// isBeside reports whether n is another request to the service of outer, and no part of outer.
func (n *node) isBeside(outer *node) bool {
	if n.service != outer.service || n.kind != outer.kind || !n.ended() || n.kind.isQueued() {
		return false
	}
	return !outer.holds(n.event) || n.work == outer.work && (n.is(coarse) || !n.is(timed) || !n.overlaps(outer.event))
}

// An attempt names work that may be tried again.
type attempt struct {
	by            *node
	service, work string
}

// successes holds, for each attempt, the success that began last.
type successes map[attempt]*event

// retried notes e, and reports whether a success began after it ended. It must
// be given events from last to first.
func (s successes) retried(name attempt, e *event) bool {
	later := s[name]
	if e.succeeded() && (later == nil || e.from() > later.from()) {
		s[name] = e
	}
	return e.is(failed) && later != nil && later.from()+later.slack(e) >= e.to
}

func (o *outline) markRetries() {
	if len(o.nodes) < 2 || !slices.ContainsFunc(o.nodes, func(n *node) bool { return n.is(failed) }) {
		return
	}
	seen := make(successes)
	for _, n := range slices.Backward(o.nodes) {
		name := attempt{n.up, n.service, n.work}
		if n.kind.isQueued() { // a message that is sent again may have another parent
			name.by = nil
		}
		n.retried = n.ended() && seen.retried(name, n.event)
	}
}

// failedCall returns the last of n's calls that failed and was not made good, or nil.
func (n *node) failedCall() *event {
	if !slices.ContainsFunc(n.calls, func(e *event) bool { return e.is(failed) }) {
		return nil
	}
	seen := make(successes)
	for _, call := range slices.Backward(n.calls) {
		if !seen.retried(attempt{work: call.work}, call) && call.is(failed) {
			return call
		}
	}
	return nil
}
