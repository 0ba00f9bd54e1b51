package peers_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/internal/foreign"
)

// A step is one record of a timeline. Its message is text, a space and the order.
type step struct{ service, level, text, stack string }

var (
	charge = []step{
		{"billing", "INFO", "charging", ""},
		{"stock", "INFO", "reserving", ""},
		{"billing", "INFO", "stock answered", ""},
		{"ledger", "INFO", "book", ""},
		{"billing", "ERROR", "receipt not printed for", "IllegalStateException: out of paper"},
	}
	score = []step{
		{"fraud", "INFO", "scoring", ""},
		{"ledger", "INFO", "history", ""},
		{"fraud", "WARN", "high risk for", ""},
	}
	send = []step{
		{"mail", "INFO", "mailing", ""},
		{"ledger", "INFO", "address", ""},
		{"mail", "ERROR", "mail bounced for", "ConnectionError: mailbox full"},
	}
)

func TestPeers(t *testing.T) {
	f := startFleet(t)
	for name, test := range map[string]func(*testing.T, *fleet){
		"OneTimeline":            oneTimeline,
		"SpringKnowsOnlyATrace":  springKnowsOnlyATrace,
		"SpringStartsTheRequest": springStartsTheRequest,
		"PythonStartsTheRequest": pythonStartsTheRequest,
		"PythonReplacesAULID":    pythonReplacesAULID,
	} {
		t.Run(name, func(t *testing.T) { test(t, f) })
	}
	if t.Failed() {
		logs, _ := exec.Command("sh", "-c", `cd "$0" && tail -n 100 *.log`, f.logs).CombinedOutput()
		t.Logf("%s", logs)
	}
}

// Orders run at once, so a timeline with another order's record shows a mix-up.
func oneTimeline(t *testing.T, f *fleet) {
	want := slices.Concat(
		[]step{{"front", "INFO", "received", ""}},
		charge,
		[]step{{"billing", "INFO", "invoicing", ""}, {"front", "INFO", "invoiced", ""}},
		score,
		[]step{{"front", "INFO", "scored", ""}},
		send,
		[]step{{"front", "INFO", "done", ""}},
	)
	ids := make([]string, 8)
	var orders sync.WaitGroup
	for n := range ids {
		orders.Go(func() {
			// An ID that the client brings is unlike the trace ID, so only the ID itself can be found.
			ctx := t.Context()
			if n%2 == 1 {
				ctx = correlation.Start(ctx)
			}
			answer, err := get(ctx, nil, fmt.Sprint(f.front, "?order=A-", n))
			if err != nil {
				t.Error(err)
			}
			ids[n] = answer.Get("Correlation-Id")
		})
	}
	if orders.Wait(); t.Failed() {
		return
	}
	for n, id := range ids {
		f.wantTimeline(t, id, fmt.Sprint("A-", n), want)
	}
	for _, peer := range []string{"billing", "fraud", "mail"} {
		f.wantListed(t, peer, ids...)
	}
}

// A Spring service that was told nothing of Correlation-Id logs the trace ID,
// which has the ID's bits. Another header name makes ours such a service.
func springKnowsOnlyATrace(t *testing.T, f *fleet) {
	p := propagator(t, correlation.WithHeader("Unknown-To-Spring"), correlation.WithTraceParticipation(0))
	ctx := p.Start(t.Context())
	_, err := get(ctx, p, f.billing.URL+"/charge?order=B-1")
	check(t, err)
	f.wantTimeline(t, correlation.FromContext(ctx), "B-1", charge)
}

