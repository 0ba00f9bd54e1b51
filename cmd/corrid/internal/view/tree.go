package view

import (
	"cmp"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/request"
)

// pipeWidth is the width that bars are laid out for when there is no terminal.
const pipeWidth = 100

// A Tree shows who called whom, with each hop's records.
type Tree struct {
	*printer
	onlyHops bool
}

// NewTree returns a Tree that writes to w.
func NewTree(w io.Writer, options Options) View { return &Tree{printer: newPrinter(w, options)} }

// NewHops returns a Tree with no records in it.
func NewHops(w io.Writer, options Options) View { return &Tree{newPrinter(w, options), true} }

// Show implements [View]. It holds all the records at once, and draws each
// request apart, on its own scale.
func (t *Tree) Show(records iter.Seq[*record.Record]) error {
	l, requests := t.newLayout(records), t.stories(records)
	for i := range requests {
		if i > 0 {
			t.write("\n")
		}
		if len(requests) > 1 {
			l.request = requests[i].ID
		}
		if t.onlyHops {
			clear(requests[i].shown)
		}
		t.writeTreeHeading(&requests[i], l, len(requests) > 1)
		t.writeVerdict(&requests[i])
		t.writeTree(&requests[i], l)
	}
	return t.out.Flush()
}

func (p *printer) writeTreeHeading(q *story, l layout, several bool) {
	var heading spans
	if several {
		heading = append(heading, blank(2), span{Safe(cmp.Or(q.ID, noRequest)), found})
	}
	if !q.During.From.IsZero() {
		heading = append(heading, blank(2), span{q.During.From.In(p.Zone).Format(startLayout), bold})
	}
	if l.directory != "" {
		heading = append(heading, blank(2), span{"in " + Safe(l.directory), bold})
	}
	if len(heading) > 0 {
		p.writeLines(p.wrap(nil, nil, heading[1:]))
	}
}

// writeVerdict says what became of a request, unless its first hop says all of that.
func (p *printer) writeVerdict(q *story) {
	if outcome := q.Outcome(); q.ID != "" && outcome != "" && outcome != "ok" {
		line, why := spans{result(&q.Verdict)}, cause(&q.Verdict)
		if q.Timed {
			line = append(line, span{" after " + duration(q.Took), plain})
		}
		why.text = p.abridge(why.text)
		p.writeLines(p.wrap(nil, spans{blank(2)}, append(line, blank(2), why)))
	}
	for _, note := range q.notes() {
		p.writeLines(p.wrap(nil, nil, spans{{Safe(note), yellow}}))
	}
}

// A treeWriter draws one call tree. Each hop has a line with a bar for its
// time, and below it, in time order, its records and the hops that it caused.
type treeWriter struct {
	*printer
	*story
	layout  layout
	columns int
}

func (p *printer) writeTree(q *story, l layout) {
	l.hideID, l.hideHops = true, true
	t := treeWriter{printer: p, story: q, layout: l, columns: cmp.Or(p.Width, pipeWidth)}
	for _, root := range q.reached(q.Roots) {
		t.writeHop(root, "", "")
	}
}

// writeHop writes h's own line after branch, and what is below it after trunk.
func (t *treeWriter) writeHop(h *request.Hop, branch, trunk string) {
	t.writeTitle(h, branch, trunk)
	children := t.reached(h.Children)
	shown := slices.DeleteFunc(slices.Clone(h.Records), func(i int) bool { return !t.shown[i] })
	writeChildrenBefore := func(index int) {
		for ; len(children) > 0 && children[0].First <= index; children = children[1:] {
			branch, below := "├─ ", "│  "
			if len(children) == 1 && index == len(t.Records) {
				branch, below = "└─ ", "   "
			}
			if width(trunk) > t.columns/3 { // too deep to indent any further
				below = ""
			}
			t.writeHop(children[0], trunk+branch, trunk+below)
		}
	}
	for n, index := range shown {
		writeChildrenBefore(index)
		stem := "│ "
		if n == len(shown)-1 && len(children) == 0 {
			stem = "╵ "
		}
		t.writeHopRecord(h, index, trunk, stem)
	}
	writeChildrenBefore(len(t.Records))
}

