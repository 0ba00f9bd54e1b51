package page_test

import (
	"log/slog"
	"strings"

	"github.com/corrid/corrid/internal/testenv"
	"github.com/corrid/corrid/test/page"
)

const info, fault = slog.LevelInfo, slog.LevelError

var fiveRecords = page.Line(5, info, "gateway", "a", "", "order received", slog.String("order", "A-1017"), slog.String("password", "hunter2")) +
	page.Line(30, info, "billing", "b", "a", "charging card") +
	page.Line(75, fault, "billing", "b", "a", "request panicked", page.Work("server", "POST /charges", 50, 500),
		slog.String("panic", "assignment to entry in nil map"), slog.String("stack", "main.charge()\n\t/src/auth/token.go:42")) +
	page.Line(80, fault, "gateway", "a", "", "call failed", page.Work("client", "POST /charges", 60, 500), slog.String("peer", "billing:8080")) +
	page.Line(100, fault, "gateway", "a", "", "request failed", page.Work("server", "POST /orders", 100, 502))

// busyOrder has a retry that succeeds, and then a consumer that fails after a wait in a queue.
var busyOrder = page.Line(80, fault, "stock", "s1", "g", "request failed", page.Work("server", "GET /stock", 50, 503), slog.String("error", "warming up")) +
	page.Line(100, fault, "gateway", "g", "", "call failed", page.Work("client", "GET /stock", 80, 503), slog.String("peer", "stock:80")) +
	page.Line(280, info, "stock", "s2", "g", "request served", page.Work("server", "GET /stock", 60, 200)) +
	page.Line(300, info, "gateway", "g", "", "call made", page.Work("client", "GET /stock", 100, 200), slog.String("peer", "stock:80")) +
	page.Line(400, info, "gateway", "g", "", "request served", page.Work("server", "POST /orders", 400, 202)) +
	page.Line(850, slog.LevelWarn, "billing", "b", "g", "ledger is slow") +
	page.Line(1000, fault, "billing", "b", "g", "message failed", page.Work("consumer", "bill", 200, 0), slog.String("error", "ledger is locked"))

const twoRequests = `time=2026-03-01T12:00:00.000Z level=INFO msg=start request_id=req-aaa111
time=2026-03-01T12:00:00.100Z level=INFO msg=done request_id=req-aaa111 status=200
time=2026-03-01T12:05:00.000Z level=INFO msg=start request_id=req-bbb222 retry_of=req-aaa111
time=2026-03-01T12:05:00.100Z level=ERROR msg="duplicate order" request_id=req-bbb222 status=500
`

func testVerdicts(v visit) {
	for name, want := range map[string]struct{ verdict, reason string }{
		"retry":                {"recovered · 200", "warming up"},
		"harmless-error-first": {"failed · 502", "Cause in billing: deadlock detected"},
		"clock-ahead":          {"failed", "Cause in billing: deadlock detected"},
		"refused":              {"refused · 402", "Reason in billing: card expired"},
		"consumer-fails":       {"failed · 202", "ledger is locked"},
		"go-panic":             {"failed", "index out of range"},
		"python-traceback":     {"failed", "ValueError: amount must be positive"},
		"queue-wait":           {"202", ""},
	} {
		v.open("", "order-1042", "../../cmd/corrid/testdata/verdicts/"+name)
		v.wantIn(texts(".verdict"), want.verdict)
		v.wantIn(texts(".reason"), want.reason)
		switch v.screenshot(name); name {
		case "python-traceback":
			v.wantIn(texts(".record[open] pre"), "Traceback (most recent call last):", "charge()", "ValueError")
		case "clock-ahead":
			v.wantIn(texts(".note"), "clock")
			v.wantIn(texts(".facts"), "Took35.0ms")
		}
	}
}

func testSeveral(v visit) {
	v.open(twoRequests, "-e", "req-aaa111", "-e", "req-bbb222", "-e", "req-ccc333")
	v.want(texts(".request .id"), "req-aaa111|req-bbb222")
	v.want(each(".index a", `a => document.querySelector(a.hash + " .id").textContent`), "req-aaa111|req-bbb222")
	v.want(each(".index .verdict", `e => e.classList.contains("failed")`), "false|true")
	v.want(texts(".missing code"), "req-ccc333")
	v.screenshot("several")
}

