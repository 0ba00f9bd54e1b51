package record

import (
	"cmp"
	"iter"
	"regexp"
	"slices"
	"strings"
	"time"
)

// maxLayers is how many times a message may turn out to be a record itself, as
// when a collector puts a syslog line that holds JSON into JSON of its own.
const maxLayers = 4

// Options say what logs leave unsaid. The zero value suits most.
type Options struct {
	// Zone and DateOrder are for logged times that do not say. Nil means UTC.
	Zone      *time.Location
	DateOrder DateOrder
	// IsLocal, unless nil, is asked in place of a nil Zone whether to take this machine's.
	IsLocal func() bool
	Keys    Keys
	// IDPattern matches a request's ID: with its first group that took part, if
	// it has groups. A record that it does not match is read as usual.
	IDPattern *regexp.Regexp
	// Pattern, if set, is tried before the known layouts.
	Pattern *Pattern
	// DurationUnit is for durations whose value and key name none.
	DurationUnit time.Duration
}

// A Parser reads the records of one source.
type Parser struct {
	Calendar
	Keys    Keys
	Pattern *Pattern
	Source  string
	// Service is for records that name none.
	Service string

	rules   ruleCache
	minutes minuteCache
	// tabular is set while the cells of a row are read.
	tabular bool
}

// Records reads the lines of a record, the first of which is line number of the
// source. That gives one record, whatever the lines hold, or many for a batch.
func (p *Parser) Records(lines []Line, number int) iter.Seq[*Record] {
	return func(yield func(*Record) bool) {
		first, detail := lines[0], bodies(lines)
		if len(detail) > 0 && !strings.HasSuffix(strings.TrimSpace(first.Text), "}") {
			first, detail = gatherJSON(first, detail)
		}
		// The last record of a batch gets the detail, so each waits for the next.
		var last *Record
		var beside time.Time
		part := 0
		finish := func(r *Record) bool {
			if first.envelope != nil {
				r.wrap(first.envelope)
			}
			if r.Time.IsZero() {
				r.NeighbourTime = beside
			}
			r.Source, r.Line, r.Part, r.Service = p.Source, number, part, cmp.Or(r.Service, p.Service)
			beside, part = r.SortTime(), part+1
			return yield(r)
		}
		text, stopped := strings.TrimSpace(first.Text), false
		if p.readBatch(text, func(r *Record) bool {
			stopped = last != nil && !finish(last)
			last = r
			return !stopped
		}) {
			if len(detail) > 0 {
				last.Raw, last.Detail = last.Raw+"\n"+strings.Join(detail, "\n"), detail
			}
		} else if r, ok := p.fromSlowLog(text, detail); ok {
			r.Raw, last = RawText(lines), &r
		} else {
			r = p.parseText(text, maxLayers)
			r.Raw, r.Detail, last = RawText(lines), append(r.Detail, detail...), &r
			r.readDetail(text)
		}
		if !stopped {
			finish(last)
		}
	}
}

// Simple is [Parser.Records] for the commonest line, and quicker: one JSON record
// with no envelope or colours. It reuses r's fields, and reports false for any other line.
func (p *Parser) Simple(r *Record, line string, number int) bool {
	if strings.IndexByte(line, '\x1b') >= 0 {
		return false
	}
	if p.readFlat(r, line) {
		p.readMessage(r, maxLayers)
	} else {
		fields, end := scanObject(r.Fields[:0], "", line, 0, maxNesting)
		if r.Fields = fields; end != len(line) || end == 0 || slices.ContainsFunc(fields, func(f Field) bool { return isEnvelopeKey(f.Key) }) ||
			slices.ContainsFunc(fields, func(f Field) bool { return strings.HasPrefix(f.Value, "[") }) && mayBeExport(fields) {
			return false
		}
		p.fromKeyed(r, fields, maxLayers)
	}
	r.Source, r.Line, r.Raw, r.Service = p.Source, number, line, cmp.Or(r.Service, p.Service)
	return true
}

func isEnvelopeKey(key string) bool { return key == "log" || key == journalKey || key == otlpKey }

// Document reads a JSON document from an index that files it under timeKey.
func (p *Parser) Document(object, timeKey string) Record {
	p.Keys.Time = cmp.Or(p.Keys.Time, timeKey)
	r := p.parseInner(object, maxLayers)
	r.Source, r.Raw, r.Service = p.Source, object, cmp.Or(r.Service, p.Service)
	return r
}

// RawText returns lines as they were logged.
func RawText(lines []Line) string {
	if len(lines) == 1 {
		return lines[0].Raw
	}
	raw := make([]string, len(lines))
	for i, line := range lines {
		raw[i] = line.Raw
	}
	return strings.Join(raw, "\n")
}

