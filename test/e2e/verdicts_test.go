package e2e_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"html"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/corrid/corrid/test/servers"
)

// A row is a line of corrid list --json.
type row struct {
	ID, Operation, Cause          string
	FailedIn                      string  `json:"failed_in"`
	Duration                      float64 `json:"duration_ms"`
	Status, Records               int
	Failed, Recovered, Unfinished bool
}

// decodeLines reads one JSON value from each line of text.
func decodeLines[T any](t *testing.T, text string) (values []T) {
	t.Helper()
	for line := range strings.Lines(text) {
		var value T
		if err := json.Unmarshal([]byte(line), &value); err != nil {
			t.Fatalf("%v: %s", err, line)
		}
		values = append(values, value)
	}
	return values
}

// A play acts out one request, and so knows what became of it. Its times are
// milliseconds after start.
type play struct {
	*rand.Rand
	truth     row
	start     time.Time
	documents []string
	hops      int
	// fate is what happens, in the service called stage.
	fate, stage string
	erred       bool
}

var (
	playCalls  = map[string][]string{"gateway": {"orders"}, "orders": {"stock", "billing"}}
	playClocks = map[string]time.Duration{"billing": 3 * time.Second, "stock": -700 * time.Millisecond}
)

// plays returns the logs of some requests, shuffled, and the truth about each.
func plays(seed uint64, requests int) (documents []string, truths []row) {
	random := rand.New(rand.NewPCG(seed, 26))
	for n := range requests {
		p := play{Rand: random, start: time.Date(2026, 3, 1, 12, 0, n, 0, time.UTC)}
		p.truth = row{ID: fmt.Sprint("order-", 1000+n), Operation: "POST /gateway"}
		p.fate = []string{"ok", "fails", "refuses", "hangs", "loses its mail", "mails late"}[p.IntN(6)]
		p.stage = []string{"gateway", "orders", "stock", "billing"}[p.IntN(4)]
		p.act()
		documents, truths = append(documents, p.documents...), append(truths, p.truth)
	}
	random.Shuffle(len(documents), func(i, j int) { documents[i], documents[j] = documents[j], documents[i] })
	return documents, truths
}

func (p *play) act() {
	if p.fate == "hangs" {
		p.log(900, "gateway", "WARN", "still running", p.names("")+`,"operation":"POST /gateway","age_ms":900`)
		p.truth.Unfinished, p.truth.Duration = true, 900
		return
	}
	end, status := p.serve(0, "gateway", "", false)
	p.truth.Status, p.truth.Duration, p.truth.Failed = status, float64(end), status >= 500
	if p.fate == "loses its mail" || p.fate == "mails late" {
		const work = `,"hop_kind":"consumer","operation":"send","duration_ms":4`
		p.log(end+5000, "mail", "ERROR", "message failed", p.names("h1")+work+`,"error":"mail is busy"`)
		if p.fate == "mails late" {
			p.log(end+9000, "mail", "INFO", "message handled", p.names("h1")+work)
		} else {
			p.log(end+9000, "mail", "ERROR", "message failed", p.names("h1")+work+`,"error":"no such mailbox"`)
			p.truth.Failed, p.truth.Cause, p.truth.FailedIn = true, "no such mailbox", "mail"
		}
	}
	p.truth.Recovered = p.erred && !p.truth.Failed
}

// names returns the fields that name a new hop.
func (p *play) names(parent string) string {
	p.hops++
	return fmt.Sprintf(`"correlation_id":%q,"hop_id":"h%d","causation_id":%q`, p.truth.ID, p.hops, parent)
}

func (p *play) log(at int, service, level, message, fields string) {
	stamp := p.start.Add(time.Duration(at)*time.Millisecond + playClocks[service]).Format("2006-01-02T15:04:05.000Z")
	p.documents = append(p.documents, fmt.Sprintf(`{"@timestamp":%q,"service":%q,"level":%q,"msg":%q,%s}`, stamp, service, level, message, fields))
	p.truth.Records++
	p.erred = p.erred || level == "ERROR"
}

// logWork writes a hop record.
func (p *play) logWork(from, to int, service, names, kind, callee string, status int) {
	level := map[bool]string{true: "ERROR", false: "INFO"}[status >= 500]
	p.log(to, service, level, "done", fmt.Sprintf(`%s,"hop_kind":%q,"operation":"POST /%s","duration_ms":%d,"status":%d`, names, kind, callee, to-from, status))
}

