package view

import (
	"io"
	"iter"
	"time"
	"unicode/utf8"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
)

const (
	// A terminal shows the date in a heading. Elsewhere each line stands alone.
	clockLayout = "15:04:05.000"
	fullLayout  = "2006-01-02T15:04:05.000Z07:00"
	// slowGap is a wait that is worth drawing the eye to.
	slowGap = time.Second
	// minMessageWidth is the least room in which messages are kept to their own column.
	minMessageWidth = 70
)

// A Timeline shows one record after another.
type Timeline struct {
	*printer
	previous     time.Time
	serviceWidth int
}

// NewTimeline returns a Timeline that writes to w.
func NewTimeline(w io.Writer, options Options) View {
	return &Timeline{printer: newPrinter(w, options)}
}

// Show implements [View]. A further call goes on from where the last one ended.
func (p *Timeline) Show(records iter.Seq[*record.Record]) error {
	l := p.newLayout(records)
	if p.serviceWidth = max(p.serviceWidth, l.serviceWidth); p.terminal() {
		p.serviceWidth = min(p.serviceWidth, p.Width/6)
	}
	for r := range records {
		if !p.Selection.admit(r) {
			continue
		}
		p.writeHeading(r, l)
		if p.writeEntry(p.Censor.apply(r), l); p.failed() {
			break
		}
	}
	return p.out.Flush()
}

func (p *Timeline) writeEntry(r *record.Record, l layout) {
	clock := p.clock(r.Time)
	lead := spans{clock, blank(1), p.gap(r.Time), blank(1), {p.fit(Safe(r.Service), p.serviceWidth), p.colourOf(r.Service)}, blank(1)}
	hang := lead.width() + p.levelWidth + min(1, p.levelWidth)
	switch {
	case !p.terminal():
		hang = 4
	case p.Width-hang < minMessageWidth:
		hang = width(clock.text) + 1
	}
	p.writeRecord(lead, spans{blank(hang)}, r, l)
}

func (p *printer) clock(t time.Time) span {
	layout := fullLayout
	if p.terminal() {
		layout = clockLayout
	}
	text := t.In(p.Zone).Format(layout)
	if t.IsZero() {
		return span{p.fit("no time", len(text)), faint}
	}
	return span{text, plain}
}

// gap returns the time since the last record that had one. While following,
// a record that is written late makes that negative.
func (p *Timeline) gap(t time.Time) span {
	gap := span{colour: faint}
	if !t.IsZero() && !p.previous.IsZero() {
		gap.text = signed(t.Sub(p.previous))
		if t.Sub(p.previous) >= slowGap {
			gap.colour = yellow
		}
	}
	if !t.IsZero() {
		p.previous = t
	}
	gap.text = blank(7-utf8.RuneCountInString(gap.text)).text + gap.text
	return gap
}
