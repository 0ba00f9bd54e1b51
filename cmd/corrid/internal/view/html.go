package view

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"iter"
	"math"
	"strings"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/request"
)

// The page's own text. Its policy lets no other script or style run, and nothing load.
var (
	//go:embed page/page.html
	pageFiles embed.FS
	//go:embed page/page.css
	pageCSS string
	//go:embed page/page.js
	pageJS string
)

// HTML shows each request as a waterfall and its records, in one file that needs no network.
type HTML struct {
	*printer
	hues map[string]int // by service
}

// NewHTML returns an HTML view that writes to w.
func NewHTML(w io.Writer, options Options) View {
	options.Width, options.Colour = pipeWidth, false // for the folder that the sources share
	return &HTML{newPrinter(w, options), make(map[string]int)}
}

// A page is what the template is given. html/template escapes all its strings.
type page struct {
	Title, Policy string
	CSS           template.CSS
	JS            template.JS
	Requests      []pageRequest
	Notes         []string
	Masked        bool
}

type pageRequest struct {
	ID, Title, Start, Took string
	Services, Errors       int
	Failure                *pageFailure
	Ticks                  []string
	Rows                   []*pageRow
	Records                []pageRecord
}

type pageFailure struct{ Service, Why string }

type pageRecord struct {
	// Row is the waterfall's row of the record's hop.
	Row, Hue                      int
	Offset, Time, Service, Level  string
	Message, Work, Brief, Place   string
	Fields                        record.Fields
	Detail                        string
	Failed, Warns, Context, First bool
}

// Show implements [View]. It holds all the records at once.
func (h *HTML) Show(records iter.Seq[*record.Record]) error {
	l, requests := h.newLayout(records), h.stories(records)
	if len(requests) == 0 {
		return nil
	}
	// A browser reads CRLF as LF before it checks a hash.
	css, js := strings.ReplaceAll(pageCSS, "\r\n", "\n"), strings.ReplaceAll(pageJS, "\r\n", "\n")
	p := page{
		Title: Safe(strings.Join(h.IDs, ", ")), Masked: h.Censor.Mask,
		CSS: template.CSS(css), JS: template.JS(js),
		Policy: fmt.Sprintf("default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src %s; style-src-attr 'unsafe-inline'; script-src %s",
			hashSource(css), hashSource(js)),
	}
	for i := range requests {
		p.Requests = append(p.Requests, h.request(&requests[i], l))
	}
	for _, note := range h.notes() {
		p.Notes = append(p.Notes, Safe(note))
	}
	layout, err := template.ParseFS(pageFiles, "page/page.html")
	if err == nil {
		err = layout.Execute(h.out, p)
	}
	return cmp.Or(h.out.Flush(), err)
}

func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

func (h *HTML) request(q *story, l layout) pageRequest {
	const ticks = 4
	out := pageRequest{ID: Safe(q.ID), Title: cmp.Or(Safe(q.Operation), "Request"), Services: len(q.services())}
	if q.ID == "" {
		out.Title = noRequest
	}
	if !q.During.From.IsZero() {
		out.Start, out.Took = q.During.From.In(h.Zone).Format(startLayout), duration(q.During.Length())
		for i := range ticks + 1 {
			out.Ticks = append(out.Ticks, duration(q.During.Length()/ticks*time.Duration(i)))
		}
	}
	if q.Failed {
		out.Failure = &pageFailure{Safe(q.CauseIn), Safe(q.Cause)}
	}
	falls := h.waterfall(q)
	out.Rows = falls.rows
	for i := range q.Records {
		if q.shown[i] {
			r := h.record(q, &q.Records[i], l)
			r.Row, r.First = falls.rowOf[i], i == q.CauseAt
			if out.Records = append(out.Records, r); r.Failed {
				out.Errors++
			}
		}
	}
	return out
}

func (h *HTML) record(q *story, r *record.Record, l layout) pageRecord {
	const briefLength = 300
	facts := h.facts(r)
	out := pageRecord{
		Hue: h.hueOf(r.Service), Service: Safe(r.Service), Level: Safe(r.Level), Place: location(r, l),
		Failed: facts.Failed && !r.Context, Warns: r.Level == record.Warn, Context: r.Context,
	}
	if !r.Time.IsZero() {
		out.Time = r.Time.In(h.Zone).Format("2006-01-02 15:04:05.999999999 MST")
		if !q.During.From.IsZero() {
			out.Offset = signed(r.Time.Sub(q.During.From))
		}
	}
	message, rest, multiline := strings.Cut(r.Message, "\n")
	detail := r.Detail
	if multiline {
		detail = append([]string{rest}, detail...)
	}
	out.Message, out.Detail = safeLines(message), safeLines(strings.Join(detail, "\n"))
	isWork := r.Fields.Get(hopKindKey) != ""
	if isWork {
		out.Work = Safe(describeWork(facts))
	}
	for _, f := range r.Fields {
		f = record.Field{Key: Safe(f.Key), Value: safeLines(strings.TrimRight(f.Value, "\r\n"))}
		out.Fields = append(out.Fields, f)
		role := h.meaning(f.Key)
		saidElsewhere := role.IsID() || isWork && describesWork(role)
		if !saidElsewhere && len(out.Brief)+len(f.Value) < briefLength && !strings.Contains(f.Value, "\n") {
			out.Brief += " " + f.Key + "=" + quote(f.Value)
		}
	}
	return out
}

// safeLines is [Safe] for text that keeps its line breaks.
func safeLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Safe(strings.TrimSuffix(line, "\r"))
	}
	return strings.Join(lines, "\n")
}

// hues is how many colours page.css has for services.
const hues = 8

func (h *HTML) hueOf(service string) int {
	hue, ok := h.hues[service]
	if !ok {
		hue = len(h.hues) % hues
		h.hues[service] = hue
	}
	return hue
}

// percent returns where during lies within the request, for a style.
func percent(q *story, during request.Interval) (left, length float64) {
	from, to := placeOf(during, q.During)
	round := func(share float64) float64 { return math.Round(share*1e4) / 100 }
	return round(from), round(to - from)
}
