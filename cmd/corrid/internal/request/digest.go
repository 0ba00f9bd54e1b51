package request

import (
	"iter"
	"math/bits"
	"slices"
	"strings"
)

// A digest is all that a table has of one request.
type digest struct {
	entry
	id string
	sum
	// events are in order.
	events []event
}

// digests yields that of each request in shards of a closed table, and of each trace that
// several share. The digest is reused, but its strings stay valid.
func digests(shards []shard) iter.Seq[*digest] {
	return func(yield func(*digest) bool) {
		var d digest
		for e := range entries(shards) {
			if e.row().given {
				continue
			}
			d = digest{entry: e, sum: sum{from: never}, events: d.events[:0]}
			d.id, _ = cutText(e.frozen[e.row().id:])
			d.take(e)
			for _, trace := range e.joined[e.number] {
				d.take(trace)
			}
			slices.SortFunc(d.events, func(a, b event) int { return a.compare(&b) })
			if !yield(&d) {
				return
			}
		}
	}
}

func (d *digest) take(e entry) {
	d.sum.add(&e.row().sum)
	for number := e.row().newest; number != 0; {
		stored := e.events.at(number)
		d.events, number = append(d.events, event{place: stored.place}), stored.older
		d.events[len(d.events)-1].unpack(e.frozen[stored.words:])
	}
}

// A serviceNames gives the sorted names of requests' services, and shares the lists.
type serviceNames struct {
	all    []string
	byBits map[uint64][]string
}

func (s *serviceNames) of(d *digest) []string {
	names, known := s.byBits[d.services]
	if !known {
		for rest := d.services; rest != 0; rest &= rest - 1 {
			names = append(names, s.all[bits.TrailingZeros64(rest)])
		}
		slices.Sort(names)
		names = slices.Clip(names)
		s.byBits[d.services] = names
	}
	for i := range d.events {
		if e := &d.events[i]; e.kind == touched {
			if at, found := slices.BinarySearchFunc(names, e.service, strings.Compare); !found {
				names = slices.Insert(names, at, e.service)
			}
		}
	}
	return names
}

func (t *table) serviceNames() *serviceNames {
	return &serviceNames{t.services, make(map[uint64][]string)}
}
