package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/corrid/corrid/internal/testenv"
)

const (
	slowID    = "01ARZ3NDEKTSV4RRFFQ69G5FAV"
	slowAsHex = "01563e3ab5d3d6764c61efb99302bd5b"
)

// incident has a slow request, two that fail alike, one that fails by its status, and records of none.
const incident = `{"time":"2026-03-01T14:00:01Z","level":"INFO","msg":"caf\u00e9 Opened","service":"gateway","correlation_id":"` + slowID + `","cart":{"order":"A-1"}}
{"time":"2026-03-01T14:00:00.9Z","level":"INFO","msg":"request served","service":"billing","correlation_id":"` + slowID + `","causation_id":"a","hop_kind":"server","operation":"POST /charges","duration_ms":950}
time=2026-03-01T14:00:02Z level=info msg=reserved service=stock trace_id=` + slowAsHex + ` item="tea pot"
{"time":"2026-03-01T14:00:03Z","level":"INFO","msg":"request served","service":"gateway","correlation_id":"` + slowID + `","hop_kind":"server","operation":"POST /orders","duration_ms":3000,"status":200}
{"time":"2026-03-01T14:01:00.1Z","level":"ERROR","msg":"request failed","service":"billing","correlation_id":"c-2","hop_kind":"server","operation":"POST /charges","duration_ms":100,"status":502,"error":"card 4242 declined"}
{"time":"2026-03-01T14:01:00.2Z","level":"FATAL","msg":"later","service":"gateway","correlation_id":"c-2"}
2026-03-01 14:02:00.3Z ERROR request failed hop_kind=server operation="POST /charges" duration_ms=300 status=502 error="card 17 declined" correlation_id=c-3 order=A-12
{"time":"2026-03-01T14:03:00Z","severity":"info","msg":"done","service":"proxy","correlation_id":"-","requestId":"r-4","method":"GET","path":"/orders/7?a=b","status":"503"}
{"time":"2026-03-01T14:04:00Z","level":"ERROR","msg":"pool 3 exhausted","service":"billing"}
{"time":"2026-03-01T14:04:01Z","level":"INFO","msg":"pool 12 exhausted","service":"billing","job":"j-9"}
{"time":"2026-03-01T14:04:02Z","level":"WARN","msg":"call made without a correlation ID","service":"billing","caller":"log.go:1","hop_kind":"client","operation":"GET /rates","caller":"rates.go:31"}
`

func wantText(t *testing.T, got, want string) {
	t.Helper()
	if got != strings.TrimPrefix(want, "\n") {
		t.Errorf("got:\n%s\nwant:%s", got, want)
	}
}

func TestListSumsUpEachRequest(t *testing.T) {
	stdout, stderr, _ := runOn(t, incident, "list", "--json")
	wantText(t, stdout, `
{"id":"`+slowID+`","start":"2026-03-01T14:00:00Z","duration_ms":3000,"records":4,"services":["billing","gateway","stock"],"operation":"POST /orders","failed":false,"error":"","status":200,"cause":"","failed_in":"","recovered":false,"unfinished":false}
{"id":"c-2","start":"2026-03-01T14:01:00Z","duration_ms":100,"records":2,"services":["billing","gateway"],"operation":"POST /charges","failed":true,"error":"request failed","status":502,"cause":"card 4242 declined","failed_in":"billing","recovered":false,"unfinished":false}
{"id":"c-3","start":"2026-03-01T14:02:00Z","duration_ms":300,"records":1,"services":["stdin"],"operation":"POST /charges","failed":true,"error":"request failed hop_kind=server operation=\"POST /charges\" duration_ms=300 status=502 error=\"card 17 declined\" correlation_id=c-3 order=A-12","status":502,"cause":"card 17 declined","failed_in":"stdin","recovered":false,"unfinished":false}
{"id":"r-4","start":"2026-03-01T14:03:00Z","duration_ms":null,"records":1,"services":["proxy"],"operation":"GET /orders/7","failed":true,"error":"done","status":503,"cause":"done (GET /orders/7 503)","failed_in":"proxy","recovered":false,"unfinished":false}
`)
	if !strings.Contains(stderr, "4 requests, from 11 records in 1 file") || !strings.Contains(stderr, "1  billing: pool 3 exhausted") {
		t.Error(stderr)
	}
	stdout, stderr, _ = runOn(t, incident, "list", "--since", "2026-03-01T15:02", "--show-tz", "+01:00")
	wantText(t, stdout, `
START                           TOOK  RESULT      SERVICES  OPERATION      CAUSE                            ID
2026-03-01T15:02:00.000+01:00  300ms  502 failed  stdin     POST /charges  stdin: card 17 declined          c-3
2026-03-01T15:03:00.000+01:00      -  503 failed  proxy     GET /orders/7  proxy: done (GET /orders/7 503)  r-4

In no request: errors and crashes with no ID
      1  billing: pool 3 exhausted
`)
	if !strings.HasSuffix(stderr, "\n  ... | corrid grep --tree --show-tz +01:00 c-3\n") {
		t.Error(stderr)
	}
}

