package request

import (
	"cmp"
	"slices"
	"time"
)

// waits returns the stretches of time in which the hop waited for others, in
// order and with no overlaps. Its call records say that best, as they are by its own clock.
func (n *node) waits() (merged [][2]instant) {
	var waits [][2]instant
	within := func(e *event) [2]instant { return [2]instant{max(e.from(), n.from()), min(e.to, n.to)} }
	madeCalls := false
	for _, call := range n.calls {
		waits, madeCalls = append(waits, within(call)), madeCalls || call.kind == called
	}
	for _, child := range n.children {
		if child.kind == ranJob && n.holds(child.event) {
			waits = append(waits, within(child.event))
		} else if child.ended() && !child.kind.isQueued() && !madeCalls {
			waits = append(waits, [2]instant{child.from(), child.to})
		}
	}
	slices.SortFunc(waits, func(a, b [2]instant) int { return cmp.Compare(a[0], b[0]) })
	for _, wait := range waits {
		if last := len(merged) - 1; last >= 0 && wait[0] <= merged[last][1] {
			merged[last][1] = max(merged[last][1], wait[1])
		} else if wait[0] < wait[1] {
			merged = append(merged, wait)
		}
	}
	return merged
}

// ownTime returns how long the hop took, less its waits. A stream has none.
func (n *node) ownTime() (own time.Duration, known bool) {
	if !n.ended() || !n.is(timed) || n.is(stream) {
		return 0, false
	}
	own = n.took
	for _, wait := range n.waits() {
		own -= time.Duration(wait[1] - wait[0])
	}
	return max(0, own), true
}

// pairCalls returns, for each of n's children, the call or the publish that
// began it, or nil. The second result has the calls that began none.
func (n *node) pairCalls() (paired, unanswered []*event) {
	const reach = 64 // calls ahead, which keeps the time linear
	unanswered = slices.Clone(n.calls)
	for _, child := range n.children {
		near := unanswered[:min(reach, len(unanswered))]
		fits := func(call *event) bool {
			return child.kind == consumed && call.kind == published || !child.kind.isQueued() && child.answers(call)
		}
		i := slices.IndexFunc(near, func(call *event) bool { return fits(call) && call.holds(child.event) })
		if i < 0 {
			i = slices.IndexFunc(near, fits)
		}
		if i < 0 {
			paired = append(paired, nil)
			continue
		}
		paired = append(paired, near[i])
		copy(near[1:], near[:i])
		unanswered = unanswered[1:]
	}
	return paired, unanswered
}

// skewOf returns about how far child's clock is ahead of n's, or 0 if their times
// can both be right. call, unless nil, is what began child.
func (n *node) skewOf(child *node, call *event) time.Duration {
	if !n.ended() || !child.ended() || !n.is(timed) || !child.is(timed) || n.to == never || child.to == never {
		return 0
	}
	// A server may write its record a little after its client has the answer.
	slack := max(n.slack(child.event), instant(5*time.Millisecond))
	frame := cmp.Or(call, n.event)
	waited := !child.kind.isQueued() && child.took <= frame.took && !frame.timedOut() && (call == nil || call.status != "")
	early := child.from() < n.from()-slack && (!child.guessed || waited)
	late := child.to > max(n.to, frame.to)+slack && waited
	switch {
	case !early && !late:
		return 0
	case waited: // it was about in the middle of the wait
		return time.Duration(child.to-frame.to) + (frame.took-child.took)/2
	default:
		return time.Duration(child.from() - frame.from())
	}
}
