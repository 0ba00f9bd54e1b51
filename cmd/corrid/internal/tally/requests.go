package tally

import (
	"cmp"
	"context"
	"hash/maphash"
	"iter"
	"slices"
	"strings"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/search"
	"github.com/corrid/corrid/cmd/corrid/internal/source"
	"github.com/corrid/corrid/cmd/corrid/internal/story"
)

// A Reading says how to read logs.
type Reading struct {
	Format record.Options
	Naming story.Naming
}

// Counts say how many records named a request.
type Counts struct {
	Records, WithID int
	// WithGivenID counts those whose ID was where [story.Naming] said.
	WithGivenID int
	// FailedWithoutID counts the failures that are in no request.
	FailedWithoutID int
}

func (c *Counts) count(records int, role story.Role) {
	c.Records += records
	if role != story.NoRole {
		c.WithID += records
	}
	if role == story.GivenID {
		c.WithGivenID += records
	}
}

func (c *Counts) add(other Counts) {
	c.Records += other.Records
	c.WithID += other.WithID
	c.WithGivenID += other.WithGivenID
	c.FailedWithoutID += other.FailedWithoutID
}

// A List is the requests that passed a filter.
type List struct {
	// Requests are in the order of their starts, with those that have none last.
	Requests []*Request
	// All counts the requests before the filter, and Whole is the time in which
	// they began. During is that for those that overlap the filter's time.
	All           int
	Whole, During story.Interval
	Counts
	// Narrowed means that the source left out requests that could not pass, so
	// the totals are not those of the logs.
	Narrowed bool
	// UnknownKeys and UnknownServices are those of the filter that no record has.
	UnknownKeys, UnknownServices []string
	// AllServices are those of all the requests, by number.
	AllServices []string
	Report      search.Report
}

// Services returns the services that q touched, sorted.
func (l *List) Services(q *Request) []string {
	names := q.services.names(l.AllServices)
	slices.Sort(names)
	return names
}

// Requests reads all of logs and returns the requests that pass filter. What
// could not be read is in the report; Requests itself fails only if ctx is done.
func Requests(ctx context.Context, logs source.Source, reading Reading, filter Filter) (*List, error) {
	t := newTable()
	newCollector := func() *collector {
		return &collector{table: t, reader: story.Reader{Naming: reading.Naming}, conditions: newConditions(&filter), numbers: make(map[string]int)}
	}
	collectors, report, err := search.EachDuring(ctx, logs, filter.Since, filter.Until, reading.Format, newCollector)
	if err != nil {
		return nil, err
	}
	list := &List{AllServices: t.services, Narrowed: report.Narrowed, Report: report}
	for _, c := range collectors {
		list.add(c.Counts)
	}
	for i, field := range filter.Fields {
		if !slices.ContainsFunc(collectors, func(c *collector) bool { return c.conditions.fields[i].seen }) {
			list.UnknownKeys = append(list.UnknownKeys, field.Key)
		}
	}
	list.choose(t.drain(), &filter)
	return list, nil
}

// choose keeps the requests that pass f.
func (l *List) choose(all iter.Seq2[*Request, uint64], f *Filter) {
	for _, name := range f.Services {
		if !l.Narrowed && !hasName(l.AllServices, name) {
			l.UnknownServices = append(l.UnknownServices, name)
		}
	}
	allMet := uint64(1)<<(len(f.Fields)+len(f.Texts)) - 1
	for q, met := range all {
		l.All++
		start := q.Start()
		l.Whole.Cover(story.Interval{From: start, To: start})
		if !f.overlaps(start, q.to.time()) {
			continue
		}
		l.During.Cover(story.Interval{From: start, To: start})
		missed := func(name string) bool {
			return !hasName(q.services.names(l.AllServices), name)
		}
		if met == allMet && (!f.Failed || q.Failure != nil) && (f.Slower == nil || q.Duration() > *f.Slower) && !slices.ContainsFunc(f.Services, missed) {
			kept := *q
			l.Requests = append(l.Requests, &kept)
		}
	}
	slices.SortFunc(l.Requests, byStart)
}

func hasName(names []string, name string) bool {
	return slices.ContainsFunc(names, func(have string) bool { return strings.EqualFold(have, name) })
}

func byStart(a, b *Request) int {
	if a.from != b.from {
		return cmp.Compare(a.from, b.from)
	}
	return strings.Compare(a.ID, b.ID)
}

// SlowestFirst orders requests by their durations.
func SlowestFirst(a, b *Request) int {
	if a.Duration() != b.Duration() {
		return cmp.Compare(b.Duration(), a.Duration())
	}
	return byStart(a, b)
}

// A collector adds one goroutine's records to a table.
type collector struct {
	Counts
	table      *table
	reader     story.Reader
	facts      story.Facts
	conditions conditions
	numbers    map[string]int // by service

	// recent spares the table most look-ups, as a request's records come close together.
	recent [1024]struct {
		id []byte
		entry
	}
}

// Consume implements [search.Consumer].
func (c *collector) Consume(r *record.Record) {
	c.reader.Read(r, &c.facts)
	id, role := c.facts.ID()
	c.count(1, role)
	met := c.conditions.met(r, c.facts[story.Status])
	if id == "" {
		if c.facts.Failed(r) {
			c.FailedWithoutID++
		}
		return
	}
	e := c.lock(id, role)
	e.row().met |= met
	e.touch(c.number(r.Service))
	e.add(r, &c.facts)
	e.Unlock()
}

// lock returns the entry for id, which the caller must unlock.
func (c *collector) lock(id string, role story.Role) entry {
	recent := &c.recent[maphash.String(c.table.seeds[0], id)%uint64(len(c.recent))]
	if string(recent.id) == id {
		recent.Lock()
	} else {
		recent.id, recent.entry = append(recent.id[:0], id...), c.table.lock(id)
	}
	recent.spell(id, role)
	return recent.entry
}

func (c *collector) number(service string) int {
	number, ok := c.numbers[service]
	if !ok {
		service = strings.Clone(service)
		number = c.table.number(service)
		c.numbers[service] = number
	}
	return number
}
