package request

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Requests are grouped by one of these, or else by the field with that key.
const (
	ByError     = "error"
	ByOperation = "operation"
	ByService   = "service"
)

// IsField reports whether by is the key of a field.
func IsField(by string) bool {
	return by != "" && by != ByError && by != ByOperation && by != ByService
}

// A Group is the requests that have a cause, an operation, a service or a field's value in common.
type Group struct {
	// Name is what they have in common. Where they differ, it has "#" for each
	// number or ID in an error, and "{id}" for one in a path.
	Name string
	// Service is, by error, the one that logged it.
	Service         string
	Count, Failures int
	// Took is of the whole requests.
	Took Spread
	// Own is, by service, its own time in each request. Caused counts the failures that began in it.
	Own    Spread
	Caused int
	// Example is the slowest request that failed, or if none did, the slowest. By
	// service it is one that failed there, or else the one that spent longest there.
	Example *Request
	// First is the request that began first.
	First *Request

	took, own []time.Duration
	// merit and slowness are the example's.
	merit    int
	slowness time.Duration
}

// A Spread sums up durations, by nearest rank. They are unknown unless Known.
type Spread struct {
	Median, P99, Total time.Duration
	Known              bool
}

func spreadOf(durations []time.Duration) (s Spread) {
	if len(durations) == 0 {
		return s
	}
	slices.Sort(durations)
	for _, d := range durations {
		s.Total += d
	}
	rank := func(percent int) time.Duration { return durations[(len(durations)*percent+99)/100-1] }
	return Spread{rank(50), rank(99), s.Total, true}
}

// A share is a request's part in a group.
type share struct {
	name string
	// own is negative if it is unknown.
	own time.Duration
}

// sharesOf returns a request's parts in groups by service or by a field.
func sharesOf(by string, d *digest, j *judgement, services []string) (shares []share) {
	switch {
	case by == ByService:
		shares = make([]share, len(services))
		for i, name := range services {
			shares[i] = share{name, -1}
		}
		for _, n := range j.nodes {
			if own, known := n.ownTime(); known {
				i, _ := slices.BinarySearch(services, n.service)
				shares[i].own = max(0, shares[i].own) + own
			}
		}
	case IsField(by):
		for _, e := range d.events {
			if e.kind == grouped {
				shares = append(shares, share{e.work, -1})
			}
		}
		slices.SortFunc(shares, func(a, b share) int { return strings.Compare(a.name, b.name) })
	}
	return slices.Compact(shares)
}

// Groups returns the list's groups, the largest first. Of services, the one in
// which requests spent most time comes first.
func (l *List) Groups() []*Group {
	byShape := make(map[[2]string]*Group)
	var groups []*Group
	group := func(q *Request, service, name, shape string) *Group {
		g := byShape[[2]string{service, shape}]
		if g == nil {
			g = &Group{Name: name, Service: service, First: q}
			byShape[[2]string{service, shape}], groups = g, append(groups, g)
		}
		g.Name = common(g.Name, name, shape)
		return g
	}
	for _, q := range l.Requests {
		switch l.By {
		case ByError:
			group(q, q.CauseIn, q.Cause, shapeOf(q.Cause)).add(q, -1, false)
		case ByOperation:
			group(q, "", q.Operation, routeOf(q.Operation)).add(q, -1, false)
		default:
			for _, s := range q.shares {
				group(q, "", s.name, s.name).add(q, s.own, l.By == ByService && q.Failed && q.CauseIn == s.name)
			}
		}
	}
	for _, g := range groups {
		g.Took, g.Own, g.took, g.own = spreadOf(g.took), spreadOf(g.own), nil, nil
	}
	slices.SortFunc(groups, func(a, b *Group) int {
		return cmp.Or(cmp.Compare(b.Own.Total, a.Own.Total), b.Count-a.Count, strings.Compare(a.Name, b.Name), strings.Compare(a.Service, b.Service))
	})
	return groups
}

func (g *Group) add(q *Request, own time.Duration, caused bool) {
	g.Count++
	merit, slowness := 0, q.slowness()
	if slowness >= 0 {
		g.took = append(g.took, slowness)
	}
	if q.Failed {
		g.Failures++
		merit = 1
	}
	if own >= 0 {
		g.own, merit, slowness = append(g.own, own), 0, own
	}
	if caused {
		g.Caused++
		merit = 2
	}
	if order := cmp.Or(merit-g.merit, cmp.Compare(slowness, g.slowness)); g.Example == nil || order > 0 || order == 0 && EarliestFirst(q, g.Example) < 0 {
		g.Example, g.merit, g.slowness = q, merit, slowness
	}
}
