package request_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/request"
)

func describe(v request.Verdict) string {
	took := "-"
	if v.Timed {
		took = v.Took.String()
	}
	return strings.TrimSpace(fmt.Sprint(cmp.Or(v.Outcome(), "unknown"), " ", cmp.Or(v.Status, "-"), " ", took, " ", v.CauseIn, " ", v.Cause))
}

func TestVerdicts(t *testing.T) {
	for _, c := range []struct{ name, want, log string }{
		{"the hop's error comes before one that it logged", "failed 500 9ms web deadlock", `
			5 web ERROR hop=a msg=earlier
			9 web ERROR hop=a kind=server op=Buy ms=9 status=500 error=deadlock`},
		{"with no error of its own, the last that it logged", "failed 500 9ms web second", `
			3 web ERROR hop=a msg=first
			5 web ERROR hop=a msg=second
			9 web ERROR hop=a kind=server op=Buy ms=9 status=500`},
		{"a call that was made good is not the cause", "failed 500 50ms web bug", `
			10 stock ERROR hop=b from=a kind=server op=Get ms=5 status=503 error=cold
			11 web ERROR hop=a kind=client op=Get ms=7 status=503
			30 stock INFO hop=c from=a kind=server op=Get ms=5 status=200
			31 web INFO hop=a kind=client op=Get ms=7 status=200
			50 web ERROR hop=a kind=server op=Buy ms=50 status=500 error=bug`},
		{"of two calls, the one that failed last", "failed 502 50ms bank closed", `
			10 ads ERROR hop=b from=a kind=server op=Show ms=5 status=500 error=empty
			11 web ERROR hop=a kind=client op=Show ms=7 status=500
			30 bank ERROR hop=c from=a kind=server op=Pay ms=5 status=500 error=closed
			31 web ERROR hop=a kind=client op=Pay ms=7 status=500
			50 web ERROR hop=a kind=server op=Buy ms=50 status=502`},
		{"a call that nothing answered", "failed 502 50ms web refused", `
			31 web ERROR hop=a kind=client op=Pay ms=7 error=refused
			50 web ERROR hop=a kind=server op=Buy ms=50 status=502`},
		{"a consumer's second attempt succeeds", "recovered 202 9ms mail busy", `
			9 web INFO hop=a kind=server op=Buy ms=9 status=202
			100 mail ERROR hop=b from=a kind=consumer op=Send ms=5 error=busy
			200 mail INFO hop=c from=a kind=consumer op=Send ms=5`},
		{"a consumer's last attempt fails", "failed 202 9ms mail gone", `
			9 web INFO hop=a kind=server op=Buy ms=9 status=202
			100 mail ERROR hop=b from=a kind=consumer op=Send ms=5 error=busy
			200 mail ERROR hop=c from=a kind=consumer op=Send ms=5 error=gone`},
		{"another consumer's success is no retry", "failed 202 9ms mail busy", `
			9 web INFO hop=a kind=server op=Buy ms=9 status=202
			100 mail ERROR hop=b from=a kind=consumer op=Send ms=5 error=busy
			200 stats INFO hop=c from=a kind=consumer op=Count ms=5`},
		{"a job on its own", "failed - 5s cron full", `
			5000 cron ERROR hop=a kind=job op=Backup ms=5000 error=full`},
		{"a client that tries again under the same ID", "recovered 200 8ms web cold", `
			9 web ERROR hop=a kind=server op=Buy ms=9 status=503 error=cold
			108 web INFO hop=b kind=server op=Buy ms=8 status=200`},
		{"a client that left", "canceled 499 9ms", `
			9 web INFO hop=a kind=server op=Buy ms=9 status=499`},
		{"a gRPC code that blames the client", "refused NotFound 9ms stock absent", `
			9 stock INFO hop=a kind=server op=Get ms=9 grpc_status=NotFound error=absent`},
		{"a hop that never ended", "unfinished - 2s", `
			2000 web WARN hop=a msg="still running" op=Buy age_ms=2000`},
		{"a slow hop that did end", "ok 200 3s", `
			2000 web WARN hop=a msg="still running" op=Buy age_ms=2000
			3000 web INFO hop=a kind=server op=Buy ms=3000 status=200`},
		{"a proxy's access record is outermost", "failed 502 60ms app deadlock", `
			50 app ERROR msg=done method=GET path=/a status=500 ms=40 error=deadlock
			60 nginx INFO method=GET path=/a status=502 ms=60`},
		{"with no hops, the first error", "failed - 20ms app first", `
			10 app ERROR msg=first
			30 app ERROR msg=second`},
		{"one record says nothing of the outcome or the time", "unknown - -", `
			10 app INFO msg=hello`},
	} {
		log := logfmt(c.log)
		if got := describe(list(t, log, "").Requests[0].Verdict); got != c.want {
			t.Errorf("%s: the list says %q, want %q", c.name, got, c.want)
		}
		if got := describe(stories(log)[0].Verdict); got != c.want {
			t.Errorf("%s: the story says %q, want %q", c.name, got, c.want)
		}
	}
}