// serve acts out a hop. One that is cold fails at once.
func (p *play) serve(from int, service, parent string, cold bool) (now, status int) {
	names, hop := p.names(parent), fmt.Sprint("h", p.hops)
	if now, status = from+5+p.IntN(20), 200; cold {
		p.logWork(from, now, service, names+`,"error":"warming up"`, "server", service, 503)
		return now, 503
	}
	trace := fmt.Sprintf(`"trace_id":"%032x"`, p.start.Unix())
	p.log(from+1, service, "INFO", "received", names+","+trace)
	switch p.IntN(8) {
	case 0:
		p.log(from+2, service, "ERROR", "the cache is down", names)
	case 1:
		p.log(from+2, service, "INFO", "a library speaks", trace)
	case 2:
		p.log(from+2, service, "INFO", "the same basket as order-1000", names)
	}
	for _, callee := range playCalls[service] {
		for cold := p.IntN(8) == 0; status == 200; cold = false {
			end, answer := p.serve(now+1, callee, hop, cold)
			p.logWork(now, end+1, service, names, "client", callee, answer)
			if now = end + 5; !cold {
				status = map[int]int{200: 200, 402: 402, 500: 502, 502: 502}[answer]
				break
			}
		}
	}
	switch {
	case service != p.stage:
	case p.fate == "refuses":
		status, p.truth.Cause = 402, service+" says no"
		names += fmt.Sprintf(`,"error":%q`, p.truth.Cause)
	case p.fate == "fails":
		status, p.truth.Cause, p.truth.FailedIn = 500, service+" is <broken>", service
		if p.IntN(2) == 0 {
			names += fmt.Sprintf(`,"error":%q`, p.truth.Cause)
		} else {
			p.log(now-1, service, "ERROR", p.truth.Cause, names)
		}
	}
	p.logWork(from, now, service, names, "server", service, status)
	return now, status
}

func TestEveryViewTellsTheTruth(t *testing.T) {
	corrid := servers.Build(t, "cmd/corrid")
	for seed := range uint64(5) {
		documents, truths := plays(seed, 60) // one search follows 64 traces
		file := filepath.Join(t.TempDir(), "all.log")
		if err := os.WriteFile(file, []byte(strings.Join(documents, "\n")), 0o600); err != nil {
			t.Fatal(err)
		}
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { checkViews(t, corrid, truths, file) })
	}
}

func testEveryViewOfAClusterTellsTheTruth(t *testing.T, rig opensearchRig) {
	documents, truths := plays(5, 24)
	rig.load(t, "plays", "", documents...)
	checkViews(t, rig.corrid, truths, "--opensearch", rig.url, "--index", "plays")
}

var (
	htmlTag = regexp.MustCompile(`<[^>]*>`)
	// Each matches what a view says of a request above its hops.
	viewSummaries = map[string]*regexp.Regexp{
		"--tree":     regexp.MustCompile(`(?ms)^order-\d+ .*?^gateway `),
		"--markdown": regexp.MustCompile("(?s)### Request .*?```"),
		"--html":     regexp.MustCompile(`(?s)<header>.*?</header>`),
	}
	outcomeWord = regexp.MustCompile(`\b(failed|unfinished|refused|recovered)\b`)
)

func checkViews(t *testing.T, corrid string, truths []row, logs ...string) {
	run := func(args ...string) string {
		t.Helper()
		stdout, stderr, code := runCorrid(t, corrid, append(args, logs...)...)
		if code != 0 {
			t.Fatalf("%.60q: exit code %d: %s", args, code, stderr)
		}
		return stdout
	}
	rows, table := decodeLines[row](t, run("list", "--json")), strings.Split(run("list"), "\n")[1:]
	if len(rows) != len(truths) {
		t.Fatalf("list has %d requests, want %d", len(rows), len(truths))
	}
	records, grep := 0, []string{"grep"}
	for i, want := range truths {
		if want.Recovered && want.Cause == "" { // the first error, which the clocks decide
			want.Cause = cmp.Or(rows[i].Cause, "some error")
		}
		if rows[i] != want {
			t.Errorf("list has\n%+v, want\n%+v", rows[i], want)
		}
		records, grep = records+want.Records, append(grep, "-e", want.ID)
	}
	for _, service := range decodeLines[map[string]json.RawMessage](t, run("audit", "--json")) {
		records -= decodeLines[int](t, string(service["with_id"]))[0]
	}
	if records != 0 {
		t.Errorf("audit misses %d of the requests' records", records)
	}
	for view, summary := range viewSummaries {
		summaries := summary.FindAllString(run(append(slices.Clip(grep), view)...), -1)
		for i, q := range rows {
			at := slices.IndexFunc(summaries, func(s string) bool { return strings.Contains(s, q.ID) })
			if at < 0 {
				t.Fatalf("%s lacks %s", view, q.ID)
			}
			got, outcome := summaries[at], outcomeWord.FindString(table[i])
			if view == "--html" {
				got = html.UnescapeString(htmlTag.ReplaceAllString(got, " "))
			}
			parts := []string{q.Cause, q.FailedIn, strings.Fields(table[i])[1]}
			if view == "--tree" && outcome == "" { // the first hop's own line says it all
				parts = nil
			}
			if outcomeWord.FindString(got) != outcome || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(got, part) }) ||
				view == "--markdown" && !strings.Contains(got, fmt.Sprintf("(%d record", q.Records)) {
				t.Errorf("list has %+v in\n%s\nbut %s has\n%s", q, table[i], view, got)
			}
		}
	}
}