func testCuts(v visit) {
	other := func(ms int) string {
		return strings.Replace(page.Line(ms, fault, "gateway", "z", "", "another's error"), page.ID, "another", 1)
	}
	v.open(other(-9000)+fiveRecords+other(9000), "-C", "5", page.ID)
	v.wantIn(texts(".facts div"), "Took100ms|", "Records5, and 2 of context|", "Errors3")
	v.want(texts(".record.context .message"), "another's error|another's error")
	v.want(texts(".hop b"), "gateway|billing")

	v.open(fiveRecords, "--max", "2", page.ID)
	v.wantIn(texts(".facts div"), "Took100ms|", "Records2 of 5 shown|", "Errors3")
	v.wantIn(texts(".note"), "3 records not shown")
	v.want(texts(".reason a"), "")
}

func testMasking(v visit) {
	v.open(fiveRecords+page.Line(90, fault, "gateway", "a", "", "invalid token: expired", slog.String("body", `{"api_key":"hunter2"}`)), page.ID)
	v.wantIn(texts(".records"), "invalid token: expired", "/src/auth/token.go:42", `{"api_key":"[masked]"}`, page.ID)
	v.want(`document.documentElement.outerHTML.includes("hunter2")`, "false")
}

// spans says where each bar is drawn, in percent of its track.
func spans(selector string) string {
	return each(selector, `bar => {
		const own = bar.getBoundingClientRect(), track = bar.parentElement.getBoundingClientRect();
		return [own.left, own.right].map(x => Math.round(100 * (x - track.left) / track.width)).join("-");
	}`)
}

func testWaterfall(v visit) {
	v.open(busyOrder, page.ID)
	v.want(texts(".hop .label"), "gateway POST /orders|→ GET /stock to stock:80|stock GET /stock|stock GET /stock|billing bill")
	v.want(texts(".hop em"), "2 attempts|attempt 1|attempt 2")
	v.want(spans(".bar.busy"), "0-40|3-8|22-28|80-100")
	v.want(spans(".bar.waiting"), "2-10|20-30")
	v.want(spans(".bar.attempt"), "2-10|20-30")
	v.want(spans(".bar.queued"), "40-80")
	v.wantIn(texts(".hop .own"), "220ms")
	v.want(texts(".hop.on-path b"), "gateway|billing")
	v.want(texts(".hop.cause b"), "billing")
	v.wantIn(texts(".legend li"), "own time|waiting|", "in a queue", "failed", "path to the cause", "billing")
	v.screenshot("busy")

	v.must(v.Click(".hop:nth-of-type(2)"))
	v.want(messages, "request failed|call failed|request served|call made")
	v.must(v.Click("#errors"))
	v.want(messages, "request failed|call failed")
	v.must(v.Click("#expand"))
	v.want(`document.querySelectorAll(".record[open]").length`, "7")
}

func testNoHops(v visit) {
	v.open(page.Line(0, info, "cart", "", "", "get cart")+page.Line(16000, info, "cart", "", "", "empty cart"), page.ID)
	v.want(each(".track i", `i => i.style.getPropertyValue("--left")`), "0%|100%")
	v.want(spans(".bar"), "")

	// The gateway logs no calls, so its 100 ms may all be the cart's.
	v.open(page.Line(50, info, "cart", "", "", "get cart")+page.Line(100, info, "gateway", "g", "", "request served", page.Work("server", "GET /", 100, 200)), page.ID)
	v.want(texts(".hop .own"), "|")
	v.want(texts(".legend li:first-child"), "duration")
}

func testRealLogs(v visit) {
	v.open("", "f0f21b3342f101d546c957d98fa122f6", testenv.Data(v, "logs", "boutique"))
	v.screenshot("boutique")
	v.must(v.Resize(375, 800))
	v.want(texts("#r1 .message, #r2 .message"), "Request started|Placing order started")
	v.want(fitsAndCanBeTapped, "true")
	v.screenshot("boutique-phone")

	v.must(v.Resize(1280, 800))
	v.open("", "5b130483-85f2-4bf4-b641-e55ba5f1d30f", testenv.Data(v, "logs", "openstack"))
	v.wantIn(texts(".reason"), "ObjectDeletedError")
	v.wantIn(texts(".record[open] pre"), "Traceback (most recent call last):", "ObjectDeletedError")
	v.screenshot("openstack")
}

func testText(v visit) {
	const text = `"'></title></span></script><script>document.title=1</script><img src=x.png onerror="document.title=2"><!-- &amp; {{.JS}}`
	log := page.Line(0, fault, text, text, text+"2", text, slog.String(text, text), page.Work("server", text, 5, 500), slog.String("error", text+"\n"+text))
	v.open(log, "-e", page.ID, "-e", text, "-e", text+"3")
	v.want(messages, text)
	v.want(`document.title.includes(`+"`"+text+"`)", "true")
	v.must(v.Click(".hop"))
	v.must(v.Type("/<img>"))
	v.wantIn(texts(".empty"), "<img>")
	v.want(`document.querySelectorAll("script, img").length`, "1")
}