func listedIDs(t *testing.T, stdout string) string {
	t.Helper()
	var ids []string
	for line := range strings.Lines(stdout) {
		var row struct{ ID string }
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			t.Fatal(err)
		}
		ids = append(ids, strings.Replace(row.ID, slowID, "slow", 1))
	}
	return strings.Join(ids, " ")
}

func TestListFilters(t *testing.T) {
	for _, c := range []struct{ args, ids, says string }{
		{"--failed", "c-2 c-3 r-4", "3 of 4 requests"},
		{"--slower|200ms", "slow c-3", ""},
		{"--slower|0", "slow c-2 c-3", ""},
		{"--failed|--slower|1s", "", "0 of 4 requests"},
		{"--where|order=A-1", "slow", ""},
		{"--where|cart.order=A-1|--where|item=tea pot", "slow", ""},
		{"--where|order=A-12", "c-3", ""},
		{"--where|status=502", "c-2 c-3", ""},
		{"--where|status=5xx", "c-2 c-3 r-4", ""},
		{"--where|status!=502", "slow r-4", ""},
		{"--where|status>502", "r-4", ""},
		{"--where|duration_ms<=300", "c-2 c-3", ""},
		{"--where|duration>=3s", "slow", ""},
		{"--where|level>=fatal", "c-2", ""},
		{"--recovered", "", "0 of 4 requests"},
		{"--where|request_id=r-4", "r-4", ""},
		{"--where|level=fatal", "c-2", ""},
		{"--where|severity=info", "r-4", ""},
		{"--where|ordr=A-1", "", `no record has the key "ordr"`},
		{"--text|CAFÉ op", "slow", ""},
		{"--text|declined|--text|later", "c-2", ""},
		{"--service|Billing|--service|gateway", "slow c-2", ""},
		{"--service|biling", "", "there are billing, gateway, proxy"},
		{"--since|2026-03-01T14:00:02.5Z|--until|2026-03-01T14:00:02.6Z", "slow", ""},
		{"--until|2026-03-01T14:01:00Z", "slow c-2", ""},
		{"--since|2026-03-02", "", "they began from 2026-03-01T14:00:00Z to 2026-03-01T14:03:00Z"},
		{"--sort|duration|-n|2", "slow c-3", "2 rows not shown"},
		{"--id-key|job|--since|2026-03-01T14:03:00Z", "r-4 j-9", ""},
		{"--id-key|jb|--slower|1s", "slow", `no record has an ID under the key "jb"`},
		{`--id-pattern|pool (\d+)|--text|pool`, "3 12", ""},
		{`--id-pattern|lake \d|--slower|1s`, "slow", "matches no record"},
	} {
		stdout, stderr, code := runOn(t, incident, strings.Split("list|--json|"+c.args, "|")...)
		if ids := listedIDs(t, stdout); ids != c.ids || (code == 1) != (ids == "") || code > 1 || !strings.Contains(stderr, c.says) {
			t.Errorf("%s: got %q with exit code %d, want %q: %s", c.args, ids, code, c.ids, stderr)
		}
	}
	if _, stderr, _ := runOn(t, incident, "list", "--where", "order=B-1"); strings.Contains(stderr, "no record has the key") {
		t.Error(stderr)
	}
}

