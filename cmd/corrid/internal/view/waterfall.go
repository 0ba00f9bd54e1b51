package view

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/request"
)

// A waterfall lays out one request's rows, each hop before those that it caused.
type waterfall struct {
	*HTML
	*story
	Rows  []*pageRow
	Ticks []pageBar
	// Has says which kinds of bar and mark are drawn, for the legend.
	Has map[string]bool

	// By record: its row, and how far its clock is ahead of the outermost hop's.
	rowOf  []int
	shifts []time.Duration
	// loose are the records that name no hop.
	loose []int
}

// A pageRow is a line of the waterfall: a hop, a call that reached no known hop,
// the attempts at one of those, or the records of one service that name no hop.
type pageRow struct {
	pageService
	Work, Status, Note, Took, Own string
	Depth                         int
	Bars, Marks                   []pageBar
	Call, Failed, OnPath, Cause   bool
}

// A pageBar is drawn on a row. Kind is its class in page.css. Left and Length are in percent.
type pageBar struct {
	Kind, Label  string
	Left, Length float64
	Failed       bool
}

// A step is a hop, the record of a call, or both. Without a call, that is -1.
type step struct {
	hop    *request.Hop
	call   int
	work   string
	during request.Interval
	failed bool
}

func (h *HTML) waterfall(q *story) *waterfall {
	w := &waterfall{HTML: h, story: q, Has: make(map[string]bool), rowOf: make([]int, len(q.Records)), shifts: make([]time.Duration, len(q.Records))}
	if i := slices.IndexFunc(q.Roots, func(root *request.Hop) bool { return root.ID == "" }); i >= 0 {
		w.loose = q.Roots[i].Records
	}
	roots := q.reached(q.Roots)
	named := slices.DeleteFunc(slices.Clone(roots), func(root *request.Hop) bool { return root.ID == "" })
	if w.addSteps(new(request.Hop), named, 0); len(named) < len(roots) {
		w.addByService(roots[len(named)].Records)
	}
	// The ticks are round: 1, 2 or 5 times a power of ten, and then of a minute or an hour.
	whole, tick := q.During.Length(), time.Microsecond
	for i := 0; whole/tick > 5; i++ {
		if tick = tick * [...]time.Duration{4, 5, 4}[i%3] / 2; tick == 50*time.Second || tick == 50*time.Minute {
			tick, i = tick/5*6, 2
		}
	}
	for at := time.Duration(0); at < whole/15*14; at += tick {
		w.Ticks = append(w.Ticks, pageBar{Label: duration(at), Left: 100 * float64(at) / float64(whole), Length: 100 * float64(tick) / float64(whole)})
	}
	return w
}

// order returns the records' indices, in the order of the outermost hop's clock.
func (w *waterfall) order() []int {
	order := make([]int, len(w.Records))
	for i := range order {
		order[i] = i
	}
	if slices.ContainsFunc(w.shifts, func(shift time.Duration) bool { return shift != 0 }) {
		at := func(i int) time.Time { return w.Records[i].SortTime().Add(-w.shifts[i]) }
		slices.SortStableFunc(order, func(a, b int) int { return at(a).Compare(at(b)) })
	}
	return order
}

// during returns the time that a record covers.
func (w *waterfall) during(i int) request.Interval {
	from, to := w.facts(&w.Records[i]).During(&w.Records[i])
	if from.IsZero() {
		return request.Interval{}
	}
	return request.Interval{From: from.Add(-w.shifts[i]), To: to.Add(-w.shifts[i])}
}

// draw returns bars and one more, unless its time is unknown.
func (w *waterfall) draw(bars []pageBar, bar pageBar, during request.Interval) []pageBar {
	if during.From.IsZero() || w.During.From.IsZero() {
		return bars
	}
	from, to := placeOf(during, w.During)
	bar.Left, bar.Length = math.Round(from*1e4)/100, math.Round((to-from)*1e4)/100
	w.Has[bar.Kind], w.Has["failed"] = true, w.Has["failed"] || bar.Failed && bar.Kind != "error"
	return append(bars, bar)
}

