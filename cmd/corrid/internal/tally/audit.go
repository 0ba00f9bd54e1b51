package tally

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/search"
	"github.com/corrid/corrid/cmd/corrid/internal/source"
	"github.com/corrid/corrid/cmd/corrid/internal/story"
)

// A Service is how well one service keeps the ID.
type Service struct {
	Name string
	Counts
	// Messages are those of the records with no ID, and Calls the places in the
	// code that made a call with none. The commonest come first.
	Messages, Calls []Count

	messages, calls counter
}

// Below reports whether less than percent of the service's records have an ID.
func (s *Service) Below(percent float64) bool {
	return float64(100*s.WithID)/float64(s.Records) < percent
}

// A Count says how often a text occurred.
type Count struct {
	Text  string
	Times int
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
func Audit(ctx context.Context, logs source.Source, reading Reading, since, until time.Time) (*Fleet, error) {
	auditors, report, err := search.Each(ctx, logs, source.Want{Since: since, Until: until}, reading.Format, func() *auditor {
		return &auditor{reader: story.Reader{Naming: reading.Naming}, times: Filter{Since: since, Until: until}, services: make(map[string]*Service)}
	})
	if err != nil {
		return nil, err
	}
	all := auditors[0]
	for _, other := range auditors[1:] {
		for name, theirs := range other.services {
			ours := all.service(name)
			ours.add(theirs.Counts)
			ours.messages.merge(theirs.messages)
			ours.calls.merge(theirs.calls)
		}
	}
	fleet := &Fleet{Report: report}
	for _, s := range all.services {
		s.Messages, s.Calls = s.messages.commonest(), s.calls.commonest()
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
	reader   story.Reader
	facts    story.Facts
	times    Filter
	services map[string]*Service
}

func (a *auditor) service(name string) *Service {
	s := a.services[name]
	if s == nil {
		s = &Service{Name: strings.Clone(name), messages: make(counter), calls: make(counter)}
		a.services[s.Name] = s
	}
	return s
}

// Consume implements [search.Consumer].
func (a *auditor) Consume(r *record.Record) {
	if !a.times.overlaps(r.Time, r.Time) {
		return
	}
	a.reader.Read(r, &a.facts)
	s := a.service(r.Service)
	_, role := a.facts.ID()
	s.count(1, role)
	switch {
	case a.facts.IsCall() && a.facts[story.Caller] != "" && role > story.CorrelationID:
		s.calls.add(a.facts[story.Caller], a.facts[story.Caller], 1)
	case role == story.NoRole:
		message, _, _ := strings.Cut(r.Message[:min(len(r.Message), longestText)], "\n")
		s.messages.add(story.Shape(message), message, 1)
	}
}

// maxShapes bounds a counter. Past it the rarer half is forgotten, so a count
// may be too low, but a common text stays.
const maxShapes = 4096

// A counter counts texts by their shapes. Each keeps what its texts have in common.
type counter map[string]*Count

func (c counter) add(shape, text string, times int) {
	count := c[shape]
	if count == nil {
		if len(c) >= maxShapes {
			for _, rare := range slices.SortedFunc(maps.Keys(c), func(a, b string) int { return c[a].Times - c[b].Times })[:maxShapes/2] {
				delete(c, rare)
			}
		}
		count = &Count{Text: strings.Clone(text)}
		c[strings.Clone(shape)] = count
	}
	count.Times += times
	count.Text = story.Common(count.Text, text, shape)
}

func (c counter) merge(other counter) {
	for shape, count := range other {
		c.add(shape, count.Text, count.Times)
	}
}

func (c counter) commonest() []Count {
	counts := make([]Count, 0, len(c))
	for _, count := range c {
		counts = append(counts, *count)
	}
	slices.SortFunc(counts, func(a, b Count) int { return cmp.Or(b.Times-a.Times, strings.Compare(a.Text, b.Text)) })
	return counts
}