func springStartsTheRequest(t *testing.T, f *fleet) {
	_, err := get(t.Context(), nil, f.billing.URL+"/charge?order=C-1")
	check(t, err)
	log, err := os.ReadFile(f.logs + "/billing.log")
	check(t, err)
	traceID := regexp.MustCompile(`trace_id=([0-9a-f]{32}) .*charging C-1`).FindSubmatch(log)
	if traceID == nil {
		t.Fatal("Spring logged no trace ID")
	}
	f.wantTimeline(t, string(traceID[1]), "C-1", charge)
	f.wantListed(t, "billing", string(traceID[1]))
	stock, err := os.ReadFile(f.logs + "/stock.log")
	check(t, err)
	if want := fmt.Sprintf(`"reserving C-1","correlation_id":%q`, traceID[1]); !bytes.Contains(stock, []byte(want)) {
		t.Errorf("stock did not take the trace ID as its ID: no %s", want)
	}

	// With no tracing, Spring's 16 bytes are all that a request has. Only in the
	// right byte order do the version and variant stand where they should.
	token, _ := f.tokens.Load("C-1")
	ctx, _ := f.ids.Extract(t.Context(), correlation.MapCarrier{tokenHeader: token.(string)})
	if id := correlation.FromContext(ctx); !regexp.MustCompile(`^\w{8}-\w{4}-4\w{3}-[89ab]\w{3}-\w{12}$`).MatchString(id) {
		t.Errorf("the token %x was read as %s, want a version 4 UUID", token, id)
	}
}

func pythonStartsTheRequest(t *testing.T, f *fleet) {
	answer, err := get(t.Context(), nil, f.fraud.URL+"/score?order=D-1")
	check(t, err)
	f.wantTimeline(t, answer.Get("X-Request-Id"), "D-1", score)
	answer, err = get(t.Context(), nil, f.mail.URL+"/send?order=D-2")
	check(t, err)
	f.wantTimeline(t, answer.Get("Correlation-Id"), "D-2", send)
}

// This is why the manual says to send Python a UUID.
func pythonReplacesAULID(t *testing.T, f *fleet) {
	p := propagator(t, correlation.WithExtraHeaders("X-Request-Id"))
	ctx := p.Start(t.Context())
	for name, url := range map[string]string{"X-Request-Id": f.fraud.URL, "Correlation-Id": f.mail.URL} {
		answer, err := get(ctx, p, url+"/ready")
		check(t, err)
		if id := answer.Get(name); len(id) != 32 {
			t.Errorf("%s came back as %q, want a new ID of 32 digits", name, id)
		}
	}
}

func (f *fleet) grep(t *testing.T, args ...string) []byte {
	t.Helper()
	cmd := exec.Command(f.corrid, append(append([]string{"grep"}, args...), f.logs)...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "TZ=UTC"), t.Output()
	out, err := cmd.Output()
	check(t, err)
	return out
}

// wantListed checks that corrid list finds each request in one peer's log alone,
// which shows that it can read the pattern that the manual recommends.
func (f *fleet) wantListed(t *testing.T, peer string, ids ...string) {
	t.Helper()
	out, err := exec.Command(f.corrid, "list", "--json", f.logs+"/"+peer+".log").Output()
	if err != nil {
		t.Errorf("corrid list on %s: %v", peer, err)
	}
	for _, id := range ids {
		if !bytes.Contains(out, []byte(`"`+id+`"`)) && !bytes.Contains(out, []byte(`"`+foreign.UUID(id)+`"`)) {
			t.Errorf("corrid list did not find %s in %s's log:\n%s", id, peer, out)
			return
		}
	}
}

func (f *fleet) wantTimeline(t *testing.T, id, order string, want []step) {
	t.Helper()
	var got []step
	for line := range bytes.Lines(f.grep(t, "--json", id)) {
		var r struct {
			Time                         time.Time
			Service, Level, Message, Raw string
		}
		check(t, json.Unmarshal(line, &r))
		if time.Since(r.Time).Abs() > 20*time.Minute {
			t.Errorf("the time is wrong in %s", line)
		}
		s := step{r.Service, r.Level, r.Message, ""}
		if i := len(got); i < len(want) {
			if strings.Contains(r.Message, want[i].text+" "+order) {
				s.text = want[i].text
			}
			if strings.Contains(r.Raw, want[i].stack) {
				s.stack = want[i].stack
			}
		}
		got = append(got, s)
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("the timeline of %s, under %s:\n got %q\nwant %q", order, id, got, want)
	}
}