// add appends row, and gives it records. Each that has no bar of its own gets a mark.
func (w *waterfall) add(row *pageRow, records []int) {
	for _, i := range records {
		w.rowOf[i] = len(w.Rows)
		if r := &w.Records[i]; w.shown[i] && !r.Context && w.during(i).Length() == 0 && w.facts(r).Kind == "" {
			mark := pageBar{Kind: "mark"}
			if w.facts(r).Failed {
				mark.Kind = "error"
			}
			row.Marks = w.draw(row.Marks, mark, w.during(i))
		}
	}
	row.Marks = slices.CompactFunc(row.Marks, func(a, b pageBar) bool { return a.Kind == b.Kind && int(a.Left*4) == int(b.Left*4) })
	w.Rows = append(w.Rows, row)
}

// steps returns the calls of parent and the hops that it caused, in the order that they began.
func (w *waterfall) steps(parent *request.Hop, children []*request.Hop) (steps []step) {
	answered := make(map[int]bool)
	for _, h := range children {
		s := step{hop: h, call: h.Call, work: h.ID, during: h.During, failed: h.Failed}
		if h.Own >= 0 {
			s.work = h.Service + " " + w.facts(&w.Records[h.Own]).Work()
		}
		steps, answered[h.Call] = append(steps, s), true
	}
	for _, i := range parent.Records {
		if facts := w.facts(&w.Records[i]); (facts.IsCall() || facts.Outbound) && !answered[i] && i < w.end {
			steps = append(steps, step{call: i})
		}
	}
	for i := range steps {
		if s := &steps[i]; s.call >= 0 && (s.hop == nil || s.hop.Kind != "consumer") {
			facts := w.facts(&w.Records[s.call])
			s.work, s.during, s.failed = nameWork(facts), w.during(s.call), facts.Failed || s.failed
		}
	}
	slices.SortStableFunc(steps, func(a, b step) int { return a.during.From.Compare(b.during.From) })
	return steps
}

// addSteps adds what is below parent. Work that is done again after it failed gets a row for all its attempts.
func (w *waterfall) addSteps(parent *request.Hop, children []*request.Hop, depth int) {
	var runs [][]step
	failing := make(map[string]int) // by work: the run whose last attempt failed
	for _, s := range w.steps(parent, children) {
		run, again := failing[s.work]
		if !again || s.during.From.Add(time.Millisecond).Before(runs[run][len(runs[run])-1].during.To) {
			run, runs = len(runs), append(runs, nil)
		}
		if runs[run], failing[s.work] = append(runs[run], s), run; !s.failed {
			delete(failing, s.work)
		}
	}
	for _, run := range runs {
		if len(run) == 1 {
			w.addStep(run[0], parent, depth, "")
			continue
		}
		last := run[len(run)-1]
		row := &pageRow{pageService: w.service(parent.Service), Call: true, Depth: depth, Work: last.work, Note: Plural(len(run), "attempt"), Failed: last.failed}
		w.add(row, nil)
		var whole request.Interval
		for n, s := range run {
			whole.Cover(s.during)
			row.Bars = w.draw(row.Bars, pageBar{Kind: "attempt", Label: strconv.Itoa(n + 1), Failed: s.failed}, s.during)
			row.OnPath = w.addStep(s, parent, depth+1, "attempt "+strconv.Itoa(n+1)).OnPath || row.OnPath
		}
		row.Took = duration(whole.Length())
	}
}

func (w *waterfall) addStep(s step, parent *request.Hop, depth int, note string) *pageRow {
	row := &pageRow{pageService: w.service(parent.Service), Call: true, Depth: depth, Work: s.work, Note: note, Failed: s.failed}
	var records []int
	if s.call >= 0 {
		facts := w.facts(&w.Records[s.call])
		records, row.Status = []int{s.call}, facts.Status
		row.Bars = w.draw(nil, pageBar{Kind: "call", Failed: facts.Failed}, w.during(s.call))
		if row.Cause = s.call == w.CauseAt && len(w.Path) > 0; facts.Timed {
			row.Took = duration(facts.Duration)
		}
	}
	if s.hop != nil {
		w.describe(row, s.hop)
		records = append(records, s.hop.Records...)
	}
	row.OnPath = row.OnPath || row.Cause
	w.Has["path"] = w.Has["path"] || row.OnPath
	if w.add(row, records); s.hop != nil {
		w.addSteps(s.hop, w.reached(s.hop.Children), depth+1)
	}
	return row
}

