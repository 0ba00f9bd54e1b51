package e2e_test

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/oklog/ulid/v2"
)

// fleetLogs returns 550 requests, a minute apart, as services of several habits log them.
func fleetLogs() (documents []string) {
	seed := rand.NewChaCha8([32]byte{})
	random := rand.New(seed)
	for n := range 550 {
		start := time.Date(2026, 3, 1, 8, n, 0, 0, time.UTC)
		id := ulid.MustNew(ulid.Timestamp(start), seed)
		named, took := fmt.Sprintf(`"correlation_id":%q`, id), 50+random.IntN(900)
		level, status := "INFO", http.StatusOK
		if n%50 == 1 {
			level, status = "ERROR", http.StatusBadGateway
		}
		log := func(ms int, format string, args ...any) {
			stamp := start.Add(time.Duration(ms) * time.Millisecond).Format(time.RFC3339Nano)
			documents = append(documents, fmt.Sprintf(`{"@timestamp":%q,`, stamp)+fmt.Sprintf(format, args...)+"}")
		}
		log(1, `"level":"INFO","msg":"order received","service":"gateway","order":"A-%d",%s`, n, named)
		log(10, `"severity":"debug","message":"stock reserved","app":"stock","trace_id":%q`, hex.EncodeToString(id[:]))
		// This clock is behind, so the hop seems to start before its cause.
		log(30, `"level":"INFO","msg":"request served","service":"billing","causation_id":"a","hop_kind":"server","operation":"POST /charges","duration_ms":%d,"status":200,%s`, 20+n%20, named)
		log(45, `"level":"INFO","msg":"call made","service":"gateway","hop_kind":"client","operation":"POST /charges","duration_ms":40,"status":200,%s`, named)
		log(took, `"level":%q,"msg":"request served","service":"gateway","hop_kind":"server","operation":"POST /orders/%d","duration_ms":%d,"status":%d,%s`, level, n%3, took, status, named)
		switch n % 50 {
		case 1:
			log(20, `"level":"error","msg":"card %d Declined","service":"billing",%s`, n, named)
			log(21, `"level":"FATAL","msg":"later","service":"billing",%s`, named)
		case 2:
			log(25, `"level":"INFO","msg":"proxied","service":"proxy","status":503,"correlation_id":"-","request_id":%q`, strings.ToLower(id.String()))
		case 3:
			log(26, `"level":"ERROR","msg":"legacy failure, request_id=%s","service":"legacy"`, id)
		case 4:
			log(5*3600_000, `"level":"INFO","msg":"receipt sent","service":"mail",%s`, named)
		case 5:
			log(27, `"level":"ERROR","msg":"pool exhausted","service":"billing"`)
			log(28, `"level":"INFO","msg":"health","service":"proxy","request_id":"r-%d","method":"GET","path":"/health"`, n)
		}
	}
	return documents
}

func runCorrid(t *testing.T, corrid string, args ...string) (stdout, stderr string, code int) {
	t.Helper()
	var out, errOut strings.Builder
	cmd := exec.CommandContext(t.Context(), corrid, args...)
	cmd.Stdout, cmd.Stderr = &out, &errOut
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return out.String(), errOut.String(), cmd.ProcessState.ExitCode()
}

// A tap stands before a server. It counts the documents that pass, and refuses scripts.
type tap struct {
	url       string
	documents atomic.Int64
}

func newTap(t *testing.T, server string) *tap {
	target, err := url.Parse(server)
	if err != nil {
		t.Fatal(err)
	}
	tap, proxy := new(tap), httputil.NewSingleHostReverseProxy(target)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if bytes.Contains(body, []byte(`"script"`)) {
			http.Error(w, `{"error":"cannot execute [inline] scripts"}`, http.StatusBadRequest)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		r.Header.Del("Accept-Encoding")
		reply := httptest.NewRecorder()
		proxy.ServeHTTP(reply, r)
		tap.documents.Add(int64(bytes.Count(reply.Body.Bytes(), []byte(`"_id":"`))))
		w.WriteHeader(reply.Code)
		_, _ = reply.Body.WriteTo(w)
	}))
	t.Cleanup(front.Close)
	tap.url = front.URL
	return tap
}

