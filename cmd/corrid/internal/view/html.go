package view

import (
	"cmp"
	"crypto/sha256"
	_ "embed" // for the page's own text
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/request"
	"github.com/corrid/corrid/cmd/corrid/internal/search/match"
)

// The page's own text. Its policy lets no other script or style run, and nothing load.
var (
	//go:embed page/page.html
	pageHTML string
	//go:embed page/page.css
	pageCSS string
	//go:embed page/filter.js
	filterJS string
	//go:embed page/page.js
	pageJS string
)

// HTML shows each request as a waterfall and its records, in one file that needs no network.
type HTML struct {
	*printer
	hues    map[string]int // by service
	anchors int            // how many records have one so far
}

// NewHTML returns an HTML view that writes to w.
func NewHTML(w io.Writer, options Options) View {
	options.Width, options.Colour = pipeWidth, false // for the folder that the sources share
	return &HTML{printer: newPrinter(w, options), hues: make(map[string]int)}
}

// A page is what the template is given. html/template escapes all its strings.
type page struct {
	Title, Policy  string
	CSS            template.CSS
	JS             template.JS
	Requests       []pageRequest
	Missing, Notes []string
	Masked         bool
}

type pageRequest struct {
	*waterfall
	ID, Title, Took string
	Outcome, Status string
	Facts           record.Fields
	Notes           []string
	// Why is the cause, and WhyAnchor that of its record, if that is shown.
	Why, WhyIn, WhyAnchor string
	Trail, Services       []pageService
	// Chunks are the records, in runs that a browser can skip while they are off the screen.
	Chunks [][]pageRecord
}

type pageService struct {
	Name string
	Hue  int
}

type pageRecord struct {
	pageService
	// Row is the waterfall's row of the record's hop.
	Row                                 int
	Anchor, Offset, Time, Level, Place  string
	Message, Work, Brief, Detail        string
	Fields, Stacks                      record.Fields
	Failed, Warns, Context, HoldsReason bool
}

// Show implements [View]. It holds all the records at once.
func (h *HTML) Show(records iter.Seq[*record.Record]) error {
	l, requests := h.newLayout(records), h.stories(records)
	if len(requests) == 0 {
		return nil
	}
	// A browser reads CRLF as LF before it checks a hash.
	css, js := strings.ReplaceAll(pageCSS, "\r\n", "\n"), strings.ReplaceAll(filterJS+pageJS, "\r\n", "\n")
	p := page{
		Title: strings.Join(h.IDs, ", "), Masked: h.Censor.Mask, Missing: h.missing(records), Notes: h.notes(),
		CSS: template.CSS(css), JS: template.JS(js),
		Policy: fmt.Sprintf("default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src %s; style-src-attr 'unsafe-inline'; script-src %s",
			hashSource(css), hashSource(js)),
	}
	for i := range requests {
		p.Requests = append(p.Requests, h.request(&requests[i], l))
	}
	layout, err := template.New("page").Funcs(template.FuncMap{"safe": Safe}).Parse(pageHTML)
	if err == nil {
		err = layout.Execute(h.out, p)
	}
	return cmp.Or(h.out.Flush(), err)
}

func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// missing returns those of several IDs that no record holds.
func (p *printer) missing(records iter.Seq[*record.Record]) []string {
	if len(p.IDs) < 2 {
		return nil
	}
	var found []string
	for r := range records {
		for _, at := range p.Matcher.FindIn(nil, r.Raw) {
			if at.Kind == match.Whole && !r.Context {
				found = append(found, strings.Clone(r.Raw[at.Start:at.End]))
			}
		}
	}
	slices.Sort(found)
	spellings := strings.Join(slices.Compact(found), "\n")
	return slices.DeleteFunc(slices.Clone(p.IDs), func(id string) bool { return match.New(match.Options{}, id).Holds(spellings) })
}

func (h *HTML) request(q *story, l layout) pageRequest {
	const chunk = 100
	out := pageRequest{
		waterfall: h.waterfall(q), ID: q.ID, Title: cmp.Or(q.Operation, "Request"), Took: took(&q.Verdict).text,
		Outcome: q.Outcome(), Status: q.Status, Why: q.Cause, WhyIn: q.CauseIn, Notes: q.notes(),
	}
	if q.ID == "" {
		out.Title = noRequest
	}
	causeAt := q.CauseAt
	if causeAt < 0 { // an error that only mentions the request has no say in its verdict, but is worth reading first
		if causeAt = slices.IndexFunc(q.Records, func(r record.Record) bool { return !r.Context && r.Failed() }); causeAt >= 0 {
			r := &q.Records[causeAt]
			out.Why, out.WhyIn = request.Reason(r, h.facts(r)), r.Service
		}
	}
	for _, hop := range q.Path {
		out.Trail = append(out.Trail, h.service(cmp.Or(hop.Service, "?")))
	}
	out.Trail = slices.Compact(out.Trail)
	for _, name := range q.services() {
		out.Services = append(out.Services, h.service(name))
	}
	var shown []pageRecord
	for _, i := range out.order() {
		h.anchors++ // also for one left out, so that a link holds whatever --level and --max say
		if !q.shown[i] {
			continue
		}
		r := h.record(&q.Records[i], l)
		r.Row, r.Anchor, r.HoldsReason = out.rowOf[i], "r"+strconv.Itoa(h.anchors), i == causeAt
		if at := q.Records[i].Time; !at.IsZero() && !q.During.From.IsZero() {
			r.Offset = signed(at.Sub(q.During.From) - out.shifts[i])
		}
		if shown = append(shown, r); r.HoldsReason {
			out.WhyAnchor = r.Anchor
		}
	}
	out.Chunks, out.Facts = slices.Collect(slices.Chunk(shown, chunk)), h.summary(q)
	return out
}

