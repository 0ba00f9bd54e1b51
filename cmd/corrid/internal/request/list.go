package request

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/search"
	"github.com/corrid/corrid/cmd/corrid/internal/source"
)

// A Request is a row of a list: a verdict without the records.
type Request struct {
	Verdict
	ID string
	// Error is the message of the first record that failed.
	Error   string
	Records int
	// Services are sorted. Requests share the lists.
	Services []string

	// shares are its parts in the groups that were asked for.
	shares []share
}

// A List is the requests that passed a filter.
type List struct {
	// Requests are in the order of their starts, with those that have none last.
	Requests []*Request
	// All counts the requests before the filter, and Whole is the time in which
	// they began. During is that for those that overlap the filter's time.
	All           int
	Whole, During Interval
	Counts
	// Recovered and Unfinished count such requests that only [Filter.Failed] left out.
	Recovered, Unfinished int
	// OutOfTime counts the requests that only the filter's time left out.
	OutOfTime int
	// Strays are the errors and crashes that are in no request, the commonest first.
	Strays []Count
	// SharedTrace counts the records that have only a trace ID, which several requests have.
	SharedTrace int
	// Services are those of all the requests, sorted.
	Services []string
	Unknown  Unknown
	Report   search.Report

	// By is what [List.Groups] groups by.
	By string
}

// Unknown is what the logs did not say, so that a filter could not be sure.
type Unknown struct {
	// Keys and Services are those of the filter that no record has.
	// Values are the keys of comparisons that no record has a fitting value for.
	Keys, Services, Values []string
	// By means that no request has the field to group by.
	By bool
	// StatusKey and DurationKey mean that the user named one that no record has.
	StatusKey, DurationKey bool
	// Durations counts the requests with none that passed the rest of the filter,
	// and Outcomes those that have no level and no status in any record.
	Durations, Outcomes int
	// Timed counts the requests that have a duration.
	Timed int
	// Unitless is the key of a duration that has no unit, or "".
	Unitless string
	// Answered counts the requests that have a status, or a hop record that needs none.
	Answered int
}

// Requests reads all of logs and returns the requests that pass filter, ready for
// [List.Groups] unless by is "". What could not be read is in the report; Requests
// itself fails only if ctx is done.
func Requests(ctx context.Context, logs source.Source, format record.Options, filter Filter, by string) (*List, error) {
	t := newTable()
	listers, report, err := search.EachDuring(ctx, logs, filter.Since, filter.Until, filter.value(), format, func() *lister {
		l := &lister{collector: newCollector(t, format), filter: &filter, testers: newTesters(&filter), strays: make(counter)}
		if IsField(by) {
			l.by = newField(by, &format.Keys)
		}
		return l
	})
	if err != nil {
		return nil, err
	}
	t.close()
	// Each lister judges a part of the table.
	var judges sync.WaitGroup
	for i, l := range listers {
		part := t.shards[i*len(t.shards)/len(listers) : (i+1)*len(t.shards)/len(listers)]
		judges.Add(1)
		go func() {
			defer judges.Done()
			l.choose(part, by)
		}()
	}
	judges.Wait()
	list := &List{Services: slices.Sorted(slices.Values(t.services)), Report: report, By: by}
	strays := make(counter)
	for _, l := range listers {
		list.merge(&l.List)
		strays.merge(l.strays)
	}
	slices.SortFunc(list.Requests, EarliestFirst)
	list.Strays = strays.commonest()
	list.noteUnknownNames(listers, &filter)
	return list, nil
}

// A lister takes one goroutine's records for a list.
type lister struct {
	*collector
	// List is its part of the whole.
	List
	filter  *Filter
	testers testers
	by      field
	strays  counter

	seenBy, seenStatusKey, seenDurationKey bool
}

// Consume implements [search.Consumer].
func (l *lister) Consume(r *record.Record) {
	f := l.read(r)
	l.count(f)
	l.seenStatusKey = l.seenStatusKey || hasKey(r, l.reader.Keys.Status)
	l.seenDurationKey = l.seenDurationKey || hasKey(r, l.reader.Keys.Duration)
	n := note{met: l.testers.met(r, f), extra: ordinary}
	if f.ID == "" {
		if f.Failed && l.filter.overlaps(r.SortTime(), r.SortTime()) {
			l.strays.addError(r.Service, cut(Reason(r, f), longestName))
		}
		return
	}
	if f.Unitless > l.Unknown.Unitless {
		l.Unknown.Unitless = strings.Clone(f.Unitless)
	}
	if l.by.name != "" {
		if n.value = l.by.value(r, f); n.value != "" {
			n.extra, l.seenBy = grouped, true
		}
	}
	l.collect(r, f, n)
}

// hasKey reports whether r has a key that the user gave. Every record has "".
func hasKey(r *record.Record, key string) bool {
	return key == "" || r.Value(record.FoldKey(key)) != ""
}

