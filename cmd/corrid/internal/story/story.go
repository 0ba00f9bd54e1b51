// Package story is the fourth stage of the pipeline. It reads what a record says
// about its request, and turns records into requests, hops and a call tree. It
// knows nothing of how they are shown.
package story

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/search/match"
)

// A Request is the records of one request, in time order, and its call tree.
type Request struct {
	// ID is "" for records that name no request.
	ID      string
	Records []record.Record
	// Roots are the hops that nothing caused. Records that name no hop are in one
	// with no ID, which comes last.
	Roots []*Hop
	// During is the time of the hops, or if there are none, of the records. A
	// proxy's record names no hop and has only whole seconds, so it sets no scale.
	During Interval
	// Lead is the index of the record that says what the request was for, and
	// Failure of the first that failed. Each is -1 if there is none.
	Lead, Failure int
}

// HasHops reports whether any record names a hop.
func (q *Request) HasHops() bool { return q.Roots[0].ID != "" }

// Requests divides records, which are in time order and were found by searching
// for sought, among their requests.
func Requests(records []record.Record, naming Naming, sought []string) []*Request {
	reader := &Reader{Naming: naming}
	s := sorter{records: records, reader: reader, byName: make(map[string]*Request), owners: make([]*Request, len(records))}
	s.assign(s.byCorrelationID)
	s.assign(s.byOtherID)
	if len(sought) > 1 {
		for _, id := range sought {
			s.request(id)
		}
	}
	s.assign(func(r *record.Record, _ *Facts) *Request { return s.mentioned(r) })
	s.placeContext()

	var requests []*Request
	rest := new(Request)
	if len(s.made) == 1 {
		rest = s.made[0]
	} else if len(s.made) == 0 && len(sought) == 1 {
		rest.ID = sought[0]
	}
	for i, owner := range s.owners {
		if owner = cmp.Or(owner, rest); len(owner.Records) == 0 && owner.ID != "" {
			requests = append(requests, owner)
		}
		owner.Records = append(owner.Records, records[i])
	}
	if rest.ID == "" && len(rest.Records) > 0 {
		requests = append(requests, rest)
	}
	for _, q := range requests {
		q.sumUp(reader)
	}
	return requests
}

func (q *Request) sumUp(reader *Reader) {
	q.Roots, q.Lead, q.Failure = callTree(q.Records, reader), -1, -1
	inHop := make([]bool, len(q.Records))
	for hops := append([]*Hop(nil), q.Roots...); len(hops) > 0; hops = append(hops[1:], hops[0].Children...) {
		for _, i := range hops[0].Records {
			inHop[i] = hops[0].ID != ""
		}
	}
	var facts Facts
	var leadTime Interval
	lead := NoLead
	for i := range q.Records {
		r := &q.Records[i]
		reader.Read(r, &facts)
		during := facts.During(r)
		if inHop[i] || !q.HasHops() {
			q.During.Cover(during)
		}
		if r.Context {
			continue
		}
		if q.Failure < 0 && facts.Failed(r) {
			q.Failure = i
		}
		if rank := facts.Lead(); rank < lead || rank == lead && rank != NoLead && !r.Time.IsZero() && during.From.Before(leadTime.From) {
			q.Lead, lead, leadTime = i, rank, during
		}
	}
}

// A sorter finds the request of each record, by the surest sign first.
type sorter struct {
	records []record.Record
	reader  *Reader
	// byName holds each request under all its IDs, as match.Canonical gives them.
	byName map[string]*Request
	made   []*Request
	owners []*Request // by record
}

// assign asks find about the records that have no request yet. The other IDs in
// a record that gets one become names of that request.
func (s *sorter) assign(find func(*record.Record, *Facts) *Request) {
	var facts Facts
	for i := range s.records {
		if s.owners[i] != nil || s.records[i].Context {
			continue
		}
		s.reader.Read(&s.records[i], &facts)
		if s.owners[i] = find(&s.records[i], &facts); s.owners[i] == nil {
			continue
		}
		for _, id := range facts[RequestID : HopID+1] {
			if name := match.Canonical(id); id != "" && s.byName[name] == nil {
				s.byName[name] = s.owners[i]
			}
		}
	}
}

func (s *sorter) request(id string) *Request {
	name := match.Canonical(id)
	if s.byName[name] == nil {
		s.byName[name] = &Request{ID: id}
		s.made = append(s.made, s.byName[name])
	}
	return s.byName[name]
}

func (s *sorter) byCorrelationID(_ *record.Record, facts *Facts) *Request {
	if id, role := facts.ID(); role <= CorrelationID {
		return s.request(id)
	}
	return nil
}

// byOtherID keeps a service that has a request ID of its own with the request
// whose trace, hop or ID it also names.
func (s *sorter) byOtherID(r *record.Record, facts *Facts) *Request {
	for _, id := range facts[RequestID : CauseID+1] {
		if known := s.byName[match.Canonical(id)]; known != nil {
			return known
		}
	}
	id, _ := facts.ID()
	if known := s.mentioned(r); known != nil || id == "" {
		return known
	}
	return s.request(id)
}

// mentioned returns the first request that r names anywhere in its text, or nil.
func (s *sorter) mentioned(r *record.Record) *Request {
	for _, f := range r.Fields {
		if known := s.byName[match.Canonical(f.Value)]; known != nil && !isNumber(f.Value) {
			return known
		}
	}
	endsWord := func(c rune) bool { return c != '-' && c != '_' && !unicode.IsLetter(c) && !unicode.IsDigit(c) }
	for word := range strings.FieldsFuncSeq(r.Message, endsWord) {
		if known := s.byName[match.Canonical(word)]; known != nil && !isNumber(word) {
			return known
		}
	}
	return nil
}

// isNumber reports whether text is so short a number that it may equal an ID by chance.
func isNumber(text string) bool { return len(text) < 6 && strings.Trim(text, "0123456789") == "" }

// placeContext puts each record of context with the hit before it in its
// source, or else with the one after it.
func (s *sorter) placeContext() {
	for _, backward := range []bool{false, true} {
		last := make(map[string]*Request)
		for i := range s.records {
			if backward {
				i = len(s.records) - 1 - i
			}
			if r := &s.records[i]; r.Context {
				s.owners[i] = cmp.Or(s.owners[i], last[r.Source])
			} else {
				last[r.Source] = s.owners[i]
			}
		}
	}
}