func TestListReadsProxiesAndDatabases(t *testing.T) {
	const log = `192.0.2.1 - - [01/Mar/2026:12:00:00 +0000] "GET /a?b=c HTTP/1.1" 502 12 "-" "curl" request_id=r-1
{"time":"2026-03-01T12:00:01Z","level":"warn","msg":"slow","service":"db","statement":"SELECT 1 /*correlation_id='r-1'*/"}
`
	stdout, _, _ := runOn(t, log, "list", "--json", "--where", "status=502")
	if !strings.Contains(stdout, `"records":2,"services":["db","stdin"],"operation":"GET /a","failed":true`) {
		t.Error(stdout)
	}
}

func TestListGroups(t *testing.T) {
	stdout, _, _ := runOn(t, incident, "list", "--by", "error")
	wantText(t, stdout, `
COUNT  FAILED  MEDIAN    P99  SERVICE  ERROR                     EXAMPLE
    1       1   300ms  300ms  stdin    card 17 declined          c-3
    1       1   100ms  100ms  billing  card 4242 declined        c-2
    1       1       -      -  proxy    done (GET /orders/7 503)  r-4

In no request: errors and crashes with no ID
      1  billing: pool 3 exhausted
`)
	stdout, _, _ = runOn(t, incident, "list", "--by", "service", "--json", "-n2")
	wantText(t, stdout, `
{"service":"gateway","count":2,"failures":1,"median_ms":100,"p99_ms":3000,"example":"c-2","own_median_ms":2050,"own_p99_ms":2050,"caused":0}
{"service":"billing","count":2,"failures":1,"median_ms":100,"p99_ms":3000,"example":"c-2","own_median_ms":100,"own_p99_ms":950,"caused":1}
`)
	stdout, _, _ = runOn(t, incident, "list", "--by", "status", "--json", "-n1")
	wantText(t, stdout, `
{"key":"status","value":"502","count":2,"failures":2,"median_ms":100,"p99_ms":300,"example":"c-3"}
`)
	stdout, _, _ = runOn(t, incident, "list", "--by", "operation", "--sort", "duration", "-n1")
	if !strings.Contains(stdout, "POST /orders  "+slowID) {
		t.Error(stdout)
	}
}

func TestListSaysWhenOwnTimeMayBeAnothers(t *testing.T) {
	if _, stderr, _ := runOn(t, incident, "list", "--by", "service"); !strings.Contains(stderr, "2 services with no durations") {
		t.Error(stderr)
	}
	if _, stderr, _ := runOn(t, incident, "list", "--by", "operation"); strings.Contains(stderr, "no durations") {
		t.Error(stderr)
	}
}

func TestListAndAuditSayWhatIsWrong(t *testing.T) {
	for args, want := range map[string]string{
		"list --slower 500": "such as 500ms", "list --slower=-1s": "such as 500ms", "list --slower=": "such as 500ms",
		"list --where order": "such as order=A-1017", "list --where status>=5xx": "such as 'status>=500'", "list --where a==b": "such as order=",
		"list --where =b": "such as order=", "list --text=": "such as --text", "list --by host": "such as --by pod",
		"list --sort size": "start or duration", "list -n0": "such as -n 20", "list missing.log": "failed: missing.log",
		"list" + strings.Repeat(" --text a", 65): "64 times",
		"audit --min 101":                        "such as 95", "audit --min NaN": "such as 95", "audit missing.log": "failed: missing.log",
	} {
		if _, stderr, code := runOn(t, incident, strings.Fields(args)...); code != 2 || !strings.Contains(stderr, want) {
			t.Errorf("%s: exit code %d and %q, want 2 and %q", args, code, stderr, want)
		}
	}
	for _, command := range []string{"list", "audit"} {
		if _, stderr, _ := runOn(t, "INFO nothing here\n", command); !regexp.MustCompile(`no record has .*--id-key.*--id-pattern`).MatchString(stderr) {
			t.Errorf("%s: %s", command, stderr)
		}
	}
}

