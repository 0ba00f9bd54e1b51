package request

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/search/match"
)

// A Story is the records of one request, in time order, with its call tree and its verdict.
type Story struct {
	Verdict
	// ID is "" for records that name no request.
	ID      string
	Records []record.Record
	// Partial means that the search was for other text, so the request may have
	// more records, and they may change its verdict.
	Partial bool
	// Roots are the hops that nothing caused. Records that are in no hop are in one
	// with no ID, which comes last.
	Roots []*Hop
	// Path goes from a root down to the hop that logged the cause.
	Path []*Hop
	// During is the time of the hops, or if there are none, of the records.
	During Interval
	// Lead is the index of the record that gave the operation, and CauseAt of
	// the one that gave the cause. Each is -1 if there is none.
	Lead, CauseAt int
}

// HasHops reports whether any record is in a hop.
func (s *Story) HasHops() bool { return s.Roots[0].ID != "" }

// Stories divides records, which are in time order and were found by searching
// for sought, among their requests. A record that only mentions a request is shown
// with it but does not change its verdict, so that a story agrees with [Requests].
func Stories(records []record.Record, format record.Options, sought []string) []*Story {
	s := sorter{collector: newCollector(newTable(), format), records: records, rows: make([]entry, len(records)), sought: make(map[key]string)}
	for _, id := range sought {
		s.sought[s.table.keyOf(id)] = id
	}
	s.collectAll(sought)
	s.table.close()

	byRow, wanted := make(map[entry]*Story), s.rowsSought()
	for d := range digests(s.table.shards[:]) {
		story := &Story{ID: d.id, Partial: d.id != "" && len(sought) > 0}
		for _, e := range append(d.joined[d.number], d.entry) {
			byRow[e], story.Partial = story, story.Partial && !wanted[e]
		}
	}
	var stories []*Story
	places := make([]int32, len(records)) // in their stories
	for i, e := range s.rows {
		story := byRow[e]
		if len(story.Records) == 0 && story.ID != "" {
			stories = append(stories, story)
		}
		places[i], story.Records = int32(len(story.Records)), append(story.Records, records[i])
	}
	for d := range digests(s.table.shards[:]) {
		for i := range d.events {
			d.events[i].index = places[d.events[i].index]
		}
		story := byRow[d.entry]
		if story.tell(judge(d), &s.reader); story.ID == "" {
			stories = append(stories, story)
		}
	}
	return stories
}

func (s *Story) tell(j judgement, reader *record.Reader) {
	index := func(e *event) int {
		if e == nil {
			return -1
		}
		return int(e.index)
	}
	s.Verdict, s.Lead, s.CauseAt = j.Verdict, index(j.lead), index(j.cause)
	s.growTree(j.outline, reader)
}

// A sorter finds the request of each record.
type sorter struct {
	*collector
	records []record.Record
	rows    []entry // by record
	sought  map[key]string
}

func (s *sorter) collectAll(sought []string) {
	var named []entry
	for i := range s.records {
		if r := &s.records[i]; !r.Context && s.read(r).ID != "" {
			if s.rows[i] = s.collect(r, &s.facts, note{index: i, extra: ordinary}); s.rows[i].row().records == 1 {
				named = append(named, s.rows[i])
			}
		}
	}
	// Records with no ID are judged only if they make a story of their own.
	own := make(map[entry]bool)
	for i := range s.records {
		r := &s.records[i]
		if r.Context || s.rows[i].shard != nil {
			continue
		}
		e, id := s.mentioned(r)
		if e.number == 0 && len(s.sought) <= 1 && len(named) == 1 {
			e = named[0]
		}
		if len(sought) == 1 && len(named) == 0 {
			id = sought[0]
		}
		if s.rows[i] = e; e.number == 0 || own[e] {
			f := s.read(r)
			f.ID, f.IDFrom = id, record.KeyGivenID
			s.rows[i] = s.collect(r, f, note{index: i, extra: ordinary})
			own[s.rows[i]] = true
		}
	}
	s.placeContext()
}

// rowsSought returns the rows whose ID or trace was searched for.
func (s *sorter) rowsSought() map[entry]bool {
	rows := make(map[entry]bool)
	for k := range s.sought {
		rows[s.table.find(k)] = true
	}
	for e := range entries(s.table.shards[:]) {
		id, _ := cutText(e.frozen[e.row().id:]) // a counter's key is more than its ID
		rows[e] = rows[e] || s.sought[e.row().trace] != "" || s.sought[s.table.keyOf(id)] != ""
	}
	return rows
}

// mentioned returns the first request that r names anywhere in its text, and the
// name. If that was one of several IDs sought, it may have no row yet.
func (s *sorter) mentioned(r *record.Record) (entry, string) {
	endsWord := func(c rune) bool { return c != '-' && c != '_' && !unicode.IsLetter(c) && !unicode.IsDigit(c) }
	var words []string
	for _, f := range r.Fields {
		words = append(words, f.Value)
	}
	for _, word := range append(words, strings.FieldsFunc(r.Message, endsWord)...) {
		// A short number may equal an ID by chance.
		if len(word) < 6 && strings.Trim(word, "0123456789") == "" || match.InField(word) == "" {
			continue
		}
		k := s.table.keyOf(word)
		if e := s.table.find(k); e.number != 0 || len(s.sought) > 1 && s.sought[k] != "" {
			return e, cmp.Or(s.sought[k], word)
		}
	}
	return entry{}, ""
}

// placeContext puts each record of context with the hit before it in its
// source, or else with the one after it.
func (s *sorter) placeContext() {
	for _, backward := range []bool{false, true} {
		last := make(map[string]entry)
		for i := range s.records {
			if backward {
				i = len(s.records) - 1 - i
			}
			if r := &s.records[i]; r.Context {
				s.rows[i] = cmp.Or(s.rows[i], last[r.Source])
			} else {
				last[r.Source] = s.rows[i]
			}
		}
	}
	for i, e := range s.rows {
		if e.shard == nil { // its hit was left out
			s.rows[i] = s.collect(new(record.Record), new(record.Facts), note{index: i, extra: ordinary})
		}
	}
}
