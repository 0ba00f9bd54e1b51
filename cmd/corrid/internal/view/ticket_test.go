package view_test

import (
	"strings"
	"testing"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/search/match"
	"github.com/corrid/corrid/cmd/corrid/internal/view"
)

func TestMarkdown(t *testing.T) {
	records := hopRecords()
	records[1].Message = "a `b` <i>@all</i>\n```\n# c"
	wantOutput(t, strings.ReplaceAll(show(t, markdown, view.Style{Colour: true}, records...), "`", "'"), `
### Request 'order-12'

- **Operation:** 'POST /orders'
- **Result:** '402 refused'
- **Cause:** 'no funds' in 'billing'
- **Started:** Sun 2026-03-01 12:00:00.000 UTC
- **Took:** 100ms
- **Services:** 'gateway', 'billing' (4 records)

''''text
gateway POST /orders 402 (own 35.0ms)                           100ms ██████████████████████████████
│ +10.0ms INFO  received                                                              gateway.log:11
├─ billing POST /charges 502 ✗ error                           50.0ms ······███████████████·········
│  ╵ +70.0ms ERROR a 'b' <i>@all</i>  error="no funds"                                billing.log:71
│                  │ '''
│                  │ # c
│ +80.0ms ERROR call failed  POST /charges to billing:80, 502 in 65.0ms               gateway.log:81
╵  +100ms INFO  request served                                                       gateway.log:101
''''
`)
}

func TestSecretsAreMaskedWhereverTheyAre(t *testing.T) {
	const secret = "s3cr3t"
	var records []record.Record
	for _, field := range []string{
		"password=" + secret, "db.Passwd=" + secret, "X-Api-Key=" + secret, "http.headers.Authorization=Basic " + secret,
		"client_secret=" + secret, "accessToken=" + secret, "Set-Cookie=a=b; c=" + secret, "db_pass=" + secret,
	} {
		records = append(records, event(0, "pay", "INFO", "kept", field))
	}
	for _, text := range []string{
		"password=a,b&" + secret + " kept", `password="two ` + secret + `" kept`, "token:  " + secret, "Password = '" + secret + " b' kept",
		`{"user":{"api_key":"` + secret + `"},"b":"kept"}`, `body="{\"password\":\"a ` + secret + `\"}" kept`,
		`{"credentials":{"a":"]}","b":"` + secret + `"},"b":"kept"}`, "map[Authorization:[Basic " + secret + "] kept:1]",
		"Authorization: Basic " + secret, "authorization=Basic " + secret + " kept", "Cookie: a=b; c=" + secret, "sent BEARER a." + secret + " kept",
		"GET /a?token=" + secret + "&kept=1", "dial postgres://app:a@" + secret + "@db/kept", "got ey" + "JhbGciOi.eyJzdWIi." + secret + " kept",
		"-----BEGIN RSA " + "PRIVATE KEY-----\n" + secret + "\n-----END RSA PRIVATE KEY----- kept", "\x1b[2mtoken\x1b[0m=" + secret,
		"token=" + strings.Repeat("a", 3000) + secret + " kept", "token=Bearer " + secret, "password=(" + secret + ")",
	} {
		r := event(0, "pay", "ERROR", text, "error="+text, "operation="+text, "hop_kind=server", "hop_id=a")
		r.Detail = strings.Split(text, "\n")
		records = append(records, r)
	}
	for _, r := range records {
		for _, name := range []string{html, markdown} {
			out := showWith(t, name, view.Options{Censor: view.Censor{Mask: true}}, r)
			if strings.Contains(out, secret) || strings.Contains(r.Message, "kept") != strings.Contains(out, "kept") {
				t.Errorf("%s of %q %q shows the secret, or hides more", name, r.Message, r.Fields[0])
			}
		}
	}
	r := event(0, "pay", "INFO", "author=ann passed=true", "max_tokens=512", "cache_key=a", "url=http://db:5432/a@b")
	if out := showWith(t, markdown, view.Options{Censor: view.Censor{Mask: true}}, r); strings.Contains(out, "masked") {
		t.Errorf("no secret is in\n%s", out)
	}
}