func TestListSaysWhatItCannotKnow(t *testing.T) {
	const (
		bare     = "2026-03-01T12:00:00Z request_id=r-1 hello\n2026-03-01T12:00:01Z request_id=r-1 goodbye"
		unitless = `{"time":"2026-03-01T12:00:00.1Z","msg":"done","request_id":"r-1","method":"GET","path":"/","status":200,"latency":4200}`
	)
	for _, c := range []struct{ log, args, says string }{
		{bare, "--failed", "--status-key"},
		{"2026-03-01T12:00:00Z INFO request_id=r-1 hello\r2026-03-01T12:00:01Z ERROR request_id=r-2 lost\r", "--failed", "not split at CR"},
		{bare + "\n2026-03-01 07:00:00 ERROR request_id=r-2 local", "--failed --since 2026-03-01T11:00Z", "name no zone"},
		{bare, "--where status=5xx", "--status-key"},
		{bare, "--slower 1ms", "could not judge how long 1 request took"},
		{unitless, "--slower 1s", "--duration-key latency --duration-unit ms"},
		{unitless, "--failed --status-key rc", "the key that --status-key names"},
		{unitless, "--slower 9s --duration-key spent --duration-unit ms", "the key that --duration-key names"},
		{unitless, "--where path>3", "no value of path can be compared"},
		{unitless, "--where status=5x", "such as status=502, status=5xx"},
		{unitless, "--pattern (?P<id>absent)", "it takes a pattern such as"},
	} {
		if _, stderr, code := runOn(t, c.log, strings.Fields("list "+c.args)...); code != 2 || !strings.Contains(stderr, c.says) {
			t.Errorf("%s: exit code %d and %q, want 2 and %q", c.args, code, stderr, c.says)
		}
	}
	if stdout, _, _ := runOn(t, unitless, "list", "--json"); !strings.Contains(stdout, `"duration_ms":null`) {
		t.Error(stdout)
	}
	if stdout, _, _ := runOn(t, unitless, "list", "--json", "--slower", "1s", "--duration-unit", "ms"); !strings.Contains(stdout, `"duration_ms":4200`) {
		t.Error(stdout)
	}
}

// Records reach the goroutines in no order, so no result may depend on one.
func TestListIsTheSameInAnyOrderAndAnyFiles(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 4))
	var lines []string
	for i := range 12_000 {
		lines = append(lines, fmt.Sprintf(`{"time":%d,"level":%q,"msg":"m%d","service":"s%d","correlation_id":"c-%d","operation":"op%d","pad":"%0200d"}`,
			1772366400000+i, []string{"INFO", "ERROR"}[random.IntN(2)], i, random.IntN(90), random.IntN(900), random.IntN(5), 0))
	}
	want, _, _ := runOn(t, strings.Join(lines, "\n"), "list", "--json")
	random.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
	dir := t.TempDir()
	for name, part := range map[string][]string{"a.log": lines[:9000], "b.log": lines[9000:]} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(strings.Join(part, "\r\n")), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if got, _, _ := runOn(t, "", "list", "--json", dir); got != want || strings.Count(got, "\n") != 900 || len(slices.Compact(slices.Sorted(slices.Values(regexp.MustCompile(`"s\d+"`).FindAllString(got, -1))))) != 90 {
		t.Errorf("%d rows differ from the %d in order", strings.Count(got, "\n"), strings.Count(want, "\n"))
	}
}