func (l *List) noteUnknownNames(listers []*lister, f *Filter) {
	for i, c := range f.Where {
		switch {
		case !slices.ContainsFunc(listers, func(l *lister) bool { return l.testers.where[i].seen }):
			l.Unknown.Keys = append(l.Unknown.Keys, c.Key)
		case !slices.ContainsFunc(listers, func(l *lister) bool { return l.testers.where[i].compared }):
			l.Unknown.Values = append(l.Unknown.Values, c.Key)
		}
	}
	l.Unknown.By = IsField(l.By) && !slices.ContainsFunc(listers, func(l *lister) bool { return l.seenBy })
	l.Unknown.StatusKey = !slices.ContainsFunc(listers, func(l *lister) bool { return l.seenStatusKey })
	l.Unknown.DurationKey = !slices.ContainsFunc(listers, func(l *lister) bool { return l.seenDurationKey })
	for _, name := range f.Services {
		if !hasName(l.Services, name) {
			l.Unknown.Services = append(l.Unknown.Services, name)
		}
	}
}

func (l *List) merge(part *List) {
	l.Requests = append(l.Requests, part.Requests...)
	l.add(part.Counts)
	l.Whole.Cover(part.Whole)
	l.During.Cover(part.During)
	l.All, l.SharedTrace, l.OutOfTime = l.All+part.All, l.SharedTrace+part.SharedTrace, l.OutOfTime+part.OutOfTime
	l.Recovered, l.Unfinished = l.Recovered+part.Recovered, l.Unfinished+part.Unfinished
	u, more := &l.Unknown, &part.Unknown
	u.Durations, u.Outcomes, u.Timed, u.Answered = u.Durations+more.Durations, u.Outcomes+more.Outcomes, u.Timed+more.Timed, u.Answered+more.Answered
	u.Unitless = max(u.Unitless, more.Unitless)
}

// choose judges each request in shards, and keeps those that pass the filter.
func (l *lister) choose(shards []shard, by string) {
	f := l.filter
	allMet, names := uint64(1)<<(len(f.Where)+len(f.Texts))-1, l.table.serviceNames()
	for d := range digests(shards) {
		inTime := f.overlaps(d.from.time(), d.to.time())
		if d.row().shared {
			l.SharedTrace += d.records
			for _, e := range d.events {
				if e.is(failed) && inTime {
					l.strays.addError(e.service, e.reason)
				}
			}
			continue
		}
		j := judge(d)
		l.All++
		if j.Status != "" || j.Succeeded {
			l.Unknown.Answered++
		}
		if j.Timed {
			l.Unknown.Timed++
		}
		services := names.of(d)
		named := d.met == allMet && !slices.ContainsFunc(f.Services, func(name string) bool { return !hasName(services, name) })
		if l.Whole.Cover(Interval{j.Start, j.Start}); !inTime {
			if named && new(List).passes(&j.Verdict, d.graded, f) {
				l.OutOfTime++
			}
			continue
		}
		if l.During.Cover(Interval{j.Start, j.Start}); !named || !l.passes(&j.Verdict, d.graded, f) {
			continue
		}
		q := &Request{Verdict: j.Verdict, ID: d.id, Records: d.records, Services: services, shares: sharesOf(by, d, &j, services)}
		if j.Failed {
			q.Error = j.firstError.message
		}
		l.Requests = append(l.Requests, q)
	}
}

// passes reports whether v passes f, and counts it if that cannot be known.
func (l *List) passes(v *Verdict, graded bool, f *Filter) bool {
	tooFast := f.Slower != nil && (v.Stream || v.Timed && v.Took <= *f.Slower)
	if !graded && !tooFast {
		l.Unknown.Outcomes++
	}
	if f.Failed && !v.Failed && !tooFast {
		if v.Unfinished {
			l.Unfinished++
		} else if v.Recovered {
			l.Recovered++
		}
	}
	if f.Failed && !v.Failed || f.Recovered && !v.Recovered || tooFast {
		return false
	}
	if !v.Timed {
		l.Unknown.Durations++
	}
	return v.Timed || f.Slower == nil
}

func hasName(names []string, name string) bool {
	return slices.ContainsFunc(names, func(have string) bool { return strings.EqualFold(have, name) })
}

// EarliestFirst orders requests by their starts, with those that have none last.
func EarliestFirst(a, b *Request) int {
	return cmp.Or(cmp.Compare(instantOf(a.Start), instantOf(b.Start)), strings.Compare(a.ID, b.ID))
}

// SlowestFirst orders requests by their durations, with streams and those that have none last.
func SlowestFirst(a, b *Request) int {
	if a.slowness() != b.slowness() {
		return cmp.Compare(b.slowness(), a.slowness())
	}
	return EarliestFirst(a, b)
}

// slowness is negative if the request has no duration that could be called slow.
func (v *Verdict) slowness() time.Duration {
	if !v.Timed || v.Stream {
		return -1
	}
	return v.Took
}
