package request

import (
	"hash/maphash"
	"strings"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
)

// Counts say how many records named a request.
type Counts struct {
	Records, WithID int
	// WithGivenID counts those whose ID was where the user said.
	WithGivenID int
	// TraceOnly counts those of WithID that have a trace ID and no other.
	TraceOnly int
}

func (c *Counts) count(f *record.Facts) {
	c.Records++
	switch {
	case f.ID == "":
		return
	case f.IDFrom == record.KeyGivenID:
		c.WithGivenID++
	case f.IDFrom == record.KeyTraceID:
		c.TraceOnly++
	}
	c.WithID++
}

func (c *Counts) add(other Counts) {
	c.Records += other.Records
	c.WithID += other.WithID
	c.WithGivenID += other.WithGivenID
	c.TraceOnly += other.TraceOnly
}

// A collector adds one goroutine's records to a table.
type collector struct {
	table  *table
	reader record.Reader
	facts  record.Facts
	known  map[string]knownService

	// recent spares the table most look-ups, as a request's records come close together.
	recent [1024]recentRequest
}

type recentRequest struct {
	id, trace []byte
	from      record.Meaning
	entry
}

func newCollector(t *table, format record.Options) *collector {
	return &collector{table: t, reader: record.Reader{Options: format}, known: make(map[string]knownService)}
}

// read returns the facts in r, which are valid until the next call.
func (c *collector) read(r *record.Record) *record.Facts {
	c.reader.Read(r, &c.facts)
	return &c.facts
}

// A note is what a caller adds to a record that it collects.
type note struct {
	index int
	met   uint64
	// extra, unless ordinary, is the kind of one more event, and value is its work.
	extra kind
	value string
}

// collect adds r, which has the facts f, to the request that they name.
func (c *collector) collect(r *record.Record, f *record.Facts, n note) entry {
	from, to := f.During(r)
	known := c.know(r.Service)

	e, seed := c.lock(f), c.table.seeds[0]
	defer e.Unlock()
	w := e.row()
	w.met, w.services, w.records = w.met|n.met, w.services|known.bit, w.records+1
	w.coarse, w.graded = w.coarse || r.Precision >= time.Second, w.graded || r.Level != "" || f.Status != "" || f.Failed
	if from, to := instantOf(from), instantOf(to); from != never && to != never {
		w.cover(from, to, known.hash)
	}
	k := kindOf(f)
	if k != ordinary {
		ev := newEvent(k, placeOf(r, to, n.index), r, f)
		e.add(&ev, seed)
	}
	if k >= erred && f.HasWork() {
		e.add(&event{placeOf(r, from, n.index), words{kind: asked, work: cut(f.Work(), longestName)}}, seed)
	}
	if known.bit == 0 {
		e.add(&event{words: words{kind: touched, service: r.Service}}, seed)
	}
	if n.extra != ordinary {
		e.add(&event{placeOf(r, from, n.index), words{kind: n.extra, work: cut(n.value, longestName)}}, seed)
	}
	return e
}

// lock returns the entry of the request that f names, which the caller must unlock.
func (c *collector) lock(f *record.Facts) entry {
	id := scopedID(f)
	recent := &c.recent[maphash.String(c.table.seeds[0], id)%uint64(len(c.recent))]
	if recent.shard != nil && string(recent.id) == id && recent.from == f.IDFrom {
		recent.Lock()
	} else {
		recent.id, recent.trace, recent.from = append(recent.id[:0], id...), recent.trace[:0], f.IDFrom
		recent.entry = c.table.lock(c.table.keyOf(id))
		recent.spell(f.ID, f.IDFrom)
	}
	if tiesTrace(f) && string(recent.trace) != f.TraceID {
		recent.trace = append(recent.trace[:0], f.TraceID...)
		recent.noteTrace(c.table.keyOf(f.TraceID))
	}
	return recent.entry
}

// A knownService has what stands for a service in a row. Past the 64th there is no bit.
type knownService struct {
	bit  uint64
	hash uint32
}

func (c *collector) know(name string) knownService {
	known, ok := c.known[name]
	if !ok {
		name = strings.Clone(name)
		known = knownService{1 << c.table.number(name), hashOf(name)}
		c.known[name] = known
	}
	return known
}
