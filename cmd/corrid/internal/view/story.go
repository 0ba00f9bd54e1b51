package view

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/request"
)

// A story is a request as a view may show it. Its tree and its verdict are those
// of all its records, but they are censored, and some may be left out.
type story struct {
	*request.Story
	shown []bool // by record
	// end is the index of the first record past [Selection.Max], or their number.
	end int
}

// stories holds all the records at once, to divide them among their requests.
func (p *printer) stories(records iter.Seq[*record.Record]) []story {
	var all []record.Record
	for r := range records {
		all = append(all, *r)
	}
	var stories []story
	for _, told := range request.Stories(all, p.Format, p.IDs) {
		q := story{Story: told, shown: make([]bool, len(told.Records))}
		for i := range q.Records {
			if !p.Selection.Full() {
				q.end = i + 1
			}
			q.shown[i] = p.Selection.admit(&q.Records[i])
			q.Records[i] = *p.Censor.apply(&q.Records[i])
		}
		// The verdict quotes two records, and must not give away what they now hide.
		if q.Lead >= 0 {
			q.Operation = p.facts(&q.Records[q.Lead]).Work()
		}
		if q.CauseAt >= 0 {
			q.Cause = request.Reason(&q.Records[q.CauseAt], p.facts(&q.Records[q.CauseAt]))
		}
		if q.end > 0 {
			stories = append(stories, q)
		}
	}
	return stories
}

// reached returns those of hops that began before the last record that is shown.
func (q *story) reached(hops []*request.Hop) []*request.Hop {
	return slices.DeleteFunc(slices.Clone(hops), func(h *request.Hop) bool {
		if h.ID == "" {
			return h.Records[0] >= q.end
		}
		return h.First >= q.end
	})
}

// services returns those of the request's own records, in the order that they appear.
func (q *story) services() []string {
	var names []string
	seen := make(map[string]bool)
	for i := range q.Records {
		if r := &q.Records[i]; !r.Context && !seen[r.Service] {
			seen[r.Service], names = true, append(names, r.Service)
		}
	}
	return names
}

// notes say why the story may mislead.
func (q *story) notes() (notes []string) {
	if q.Partial {
		notes = append(notes, "Only the records that mention what was sought are here. Search for this request's own ID to see all of them.")
	}
	said := make(map[[2]string]bool)
	for hops := slices.Clone(q.Roots); len(hops) > 0; hops = append(hops[1:], hops[0].Children...) {
		for _, child := range hops[0].Children {
			if pair := [2]string{child.Service, hops[0].Service}; child.Skew != 0 && !said[pair] {
				way := "ahead of"
				if said[pair] = true; child.Skew < 0 {
					way = "behind"
				}
				notes = append(notes, fmt.Sprintf("The clock of %s is about %s %s that of %s. Bars and offsets are corrected for it.", pair[0], duration(child.Skew.Abs()), way, pair[1]))
			}
		}
	}
	return notes
}

// result puts a verdict in a word or two, such as "502 failed". It is empty if the logs do not say.
func result(v *request.Verdict) span {
	outcome, c := v.Outcome(), yellow
	switch {
	case v.Failed:
		c = boldRed
	case outcome == "ok" && v.Status != "":
		outcome, c = "", plain
	case outcome == "ok":
		c = plain
	}
	return span{strings.TrimSpace(Safe(v.Status) + " " + outcome), c}
}

// cause gives the cause after the service that logged it.
func cause(v *request.Verdict) span {
	switch {
	case v.Cause == "":
		return span{}
	case v.Failed:
		return span{Safe(v.CauseIn + ": " + v.Cause), red}
	default:
		return span{Safe(v.CauseIn + ": " + v.Cause), plain}
	}
}

// took gives a request's duration, or "-" if that is unknown.
func took(v *request.Verdict) span {
	switch {
	case !v.Timed:
		return span{"-", faint}
	case v.Stream:
		return span{duration(v.Took), faint}
	default:
		return span{duration(v.Took), bold}
	}
}

// placeOf returns where during lies within whole, from 0 to 1.
func placeOf(during, whole request.Interval) (from, to float64) {
	total := float64(whole.Length())
	if total <= 0 {
		return 0, 1
	}
	share := func(d float64) float64 { return min(1, max(0, d/total)) }
	return share(float64(during.From.Sub(whole.From))), share(float64(during.To.Sub(whole.From)))
}

const (
	startLayout = "Mon 2006-01-02 " + clockLayout + " MST"
	noRequest   = "Records that name no request"
	noHop       = "records that name no hop"
)