func TestSecretsAreMaskedBeyondOneValue(t *testing.T) {
	const secret = "s3cr3t"
	below := event(0, "pay", "ERROR", `bad body {"credentials": {`)
	below.Detail = []string{`  "a": "` + secret + `"`, "}}", "kept"}
	unquoted := event(0, "pay", "INFO", "sent", "Authorization=Bearer", secret+"=", "kept=")
	unquoted.Raw = "msg=sent Authorization=Bearer " + secret + " kept="
	named := event(0, "pay", "INFO", "kept")
	named.Source = "https://ann:" + secret + "@logs"
	for _, r := range []record.Record{
		below, unquoted, named,
		event(0, "pay", "INFO", "kept", "calls.https://ann:"+secret+"@h/a=1"),
		event(0, "pay", "INFO", "kept", "password.old="+secret),
		event(0, "pay", "INFO", "kept", "stripe_key="+secret+strings.Repeat("x7Kq", 6)),
		event(0, "pay", "INFO", "got", "url.query=code="+secret+"&kept=1"),
	} {
		for _, name := range []string{html, markdown} {
			options := view.Options{Censor: view.Censor{Mask: true}, Gaps: []string{"could not search http://logs/a?key=" + secret}}
			if out := showWith(t, name, options, r); strings.Contains(out, secret) || !strings.Contains(out, "kept") {
				t.Errorf("%s of %q %q shows the secret, or hides more", name, r.Message, r.Fields)
			}
		}
	}
}

func TestMarkdownCountsNoContextAndNamesMissingIDs(t *testing.T) {
	own, context := event(0, "pay", "INFO", "paid"), event(1, "pay", "INFO", "another")
	own.Raw, context.Context = "paid order-12", true
	ids := []string{"order-12", "order-13"}
	out := showWith(t, markdown, view.Options{IDs: ids, Matcher: match.New(match.Options{}, ids...)}, own, context)
	if !strings.Contains(out, "(1 record)") || !strings.Contains(out, "no record has the ID `order-13`") || strings.Count(out, "Not found") != 1 {
		t.Error(out)
	}
}

func TestIDsAndCausesAreNotMasked(t *testing.T) {
	const id, trace = "host/Xq7Zp2Lm9Rt4Vb8Nc3Kd6W", "4bf92f3577b34da6a3ce929d0e0e4736"
	text := "GET /traces/" + trace + "?id=" + id + " invalid token: expired at auth/token.go:42"
	r := event(0, "pay", "ERROR", text, "trace_id="+trace, "session="+id)
	out := showWith(t, markdown, view.Options{IDs: []string{id}, Censor: view.Censor{Mask: true}}, r)
	if strings.Contains(out, "masked") {
		t.Errorf("no secret is in\n%s", out)
	}
}

func TestHideLeavesOutFieldsButNotTheTree(t *testing.T) {
	options := view.Options{Style: view.Style{Width: 60}, Censor: view.Censor{Hide: []string{"kubernetes", "userEmail", "hop_id", "causation_id"}}}
	wantOutput(t, showWith(t, tree, options,
		event(0, "a", "", `sent user_email="a b" n=1`, "hop_id=a", "kubernetes.pod.name=p", "kubernetes_ok=1"),
		event(1, "b", "", "got", "hop_id=b", "causation_id=a", "ctx.user.email=a"),
	), `
Sun 2026-03-01 12:00:00.000 UTC  in logs/
a a                                     0 █·················
│      +0 sent n=1  kubernetes_ok=1                  a.log:1
└─ b b                                  0 ·················█
   ╵  +1.0ms got                                     b.log:2
`)
}

func FuzzCensor(f *testing.F) {
	f.Add(`token="a\" b:[{ cookie: x`)
	f.Add(`"b"=\' 'token':`)
	f.Fuzz(func(t *testing.T, text string) {
		options := view.Options{Censor: view.Censor{Mask: true, Hide: []string{"b"}}}
		if out := showWith(t, markdown, options, event(0, "pay", "ERROR", text+"\npassword=s3cr3t")); strings.Contains(out, "password=s3cr3t") {
			t.Fatalf("the secret shows after %q", text)
		}
	})
}

func TestHideTakesAllOfAnUnquotedValueAndKeepsAMessageWhole(t *testing.T) {
	r := event(0, "pay", "ERROR", "first\nsecond", "auth=Bearer", "hunter2=")
	r.Raw, r.Detail = "auth=Bearer hunter2", []string{"stack"}
	out := showWith(t, asJSON, view.Options{Censor: view.Censor{Hide: []string{"auth"}}}, r)
	if !strings.Contains(out, `"message":"first\nsecond"`) || !strings.Contains(out, `"fields":{"correlation_id":"order-12"}`) {
		t.Error(out)
	}
}