// gatherJSON returns pretty-printed JSON as one line, and the lines after it.
// It leaves any other lines as they are.
func gatherJSON(first Line, rest []string) (whole Line, after []string) {
	if start := strings.TrimSpace(first.Text); start == "" || start[0] != '{' && start[0] != '[' {
		return first, rest
	}
	text := strings.TrimSpace(first.Text) + "\n" + strings.Join(rest, "\n")
	if !isJSON(text) && !isBatch(text) {
		return first, rest
	}
	value := firstValue(text)
	for isJSON(text[len(value):]) { // joined to the next with nothing between
		value = text[:len(value)+len(firstValue(text[len(value):]))]
	}
	if tail := strings.Trim(text[min(len(value), len(text)):], ",] \t\n"); tail != "" {
		after = strings.Split(tail, "\n")
	}
	if journal, ok := unwrapJournal(value); ok {
		return journal, after
	}
	first.Text = value
	return first, after
}

// parseText reads a record from the outside in: keys, a prefix or a header, then
// whatever the message turns out to be.
func (p *Parser) parseText(text string, layers int) Record {
	if r, ok := p.parseKeyed(text, layers); ok {
		if !isJSON(text) {
			p.readColumns(&r, text)
		}
		return r
	}
	r := p.parsePlain(text, layers)
	p.readColumns(&r, text)
	return r
}

// parsePlain is parseText for what does not start with keys.
func (p *Parser) parsePlain(text string, layers int) Record {
	parts, message, hasHeader := cutHeader(text)
	outer := p.fromHeader(parts)
	inner, keyed := p.parseKeyed(message, layers)
	if !keyed || inner.Message == "" {
		switch at := findKeyed(text); {
		case at > 0 && (at < len(text)-len(message) || parts.Get("service")+parts.Get("level") == ""):
			outer = p.fromPrefix(text[:at])
			inner = p.parseInner(text[at:], layers)
		case at > 0: // a header that says more than a time has a pattern of its own
			before := p.fromPrefix(text[len(text)-len(message) : at])
			before.Service = ""
			inner = p.parseInner(text[at:], layers)
			inner.wrap(&before)
		case !hasHeader:
			if r, ok := p.fromLatePostgres(text); ok {
				return r
			}
			return fromMessage(text, true)
		default:
			inner = p.afterHeader(&outer, parts, message, layers)
		}
	}
	inner.wrap(&outer)
	return inner
}

// parseInner reads a record that was inside another, with any envelope of its own.
func (p *Parser) parseInner(text string, layers int) Record {
	if layers <= 0 {
		return fromMessage(text, false)
	}
	line := Unwrap(text)
	r := p.parseText(strings.TrimSpace(line.Text), layers-1)
	if line.envelope != nil {
		r.wrap(line.envelope)
	}
	return r
}

// afterHeader reads the text after a header. If that had no level, it may be a
// collector's, and the text a whole record.
func (p *Parser) afterHeader(outer *Record, parts Fields, message string, layers int) Record {
	if parts.Get("level") != "" {
		return fromMessage(message, false)
	}
	if r, ok := fromPostgres(message); ok {
		return r
	}
	if name, rest := cutStreamName(message); name != "" && outer.Service == "" && parts.Get("tags") == "" {
		stream := p.fromPrefix(name)
		outer.wrap(&stream)
		message = rest
	}
	// A word and then a time may be prose, as in "expires 2030-01-01 00:00".
	if own, _, nested := cutHeader(message); nested && (hasLevel(message) || outer.Service != "" && own.Get("tags") == "") {
		return p.parseInner(message, layers)
	}
	r := fromMessage(message, true)
	if r.Level == "" {
		r.Level, r.Message = lowerLevel(r.Message)
	}
	r.setStamp(p.timeWithin(message, outer.stamp()))
	return r
}

// parseKeyed reads JSON or logfmt.
func (p *Parser) parseKeyed(text string, layers int) (r Record, ok bool) {
	var fields Fields
	if isJSON(text) {
		fields = jsonFields(text)
	} else if pairs := logfmtFields(text); slices.ContainsFunc(pairs, p.isPart) {
		fields = pairs
	}
	if len(fields) == 0 {
		return r, false
	}
	p.fromKeyed(&r, fields, layers)
	if isJSON(text) && strings.Contains(text, "\n") { // a collector has joined a stack trace to it
		object := firstValue(text)
		if more, ok := strings.CutPrefix(strings.TrimLeft(text[len(object):], " \r"), "\n"); ok {
			text, r.Detail = object, append(r.Detail, strings.Split(more, "\n")...)
		}
	}
	if isJSON(text) && !strings.HasSuffix(strings.TrimRight(text, ", \r\n"), "}") {
		// Cut short, or with more after it: what the fields lack may be the ID.
		r.Message, r.Fields = text, nil
	}
	return r, true
}

func (p *Parser) isPart(f Field) bool { return f.isPart() || p.Keys.rule(f.Key) != ruleFor(f.Key) }
