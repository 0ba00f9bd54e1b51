package e2e_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/oklog/ulid/v2"

	"github.com/corrid/corrid/test/servers"
)

// An opensearchRig is a server and a corrid to search it with.
type opensearchRig struct {
	url, corrid string
	// secured is nil for a server with no TLS, and env is then empty.
	secured *servers.Secured
	env     []string
}

func (rig opensearchRig) call(t *testing.T, method, path, body string) string {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, rig.url+path, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	req.Header.Set("Content-Type", "application/json")
	client := http.DefaultClient
	if rig.secured != nil {
		client = rig.secured.Client
		req.SetBasicAuth(rig.secured.Username, rig.secured.Password)
	}
	resp, err := client.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	reply, err := io.ReadAll(resp.Body)
	if err != nil || resp.StatusCode/100 != 2 || strings.Contains(string(reply), `"errors":true`) {
		t.Fatalf("%s %s: %s %.500s %v", method, path, resp.Status, reply, err)
	}
	return string(reply)
}

// load creates an index with the given mapping of fields, and puts documents in it.
func (rig opensearchRig) load(t *testing.T, index, properties string, documents ...string) {
	t.Helper()
	rig.create(t, index, `{"settings":{"number_of_shards":2,"number_of_replicas":0},"mappings":{"properties":{`+properties+`}}}`, documents...)
}

// create is load with all the settings and mappings.
func (rig opensearchRig) create(t *testing.T, index, body string, documents ...string) {
	t.Helper()
	rig.call(t, http.MethodPut, "/"+index, body)
	rig.call(t, http.MethodPost, "/"+index+"/_bulk?refresh=true", `{"index":{}}`+"\n"+strings.Join(documents, "\n"+`{"index":{}}`+"\n")+"\n")
}

// grep returns the messages that corrid finds, what it says about them, and its exit code.
func (rig opensearchRig) grep(t *testing.T, index string, args ...string) (messages []string, summary string, code int) {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), rig.corrid, append([]string{"grep", "--json", "--opensearch", rig.url, "--index", index}, args...)...)
	cmd.Stdout, cmd.Stderr, cmd.Env = &stdout, &stderr, append(cmd.Environ(), rig.env...)
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Error(err)
	}
	for line := range strings.Lines(stdout.String()) {
		var record struct{ Message string }
		if err := json.Unmarshal([]byte(line), &record); err != nil {
			t.Error(err)
		}
		messages = append(messages, record.Message)
	}
	return messages, stderr.String(), cmd.ProcessState.ExitCode()
}

func TestOpenSearch(t *testing.T) {
	server := servers.OpenSearch(t)
	rig := opensearchRig{url: server.URL, corrid: servers.Build(t, "cmd/corrid")}
	const many = 25_000
	documents := make([]string, many)
	for i := range documents {
		documents[i] = fmt.Sprintf(`{"@timestamp":"2026-03-01T12:00:00Z","message":"m%d","correlation_id":"order-12"}`, i)
	}
	rig.load(t, "many", "", documents...)

	t.Run("queries", func(t *testing.T) { testOpenSearchQueries(t, rig) })
	t.Run("mappings", func(t *testing.T) { testOpenSearchMappings(t, rig) })
	t.Run("a remote cluster", func(t *testing.T) { testOpenSearchRemote(t, rig) })
	t.Run("a busy server", func(t *testing.T) { testOpenSearchBusy(t, rig) })
	t.Run("list", func(t *testing.T) { testListOnOpenSearchAgreesWithFiles(t, rig) })
	t.Run("verdicts", func(t *testing.T) { testEveryViewOfAClusterTellsTheTruth(t, rig) })
	t.Run("gaps", func(t *testing.T) { testOpenSearchGaps(t, rig) })

	t.Run("25,000 hits with equal times", func(t *testing.T) {
		messages, summary, code := rig.grep(t, "many", "order-12")
		distinct := make(map[string]bool)
		for _, message := range messages {
			distinct[message] = true
		}
		if len(messages) != many || len(distinct) != many || code != 0 {
			t.Errorf("%d records, %d distinct, exit code %d: %s", len(messages), len(distinct), code, summary)
		}
		if stats := rig.call(t, http.MethodGet, "/many/_stats/search?filter_path=_all.total.search.scroll_current", ""); !strings.Contains(stats, `"scroll_current":0`) {
			t.Errorf("the scroll was not cleared: %s", stats)
		}
	})

	t.Run("server stopped mid-search", func(t *testing.T) {
		target, err := url.Parse(server.URL)
		if err != nil {
			t.Fatal(err)
		}
		// The proxy only picks the moment: it drops the connection as the server does.
		proxy := httputil.NewSingleHostReverseProxy(target)
		proxy.ErrorHandler = func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) }
		var requests atomic.Int32
		front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if strings.Contains(r.URL.Path, "/_search") && requests.Add(1) == 3 {
				server.Kill()
			}
			proxy.ServeHTTP(w, r)
		}))
		defer front.Close()
		messages, summary, code := opensearchRig{url: front.URL, corrid: rig.corrid}.grep(t, "many", "order-12")
		if len(messages) != 2000 || code != 2 || !strings.Contains(summary, "after 2000 of 25000 documents") {
			t.Errorf("%d records, exit code %d: %s", len(messages), code, summary)
		}
	})
}

