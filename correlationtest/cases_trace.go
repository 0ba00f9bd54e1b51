package correlationtest

import (
	"encoding/hex"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/oklog/ulid/v2"
	"go.opentelemetry.io/otel/trace"

	"github.com/corrid/corrid/correlation"
)

func (s suite) traceForwarded(t *testing.T) {
	svc := s.service(t)
	const ids = "-" + traceID + "-" + parentID + "-"
	for in, out := range map[string]string{
		traceparent:                 traceparent,
		"00" + ids + "00":           "00" + ids + "00",
		"00" + ids + "ff":           "00" + ids + "ff",
		" \t" + traceparent + "\t ": traceparent,
		"cc" + ids + "01":           traceparent,
		"cc" + ids + "01-future":    traceparent,
		"cc" + ids + "01-\r\nX: 1":  traceparent,
		"cc" + ids + "ff":           "00" + ids + "03",
	} {
		if s.refuses(in) {
			continue
		}
		r := svc.deliver(t, idHeader, "order-1", "traceparent", in)
		equal(t, "trace_id", r.log["trace_id"], traceID)
		svc.send(t, r.Context).has(t, "traceparent", out)
	}
	r := svc.deliver(t, "traceparent", traceparent)
	equal(t, "a trace_id that equals the ID", r.log["trace_id"], "")
	svc.send(t, svc.deliver(t).Context).has(t, "traceparent") // never invented
}

func (s suite) outboundTrace(t *testing.T) {
	svc := s.service(t)
	r := svc.deliver(t, "traceparent", traceparent)
	span := trace.NewSpanContext(trace.SpanContextConfig{TraceID: trace.TraceID{1}, SpanID: trace.SpanID{2}, TraceFlags: trace.FlagsSampled})
	ctx := trace.ContextWithSpanContext(r.Context, span)
	current := fmt.Sprintf("00-%s-%s-01", span.TraceID(), span.SpanID())

	svc.send(t, ctx).has(t, "traceparent", current)
	svc.send(t, ctx, "traceparent", traceparent).has(t, "traceparent", current)     // a proxy's copy
	svc.send(t, ctx, "traceparent", otherParent).has(t, "traceparent", otherParent) // a tracer's
}

func (s suite) invalidTraceparent(t *testing.T) {
	svc := s.service(t)
	for name, value := range map[string]string{
		"VersionFF":    "ff" + traceparent[2:],
		"BadVersion":   "0x" + traceparent[2:],
		"ZeroTrace":    strings.Replace(traceparent, traceID, strings.Repeat("0", 32), 1),
		"ZeroParent":   strings.Replace(traceparent, parentID, strings.Repeat("0", 16), 1),
		"UpperCase":    strings.ToUpper(traceparent),
		"Short":        traceparent[:54],
		"Trailing":     traceparent + "-x",
		"FutureNoDash": "cc" + traceparent[2:] + ".x",
		"CRLF":         traceparent + "\r\n",
		"Oversized":    traceparent + strings.Repeat("0", 64<<10),
	} {
		if s.refuses(value) {
			continue
		}
		t.Run(name, func(t *testing.T) {
			pairs := []string{"traceparent", value, "tracestate", "a=1"}
			r, again := svc.deliver(t, pairs...), svc.deliver(t, pairs...)
			r.wasMinted(t)
			r.told(t, correlation.EventRejected, correlation.ReasonMalformed)
			if r.id == again.id {
				t.Errorf("both got %s", r.id)
			}
			for _, onward := range []result{svc.send(t, r.Context), svc.send(t, r.Context, pairs...)} {
				onward.has(t, "traceparent")
				onward.has(t, "tracestate")
			}
		})
	}
	t.Run("Two", func(t *testing.T) {
		r := svc.deliver(t, "traceparent", otherParent, "traceparent", traceparent)
		if s.Call || s.SingleValued {
			r.wasMinted(t)
		} else {
			equal(t, "the ID", r.id, traceID)
		}
	})
}

// sentTrace returns the fields of a's traceparent, which must be of version 00.
func sentTrace(t *testing.T, a result) (id, parent, flags string) {
	t.Helper()
	value := a.only(t, "traceparent")
	fields := regexp.MustCompile(`\A00-([0-9a-f]{32})-([0-9a-f]{16})-([0-9a-f]{2})\z`).FindStringSubmatch(value)
	if fields == nil {
		t.Fatalf("the traceparent %q is malformed", value)
	}
	return fields[1], fields[2], fields[3]
}

