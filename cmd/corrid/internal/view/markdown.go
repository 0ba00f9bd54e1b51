package view

import (
	"bufio"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
)

// Markdown shows each request for a ticket: a summary, and its tree or timeline.
// All that was logged is inside code, where nothing is markup, a link or a mention.
type Markdown struct{ *printer }

// NewMarkdown returns a Markdown view that writes to w.
func NewMarkdown(w io.Writer, options Options) View {
	options.Width, options.Colour = pipeWidth, false
	return &Markdown{newPrinter(w, options)}
}

// Show implements [View]. It holds all the records at once.
func (m *Markdown) Show(records iter.Seq[*record.Record]) error {
	l, requests := m.newLayout(records), m.stories(records)
	for i := range requests {
		if i > 0 {
			m.write("\n")
		}
		m.writeSummary(&requests[i])
		body := m.body(&requests[i], l)
		fence := backticksAround(body, 3)
		m.write("\n" + fence + "text\n" + body + fence + "\n")
	}
	if len(requests) > 0 {
		for _, id := range m.missing(records) {
			m.write("\n**Not found:** no record has the ID " + code(id) + ".\n")
		}
		for _, note := range m.notes() {
			m.write("\n**Incomplete:** " + code(note) + "\n")
		}
	}
	return m.out.Flush()
}

// notes say what is missing from a view that will be read without the summary.
func (p *printer) notes() (notes []string) {
	for _, gap := range p.Gaps {
		notes = append(notes, p.Censor.mask(gap))
	}
	if p.Selection != nil && p.Selection.Omitted > 0 {
		notes = append(notes, p.Selection.String())
	}
	return notes
}

func (m *Markdown) writeSummary(q *story) {
	if q.ID == "" {
		m.write("### " + noRequest + "\n\n")
	} else {
		m.write("### Request " + code(q.ID) + "\n\n")
	}
	item := func(label, text string) { m.write("- **" + label + ":** " + text + "\n") }
	if q.Operation != "" {
		item("Operation", code(m.abridge(q.Operation)))
	}
	if text := result(&q.Verdict).text; text != "" {
		item("Result", code(text))
	}
	if q.Cause != "" {
		label := "Cause"
		if q.Outcome() == "recovered" {
			label = "Recovered from"
		}
		item(label, code(m.abridge(q.Cause))+" in "+code(q.CauseIn))
	}
	if !q.Start.IsZero() {
		item("Started", q.Start.In(m.Zone).Format(startLayout))
	}
	if q.Timed {
		item("Took", duration(q.Took))
	}
	services := q.services()
	for i, name := range services {
		services[i] = code(name)
	}
	own := 0
	for i := range q.Records {
		own += count(!q.Records[i].Context)
	}
	item("Services", fmt.Sprintf("%s (%s)", strings.Join(services, ", "), Plural(own, "record")))
	for _, note := range q.notes() {
		item("Note", code(note))
	}
}

// body draws the request as on a terminal.
func (m *Markdown) body(q *story, l layout) string {
	var text strings.Builder
	p := *m.printer
	p.out, l.request = bufio.NewWriter(&text), q.ID
	if q.HasHops() {
		p.writeTree(q, l)
	} else {
		timeline := Timeline{printer: &p, serviceWidth: min(l.serviceWidth, p.Width/6)}
		for i := range q.Records {
			if q.shown[i] {
				timeline.writeEntry(&q.Records[i], l)
			}
		}
	}
	_ = p.out.Flush() // to a string
	return text.String()
}

// code returns text as a code span.
func code(text string) string {
	text = Safe(text)
	ticks := backticksAround(text, 1)
	if len(ticks) > 1 || strings.TrimSpace(text) == "" {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

// backticksAround returns more backticks than text has in a row, and at least least.
func backticksAround(text string, least int) string {
	run := 0
	for i := range len(text) {
		if run++; text[i] != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}
