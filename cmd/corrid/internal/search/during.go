package search

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/search/match"
	"github.com/corrid/corrid/cmd/corrid/internal/source"
)

const (
	// longestSilence is how long after a period a request may log again, and still
	// be seen to overlap it.
	longestSilence = 24 * time.Hour
	// maxLookups allows for a trace that leads to an ID, and that to another trace.
	maxLookups = 3
)

// EachDuring is [Each] for the requests that overlap a period, of which either end
// may be zero, and that hold value in some record, unless it is "". It gives all
// their records, and may give others.
func EachDuring[C Consumer](ctx context.Context, logs source.Source, since, until time.Time, value string, format record.Options, newConsumer func() C) ([]C, Report, error) {
	database, ok := logs.(source.Database)
	want := widened(source.Want{Since: since, Until: until}, longestSilence)
	if ok && value != "" {
		if want.Phrases = pick(ctx, logs, want, value, format); want.Phrases != nil {
			consumers, report, err := Each(ctx, logs, want, format, newConsumer)
			report.Narrowed, report.Since, report.Until = true, since, until
			return consumers, report, err
		}
	}
	if !ok || since.IsZero() && until.IsZero() {
		return Each(ctx, logs, source.Want{}, format, newConsumer)
	}
	want.Since = since
	d := &during{Database: database, format: format, met: make(map[string]int)}
	var consumers []C
	_, report, err := Each(ctx, d, want, format, func() *duringConsumer {
		consumers = append(consumers, newConsumer())
		return &duringConsumer{during: d, next: consumers[len(consumers)-1]}
	})
	report.Narrowed, report.Since, report.Until = true, since, until
	return consumers, report, err
}

// A during is a source that reads a period, and then looks up the IDs met in it.
type during struct {
	source.Database
	format record.Options

	mu sync.Mutex
	// lookup counts the look-ups so far, and met says in which each ID was first met.
	lookup int
	met    map[string]int
	// fresh are the IDs for the next look-up.
	fresh []string
}

func (d *during) Read(ctx context.Context, want source.Want, use func(*source.Stream) error) source.Report {
	report := d.Database.Read(ctx, want, use)
	mayHoldID := func(key string) bool {
		meaning := d.format.Keys.Meaning(key)
		return meaning.NamesRequest() || meaning == record.KeyMessage
	}
	for d.lookup < maxLookups && len(d.fresh) > 0 && ctx.Err() == nil {
		ids := d.fresh
		d.lookup, d.fresh = d.lookup+1, nil
		report.Problems = append(report.Problems, d.ReadOutside(ctx, want.Since, want.Until, ids, mayHoldID, use).Problems...)
	}
	return report
}

// admit reports whether a record with these IDs is wanted, and was not given before.
func (d *during) admit(ids ...string) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	first := d.lookup
	for _, id := range ids {
		if lookup, ok := d.met[match.Canonical(id)]; ok {
			first = min(first, lookup)
		}
	}
	if d.lookup > 0 && first != d.lookup-1 {
		return false
	}
	for _, id := range ids {
		if _, ok := d.met[match.Canonical(id)]; !ok && id != "" {
			id = strings.Clone(id)
			d.met[match.Canonical(id)], d.fresh = d.lookup, append(d.fresh, match.Spell(id)...)
		}
	}
	return true
}

type duringConsumer struct {
	*during
	next  Consumer
	names namer
}

func (c *duringConsumer) Consume(r *record.Record) {
	if facts := c.names.read(r, c.format); c.admit(facts.ID, facts.TraceID) {
		c.next.Consume(r)
	}
}
