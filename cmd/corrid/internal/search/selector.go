package search

import (
	"errors"
	"slices"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/record/assemble"
	"github.com/corrid/corrid/cmd/corrid/internal/search/scan"
	"github.com/corrid/corrid/cmd/corrid/internal/source"
)

// A selector turns the hits in one stream into records. It reads each record at
// most once: where contexts overlap it reads on, and elsewhere it jumps.
type selector struct {
	*Search
	stream *source.Stream
	report *Report
	emit   func(*record.Record)
	// passage is the one that emit is being given a record of.
	passage *assemble.Passage

	// decoder is nil until it is needed, since most streams have no hit.
	decoder assemble.Decoder
	seeker  assemble.Seeker // decoder, if it can seek

	lastHit int
	// recent holds the last passage that a hit led to in each record.Line.Stream.
	recent    map[string]verdict
	pruneAt   int
	longLines []int

	// behind holds what may yet be context before a hit, and owed counts the
	// records that are still due after one.
	behind []candidate
	owed   int
	// due is how far a decoder that cannot seek has to read, for the hits so far.
	due int64
	// gaps are the ranges that the decoder jumped over.
	gaps [][2]int64
}

// A verdict is where a passage is, and whether it held the ID once it was whole.
type verdict struct {
	line, lastLine int
	held           bool
}

// A candidate is one record of a passage, or all of them if record is nil.
type candidate struct {
	passage *assemble.Passage
	record  *record.Record
}

func (s *Search) newSelector(stream *source.Stream, report *Report, emit func(*record.Record)) *selector {
	sel := &selector{Search: s, stream: stream, report: report, emit: emit}
	if stream.Size == source.Unknown { // its start will not be there later
		sel.open()
	}
	return sel
}

func (s *selector) open() {
	if s.decoder == nil {
		s.decoder = assemble.New(s.stream, s.zones.formatOf(s.stream, s.Format))
		s.seeker, _ = s.decoder.(assemble.Seeker)
		s.recent = make(map[string]verdict)
	}
}

// hit selects the records around a hit. Hits must come in order.
func (s *selector) hit(hit scan.Hit) {
	if hit.Line == s.lastHit && !hit.Certain {
		return
	}
	again := hit.Line == s.lastHit
	s.lastHit = hit.Line
	if s.open(); s.seeker == nil {
		s.due = hit.Offset + scan.ChunkSize // one hit stands for all in its line and chunk, and rows may end in CR
		s.readTo(hit.Offset + 1)
		return
	}
	defer s.checkTrouble(s.report.Hits)
	at := assemble.Position{Offset: hit.Offset, Line: hit.Line}
	stream, ok := s.seeker.StreamAt(at)
	if !ok { // the line is too long, and the scanner reports it
		return
	}
	last := s.recent[stream]
	if hit.Line > last.lastLine {
		p := s.seeker.At(at)
		if p == nil {
			return
		}
		s.checkWhole(p)
		known := p.Line == last.line && last.held // it has grown since
		last = verdict{p.Line, p.LastLine, known || s.matcher.Holds(p.Text)}
		if s.remember(stream, last); last.held && !known {
			s.take(p)
		}
	}
	if hit.Certain && !last.held && !again {
		s.report.Near++ // rejoining fragments showed it to be part of a longer word
	}
}

// checkWhole reports a passage that lacks what may be the ID, if its time is wanted.
func (s *selector) checkWhole(p *assemble.Passage) {
	if p.Withheld == nil {
		return
	}
	for r := range s.decoder.Records(p) {
		if s.inRange(r) {
			s.report.fail(s.stream.Name, p.Withheld)
		}
	}
}

// judged reports whether an earlier hit led to the passage that hit is in.
func (s *selector) judged(hit scan.Hit) bool {
	stream, ok := s.seeker.StreamAt(assemble.Position{Offset: hit.Offset, Line: hit.Line})
	return !ok || hit.Line <= s.recent[stream].lastLine
}

func (s *selector) remember(stream string, v verdict) {
	const minStreams = 1024
	if s.recent[stream] = v; len(s.recent) < max(minStreams, s.pruneAt) {
		return
	}
	for other, old := range s.recent {
		if old.lastLine < s.lastHit {
			delete(s.recent, other)
		}
	}
	s.pruneAt = 2 * len(s.recent)
}

// take selects the records of p, which holds the ID, and those before it.
func (s *selector) take(p *assemble.Passage) {
	if s.Before == 0 && s.After == 0 {
		s.offer(p, true)
		return
	}
	s.catchUp(p.Offset)
	switch cursor := s.decoder.Cursor(); {
	case p.Offset >= cursor:
		if start := s.seeker.Back(p, s.Before, cursor); start.Offset > cursor {
			s.gaps, s.behind = append(s.gaps, [2]int64{cursor, start.Offset}), nil
			s.seeker.Seek(start)
		}
		s.readTo(p.Offset + 1)
	case s.inGap(p.Offset): // it started before the context of another stream's hit
		behind, owed := s.behind, s.owed
		s.behind = nil
		s.offer(p, true)
		s.behind, s.owed = behind, owed
	}
}

