package assemble

import (
	"iter"
	"slices"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/source"
)

// maxNeighbour is how many lines away an untimed record's neighbour may be.
const maxNeighbour = 64

// lines is the Seeker for a log of lines. It reads outward from a position only
// as far as it must, building lines into entries, by rejoining fragments, and
// entries into groups, by attaching continuation lines.
type lines struct {
	stream *source.Stream
	text   *text
	parser *record.Parser

	// record is reused for each simple line.
	record record.Record
	simple *Passage // the last one found

	cursor Position
	// taken holds the lines after the cursor that are part of a record before it.
	taken map[int]bool
	// entered holds the streams of which Next has met a record since Seek.
	entered map[string]bool
}

func newLines(stream *source.Stream, parser *record.Parser) *lines {
	return &lines{
		stream: stream, text: newText(stream.Text, parser.Pattern), parser: parser,
		cursor: Position{Line: 1}, taken: make(map[int]bool), entered: make(map[string]bool),
	}
}

func (d *lines) Cursor() int64 { return d.cursor.Offset }

func (d *lines) Grown() {
	d.text.forget()
	d.text.reader, d.parser.Written = d.stream.Text, d.stream.Written
	clear(d.entered)
}

func (d *lines) Trouble() error {
	err := d.text.err
	d.text.err = nil
	return err
}

func (d *lines) Seek(to Position) {
	d.cursor = to
	clear(d.taken)
	clear(d.entered)
}

func (d *lines) Next(limit int64) *Passage {
	for d.text.align(&d.cursor, limit) {
		l := d.text.lineAt(d.cursor.Offset, d.cursor.Line)
		if l == nil {
			if d.text.err == nil {
				d.text.err = TooLong(d.cursor.Line)
			}
			d.cursor.Offset++
			continue
		}
		if d.cursor = l.next(); d.taken[l.number] {
			delete(d.taken, l.number)
			continue
		}
		d.text.sawEnd = false
		e := d.text.entryOf(l)
		if e.first.number != l.number || e.blank() {
			continue
		}
		if g := d.enter(e); g[0].first.number == l.number {
			return d.passage(g)
		}
	}
	return nil
}

// enter returns the record that e is part of, and marks its later lines as taken.
// Only the first record of a stream can have started before the cursor.
func (d *lines) enter(e *entry) (g group) {
	if d.entered[e.Stream] {
		g = d.text.groupFrom(e)
	} else {
		g, d.entered[e.Stream] = d.text.groupOf(e), true
	}
	for _, member := range g {
		if member.first.number > e.first.number {
			d.taken[member.first.number] = true
		}
	}
	return g
}

func (d *lines) Each(limit int64, use func(*record.Record)) {
	d.parser.Source = d.stream.Name
	for d.text.align(&d.cursor, limit) {
		if len(d.taken) == 0 && !d.stream.Document {
			if text, length := d.text.simpleLine(d.cursor.Offset); length > 0 && d.parser.Simple(&d.record, text, d.cursor.Line) {
				d.record.Offset = d.cursor.Offset
				d.cursor = Position{d.cursor.Offset + int64(length), d.cursor.Line + 1}
				use(&d.record)
				continue
			}
		}
		if p := d.Next(limit); p != nil {
			if p.Withheld != nil {
				d.text.err = p.Withheld
			}
			for r := range d.Records(p) {
				use(r)
			}
		}
	}
}

// simpleAt returns the passage at a position if it is a simple line, or else nil.
// That spares the commonest record all the work of grouping.
func (d *lines) simpleAt(at Position) *Passage {
	if d.simple != nil && d.simple.Line == at.Line {
		return d.simple
	}
	start, ok := d.text.startOfLine(at.Offset)
	if !ok {
		return nil
	}
	text, length := d.text.simpleLine(start)
	if length == 0 || record.MayBeEnvelope(text) {
		return nil
	}
	d.simple = &Passage{Position: Position{start, at.Line}, LastLine: at.Line, Text: text, simple: true}
	return d.simple
}

// groupOf returns the entries of p. Those of a simple line are made when needed.
func (d *lines) groupOf(p *Passage) group {
	if p.group == nil {
		l := &line{Line: record.Unwrap(p.Text), number: p.Line, start: p.Offset, end: p.Offset + int64(len(p.Text)) + 1}
		p.group = group{{Line: l.Line, first: l, last: l}}
		if read := d.text.lineAt(p.Offset, p.Line); read != nil {
			p.group[0].first, p.group[0].last = read, read
		}
	}
	return p.group
}

func (d *lines) StreamAt(at Position) (string, bool) {
	if d.simpleAt(at) != nil {
		return "", true
	}
	if l := d.text.lineAt(at.Offset, at.Line); l != nil {
		return l.Stream, true
	}
	return "", false
}

func (d *lines) At(at Position) *Passage {
	if p := d.simpleAt(at); p != nil {
		return p
	}
	d.text.sawEnd = false
	if l := d.text.lineAt(at.Offset, at.Line); l != nil {
		return d.passage(d.text.groupOf(d.text.entryOf(l)))
	}
	return nil
}

func (d *lines) passage(g group) *Passage {
	if i := slices.IndexFunc(g, func(e *entry) bool { return e.tooLong }); i >= 0 {
		d.text.err = TooLong(g[i].first.number)
	}
	p := &Passage{
		Position: Position{g[0].first.start, g[0].first.number}, LastLine: g.last().last.number,
		Open: d.text.sawEnd, Unfinished: g.last().Fragment, group: g,
	}
	logged, decoded, err := record.SearchText(g.lines())
	p.Text, p.decoded, p.Withheld = logged+decoded, len(decoded), err
	return p
}

func (d *lines) Back(p *Passage, n int, floor int64) Position {
	start := p.Position
	for l := d.groupOf(p)[0].first; n > 0 && l.start > floor; {
		if l = d.text.before(l); l == nil {
			break
		}
		if start = (Position{l.start, l.number}); d.text.startsRecord(l) {
			n--
		}
	}
	return start
}

func (d *lines) Records(p *Passage) iter.Seq[*record.Record] {
	return func(yield func(*record.Record) bool) {
		d.parser.Source = d.stream.Name
		if d.stream.Document {
			r := d.parser.Document(p.Text, d.stream.TimeKey)
			yield(&r)
			return
		}
		if p.simple && d.parser.Simple(&d.record, p.Text, p.Line) {
			d.record.Offset = p.Offset
			yield(&d.record)
			return
		}
		for r := range d.parser.Records(d.groupOf(p).lines(), p.Line) {
			p.group.noteCuts(r)
			if r.Offset = p.Offset; !yield(r) {
				return
			}
		}
	}
}

// Neighbour returns the time of the nearest line before p that has one, or
// failing that of the nearest after it.
func (d *lines) Neighbour(p *Passage) time.Time {
	if t := d.nearestTime(d.groupOf(p)[0].first, d.text.before); !t.IsZero() {
		return t
	}
	return d.nearestTime(p.group.last().last, d.text.after)
}

func (d *lines) nearestTime(l *line, step func(*line) *line) time.Time {
	for range maxNeighbour {
		if l = step(l); l == nil {
			break
		}
		e := d.text.entryOf(l)
		if role := d.text.roleOf(e); !e.hasTime && (role == record.Header || role == record.Keyed || !e.Time().IsZero()) {
			for r := range d.parser.Records(d.text.groupFrom(e).lines(), l.number) {
				e.time, e.hasTime = r.Time, true
				break
			}
		}
		if !e.time.IsZero() {
			return e.time
		}
	}
	return time.Time{}
}
