package view

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/request"
)

const (
	mostRows = 3
	mostBars = 72
	day      = 24 * time.Hour
)

// barSteps are the times that one bar may stand for, up to a day.
var barSteps = []time.Duration{
	time.Millisecond, 2 * time.Millisecond, 5 * time.Millisecond, 10 * time.Millisecond, 20 * time.Millisecond, 50 * time.Millisecond,
	100 * time.Millisecond, 200 * time.Millisecond, 500 * time.Millisecond,
	time.Second, 2 * time.Second, 5 * time.Second, 10 * time.Second, 15 * time.Second, 30 * time.Second,
	time.Minute, 2 * time.Minute, 5 * time.Minute, 10 * time.Minute, 15 * time.Minute, 30 * time.Minute,
	time.Hour, 2 * time.Hour, 3 * time.Hour, 6 * time.Hour, 12 * time.Hour, day,
}

// eighths are a cell that is filled from below.
var eighths = []rune(" ▁▂▃▄▅▆▇█")

// A bar counts the requests that began in one step of time.
type bar struct{ requests, failures int }

// writeHistogram shows, on a terminal, when the list's requests began. It spans
// the time of all requests, so that the start of an incident stands out.
func (p *printer) writeHistogram(list *request.List) {
	if !p.terminal() || !slices.ContainsFunc(list.Requests, func(q *request.Request) bool { return !q.Start.IsZero() }) {
		return
	}
	most := min(mostBars, p.Width)
	step := stepFor(list.During.Length(), most)
	_, offset := list.During.From.In(p.Zone).Zone() // so that a bar starts on the hour as it is shown
	shift := time.Duration(offset) * time.Second
	from := list.During.From.Add(shift).Truncate(min(step, day)).Add(-shift)
	bars, peak := make([]bar, list.During.To.Sub(from)/step+1), 0
	for _, q := range list.Requests {
		if !q.Start.IsZero() {
			b := &bars[q.Start.Sub(from)/step]
			if b.requests++; q.Failed {
				b.failures++
			}
			peak = max(peak, b.requests)
		}
	}
	p.write("\n")
	caption := from.In(p.Zone).Format("Mon 2006-01-02 MST")
	if len(bars) > 1 && len(list.Requests) > 1 {
		barWidth, rows := most/len(bars), min(mostRows, peak)
		for row := rows - 1; row >= 0; row-- {
			p.writeLine(histogramRow(bars, row, rows, peak, barWidth))
		}
		p.writeAxis(from, from.Add(time.Duration(len(bars))*step), step, barWidth*len(bars))
		caption += fmt.Sprintf("; a bar is %s, and the tallest has %s", shortStep(step), Plural(peak, "request"))
	}
	p.writeLines(p.wrap(nil, nil, spans{{caption, faint}}))
}

// stepFor returns the shortest step at which length needs no more than most bars.
func stepFor(length time.Duration, most int) time.Duration {
	least := length / time.Duration(most-2) // the first and the last bar may reach beyond it
	if i := slices.IndexFunc(barSteps, func(step time.Duration) bool { return step > least }); i >= 0 {
		return barSteps[i]
	}
	return (least/day + 1) * day
}

func shortStep(step time.Duration) string {
	if step >= day {
		return Plural(int(step/day), "day")
	}
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(step.String())
}

// histogramRow draws one of rows, counted from the bottom. A bar is red as far up as its failures reach.
func histogramRow(bars []bar, row, rows, peak, barWidth int) spans {
	height := func(count int) int { return (count*8*rows + peak - 1) / peak }
	line := make(spans, len(bars))
	for i, b := range bars {
		cell, c := eighths[min(8, max(0, height(b.requests)-8*row))], serviceColours[0]
		if height(b.failures) > 8*row {
			c = red
		}
		if b.requests == 0 && row == 0 {
			cell, c = '·', faint
		}
		line[i] = span{strings.Repeat(string(cell), barWidth), c}
	}
	return line
}

func (p *printer) writeAxis(from, to time.Time, step time.Duration, columns int) {
	from, to = from.In(p.Zone), to.In(p.Zone)
	layout := "15:04"
	switch {
	case step >= day:
		layout = time.DateOnly
	case step < time.Second:
		layout = clockLayout
	case step < time.Minute:
		layout = time.TimeOnly
	}
	if step < day && from.YearDay() != to.YearDay() {
		layout = "Jan 02 " + layout
	}
	left, right := from.Format(layout), to.Format(layout)
	p.writeLine(spans{{left, faint}, blank(max(1, columns-len(left)-len(right))), {right, faint}})
}
