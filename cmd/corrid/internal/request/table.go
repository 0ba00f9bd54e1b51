package request

import (
	"cmp"
	"hash/maphash"
	"iter"
	"sync"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/search/match"
)

// A table holds each request once, for all the goroutines that read records. What
// it holds is the same in whatever order they come. It has almost no pointers:
// with millions of rows, following those took the garbage collector a third of the time.
type table struct {
	seeds  [2]maphash.Seed
	shards [64]shard

	mu       sync.Mutex
	services []string
	numbers  map[string]int // by service
}

// A key stands for all the spellings of an ID. At 128 bits, no two IDs share one.
type key [2]uint64

// A shard holds some of the rows, and all that they refer to.
type shard struct {
	sync.Mutex
	byKey  rowIndex
	rows   pile[row]
	events pile[storedEvent]
	// texts holds IDs and events' words, and byHash says where each of the words is.
	texts  []byte
	byHash map[uint64]uint32
	// ends holds the first and the last of the events that are not all kept.
	ends map[series][2]int32
	// replaced holds, by event, the words of those that have taken another's place.
	// They may do so again, so they join texts only at the end.
	replaced map[int32][]byte
	// traces holds the other trace IDs of requests that have more than one.
	traces map[rowTrace]bool
	// joined holds, by row, the rows of records that have only its trace ID.
	joined map[int32][]entry

	frozen string // texts, once all records are in
}

// A row is the sum of one request's records.
type row struct {
	sum
	key, trace key
	id         uint32 // in texts
	// newest is the number of the last event to be added, from 1.
	newest int32
	idFrom record.Meaning
	// given means that this is a trace's row, and its records are another request's.
	// shared means that they could be several requests', and so are none's.
	given, shared bool
}

// A sum is what is known from all of a request's records, and not only its events.
type sum struct {
	from, to instant
	// met has a bit for each of a filter's conditions that some record met.
	met uint64
	// services has a bit for each of the first 64 services, by number.
	services uint64
	records  int
	// opener is the hash of the service whose record is at from.
	opener uint32
	// These say that some record has a time in whole seconds, and a level or a status.
	coarse, graded bool
}

func (s *sum) cover(from, to instant, service uint32) {
	if from < s.from || from == s.from && service < s.opener {
		s.from, s.opener = from, service
	}
	s.to = max(s.to, to)
}

func (s *sum) add(other *sum) {
	s.cover(other.from, other.to, other.opener)
	s.met, s.services, s.records = s.met|other.met, s.services|other.services, s.records+other.records
	s.coarse, s.graded = s.coarse || other.coarse, s.graded || other.graded
}

type storedEvent struct {
	place
	words uint32 // in texts
	older int32
}

// A series is the events of one kind, from one hop or with one value.
type series struct {
	row  int32
	hop  uint32
	hash uint64
}

type rowTrace struct {
	row   int32
	trace key
}

// A pile is a list that grows without leaving copies behind. Its items count from 1.
type pile[T any] struct {
	blocks []*[256]T
	count  int32
}

func (p *pile[T]) at(number int32) *T { return &p.blocks[(number-1)/256][(number-1)%256] }

func (p *pile[T]) push(item T) int32 {
	if p.count%256 == 0 {
		p.blocks = append(p.blocks, new([256]T))
	}
	p.count++
	*p.at(p.count) = item
	return p.count
}

