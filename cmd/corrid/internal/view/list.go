package view

import (
	"cmp"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/request"
)

// A ListView is one way to show some of a list: its requests, or its groups.
type ListView interface {
	Requests(list *request.List, shown []*request.Request) error
	Groups(list *request.List, shown []*request.Group) error
}

// A ListTable shows a list to people. On a terminal it ends with a histogram of
// all the list's requests.
type ListTable struct{ *printer }

// NewListTable returns a ListTable that writes to w.
func NewListTable(w io.Writer, style Style) *ListTable {
	return &ListTable{newPrinter(w, Options{Style: style})}
}

// Requests implements [ListView].
func (t *ListTable) Requests(list *request.List, shown []*request.Request) error {
	layout := t.startLayout(list, shown)
	t.writeTable([]column{
		{title: "START"},
		{title: "TOOK", right: true},
		{title: "RESULT"},
		{title: "SERVICES", least: 10, below: true, shorten: shortenNames},
		{title: "OPERATION", least: 14, below: true},
		{title: "CAUSE", least: 44, below: true},
		{title: "ID"},
	}, func(yield func(spans) bool) {
		for _, q := range shown {
			start := span{"-", faint}
			if !q.Start.IsZero() {
				start = span{q.Start.In(t.Zone).Format(layout), plain}
			}
			services := span{Safe(strings.Join(q.Services, ",")), plain}
			if !yield(spans{start, took(&q.Verdict), t.optional(result(&q.Verdict)), services, t.optional(span{Safe(q.Operation), plain}), t.optional(cause(&q.Verdict)), {Safe(q.ID), plain}}) {
				return
			}
		}
	})
	t.writeHistogram(list)
	return t.out.Flush()
}

// optional keeps a place for an empty cell, except on a terminal.
func (p *printer) optional(cell span) span {
	if cell.text == "" && !p.terminal() {
		return span{"-", faint}
	}
	return cell
}

// startLayout leaves the date to the histogram's caption, if all the rows are of that day.
func (t *ListTable) startLayout(list *request.List, shown []*request.Request) string {
	date := func(start time.Time) string { return start.In(t.Zone).Format(time.DateOnly) }
	first := date(list.During.From)
	switch {
	case !t.terminal():
		return fullLayout
	case slices.ContainsFunc(shown, func(q *request.Request) bool { return !q.Start.IsZero() && date(q.Start) != first }):
		return "Jan 02 15:04:05"
	default:
		return clockLayout
	}
}

// shortenNames keeps as many of a list of names as fit, and counts the rest.
func shortenNames(list string, columns int) string {
	names := strings.Split(list, ",")
	for n := min(len(names), columns); n > 0 && width(list) > columns; n-- {
		if short := strings.Join(names[:n], ",") + " +" + strconv.Itoa(len(names)-n); width(short) <= columns {
			return short
		}
	}
	if width(list) > columns && len(names) > 1 {
		return Plural(len(names), "service")
	}
	return list
}

// Groups implements [ListView].
func (t *ListTable) Groups(list *request.List, shown []*request.Group) error {
	columns := []column{{title: "COUNT", right: true}, {title: "FAILED", right: true}, {title: "MEDIAN", right: true}, {title: "P99", right: true}}
	name := column{title: Safe(strings.ToUpper(list.By)), least: 14, below: true}
	switch list.By {
	case request.ByError:
		columns, name.least = append(columns, column{title: "SERVICE", least: 10}), 60
	case request.ByService:
		// The whole requests' times are much the same for every service, so they give way.
		columns = append(columns[:2], column{title: "CAUSED", right: true}, column{title: "OWN MEDIAN", right: true}, column{title: "OWN P99", right: true})
	}
	t.writeTable(append(columns, name, column{title: "EXAMPLE"}), func(yield func(spans) bool) {
		for _, g := range shown {
			row := append(spans{{strconv.Itoa(g.Count), bold}, failures(g.Failures)}, spread(g.Took)...)
			switch list.By {
			case request.ByError:
				row = append(row, span{Safe(g.Service), plain})
			case request.ByService:
				row = append(append(row[:2], failures(g.Caused)), spread(g.Own)...)
			}
			if !yield(append(row, span{Safe(cmp.Or(g.Name, "(none)")), plain}, span{Safe(g.Example.ID), plain})) {
				return
			}
		}
	})
	t.writeHistogram(list)
	return t.out.Flush()
}

func failures(count int) span {
	if count == 0 {
		return span{"0", faint}
	}
	return span{strconv.Itoa(count), red}
}

func spread(s request.Spread) spans {
	if !s.Known {
		return spans{{"-", faint}, {"-", faint}}
	}
	return spans{{duration(s.Median), plain}, {duration(s.P99), plain}}
}

// Strays shows the errors and crashes that are in no request.
func Strays(w io.Writer, style Style, strays []request.Count) error {
	const shown = 5
	p := newPrinter(w, Options{Style: style})
	p.writeCounts("In no request", "errors and crashes with no ID", strays, shown)
	return p.out.Flush()
}

// ListJSON shows one object for each request or group.
type ListJSON struct{ out *jsonWriter }

// NewListJSON returns a ListJSON that writes to w.
func NewListJSON(w io.Writer) *ListJSON { return &ListJSON{newJSONWriter(w)} }

// Requests implements [ListView].
func (j *ListJSON) Requests(_ *request.List, shown []*request.Request) error {
	for _, q := range shown {
		j.out.begin()
		j.out.text("id", q.ID)
		j.out.time("start", q.Start)
		j.out.milliseconds("duration_ms", q.Took, q.Timed)
		j.out.number("records", q.Records)
		j.out.texts("services", q.Services)
		j.out.text("operation", q.Operation)
		j.out.flag("failed", q.Failed)
		j.out.text("error", q.Error)
		j.out.status("status", q.Status)
		j.out.text("cause", q.Cause)
		j.out.text("failed_in", q.FailedIn())
		j.out.flag("recovered", q.Recovered)
		j.out.flag("unfinished", q.Unfinished)
		if j.out.end() != nil {
			break
		}
	}
	return j.out.Flush()
}

// Groups implements [ListView].
func (j *ListJSON) Groups(list *request.List, shown []*request.Group) error {
	for _, g := range shown {
		j.out.begin()
		if request.IsField(list.By) {
			j.out.text("key", list.By)
			j.out.text("value", g.Name)
		} else {
			j.out.text(list.By, g.Name)
		}
		j.out.number("count", g.Count)
		j.out.number("failures", g.Failures)
		j.out.milliseconds("median_ms", g.Took.Median, g.Took.Known)
		j.out.milliseconds("p99_ms", g.Took.P99, g.Took.Known)
		j.out.text("example", g.Example.ID)
		switch list.By {
		case request.ByError:
			j.out.text("service", g.Service)
		case request.ByService:
			j.out.milliseconds("own_median_ms", g.Own.Median, g.Own.Known)
			j.out.milliseconds("own_p99_ms", g.Own.P99, g.Own.Known)
			j.out.number("caused", g.Caused)
		}
		if j.out.end() != nil {
			break
		}
	}
	return j.out.Flush()
}