func testOpenSearchQueries(t *testing.T, rig opensearchRig) {
	minted := time.Now().Add(-time.Hour).UTC().Truncate(time.Second)
	id := ulid.MustNewDefault(minted)
	at := func(d time.Duration) string { return `{"@timestamp":"` + minted.Add(d).Format(time.RFC3339) + `",` }
	rig.load(t, "logs-a", `"id":{"type":"keyword"},"@timestamp":{"type":"date"}`,
		at(2*time.Second)+`"message":"keyword","id":"`+strings.ToLower(id.String())+`","trace_id":"t-1","n":5}`,
		at(time.Second)+fmt.Sprintf(`"message":"as hex","trace":{"id":"%x"}}`, id.Bytes()),
		at(-48*time.Hour)+`"message":"old","id":"`+id.String()+`"}`,
		`{"message":"untimed","id":"`+id.String()+`"}`,
		at(3*time.Second)+`"message":"linked","trace_id":"t-1"}`,
	)
	rig.load(t, "logs-b", `"when":{"type":"date","format":"epoch_millis"}`,
		at(0)+`"message":"paid order-12 today"}`,
		at(0)+`"message":"order 12 is other words"}`,
		at(0)+`"message":"order-123"}`,
		at(0)+`"message":"odd","ref":"a/b:c+d=\"*"}`,
		`{"when":1772366401000,"message":"late","ref":"r-1"}`,
		`{"when":1772366400000,"message":"early","ref":"r-1"}`,
	)

	rig.expect(t, []opensearchCase{
		{"logs-*", id.String(), 0, "as hex,keyword,untimed", "from " + minted.Add(-24*time.Hour).Format(time.RFC3339)},
		{"logs-*", "--since 3d --exact " + id.String(), 0, "old,keyword,untimed", "linked to trace_id t-1"},
		{"logs-*", "--linked " + id.String(), 0, "as hex,keyword,linked,untimed", "also searched"},
		{"logs-*", "--field trace.id " + id.String(), 0, "as hex", ""},
		{"logs-a,logs-b", "order-12", 0, "paid order-12 today", "from the start"},
		{"logs-*", `a/b:c+d="*`, 0, "odd", ""},
		{"logs-*", "--time-field when r-1", 0, "early,late", ""},
		{"logs-*", "--time-field when --since 2026-03-01T12:00:00.5Z r-1", 0, "late", ""},
		{"logs-*", "order-99", 1, "", "0 records"},
		{"lgos", "order-12", 2, "", "no such index [lgos]"},
		{"lgos-*", "order-12", 2, "", "no such index [lgos-*]"},
		{"logs-*,lgos-*", "order-12", 2, "", "no such index [lgos-*]"},
	})
}

type opensearchCase struct {
	index, args string
	code        int
	messages    string
	summary     string
}

func (rig opensearchRig) expect(t *testing.T, cases []opensearchCase) {
	t.Helper()
	for _, c := range cases {
		messages, summary, code := rig.grep(t, c.index, strings.Fields(c.args)...)
		if strings.Join(messages, ",") != c.messages || code != c.code || !strings.Contains(summary, c.summary) {
			t.Errorf("%s in %s: found %q with exit code %d: %s", c.args, c.index, messages, code, summary)
		}
	}
}