// summary gives the figures of the whole request, whatever is shown of it or beside it.
func (h *HTML) summary(q *story) (facts record.Fields) {
	var own, shown, context, errors int
	for i := range q.Records {
		switch r := &q.Records[i]; {
		case !r.Context:
			own, shown, errors = own+1, shown+count(q.shown[i]), errors+count(h.facts(r).Failed)
		case q.shown[i]:
			context++
		}
	}
	add := func(key, value string) { facts = append(facts, record.Field{Key: key, Value: value}) }
	if !q.Start.IsZero() {
		add("Started", q.Start.In(h.Zone).Format(startLayout))
	}
	if q.Timed {
		add("Took", duration(q.Took))
	}
	if whole := q.During.Length(); q.Timed && whole > q.Took+max(q.Took/10, time.Millisecond) {
		add("Until the last hop ended", duration(whole))
	}
	add("Services", strconv.Itoa(len(q.services())))
	records := strconv.Itoa(own)
	if shown < own {
		records = fmt.Sprintf("%d of %d shown", shown, own)
	}
	if context > 0 {
		records += fmt.Sprintf(", and %d of context", context)
	}
	add("Records", records)
	add("Errors", strconv.Itoa(errors))
	return facts
}

func count(one bool) int {
	if one {
		return 1
	}
	return 0
}

func (h *HTML) record(r *record.Record, l layout) pageRecord {
	const briefLength = 300
	facts := h.facts(r)
	out := pageRecord{
		pageService: h.service(r.Service), Level: Safe(r.Level), Place: location(r, l),
		Failed: facts.Failed && !r.Context, Warns: r.Level == record.Warn && !r.Context, Context: r.Context,
	}
	if !r.Time.IsZero() {
		out.Time = r.Time.In(h.Zone).Format("2006-01-02 15:04:05.999999999 MST")
	}
	message, detail, _ := strings.Cut(safeLines(strings.Join(append([]string{r.Message}, r.Detail...), "\n")), "\n")
	out.Fields, out.Message = h.cutIDs(message)
	out.Detail = detail
	isWork := r.Fields.Get(hopKindKey) != ""
	if isWork {
		out.Work = Safe(describeWork(facts))
	}
	for _, f := range r.Fields {
		f = record.Field{Key: Safe(f.Key), Value: safeLines(strings.TrimRight(f.Value, "\r\n"))}
		if strings.Contains(f.Value, "\n") {
			out.Stacks = append(out.Stacks, f)
			continue
		}
		out.Fields = append(out.Fields, f)
		meaning := h.meaning(f.Key)
		if saidElsewhere := meaning.IsID() || isWork && describesWork(meaning); !saidElsewhere && len(out.Brief)+len(f.Value) < briefLength {
			out.Brief += " " + f.Key + "=" + quote(f.Value)
		}
	}
	return out
}

// cutIDs makes fields of the IDs that a message starts with, as in "TraceID: 4bf9 SpanID: a215 Order
// placed". On a narrow screen they would be all that each row shows.
func (h *HTML) cutIDs(message string) (ids record.Fields, rest string) {
	rest = message
	for pair := range record.Pairs(message) {
		after := strings.TrimLeft(message[pair.End:], " ,")
		if pair.Start != len(message)-len(rest) || after == "" || !h.meaning(pair.Key).IsID() {
			break
		}
		ids, rest = append(ids, pair.Field), after
	}
	return ids, rest
}

// safeLines is [Safe] for text that keeps its line breaks and tabs, so that a stack is copied as it was logged.
func safeLines(text string) string {
	return notLayout.ReplaceAllStringFunc(strings.ReplaceAll(text, "\r\n", "\n"), Safe)
}

var notLayout = regexp.MustCompile(`[^\n\t]+`)

// service gives each service the next of the colours in page.css when it is first seen.
func (h *HTML) service(name string) pageService {
	const hues = 10
	if _, ok := h.hues[name]; !ok {
		h.hues[name] = len(h.hues) % hues
	}
	return pageService{Safe(name), h.hues[name]}
}