func newTable() *table {
	t := &table{seeds: [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}, numbers: make(map[string]int)}
	for i := range t.shards {
		s := &t.shards[i]
		s.byKey, s.byHash, s.ends = make(rowIndex, 16), make(map[uint64]uint32), make(map[series][2]int32)
		s.replaced, s.traces, s.joined = make(map[int32][]byte), make(map[rowTrace]bool), make(map[int32][]entry)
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

func (t *table) keyOf(id string) key {
	name := match.Canonical(id)
	return key{maphash.String(t.seeds[0], name), maphash.String(t.seeds[1], name)}
}

// An entry is where a request's row is. While records are read, its methods need the shard locked.
type entry struct {
	*shard
	number int32
}

func (e entry) row() *row { return e.rows.at(e.number) }

// A rowIndex is a hash table of row numbers, at most half full. A map of keys is
// several times as large, so that most look-ups miss the processor's cache.
type rowIndex []struct {
	number int32
	hash   uint32
}

// slot returns the place in s.byKey that has k, or else the one where it belongs.
func (s *shard) slot(k key) int {
	for at := int(uint32(k[1]) >> 1); ; at++ {
		at &= len(s.byKey) - 1
		if slot := s.byKey[at]; slot.number == 0 || slot.hash == uint32(k[1]) && s.rows.at(slot.number).key == k {
			return at
		}
	}
}

// find returns the entry for k, whose number is 0 if there is none.
func (t *table) find(k key) entry {
	s := &t.shards[k[0]%uint64(len(t.shards))]
	return entry{s, s.byKey[s.slot(k)].number}
}

// lock returns the entry for k, and makes its row if there is none.
func (t *table) lock(k key) entry {
	s := &t.shards[k[0]%uint64(len(t.shards))]
	if s.Lock(); 2*int(s.rows.count) >= len(s.byKey) {
		old := s.byKey
		s.byKey = make(rowIndex, 4*len(old))
		for _, slot := range old {
			if slot.number != 0 {
				s.byKey[s.slot(key{1: uint64(slot.hash)})] = slot
			}
		}
	}
	slot := &s.byKey[s.slot(k)]
	if slot.number == 0 {
		slot.number, slot.hash = s.rows.push(row{sum: sum{from: never}, key: k}), uint32(k[1])
	}
	return entry{s, slot.number}
}

// spell keeps the spelling of the ID under the best key, and of those the shortest.
func (e entry) spell(id string, from record.Meaning) {
	w := e.row()
	if w.idFrom != record.NoMeaning {
		kept := e.texts[w.id+2:][:int(e.texts[w.id])<<8+int(e.texts[w.id+1])]
		if order := cmp.Or(cmp.Compare(from, w.idFrom), len(id)-len(kept)); order > 0 || order == 0 && id >= string(kept) {
			return
		}
	}
	w.id, w.idFrom, e.texts = uint32(len(e.texts)), from, appendText(e.texts, id)
}

func (e entry) noteTrace(trace key) {
	switch w := e.row(); w.trace {
	case key{}:
		w.trace = trace
	case trace:
	default:
		e.traces[rowTrace{e.number, trace}] = true
	}
}

// add stores an event, unless it is one of a series and others are before and after it.
func (e entry) add(ev *event, seed maphash.Seed) {
	if ev.kind < erred {
		e.push(ev, seed)
		return
	}
	name := series{e.number, ev.hop, maphash.String(seed, ev.service) + uint64(ev.kind)}
	if ev.kind == grouped || ev.kind == stillRunning {
		name.hash ^= maphash.String(seed, ev.work) << 1
	}
	ends := e.ends[name]
	first, last := ends[0], cmp.Or(ends[1], ends[0])
	keepsLast := ev.kind <= remarked
	switch {
	case first == 0:
		e.ends[name] = [2]int32{e.push(ev, seed)}
	case e.isBefore(ev, first) && keepsLast && first == last:
		e.ends[name] = [2]int32{e.push(ev, seed), last}
	case e.isBefore(ev, first):
		e.replace(first, ev)
	case !keepsLast:
	case first == last:
		e.ends[name] = [2]int32{first, e.push(ev, seed)}
	case !e.isBefore(ev, last):
		e.replace(last, ev)
	}
}

func (s *shard) isBefore(ev *event, number int32) bool {
	stored := s.events.at(number)
	if order := cmp.Or(cmp.Compare(ev.to, stored.to), cmp.Compare(ev.line, stored.line)); order != 0 {
		return order < 0
	}
	packed := s.replaced[number]
	if packed == nil {
		end := int(stored.words) + 2
		for range ev.texts() {
			end += 2 + int(s.texts[end])<<8 + int(s.texts[end+1])
		}
		packed = s.texts[stored.words:end]
	}
	other := event{place: stored.place}
	other.unpack(string(packed))
	return ev.compare(&other) < 0
}

func (e entry) push(ev *event, seed maphash.Seed) int32 {
	start := len(e.texts)
	e.texts = ev.appendTo(e.texts)
	hash := maphash.Bytes(seed, e.texts[start:])
	at, known := e.byHash[hash]
	if known {
		e.texts = e.texts[:start]
	} else {
		at, e.byHash[hash] = uint32(start), uint32(start)
	}
	w := e.row()
	w.newest = e.events.push(storedEvent{ev.place, at, w.newest})
	return w.newest
}

func (s *shard) replace(number int32, ev *event) {
	s.events.at(number).place, s.replaced[number] = ev.place, ev.appendTo(s.replaced[number][:0])
}

// entries yields the entry of every row in shards.
func entries(shards []shard) iter.Seq[entry] {
	return func(yield func(entry) bool) {
		for i := range shards {
			for number := range shards[i].rows.count {
				if !yield(entry{&shards[i], number + 1}) {
					return
				}
			}
		}
	}
}

// close ends the reading of records. Those that have only a trace ID go to the
// request whose trace that is, if it is no other's.
func (t *table) close() {
	var owners ownerByTrace[entry]
	claim := func(by entry, trace key) {
		if e := t.find(trace); e.number != 0 && e != by && e.row().idFrom == record.KeyTraceID {
			owners.add(by, e)
		}
	}
	for e := range entries(t.shards[:]) {
		if trace := e.row().trace; trace != (key{}) {
			claim(e, trace)
		}
	}
	for i := range t.shards {
		s := &t.shards[i]
		for other := range s.traces {
			claim(entry{s, other.row}, other.trace)
		}
		for number, packed := range s.replaced {
			s.events.at(number).words, s.texts = uint32(len(s.texts)), append(s.texts, packed...)
		}
		s.frozen, s.texts, s.byHash, s.ends, s.replaced, s.traces = string(s.texts), nil, nil, nil, nil, nil
	}
	for trace, owner := range owners {
		if owner == (entry{}) {
			trace.row().shared = true
		} else {
			trace.row().given, owner.joined[owner.number] = true, append(owner.joined[owner.number], trace)
		}
	}
}
