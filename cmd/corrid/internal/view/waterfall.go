package view

import (
	"cmp"
	"math"
	"slices"

	"github.com/corrid/corrid/cmd/corrid/internal/request"
)

// A pageRow is a line of the waterfall: a hop, a call that a hop made, or the
// records of one service that name no hop.
type pageRow struct {
	Depth, Hue                   int
	Service, Name, Outcome, Note string
	// Took is "" for a row with no bar. Left and Length are in percent.
	Took         string
	Left, Length float64
	Marks        []pageMark
	Call, Failed bool
}

// A pageMark is a record's place on its row.
type pageMark struct {
	Left   float64
	Failed bool
}

// LabelSide says where a bar's label has room.
func (r *pageRow) LabelSide() string {
	switch {
	case r.Length >= 40:
		return "inside"
	case r.Left+r.Length/2 < 50:
		return "after"
	default:
		return "before"
	}
}

// A waterfall lays out one request's rows, each hop before those that it caused.
type waterfall struct {
	*HTML
	*story
	rows  []*pageRow
	rowOf []int // by record
}

func (h *HTML) waterfall(q *story) *waterfall {
	w := &waterfall{HTML: h, story: q, rowOf: make([]int, len(q.Records))}
	for _, root := range q.reached(q.Roots) {
		if root.ID == "" {
			w.addByService(root.Records)
		} else {
			w.addHop(root, 0)
		}
	}
	return w
}

// add appends row, with a bar for during and a mark for each of records.
func (w *waterfall) add(row *pageRow, during request.Interval, records []int) {
	if !during.From.IsZero() && !w.During.From.IsZero() {
		row.Took = duration(during.Length())
		row.Left, row.Length = percent(w.story, during)
	}
	marked := make(map[pageMark]bool)
	for _, i := range records {
		w.rowOf[i] = len(w.rows)
		r := &w.Records[i]
		if facts := w.facts(r); w.shown[i] && row.Took != "" && !r.Time.IsZero() && facts.Kind == "" {
			left, _ := percent(w.story, request.Interval{From: r.Time, To: r.Time})
			if mark := (pageMark{math.Round(left*2) / 2, facts.Failed}); !marked[mark] {
				marked[mark], row.Marks = true, append(row.Marks, mark)
			}
		}
	}
	w.rows = append(w.rows, row)
}

func (w *waterfall) addHop(h *request.Hop, depth int) {
	row := &pageRow{Depth: depth, Service: "?", Name: Safe(h.ID), Note: "no records found", Failed: h.Failed}
	if len(h.Records) > 0 {
		row.Service, row.Hue, row.Note = Safe(h.Service), w.hueOf(h.Service), ""
	}
	if h.Own >= 0 {
		facts := w.facts(&w.Records[h.Own])
		row.Name, row.Outcome = cmp.Or(Safe(facts.Work()), row.Name), Safe(facts.Status)
	}
	if h.Loops {
		row.Note = "cycle: caused by " + Safe(h.Parent)
	}
	w.add(row, h.During, h.Records)

	// Its calls and the hops that it caused go below it, in the order that they began.
	var calls []int
	for _, i := range h.Records {
		if i < w.end && w.facts(&w.Records[i]).IsCall() {
			calls = append(calls, i)
		}
	}
	during := func(i int) request.Interval {
		from, to := w.facts(&w.Records[i]).During(&w.Records[i])
		return request.Interval{From: from, To: to}
	}
	slices.SortStableFunc(calls, func(a, b int) int { return during(a).From.Compare(during(b).From) })
	for _, child := range append(w.reached(h.Children), nil) {
		for ; len(calls) > 0 && (child == nil || !during(calls[0]).From.After(child.During.From)); calls = calls[1:] {
			r := &w.Records[calls[0]]
			facts := w.facts(r)
			call := &pageRow{Depth: depth + 1, Hue: row.Hue, Name: Safe(nameWork(facts)), Outcome: Safe(facts.Status), Call: true, Failed: facts.Failed}
			w.add(call, during(calls[0]), calls[:1])
		}
		if child != nil {
			w.addHop(child, depth+1)
		}
	}
}

// addByService stands in for hops, so that any log has a waterfall.
func (w *waterfall) addByService(records []int) {
	var services []string
	byService := make(map[string][]int)
	for _, i := range records {
		if name := w.Records[i].Service; i < w.end {
			if byService[name] = append(byService[name], i); len(byService[name]) == 1 {
				services = append(services, name)
			}
		}
	}
	for _, name := range services {
		row := &pageRow{Service: Safe(name), Hue: w.hueOf(name), Name: Plural(len(byService[name]), "record")}
		if w.HasHops() {
			row.Note = "no hop named"
		}
		var during request.Interval
		for _, i := range byService[name] {
			if r := &w.Records[i]; !r.Context {
				facts := w.facts(r)
				from, to := facts.During(r)
				during.Cover(request.Interval{From: from, To: to})
				row.Failed = row.Failed || facts.Failed
			}
		}
		w.add(row, during, byService[name])
	}
}