func TestListOnRealLogs(t *testing.T) {
	boutique := testenv.Data(t, "logs/boutique")
	plain, _, _ := runOn(t, "", "list", "--json", boutique)
	byPattern, _, _ := runOn(t, "", "list", "--json", "--id-pattern", `TraceID: (\w+)`, boutique)
	// The front end has a request ID as well, and the other nine services have only the trace.
	if n, m := strings.Count(plain, "\n"), strings.Count(byPattern, "\n"); n != 116 || m != n {
		t.Errorf("%d requests, and %d by the pattern; want 116", n, m)
	}
	id, _, _ := strings.Cut(listedIDs(t, plain), " ")
	records, _, _ := runOn(t, "", "grep", "--json", id, boutique)
	if row, _, _ := strings.Cut(plain, "\n"); !strings.Contains(row, fmt.Sprintf(`"records":%d,`, strings.Count(records, "\n"))) {
		t.Errorf("grep finds %d records for %s", strings.Count(records, "\n"), row)
	}
}

func TestTheSuggestedCommandHasNothingThatAShellActsOn(t *testing.T) {
	for _, id := range []string{"a b", "$(echo x)", "`echo x`;echo y", `it's \' \\`, "-n", "*", "~", "=ls", "@args"} {
		line, _ := json.Marshal(map[string]string{"msg": "m", "level": "info", "correlation_id": id})
		_, stderr, _ := runOn(t, string(line), "list", "--full-scan", "--id-pattern", `job (\w+)`, "--tz", "UTC")
		if !strings.HasSuffix(stderr, "| corrid grep --tree --full-scan --id-pattern REGEXP --tz UTC ID\n") {
			t.Errorf("%q: %s", id, stderr)
		}
	}
}

func TestAudit(t *testing.T) {
	stdout, stderr, code := runOn(t, incident, "audit", "--min", "95%")
	wantText(t, stdout, `
SERVICE  RECORDS  WITH ID  CALLS WITH NO ID
billing        5      40%                 1  ✗ below 95%
gateway        3     100%                 0
proxy          1     100%                 0
stdin          1     100%                 0
stock          1     100%                 0

billing: calls made with no ID, by caller
      1  rates.go:31

billing: commonest messages with no ID
      2  pool # exhausted

stock: 1 record with only a trace ID
`)
	if code != 1 || !strings.Contains(stderr, "72.7% with an ID") || !strings.Contains(stderr, "below 95% (--min): billing (40%)") {
		t.Errorf("exit code %d: %s", code, stderr)
	}
	stdout, _, code = runOn(t, incident, "audit", "--json", "--min", "40")
	if want := `{"service":"billing","records":5,"with_id":2,"unidentified_calls":[{"caller":"rates.go:31","count":1}],"trace_only":0,"placeholders":0,"placeholder_requests":0,"broken_chains":[]}
{"service":"gateway","records":3,"with_id":3,"unidentified_calls":[],`; code != 0 || !strings.HasPrefix(stdout, want) {
		t.Errorf("exit code %d: %s", code, stdout)
	}
	if _, stderr, code := runOn(t, incident, "audit", "--min", "100", "--until", "2026-03-01T14:03:30Z"); code != 0 || !strings.Contains(stderr, "3 records left out") {
		t.Errorf("exit code %d: %s", code, stderr)
	}
	if _, _, code := runOn(t, "", "audit", "--min", "95"); code != 1 {
		t.Errorf("no records give exit code %d, want 1", code)
	}
}

func TestAuditKeepsACommonMessageAmongEndlessRareOnes(t *testing.T) {
	var log strings.Builder
	for i := range 10_000 {
		rare := strings.Map(func(digit rune) rune { return digit - '0' + 'g' }, fmt.Sprint(i))
		fmt.Fprintf(&log, "INFO user %s\nINFO tick %d\n", rare, i)
	}
	if stdout, _, _ := runOn(t, log.String(), "audit"); !strings.Contains(stdout, "10000  tick #\n") {
		t.Error(stdout)
	}
}