func testListOnOpenSearchAgreesWithFiles(t *testing.T, rig opensearchRig) {
	documents := fleetLogs()
	file := filepath.Join(t.TempDir(), "fleet.log")
	if err := os.WriteFile(file, []byte(strings.Join(documents, "\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	const keyword, text = `{"type":"keyword"}`, `{"type":"text"}`
	rig.load(t, "dynamic-a", "", documents[:1401]...)
	rig.load(t, "dynamic-b", "", documents[1401:]...)
	rig.load(t, "mapped", `"@timestamp":{"type":"date_nanos"},"correlation_id":`+keyword+`,"service":`+keyword+`,"hop_kind":`+keyword+`,"status":`+keyword, documents...)
	rig.load(t, "mixed-a", `"correlation_id":`+keyword+`,"level":`+text, documents[:1401]...)
	rig.load(t, "mixed-b", "", documents[1401:]...)
	rig.load(t, "lowered", `"correlation_id":{"type":"keyword","normalizer":"lowercase"}`, documents...)
	tap := newTap(t, rig.url)

	all := int64(len(documents))
	agree := func(index, args string, mostDocuments int64) {
		t.Helper()
		words := strings.Split(args, " ")
		want, _, wantCode := runCorrid(t, rig.corrid, append(words, "--json", file)...)
		tap.documents.Store(0)
		got, summary, code := runCorrid(t, rig.corrid, append(words, "--json", "--opensearch", tap.url, "--index", index)...)
		if got != want || code != wantCode || code == 2 {
			gotRows, wantRows := strings.Split(got, "\n"), strings.Split(want, "\n")
			i := 0
			for i < min(len(gotRows), len(wantRows))-1 && gotRows[i] == wantRows[i] {
				i++
			}
			t.Errorf("%s in %s: %d rows and exit code %d, want %d and %d\ngot  %s\nwant %s\n%s", args, index, len(gotRows), code, len(wantRows), wantCode, gotRows[i], wantRows[i], summary)
		}
		if sent := tap.documents.Load(); sent > mostDocuments {
			t.Errorf("%s in %s: the cluster sent %d of %d documents, want at most %d", args, index, sent, all, mostDocuments)
		}
	}
	for args, mostDocuments := range map[string]int64{
		"list":                             all,
		"list --failed":                    all,
		"list --where order=A-99999":       0,
		"list --where order=A-51 --failed": all / 10,
		"list --where order=A-102":         50,
		"list --where order=A-103":         50,
		"list --where order=A-104 --until 2026-03-01T10:00:00Z":                       50,
		"list --where request_id=r-105":                                               50,
		"list --where hop_kind=client":                                                3 * all,
		"list --where order=pool":                                                     2 * all,
		"list --where status=503":                                                     all,
		"list --text ECLINE --service billing":                                        all,
		"list --since 2026-03-01T12:12:00Z --until 2026-03-01T12:13:00Z --text order": all,
		"list --since 2026-03-01T16:30:00Z":                                           all / 5,
		"list --until 2026-03-01T09:00:00Z":                                           all,
		"list --id-key order -n 9":                                                    all,
		`list --id-pattern card.(\d+) --failed`:                                       all,
		"audit":                                                                       all,
	} {
		agree("dynamic-*", args, mostDocuments)
	}
	for _, index := range []string{"mapped", "mixed-*", "lowered"} {
		agree(index, "list", all)
		agree(index, "list --where order=A-103", 50)
		agree(index, "list --since 2026-03-01T16:30:00Z", all/5)
	}
	agree("dynamic-*", "list --by operation", all)

	// This is 13:00 UTC in New York, but the cluster files it under 08:00.
	rig.load(t, "western", "", `{"@timestamp":"2026-03-01T08:00:00","level":"error","message":"m","correlation_id":"c-1"}`)
	for args, want := range map[string]int{
		"list --index western": 2, "audit --index western": 2, "list --index western --tz UTC": 1,
		"list --index western --tz America/New_York": 0, "list --index mapped --text absent": 1,
	} {
		if _, stderr, code := runCorrid(t, rig.corrid, append(strings.Fields(args), "--since", "2026-03-01T12:00:00Z", "--opensearch", rig.url)...); code != want {
			t.Errorf("%s: exit code %d, want %d: %s", args, code, want, stderr)
		}
	}

	withPassword := strings.Replace(rig.url, "//", "//ann:hunter2@", 1)
	for args, want := range map[string]string{
		"--index dynamic-* --failed -n1":     `corrid grep --tree --opensearch URL --index PATTERN 01\w+\n$`,
		"--index dynamic-* --where ordr=A-1": `no record has the key "ordr"`,
		"--index missing-*":                  `failed: .*no such index`,
	} {
		_, stderr, _ := runCorrid(t, rig.corrid, append([]string{"list", "--opensearch", withPassword}, strings.Fields(args)...)...)
		if !regexp.MustCompile(want).MatchString(stderr) || strings.Contains(stderr, "hunter2") {
			t.Errorf("%s: %s", args, stderr)
		}
	}
}
