package request

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// A Break is a broken chain: a service minted IDs of its own for requests that
// another service made while serving one.
type Break struct {
	Caller   string
	Requests int
	// Example is the first of the minted IDs, and Inside the ID that it should
	// have had, or "" if the call was made with none.
	Example, Inside string
}

// A stretch is the time of a request or a call.
type stretch struct {
	from, to          instant
	id, service, work string
	// services are those of a request.
	services []string
	taken    bool
}

// A callGraph counts, for each service, the requests in which each other one called it.
type callGraph struct {
	callers map[string]map[string]int
	// routes holds the services and the operations that were called.
	routes map[[2]string]bool
}

// findBreaks returns the breaks of each service in a closed table. A request began
// inside another if it lies within a call that fits it and that no hop answered.
// Failing that, its service must be one that is usually called for such work, and
// it must lie within a request of that caller that lacks the service.
func findBreaks(t *table, calls []stretch) map[string][]Break {
	graph, names := callGraph{make(map[string]map[string]int), make(map[[2]string]bool)}, t.serviceNames()
	var requests []stretch
	for d := range digests(t.shards[:]) {
		if d.from == never || d.row().shared {
			continue
		}
		j := judge(d)
		q := stretch{from: d.from, to: d.to, id: d.id, service: origin(d, &j), work: j.Operation, services: names.of(d)}
		graph.add(&q, j.nodes)
		if n := j.outermost; n != nil && (n.kind.isQueued() || n.parent != 0 && !n.is(bySpan)) {
			q.service = "" // it did not begin with a call
		}
		requests = append(requests, q)
		for _, n := range j.nodes {
			_, unanswered := n.pairCalls()
			for _, call := range unanswered {
				calls = append(calls, stretch{from: call.from(), to: call.to, id: d.id, service: call.service, work: call.work})
			}
		}
	}
	byStart := func(a, b stretch) int {
		return cmp.Or(cmp.Compare(a.from, b.from), strings.Compare(a.id, b.id), cmp.Compare(a.to, b.to))
	}
	slices.SortFunc(requests, byStart)
	slices.SortFunc(calls, byStart)

	begun := make(map[[2]string]int)
	for _, q := range requests {
		begun[[2]string{q.service, routeOf(q.work)}]++
	}
	breaks := make(map[string][]Break)
	inCall, inRequest := window{rest: calls}, window{rest: slices.Clone(requests)}
	for _, q := range requests {
		if q.service == "" {
			continue
		}
		host := inCall.take(&q, func(call *stretch) bool { return call.service != q.service && fitsRoute(call.work, q.work) })
		caller, route := "", [2]string{q.service, routeOf(q.work)}
		if host != nil {
			caller = host.service
		} else if usual, times := graph.usualCaller(q.service); graph.routes[route] && times >= begun[route] {
			caller, host = usual, inRequest.take(&q, func(other *stretch) bool {
				return slices.Contains(other.services, usual) && !slices.Contains(other.services, q.service)
			})
		}
		if host == nil {
			continue
		}
		i := slices.IndexFunc(breaks[q.service], func(b Break) bool { return b.Caller == caller })
		if i < 0 {
			i, breaks[q.service] = len(breaks[q.service]), append(breaks[q.service], Break{Caller: caller, Example: q.id, Inside: host.id})
		}
		breaks[q.service][i].Requests++
	}
	return breaks
}

// origin returns the service in which a request began.
func origin(d *digest, j *judgement) string {
	if j.outermost != nil && j.outermost.ended() {
		return j.outermost.service
	}
	return d.events[slices.IndexFunc(d.events, func(e event) bool { return e.kind == began })].work
}

// add takes in who called whom in q. With no hop to say better, the first service called the others.
func (g *callGraph) add(q *stretch, nodes []*node) {
	for _, service := range q.services {
		if service == q.service {
			continue
		}
		caller, work := q.service, ""
		for _, n := range nodes {
			if n.service == service && n.ended() && n.up != nil && n.up.service != service {
				caller, work = n.up.service, n.work
				g.routes[[2]string{service, routeOf(work)}] = true
			}
		}
		if g.callers[service] == nil {
			g.callers[service] = make(map[string]int)
		}
		g.callers[service][caller]++
		g.routes[[2]string{service, routeOf(work)}] = true
	}
}

func (g *callGraph) usualCaller(service string) (usual string, most int) {
	for caller, times := range g.callers[service] {
		if times > most || times == most && caller < usual {
			usual, most = caller, times
		}
	}
	return usual, most
}

// A window moves through stretches in the order of their starts.
type window struct{ open, rest []stretch }

// take returns a stretch that holds q, fits and was not taken before, or nil. It is valid until the next call.
func (w *window) take(q *stretch, fits func(*stretch) bool) *stretch {
	const slack, reach = instant(2 * time.Millisecond), 1000 // a bound on the requests at once keeps the time linear
	for len(w.rest) > 0 && w.rest[0].from <= q.from+slack {
		w.open, w.rest = append(w.open, w.rest[0]), w.rest[1:]
	}
	w.open = slices.DeleteFunc(w.open[max(0, len(w.open)-reach):], func(s stretch) bool { return s.taken || s.to+slack < q.from })
	for i := len(w.open) - 1; i >= 0; i-- {
		if s := &w.open[i]; s.id != q.id && s.to+slack >= q.to && fits(s) {
			s.taken = true
			return s
		}
	}
	return nil
}
