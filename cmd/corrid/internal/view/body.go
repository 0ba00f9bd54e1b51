package view

import (
	"iter"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
)

// A layout is what the timeline and the tree work out from all their records.
type layout struct {
	// directory is what all sources start with. A terminal shows it once.
	directory string
	// serviceWidth is that of the longest service not shown before.
	serviceWidth int
	// hideID and hideHops leave out the fields that only repeat the ID, and
	// those that the shape of a tree shows.
	hideID, hideHops bool
	// request is an ID that a heading has given, and that is left out too.
	request string
	// titled means that a hop's title has said what its record's work was.
	titled bool
}

func (p *printer) newLayout(records iter.Seq[*record.Record]) layout {
	l, first := layout{hideID: p.terminal()}, true
	for r := range records {
		if first && p.terminal() {
			l.directory = r.Source
		}
		first = false
		for l.directory != "" && (!strings.HasPrefix(r.Source, l.directory) || !os.IsPathSeparator(l.directory[len(l.directory)-1])) {
			l.directory = l.directory[:len(l.directory)-1]
		}
		p.levelWidth = max(p.levelWidth, min(width(Safe(r.Level)), len(record.Notice)))
		if _, ok := p.colours[r.Service]; !ok {
			p.colourOf(r.Service)
			l.serviceWidth = max(l.serviceWidth, width(Safe(r.Service)))
		}
	}
	return l
}

// writeHeading says, on a terminal, what the records below have in common.
func (p *printer) writeHeading(r *record.Record, l layout) {
	if !p.terminal() {
		return
	}
	var heading string
	if !r.SortTime().IsZero() {
		heading = r.SortTime().In(p.Zone).Format("Mon 2006-01-02 MST")
	}
	if l.directory != "" {
		heading = strings.TrimSpace(heading + "  in " + Safe(l.directory))
	}
	if heading != p.heading {
		p.heading = heading
		p.writeLines(p.wrap(nil, nil, spans{{heading, bold}}))
	}
}

func (p *printer) writeLines(lines []spans) {
	for _, line := range lines {
		p.writeLine(line)
	}
}

// writeRecord writes lead, then r from its level on. Further lines start with hang.
func (p *printer) writeRecord(lead, hang spans, r *record.Record, l layout) {
	levelColour, messageColour := coloursOf(r)
	if p.levelWidth > 0 {
		lead = append(slices.Clip(lead), span{p.fit(Safe(r.Level), p.levelWidth), levelColour}, blank(1))
	}
	message, rest, multiline := strings.Cut(r.Message, "\n")
	var detail []string
	if multiline {
		detail = strings.Split(rest, "\n")
	}
	text := p.highlight(make(spans, 0, 8+3*len(r.Fields)), p.abridge(strings.TrimSuffix(message, "\r")), messageColour)
	fields, ids := make(spans, 0, 3*len(r.Fields)), make(spans, 0, 12) // the IDs go last, since they say the least
	// For people, a hop record's work is a phrase. In a pipe it stays fields, to search in.
	isWork := (p.terminal() || l.hideHops) && r.Fields.Get(hopKindKey) != ""
	if isWork && !l.titled {
		text = p.highlight(append(text, blank(2)), p.abridge(describeWork(p.facts(r))), plain)
	}
	for _, f := range r.Fields {
		value, meaning := strings.TrimRight(f.Value, "\r\n"), p.meaning(f.Key)
		switch {
		case l.hideID && (p.Matcher.Is(value) || value == l.request && meaning.IsID()), l.hideHops && placesInTree(meaning), isWork && describesWork(meaning):
		case strings.Contains(value, "\n"): // a stack trace, most likely
			detail = append(detail, f.Key+":")
			detail = append(detail, strings.Split("  "+strings.ReplaceAll(value, "\n", "\n  "), "\n")...)
		case meaning != record.KeyRequestID && meaning.IsID():
			ids = p.appendField(ids, f.Key, value, faint)
		default:
			fields = p.appendField(fields, f.Key, value, plain)
		}
	}
	if fields = append(fields, ids...); len(fields) > 0 {
		fields[0] = blank(min(2, 2*len(message)))
		text = append(text, fields...)
	}
	p.writeLines(p.appendRight(p.wrap(lead, hang, text), hang, span{location(r, l), faint}))

	hang = append(slices.Clip(hang), span{"│ ", faint})
	for _, line := range append(detail, r.Detail...) {
		p.writeLines(p.wrap(hang, hang, p.highlight(nil, p.abridge(strings.TrimSuffix(line, "\r")), plain)))
	}
}

const hopKindKey = "hop_kind"

// meaning remembers what keys mean, since most records repeat them.
func (p *printer) meaning(key string) record.Meaning {
	const most = 1000
	m, known := p.meanings[key]
	if !known {
		if m = p.Format.Keys.Meaning(key); len(p.meanings) < most {
			p.meanings[strings.Clone(key)] = m
		}
	}
	return m
}

func placesInTree(m record.Meaning) bool { return m == record.KeyHopID || m == record.KeyCauseID }

// describesWork reports whether [describeWork] says what a field with that meaning holds.
func describesWork(m record.Meaning) bool {
	return slices.Contains([]record.Meaning{record.KeyKind, record.KeyOperation, record.KeyPeer, record.KeyStatus, record.KeyGRPCStatus, record.KeyDuration}, m)
}

// describeWork puts a hop record in a phrase: "POST /charge to billing:80, 502 in 3.0ms".
func describeWork(facts *record.Facts) string {
	result := facts.Status
	if facts.Timed {
		result = strings.TrimSpace(result + " in " + duration(facts.Duration))
	}
	return strings.Trim(nameWork(facts)+", "+result, ", ")
}

func nameWork(facts *record.Facts) string {
	if facts.Peer == "" {
		return facts.Work()
	}
	return strings.TrimSpace(facts.Work() + " to " + facts.Peer)
}

func (p *printer) appendField(line spans, key, value string, c colour) spans {
	return p.highlight(append(line, blank(1), span{Safe(p.abridge(key)) + "=", faint}), quote(p.abridge(value)), c)
}

func coloursOf(r *record.Record) (level, message colour) {
	switch {
	case r.Context:
		return faint, faint
	case r.Failed():
		return boldRed, boldRed
	case r.Level == record.Warn:
		return yellow, yellow
	case r.Level == record.Debug || r.Level == record.Trace:
		return faint, plain
	default:
		return plain, bold
	}
}

// quote shows where a field's value ends.
func quote(value string) string {
	if value == "" || strings.Contains(value, " ") && !strings.ContainsAny(value[:1], `[{"`) {
		return `"` + value + `"`
	}
	return value
}

// location is file:line, or for context file-line, as grep has it.
func location(r *record.Record, l layout) string {
	source := Safe(strings.TrimPrefix(r.Source, l.directory))
	switch {
	case r.Line == 0:
		return source
	case r.Context:
		return source + "-" + strconv.Itoa(r.Line)
	default:
		return source + ":" + strconv.Itoa(r.Line)
	}
}