// describe makes row that of a hop.
func (w *waterfall) describe(row *pageRow, h *request.Hop) {
	row.pageService, row.Call, row.Work, row.Failed, row.OnPath = w.service(cmp.Or(h.Service, "?")), false, h.ID, h.Failed, h.OnPath
	for _, i := range h.Records {
		w.shifts[i] = h.Shift
		row.Cause = row.Cause || h.OnPath && i == w.CauseAt && !w.facts(&w.Records[i]).IsCall()
	}
	kind := "seen"
	if h.Own >= 0 {
		facts := w.facts(&w.Records[h.Own])
		if row.Work, row.Status = cmp.Or(facts.Work(), strings.TrimPrefix(h.ID, "#")), facts.Status; facts.Timed {
			kind = "busy"
		}
	}
	if h.Queued > 0 {
		row.Bars = w.draw(row.Bars, pageBar{Kind: "queued", Label: "queued " + duration(h.Queued)}, request.Interval{From: h.During.From.Add(-h.Queued), To: h.During.From})
	}
	if kind == "busy" || h.During.Length() > 0 {
		row.Bars, row.Took = w.draw(row.Bars, pageBar{Kind: kind, Failed: h.Failed}, h.During), duration(h.During.Length())
	}
	for _, wait := range h.Waits {
		row.Bars = w.draw(row.Bars, pageBar{Kind: "waiting", Failed: h.Failed}, wait)
	}
	if h.Timed && (len(h.Waits) > 0 || !w.othersAtWork(h)) {
		row.Own, w.Has["own"] = duration(h.OwnTime), true
	}
	switch {
	case len(h.Records) == 0:
		row.Note = "no records found"
	case h.Loops:
		row.Note = "cycle: caused by " + h.Parent
	case h.Unfinished:
		row.Note = "unfinished"
	case h.Stream:
		row.Note = cmp.Or(row.Note, "stream")
	}
}

// othersAtWork reports whether another service logged during h, outside any hop.
// Then h probably waited for calls that it did not log, and its own time is unknown.
func (w *waterfall) othersAtWork(h *request.Hop) bool {
	first, _ := slices.BinarySearchFunc(w.loose, h.During.From, func(i int, from time.Time) int { return w.Records[i].SortTime().Compare(from) })
	for _, i := range w.loose[first:] {
		if r := &w.Records[i]; r.SortTime().After(h.During.To) {
			break
		} else if !r.Context && r.Service != h.Service {
			return true
		}
	}
	return false
}

// addByService stands in for hops, so that any log has a waterfall. It draws no
// bar between two records, as nothing says that the service was at work then.
func (w *waterfall) addByService(records []int) {
	byService := make(map[string][]int)
	for _, i := range records {
		if r := &w.Records[i]; r.Context {
			w.rowOf[i] = -1
		} else if i < w.end {
			byService[r.Service] = append(byService[r.Service], i)
		}
	}
	for _, name := range w.services() {
		row := &pageRow{pageService: w.service(name), Work: Plural(len(byService[name]), "record")}
		for _, i := range byService[name] {
			failed := w.facts(&w.Records[i]).Failed
			if row.Failed, row.Cause = row.Failed || failed && w.Failed, row.Cause || i == w.CauseAt && !w.Recovered; w.during(i).Length() > 0 {
				row.Bars = w.draw(row.Bars, pageBar{Kind: "call", Failed: failed}, w.during(i))
			}
		}
		if len(byService[name]) > 0 {
			w.add(row, byService[name])
		}
	}
}