func TestATraceThatTwoRequestsShareIsNeithers(t *testing.T) {
	const own, shared = "trace_id=4bf92f3577b34da6a3ce929d0e0e4701", "trace_id=4bf92f3577b34da6a3ce929d0e0e4702"
	l := list(t, logfmt(`
		1 web INFO id=r-1 `+own+`
		2 db INFO `+own+`
		3 web INFO id=r-2 `+shared+`
		4 web INFO id=r-3 `+shared+`
		5 db ERROR msg=deadlock `+shared), "")
	var got []string
	for _, q := range l.Requests {
		got = append(got, fmt.Sprint(q.ID, " ", q.Records, " ", q.Failed))
	}
	if want := []string{"r-1 2 false", "r-2 1 false", "r-3 1 false"}; !slices.Equal(got, want) || l.SharedTrace != 1 || len(l.Strays) != 1 {
		t.Errorf("got %q, %d shared and the strays %v; want %q and the error apart", got, l.SharedTrace, l.Strays, want)
	}
}

func TestTheTreeCorrectsAClockButNotAQueue(t *testing.T) {
	root := stories(logfmt(`
		30 web INFO hop=a kind=client op=Pay ms=20 status=200
		40 web INFO hop=a kind=server op=Buy ms=40 status=202
		2025 bank INFO hop=b from=a kind=server op=Pay ms=10 status=200
		9045 mail INFO hop=c from=a kind=consumer op=Send ms=5`))[0].Roots[0]
	bank, mail := root.Children[0], root.Children[1]
	if root.OwnTime != 20*time.Millisecond || bank.Skew != 2*time.Second || !bank.During.From.Equal(noon.Add(15*time.Millisecond)) {
		t.Errorf("web's own time is %v, and bank is %v ahead and began at %v", root.OwnTime, bank.Skew, bank.During.From)
	}
	if mail.Skew != 0 || mail.Queued != 9*time.Second {
		t.Errorf("mail is %v ahead, and was queued for %v", mail.Skew, mail.Queued)
	}
}

// The records are nonsense, with cycles, missing parents and hops that end twice.
// Whatever the verdict is, there must be only one.
func TestListsStoriesAndAuditsAgreeOnAnyRecords(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 26))
		pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
		var short strings.Builder
		const records = 400
		for i := range records {
			n := random.IntN(40)
			id, trace := fmt.Sprint("id=r-", n), fmt.Sprintf("trace_id=%032x", 0xabc000+n)
			hop := " hop=" + pick("a", "b", "c", "d")
			fmt.Fprint(&short, 10*i, " ", pick("web", "stock", "bank"), " ", pick("INFO", "INFO", "WARN", "ERROR"), " ", pick(id, id, id+" "+trace, trace),
				pick("", hop, hop+" from="+pick("a", "b", "c", "z")),
				pick(" msg=plain", ` msg="still running" op=Buy age_ms=50`, " method=GET path=/a status="+pick("200", "404", "500"),
					" kind="+pick("server", "server", "client", "consumer", "producer", "job")+" op="+pick("Buy", "Pay")+pick("", " status=200", " status=503")),
				pick("", " ms=5", " ms=700"), pick("", "", fmt.Sprint(" error=e", i)), "\n")
		}
		log := logfmt(short.String())
		listed, told := list(t, log, ""), stories(log)
		if fleet := audit(t, log); fleet.Counts != listed.Counts || listed.WithID != records || len(told) != listed.All {
			t.Fatalf("seed %d: audit counts %+v, and list %+v in %d requests, of which %d have stories", seed, fleet.Counts, listed.Counts, listed.All, len(told))
		}
		for _, q := range listed.Requests {
			s := told[slices.IndexFunc(told, func(s *request.Story) bool { return s.ID == q.ID })]
			if s.Verdict != q.Verdict || len(s.Records) != q.Records || recordsIn(s.Roots) != q.Records {
				t.Errorf("seed %d: the list has %+v, and the story %+v with %d records, %d in its tree", seed, *q, s.Verdict, len(s.Records), recordsIn(s.Roots))
			}
		}
	}
}

func recordsIn(hops []*request.Hop) (count int) {
	for _, h := range hops {
		count += len(h.Records) + recordsIn(h.Children)
	}
	return count
}