func (s *selector) inGap(offset int64) bool {
	for _, gap := range slices.Backward(s.gaps) {
		if gap[0] <= offset {
			return offset < gap[1]
		}
	}
	return false
}

func (s *selector) readTo(limit int64) {
	for s.step(limit) {
	}
}

// catchUp reads, as far as limit, the context that is due. It reads all else too
// if the decoder cannot jump over it later.
func (s *selector) catchUp(limit int64) {
	if s.decoder == nil {
		return
	}
	for (s.owed > 0 || s.seeker == nil && (s.stream.InOrder() || s.decoder.Cursor() < s.due)) && s.step(limit) {
	}
}

func (s *selector) step(limit int64) bool {
	defer s.checkTrouble(s.report.Hits)
	p := s.decoder.Next(limit)
	if p != nil {
		s.offer(p, s.matcher.Holds(p.Text))
	}
	return p != nil
}

// offer takes the passages of a stretch of the text, in order.
func (s *selector) offer(p *assemble.Passage, holdsID bool) {
	if !holdsID && s.owed == 0 {
		s.keep(candidate{passage: p})
		return
	}
	found := false
	for r := range s.decoder.Records(p) {
		isHit := holdsID && (r.Raw == p.Logged() || s.holdsID(r))
		found = found || isHit
		s.offerRecord(p, r, isHit)
	}
	if holdsID && !found { // it is in what the records of a batch share, so show that whole
		for r := range s.decoder.Records(p) {
			r.Raw, r.Message, r.Fields, r.Detail = p.Text, p.Text, nil, nil
			s.offerRecord(p, r, true)
			break
		}
	}
}

func (s *Search) holdsID(r *record.Record) bool {
	holds := s.matcher.Holds
	return holds(r.Raw) || holds(r.Message) || holds(r.Service) || slices.ContainsFunc(r.Detail, holds) ||
		slices.ContainsFunc(r.Fields, func(f record.Field) bool { return holds(f.Value) })
}

func (s *selector) offerRecord(p *assemble.Passage, r *record.Record, isHit bool) {
	if isHit && !s.inRange(r) {
		s.report.leaveOut(r)
		s.addLinks(&s.report.links, r) // which may lead to records whose time is wanted
		isHit = false
	}
	switch {
	case isHit:
		s.showBehind()
		s.show(p, r, false)
		s.owed = s.After
	case s.owed > 0:
		s.show(p, r, true)
		s.owed--
	case s.Before > 0:
		s.keep(candidate{p, r.Clone()})
	}
}

func (s *selector) keep(c candidate) {
	if s.Before > 0 {
		s.behind = append(s.behind[max(0, len(s.behind)-s.Before+1):], c)
	}
}

func (s *selector) showBehind() {
	if len(s.behind) == 0 {
		return
	}
	candidates := s.behind
	s.behind = nil
	for _, c := range candidates {
		if c.record != nil {
			s.keep(c)
			continue
		}
		for r := range s.decoder.Records(c.passage) {
			s.keep(candidate{c.passage, r.Clone()})
		}
	}
	for _, c := range s.behind {
		s.show(c.passage, c.record, true)
	}
	s.behind = nil
}

func (s *selector) show(p *assemble.Passage, r *record.Record, isContext bool) {
	if r.Time.IsZero() && r.NeighbourTime.IsZero() {
		r.NeighbourTime = s.decoder.Neighbour(p)
	}
	r.Context, s.passage = isContext, p
	s.emit(r)
}

// checkTrouble notes what the decoder met since there were so many hits.
func (s *selector) checkTrouble(hits int) {
	err := s.decoder.Trouble()
	if err == nil {
		return
	}
	var line assemble.TooLong
	switch {
	case errors.Is(err, source.ErrReleased):
		if s.report.Hits > hits {
			s.report.Clipped++
		}
	case errors.As(err, &line):
		s.tooLong(int(line))
	default:
		s.report.fail(s.stream.Name, err)
	}
}

// checkScanner reports the text that the scanner could not search.
func (s *selector) checkScanner(scanner *scan.Scanner) {
	for _, line := range scanner.TooLong {
		s.tooLong(line)
	}
	s.report.fail(s.stream.Name, scanner.Hidden)
}

// tooLong reports a line once, though both the scanner and the decoder may meet it.
func (s *selector) tooLong(line int) {
	if !slices.Contains(s.longLines, line) {
		s.longLines = append(s.longLines, line)
		s.report.fail(s.stream.Name, assemble.TooLong(line))
	}
}
