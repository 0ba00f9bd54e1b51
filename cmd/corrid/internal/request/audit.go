package request

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/search"
	"github.com/corrid/corrid/cmd/corrid/internal/source"
)

// A Service is how well one service keeps the ID.
type Service struct {
	Name string
	Counts
	// Placeholders counts the records that have a value such as "null" for an ID,
	// and PlaceholderRequests the hop and access records among them.
	Placeholders, PlaceholderRequests int
	// Placeholder is one of those values.
	Placeholder string
	// Messages are those of the records with no ID, and Calls the places in the
	// code that made a call with none. The commonest come first.
	Messages, Calls []Count
	// Breaks are where it minted IDs of its own inside its callers' requests.
	Breaks []Break

	messages, calls counter
}

// Below reports whether less than percent of the service's records have an ID.
func (s *Service) Below(percent float64) bool {
	return float64(100*s.WithID)/float64(s.Records) < percent
}

// A Fleet is the result of an audit.
type Fleet struct {
	// Services are ordered by their share of records with an ID, the worst first.
	Services []*Service
	Counts
	Report search.Report
}

// Audit reads the records of logs from since to until, either of which may be zero.
// What could not be read is in the report; Audit itself fails only if ctx is done.
func Audit(ctx context.Context, logs source.Source, format record.Options, since, until time.Time) (*Fleet, error) {
	t := newTable()
	auditors, report, err := search.Each(ctx, logs, source.Want{Since: since, Until: until}, format, func() *auditor {
		return &auditor{collector: newCollector(t, format), times: Filter{Since: since, Until: until}, services: make(map[string]*Service)}
	})
	if err != nil {
		return nil, err
	}
	t.close()
	all := auditors[0]
	for _, other := range auditors[1:] {
		all.merge(other)
	}
	fleet, breaks := &Fleet{Report: report}, findBreaks(t, all.nameless)
	for _, s := range all.services {
		s.Messages, s.Calls, s.Breaks = s.messages.commonest(), s.calls.commonest(), breaks[s.Name]
		fleet.add(s.Counts)
		fleet.Services = append(fleet.Services, s)
	}
	fleet.Report.OutOfRange = report.Hits - fleet.Records
	slices.SortFunc(fleet.Services, func(a, b *Service) int {
		return cmp.Or(cmp.Compare(int64(a.WithID)*int64(b.Records), int64(b.WithID)*int64(a.Records)), strings.Compare(a.Name, b.Name))
	})
	return fleet, nil
}

// An auditor counts one goroutine's records.
type auditor struct {
	*collector
	times    Filter
	services map[string]*Service
	// nameless are the calls that were made with no ID.
	nameless []stretch
}

func (a *auditor) service(name string) *Service {
	s := a.services[name]
	if s == nil {
		s = &Service{Name: strings.Clone(name), messages: make(counter), calls: make(counter)}
		a.services[s.Name] = s
	}
	return s
}

func (a *auditor) merge(other *auditor) {
	a.nameless = append(a.nameless, other.nameless...)
	for name, theirs := range other.services {
		ours := a.service(name)
		ours.add(theirs.Counts)
		ours.Placeholder = max(ours.Placeholder, theirs.Placeholder)
		ours.Placeholders += theirs.Placeholders
		ours.PlaceholderRequests += theirs.PlaceholderRequests
		ours.messages.merge(theirs.messages)
		ours.calls.merge(theirs.calls)
	}
}

// Consume implements [search.Consumer].
func (a *auditor) Consume(r *record.Record) {
	if !a.times.overlaps(r.Time, r.Time) {
		return
	}
	f, s := a.read(r), a.service(r.Service)
	s.count(f)
	if f.Placeholder != "" {
		if f.Placeholder > s.Placeholder {
			s.Placeholder = strings.Clone(f.Placeholder)
		}
		if s.Placeholders++; kindOf(f).endsHop() {
			s.PlaceholderRequests++
		}
	}
	switch {
	case f.IsCall() && f.Caller != "" && (f.ID == "" || f.IDFrom > record.KeyCorrelationID):
		s.calls.add(f.Caller, Count{Text: f.Caller, Times: 1})
	case f.ID == "":
		message, _, _ := strings.Cut(r.Message[:min(len(r.Message), longestName)], "\n")
		s.messages.add(shapeOf(message), Count{Text: message, Times: 1})
	}
	if f.ID != "" {
		a.collect(r, f, note{extra: began, value: r.Service})
	} else if from, to := f.During(r); kindOf(f) == called {
		a.nameless = append(a.nameless, stretch{from: instantOf(from), to: instantOf(to), service: s.Name, work: strings.Clone(f.Work())})
	}
}
