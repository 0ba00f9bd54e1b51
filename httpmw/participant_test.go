package httpmw_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/httpmw"
)

// These tests hold a participant to the rules that the W3C validation suite
// checks, the way it checks them: through a service that calls back.

const (
	inboundTrace  = "12345678901234567890123456789012"
	inboundParent = "1234567890123456"
)

// participant returns a function that sends header to a service, and returns
// the headers of the two calls that the service then makes.
func participant(t *testing.T) func(header http.Header) (first, second http.Header) {
	calls := make(chan http.Header, 2)
	callback := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { calls <- r.Header }))
	t.Cleanup(callback.Close)
	opt := withOptions(t, correlation.WithTraceParticipation(1))
	service := httptest.NewServer(httpmw.Handler(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		for range cap(calls) {
			fetch(r.Context(), httpmw.Transport(nil, opt), callback.URL, nil)
		}
	}), opt))
	t.Cleanup(service.Close)
	return func(header http.Header) (first, second http.Header) {
		if failure := fetch(t.Context(), nil, service.URL, header); failure != "" || len(calls) != 2 {
			t.Fatalf("with %q: %d calls; %s", header, len(calls), failure)
		}
		return <-calls, <-calls
	}
}

func TestAParticipantsTraceparent(t *testing.T) {
	spell := func(version, trace, parent, flags string) []string {
		return []string{strings.Join([]string{version, trace, parent, flags}, "-")}
	}
	const restarted = ""
	cases := map[string]struct {
		values    []string
		wantFlags string
	}{
		"sampled":             {spell("00", inboundTrace, inboundParent, "01"), "01"},
		"not sampled":         {spell("00", inboundTrace, inboundParent, "00"), "00"},
		"random flag":         {spell("00", inboundTrace, inboundParent, "02"), "02"},
		"unknown flags":       {spell("00", inboundTrace, inboundParent, "ff"), "03"},
		"spaces and tabs":     {[]string{"\t " + traceparent + " \t"}, "01"},
		"higher version":      {spell("cc", inboundTrace, inboundParent, "01"), "01"},
		"higher, more fields": {spell("cc", inboundTrace, inboundParent, "01-what-the-future-holds"), "01"},
		"higher, no dash":     {spell("cc", inboundTrace, inboundParent, "01.future"), restarted},
		"missing":             {nil, restarted},
		"twice":               {[]string{traceparent, traceparent}, restarted},
		"comma-joined":        {[]string{traceparent + "," + traceparent}, restarted},
		"00 with more":        {spell("00", inboundTrace, inboundParent, "01-more"), restarted},
		"version ff":          {spell("ff", inboundTrace, inboundParent, "01"), restarted},
		"zero trace":          {spell("00", strings.Repeat("0", 32), inboundParent, "01"), restarted},
		"zero parent":         {spell("00", inboundTrace, strings.Repeat("0", 16), "01"), restarted},
	}
	for i, name := range []string{"version", "trace", "parent", "flags"} {
		for fault, spoil := range map[string]func(string) string{
			"too long": func(s string) string { return s + "0" }, "too short": func(s string) string { return s[1:] },
			"starts badly": func(s string) string { return "." + s[1:] }, "ends badly": func(s string) string { return s[:len(s)-1] + "." },
			"upper case": func(s string) string { return s[:len(s)-1] + "A" },
		} {
			fields := strings.Split(traceparent, "-")
			fields[i] = spoil(fields[i])
			tc := cases["missing"]
			tc.values = []string{strings.Join(fields, "-")}
			cases[name+" "+fault] = tc
		}
	}

	call, valid := participant(t), regexp.MustCompile(`\A00-([0-9a-f]{32})-([0-9a-f]{16})-(0[0-3])\z`)
	for name, tc := range cases {
		first, second := call(http.Header{"TrAcEpArEnT": tc.values, "Tracestate": {"a=1"}, "Trace-Parent": {traceparent}})
		a := valid.FindStringSubmatch(strings.Join(first["Traceparent"], ","))
		b := valid.FindStringSubmatch(strings.Join(second["Traceparent"], ","))
		if a == nil || b == nil || a[1] != b[1] || a[2] == b[2] || a[2] == inboundParent || strings.Trim(a[1], "0") == "" {
			t.Errorf("%s: sent %q and %q, want one trace and two new parents", name, first["Traceparent"], second["Traceparent"])
			continue
		}
		continued := tc.wantFlags != restarted
		if (a[1] == inboundTrace) != continued || (first.Get("Tracestate") == "a=1") != continued || continued && a[3] != tc.wantFlags {
			t.Errorf("%s: sent %v; want the trace continued: %v, with flags %q", name, first, continued, tc.wantFlags)
		}
	}
}

func TestAParticipantsTracestate(t *testing.T) {
	members := func(n int) (list []string) {
		for i := range n {
			list = append(list, fmt.Sprintf("k%d=v", i))
		}
		return list
	}
	everyValueByte := ""
	for c := ' '; c <= '~'; c++ {
		if c != ',' && c != '=' {
			everyValueByte += string(c)
		}
	}
	const same = "same"
	call := participant(t)
	for _, tc := range []struct {
		values []string
		want   string
	}{
		{[]string{"foo=1,bar=2"}, same},
		{[]string{"foo=1,foo=2"}, same},
		{[]string{"foo@=1,0a@@b@c=2"}, same},
		{[]string{"az09_-*/@az09_-*/=" + everyValueByte}, same},
		{[]string{strings.Repeat("k", 256) + "=" + strings.Repeat("v", 256)}, same},
		{members(32), same},
		{[]string{"foo=1,bar=2", "rojo=1", "baz=3"}, same},
		{[]string{"", "foo=1", ""}, "foo=1"},
		{[]string{"foo=1 \t , \t bar= 2,,\tbaz=3"}, "foo=1,bar= 2,baz=3"},
		{[]string{""}, ""},
		{members(33), ""},
		{[]string{"ok=1", "foo =1"}, ""},
		{[]string{"ok=1,FOO=1"}, ""},
		{[]string{"ok=1,foo.bar=1"}, ""},
		{[]string{"ok=1,@foo=1"}, ""},
		{[]string{"ok=1,foo"}, ""},
		{[]string{"ok=1,foo="}, ""},
		{[]string{"ok=1,foo=bar=baz"}, ""},
		{[]string{"ok=1,foo=é"}, ""},
		{[]string{"ok=1," + strings.Repeat("k", 257) + "=1"}, ""},
		{[]string{"ok=1,k=" + strings.Repeat("v", 257)}, ""},
	} {
		if tc.want == same {
			tc.want = strings.Join(tc.values, ",")
		}
		sent, _ := call(http.Header{"Traceparent": {traceparent}, "TRACESTATE": tc.values, "Trace-State": {"other=1"}})
		if got := sent["Tracestate"]; strings.Join(got, "|") != tc.want || (got == nil) != (tc.want == "") {
			t.Errorf("%q was sent on as %q, want %q", tc.values, got, tc.want)
		}
	}
}
