package tally

import (
	"cmp"
	"hash/maphash"
	"iter"
	"math"
	"math/bits"
	"slices"
	"strings"
	"sync"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/search/match"
	"github.com/corrid/corrid/cmd/corrid/internal/story"
)

// A table holds each request once, for all the goroutines that read records.
// Rows hold no pointers: with millions of them, following those took the garbage
// collector a third of the time.
type table struct {
	seeds  [2]maphash.Seed
	shards [256]shard

	mu       sync.Mutex
	services []string
	numbers  map[string]int // by service
}

// A key stands for all the spellings of an ID. At 128 bits, no two IDs share one.
type key [2]uint64

// A shard holds some of the rows, and all that they refer to.
type shard struct {
	sync.Mutex
	byKey map[key]int32
	rows  []row
	texts []byte
	// These are by row, for the few that have any.
	failures     map[int32]*Failure
	moreServices map[int32][]int
}

// A row is the sum of one request's records. It is the same in whatever order they are added.
type row struct {
	from, to instant
	// met has a bit for each of the filter's conditions that some record met.
	met uint64
	// services has a bit for each of the first 64 services, by number.
	services      uint64
	id, operation text
	records       int

	// Where id and operation came from, to tell whether a later record knows better.
	leadTime instant
	leadLine int32
	lead     story.Lead
	idRole   story.Role
}

// A text is a place in a shard's texts.
type text struct {
	start        uint32
	length, room uint16
}

func (s *shard) read(t text) []byte { return s.texts[t.start:][:t.length] }

// write sets t to value, in the same place if that has room.
func (s *shard) write(t *text, value string) {
	if t.length = uint16(len(value)); t.length > t.room {
		t.start, t.room = uint32(len(s.texts)), t.length
		s.texts = append(s.texts, value...)
	}
	copy(s.read(*t), value)
}

func newTable() *table {
	t := &table{seeds: [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}, numbers: make(map[string]int)}
	for i := range t.shards {
		s := &t.shards[i]
		s.byKey, s.failures, s.moreServices = make(map[key]int32), make(map[int32]*Failure), make(map[int32][]int)
	}
	return t
}

func (t *table) number(service string) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	number, ok := t.numbers[service]
	if !ok {
		number = len(t.services)
		t.numbers[service], t.services = number, append(t.services, service)
	}
	return number
}

// An entry is where a request's row is. Its methods need the shard locked.
type entry struct {
	*shard
	index int32
}

// lock returns the entry for id, and makes its row if there is none.
func (t *table) lock(id string) entry {
	name := match.Canonical(id)
	k := key{maphash.String(t.seeds[0], name), maphash.String(t.seeds[1], name)}
	s := &t.shards[uint8(k[0])]
	s.Lock()
	index, ok := s.byKey[k]
	if !ok {
		index = int32(len(s.rows))
		s.byKey[k], s.rows = index, append(s.rows, row{from: never, lead: story.NoLead, idRole: story.NoRole})
	}
	return entry{s, index}
}

func (e entry) row() *row { return &e.rows[e.index] }

// spell keeps the spelling of the ID under the best key, and of those the shortest.
func (e entry) spell(id string, role story.Role) {
	w := e.row()
	if order := cmp.Or(cmp.Compare(role, w.idRole), len(id)-int(w.id.length)); order < 0 || order == 0 && id < string(e.read(w.id)) {
		w.idRole = role
		e.write(&w.id, id)
	}
}

func (e entry) touch(service int) {
	if service < 64 {
		e.row().services |= 1 << service
	} else if i, found := slices.BinarySearch(e.moreServices[e.index], service); !found {
		e.moreServices[e.index] = slices.Insert(e.moreServices[e.index], i, service)
	}
}

func (w *row) cover(during story.Interval) {
	if from, to := instantOf(during.From), instantOf(during.To); from != never && to != never {
		w.from, w.to = min(w.from, from), max(w.to, to)
	}
}

// add takes in what r says about the request's time, purpose and failure.
func (e entry) add(r *record.Record, facts *story.Facts) {
	w, during := e.row(), facts.During(r)
	w.records++
	w.cover(during)
	if lead := facts.Lead(); lead != story.NoLead && lead <= w.lead {
		start, line := instantOf(during.From), int32(min(r.Line, math.MaxInt32))
		order := cmp.Or(cmp.Compare(lead, w.lead), cmp.Compare(start, w.leadTime), cmp.Compare(line, w.leadLine))
		if order < 0 || order == 0 && facts.Work() < string(e.read(w.operation)) {
			w.lead, w.leadTime, w.leadLine = lead, start, line
			e.write(&w.operation, shorten(facts.Work()))
		}
	}
	if facts.Failed(r) {
		at := place{instantOf(r.SortTime()), r.Source, r.Line, r.Part}
		if first := e.failures[e.index]; first == nil || at.compare(first.place) < 0 {
			e.failures[e.index] = &Failure{strings.Clone(r.Service), strings.Clone(r.Message), strings.Clone(shorten(facts.Explain(r))), at}
		}
	}
}

// longestText is as much of an operation, an error or a message as is kept to show.
const longestText = 500

func shorten(text string) string {
	if len(text) > longestText {
		return strings.ToValidUTF8(text[:longestText], "") + "…"
	}
	return text
}

// ids returns the ID of each request so far.
func (t *table) ids() (ids []string) {
	for i := range t.shards {
		for _, w := range t.shards[i].rows {
			ids = append(ids, string(t.shards[i].read(w.id)))
		}
	}
	return ids
}

// drain yields each request and the conditions that it met, and lets go of the
// rows as it does. The request is reused, but a copy stays valid.
func (t *table) drain() iter.Seq2[*Request, uint64] {
	return func(yield func(*Request, uint64) bool) {
		var q Request
		for i := range t.shards {
			s := &t.shards[i]
			texts := string(s.texts)
			for index, w := range s.rows {
				q = Request{
					ID: texts[w.id.start:][:w.id.length], Operation: texts[w.operation.start:][:w.operation.length],
					Failure: s.failures[int32(index)], Records: w.records, from: w.from, to: w.to,
					services: serviceSet{w.services, s.moreServices[int32(index)]},
				}
				if !yield(&q, w.met) {
					return
				}
			}
			s.byKey, s.rows, s.texts = nil, nil, nil
		}
	}
}

// A serviceSet holds the numbers of services: those under 64 as bits.
type serviceSet struct {
	low  uint64
	high []int
}

// names returns those of all that are in the set.
func (set serviceSet) names(all []string) []string {
	names := make([]string, 0, bits.OnesCount64(set.low)+len(set.high))
	for low := set.low; low != 0; low &= low - 1 {
		names = append(names, all[bits.TrailingZeros64(low)])
	}
	for _, number := range set.high {
		names = append(names, all[number])
	}
	return names
}
