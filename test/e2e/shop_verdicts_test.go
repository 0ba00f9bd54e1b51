package e2e_test

import (
	"encoding/json"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/corrid/corrid/test/servers"
)

// A shopVisit is what a customer of the demo asked for and saw.
type shopVisit struct {
	Order    struct{ Order, Item, Card string }
	ID, Mail string
	Status   int
	Took     float64 `json:"took_ms"`
}

// truth returns the row that the visit calls for, with a part of its cause.
func (v shopVisit) truth() row {
	want := row{ID: v.ID, Operation: "POST /orders", Status: v.Status}
	switch {
	case v.Order.Order == "":
		want.Operation = "GET /prices"
	case v.Status == http.StatusBadRequest:
		want.Cause = "an order needs"
	case v.Status != http.StatusAccepted:
		want.Failed, want.FailedIn, want.Cause = true, "orders", "nil pointer dereference"
	case v.Mail != "receipt":
		want.Failed, want.FailedIn, want.Cause = true, "billing", "card expired"
	default:
		want.Cause = map[string]string{"lamp": "the shelf is locked", "vase": "connection refused"}[v.Order.Item] + map[string]string{"busy": "the bank is busy"}[v.Order.Card]
		want.Recovered = want.Cause != ""
	}
	return want
}

// shopCheckVerdicts compares what corrid makes of the logs with the customers' notes.
func shopCheckVerdicts(t *testing.T, logDir, notes string) {
	var visits []shopVisit
	text, err := os.ReadFile(notes)
	if err == nil {
		err = json.Unmarshal(text, &visits)
	}
	if err != nil {
		t.Fatal(err)
	}
	corrid := servers.Build(t, "cmd/corrid")
	run := func(args ...string) string {
		return exampleOutput(t, "", slices.Concat([]string{corrid}, args, []string{logDir})...)
	}
	rows, slow := decodeLines[row](t, run("list", "--json")), run("list", "--slower", "1s")
	if len(rows) != len(visits) {
		t.Fatalf("list has %d requests, and the customers made %d", len(rows), len(visits))
	}
	for _, v := range visits {
		at := slices.IndexFunc(rows, func(q row) bool { return q.ID == v.ID })
		if at < 0 {
			t.Fatalf("list lacks %+v", v)
		}
		got, want := rows[at], v.truth()
		if want.Cause != "" && strings.Contains(got.Cause, want.Cause) {
			want.Cause = got.Cause
		}
		// Neither notify's clock nor the time in a queue may add to the duration.
		want.Duration, want.Records = min(got.Duration, v.Took), got.Records
		if v.Status == http.StatusAccepted {
			want.Duration = max(want.Duration, 300) // inventory's share
		}
		if got != want {
			t.Errorf("the customer saw %+v, but list has\n%+v, want\n%+v", v, got, want)
		}
		if isSlow := strings.Contains(slow, v.ID); v.Order.Item == "piano" && !isSlow || v.Order.Order == "" && (isSlow || got.Duration < 2000) {
			t.Errorf("the piano is slow, and the stream of 2s is not, but list has %+v and\n%s", got, slow)
		}
	}

	type group struct {
		Service string
		Caused  int
	}
	groups := decodeLines[group](t, run("list", "--by", "service", "--json"))
	if groups[0] != (group{"inventory", 0}) || !slices.Contains(groups, group{"orders", 1}) || !slices.Contains(groups, group{"billing", 1}) {
		t.Errorf("want inventory first, and a failure caused by each of orders and billing: %v", groups)
	}
	// On a busy machine any order may be slow, and so keep its detail.
	quiet := func(v shopVisit) bool { return v.Mail == "receipt" && !v.truth().Recovered }
	for _, q := range decodeLines[row](t, run("list", "--json", "--where", "level=debug")) {
		v := visits[slices.IndexFunc(visits, func(v shopVisit) bool { return v.ID == q.ID })]
		if quiet(v) && !strings.Contains(run("grep", q.ID), "still running") {
			t.Errorf("nothing went wrong with %+v, but it has DEBUG records", v)
		}
	}
	if audit := run("audit", "--min", "95"); strings.Contains(audit, "broken chain") {
		t.Errorf("the shop breaks no chain:\n%s", audit)
	}
}

// shopCheckKilled kills the shop in the middle of a request, whose body never comes.
func shopCheckKilled(t *testing.T, shop string) {
	corrid, s := servers.Build(t, "cmd/corrid"), shopServe(t, shop, 2*time.Minute)
	body, neverWritten, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, s.url+"/orders", body)
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Correlation-Id", "hung-1")
	answered := make(chan bool)
	go func() {
		response, err := s.client.Do(request)
		if err == nil {
			response.Body.Close()
		}
		answered <- err == nil
	}()
	for deadline := time.Now().Add(time.Minute); s.logs.messages["still running"] == 0 && time.Now().Before(deadline); s.logs.read(t) {
		time.Sleep(20 * time.Millisecond)
	}
	if err := s.cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = s.cmd.Wait() // which says that it was killed
	if neverWritten.Close(); <-answered {
		t.Fatal("the request was answered")
	}

	rows := decodeLines[row](t, exampleOutput(t, "", corrid, "list", "--json", s.logs.dir))
	if len(rows) != 1 || rows[0] != (row{ID: "hung-1", Operation: "POST /orders", Duration: max(rows[0].Duration, 1000), Records: 1, Unfinished: true}) {
		t.Errorf("want one unfinished POST /orders of at least a second, got %+v", rows)
	}
}