func (t *treeWriter) writeHopRecord(h *request.Hop, index int, trunk, stem string) {
	r, offset := &t.Records[index], ""
	if !r.Time.IsZero() && !t.During.From.IsZero() {
		offset = signed(r.Time.Sub(t.During.From) - h.Shift)
	}
	lead := spans{{trunk + stem + fmt.Sprintf("%7s ", offset), faint}}
	hang := spans{{trunk + strings.Replace(stem, "╵", " ", 1), faint}, blank(8 + t.levelWidth + min(1, t.levelWidth))}
	if t.columns-hang.width() < minWidth {
		hang[1] = blank(2)
	}
	if h.ID == "" || r.Service != h.Service {
		lead = append(lead, span{Safe(r.Service), t.colourOf(r.Service)}, blank(1))
	}
	l := t.layout
	l.titled = index == h.Own
	t.writeRecord(lead, hang, r, l)
}

func (t *treeWriter) writeTitle(h *request.Hop, branch, trunk string) {
	var title spans
	barColour := faint
	switch {
	case !t.HasHops():
		title = spans{{"no record names a hop", bold}, {" (services log hop_id with correlation.WithCausality)", faint}}
	case h.ID == "":
		title = spans{{noHop, bold}}
	case len(h.Records) == 0:
		title = spans{{"?", bold}, {" " + Safe(t.abridge(h.ID)), faint}, {" (no records found)", yellow}}
	default:
		barColour = t.colourOf(h.Service)
		title = spans{{Safe(h.Service), bold + ";" + barColour}, {" " + Safe(t.abridge(h.ID)), faint}}
	}
	if h.Own >= 0 { // what the hop did says more than its ID
		facts := t.facts(&t.Records[h.Own])
		if work := strings.TrimSpace(facts.Work() + " " + facts.Status); work != "" {
			title[1] = span{" " + Safe(t.abridge(work)), plain}
		}
	}
	if h.Failed {
		title, barColour = append(title, span{" ✗ error", boldRed}), red
	}
	if remarks := remarksOn(h); len(remarks) > 0 {
		title = append(title, span{" (" + strings.Join(remarks, ", ") + ")", faint})
	}
	if h.Loops {
		title = append(title, span{" (cycle: caused by " + Safe(t.abridge(h.Parent)) + ")", yellow})
	}

	hang := spans{{trunk + "│ ", faint}}
	lines := t.wrap(spans{{branch, faint}}, hang, title)
	if !h.During.From.IsZero() && h.ID != "" {
		bar := append(spans{{fmt.Sprintf(" %6s ", duration(h.During.Length())), plain}}, t.bar(h.During, barColour)...)
		if t.terminal() && lines[len(lines)-1].width()+bar.width() > t.columns {
			lines = append(lines, hang)
		}
		last := &lines[len(lines)-1]
		*last = slices.Concat(*last, spans{blank(t.columns - last.width() - bar.width())}, bar)
	}
	t.writeLines(lines)
}

// remarksOn says what a hop's bar does not show.
func remarksOn(h *request.Hop) (remarks []string) {
	for _, remark := range []struct {
		holds bool
		text  string
	}{
		{h.Retried, "retried"},
		{h.Unfinished, "unfinished"},
		{h.Stream, "stream"},
		{h.Queued >= time.Millisecond, "queued " + duration(h.Queued)},
		{h.Timed && len(h.Waits) > 0, "own " + duration(h.OwnTime)},
	} {
		if remark.holds {
			remarks = append(remarks, remark.text)
		}
	}
	return remarks
}

// bar shows where during lies within the whole request.
func (t *treeWriter) bar(during request.Interval, c colour) spans {
	cells := t.columns * 3 / 10
	start, end := placeOf(during, t.During)
	from := min(cells-1, int(start*float64(cells)))
	to := max(from+1, int(end*float64(cells)+0.5))
	return spans{{strings.Repeat("·", from), faint}, {strings.Repeat("█", to-from), c}, {strings.Repeat("·", cells-to), faint}}
}