func (s suite) participation(t *testing.T) {
	t.Run("Continues", func(t *testing.T) {
		svc := s.service(t, correlation.WithTraceParticipation(1))
		parents := map[string]bool{parentID: true}
		for _, c := range []struct{ version, in, out string }{
			{"00", "00", "00"}, {"00", "01", "01"}, {"00", "02", "02"}, {"00", "ff", "03"}, {"cc", "09-future", "01"},
		} {
			in := strings.Join([]string{c.version, traceID, parentID, c.in}, "-")
			r := svc.deliver(t, "traceparent", in, "tracestate", "a=1")
			for _, onward := range []result{svc.send(t, r.Context), svc.send(t, r.Context), svc.send(t, r.Context, "traceparent", in)} {
				id, parent, flags := sentTrace(t, onward)
				equal(t, "the trace after "+in, id+"-"+flags, traceID+"-"+c.out)
				onward.has(t, "tracestate", "a=1")
				if parents[parent] {
					t.Errorf("the parent ID %s is not new", parent)
				}
				parents[parent] = true
			}
		}
	})
	for ratio, sampled := range []string{"00", "01"} {
		t.Run(fmt.Sprint("StartsAtRatio", ratio), func(t *testing.T) {
			svc := s.service(t, correlation.WithTraceParticipation(float64(ratio)))
			for _, adopted := range []string{"", "01ARZ3NDEKTSV4RRFFQ69G5FAV"} {
				r := svc.deliver(t, idHeader, adopted, "traceparent", "broken", "tracestate", "a=1")
				onward := svc.send(t, r.Context)
				id, _, flags := sentTrace(t, onward)
				equal(t, "the flags", flags, sampled)
				equal(t, "trace_id", r.log["trace_id"], id)
				onward.has(t, "tracestate")
				bits := ulid.MustParse(r.id)
				if same := id == hex.EncodeToString(bits[:]); same != (adopted == "") {
					t.Errorf("ID %s (adopted: %q) started trace %s; only one minted here gives it its bits", r.id, adopted, id)
				}
			}
		})
	}
}

// members returns a list of n members, for a tracestate or baggage.
func members(n int) string {
	list := make([]string, n)
	for i := range list {
		list[i] = fmt.Sprintf("k%d=v", i)
	}
	return strings.Join(list, ",")
}

func (s suite) tracestate(t *testing.T) {
	longest := strings.Repeat("k", 256) + "=" + strings.Repeat("v", 256)
	var long []string
	for i := range 31 {
		long = append(long, fmt.Sprintf("k%02d=%s", i, strings.Repeat("v", 256)))
	}
	cases := []struct{ in, out []string }{
		{[]string{"b=1,a=2"}, []string{"b=1,a=2"}},
		{[]string{"c=1", "", "b=2,a=3"}, []string{"c=1,b=2,a=3"}},
		{[]string{"a=1 \t,, \tb= 2"}, []string{"a=1,b= 2"}},
		{[]string{"0a_*/@-@=!~"}, []string{"0a_*/@-@=!~"}},
		{[]string{members(32)}, []string{members(32)}},
		{[]string{longest}, []string{longest}},
		{[]string{strings.Join(long, ",") + ",last=1"}, []string{strings.Join(long[:15], ",") + ",last=1"}}, // at most 4096 bytes
		{in: []string{""}},
		{in: []string{members(32), "one=more"}},
		{in: []string{"k" + longest}},
		{in: []string{longest + "v"}},
		{in: []string{"a=1,B=2"}},
		{in: []string{"a=1,@b=2"}},
		{in: []string{"a=1,b="}},
		{in: []string{"a=1,b=2=3"}},
		{in: []string{"a=1", "b=é"}},
	}
	for name, opt := range map[string]correlation.Option{"Forwarder": nil, "Participant": correlation.WithTraceParticipation(1)} {
		t.Run(name, func(t *testing.T) {
			svc := s.service(t, opt)
			for _, c := range cases {
				if s.refuses(c.in...) {
					continue
				}
				pairs := []string{"traceparent", traceparent}
				for _, value := range c.in {
					pairs = append(pairs, "tracestate", value)
				}
				onward := svc.send(t, svc.deliver(t, pairs...).Context)
				onward.has(t, "tracestate", c.out...)
				id, _, _ := sentTrace(t, onward)
				equal(t, "the trace", id, traceID)
			}
			svc.send(t, svc.deliver(t, "tracestate", "a=1").Context).has(t, "tracestate")
		})
	}
}
