package correlationtest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"go.opentelemetry.io/otel/baggage"

	"github.com/corrid/corrid/correlation"
)

// sorted puts baggage, whose order means nothing, in one order.
func sorted(lists ...string) string {
	return strings.Join(slices.Sorted(strings.SplitSeq(strings.Join(lists, ","), ",")), ",")
}

func (s suite) baggageOff(t *testing.T) {
	svc := s.service(t)
	r := svc.deliver(t, "baggage", "tenant=acme")
	equal(t, "the context's baggage", baggage.FromContext(r.Context).String(), "")
	bag, err := baggage.Parse("private=1")
	check(t, err)
	ctx := baggage.ContextWithBaggage(r.Context, bag)
	svc.send(t, ctx).has(t, "baggage")
	svc.send(t, ctx, "baggage", "own=1").has(t, "baggage", "own=1")
}

func (s suite) baggage(t *testing.T) {
	svc := s.service(t, correlation.WithBaggage("tenant"))
	r := svc.deliver(t, "baggage", "tenant=a%20b;p=1", "baggage", "private=1")
	equal(t, "the member in the context", baggage.FromContext(r.Context).Member("private").Value(), "1")
	equal(t, "the listed key", r.log["tenant"], "a b")
	equal(t, "the other key", r.log["private"], "")
	equal(t, "sent on", sorted(svc.send(t, r.Context, "baggage", "own=1").only(t, "baggage")), "own=1,private=1,tenant=a%20b;p=1")

	const signed = "z=1, private=1;q ,m=%41"
	equal(t, "a caller's own baggage", svc.send(t, Context(t, "A"), "baggage", signed).only(t, "baggage"), signed)
	equal(t, "a caller's own baggage, added to", svc.send(t, r.Context, "baggage", "z=1,private=1,m=%41").only(t, "baggage"), "z=1,private=1,m=%41,tenant=a%20b;p=1")

	// Two members, because older versions of OpenTelemetry refuse one of over 4096 bytes.
	largest := "a=" + strings.Repeat("v", 4094) + ",b=" + strings.Repeat("v", 4093)
	for _, list := range []string{members(64), largest} {
		r := svc.deliver(t, "baggage", list)
		equal(t, "sent on", sorted(svc.send(t, r.Context).only(t, "baggage")), sorted(list))
	}

	for _, list := range []string{members(65), largest + "v", "tenant=acme,broken", "tenant=acme,a b=1"} {
		r := svc.deliver(t, "baggage", list)
		r.told(t, correlation.EventDropped, correlation.ReasonMalformed)
		equal(t, "the listed key", r.log["tenant"], "")
		svc.send(t, r.Context).has(t, "baggage")
		svc.send(t, r.Context, "baggage", list).has(t, "baggage")
	}
}

func (s suite) idInBaggage(t *testing.T) {
	svc := s.service(t, correlation.WithIDInBaggage())
	for _, id := range []string{"order-1", "-_.:/+=@|~{}"} {
		sent := svc.send(t, Context(t, id)).only(t, "baggage")
		// The service in between forwards only the W3C headers.
		equal(t, "the ID", svc.deliver(t, "baggage", sent, "traceparent", traceparent).id, id)
	}
	r := svc.deliver(t, idHeader, "new", "baggage", "correlation_id=old,private=1")
	svc.send(t, r.Context).has(t, "baggage", "correlation_id=new")
	full := svc.send(t, r.Context, "baggage", members(64))
	equal(t, "a caller's full baggage", sorted(full.only(t, "baggage")), sorted(members(64)))
	svc.deliver(t, "baggage", "correlation_id=a%0D%0Ab").wasMinted(t)
}

// malformedValues brings bad values in on this transport and in a message,
// which can hold any bytes, and then calls onward on this transport.
func (s suite) malformedValues(t *testing.T) {
	opts := []correlation.Option{correlation.WithBaggage("k"), correlation.WithCausality()}
	svc := s.service(t, opts...)
	for name, prefix := range map[string]string{"traceparent": traceparent, "tracestate": "k=", "baggage": "k=", "Causation-Id": ""} {
		for _, bad := range []string{"\r\nX-Other: 1", "\n", "\x00", "\x1b[0m", "é", strings.Repeat("x", 64<<10)} {
			pairs := []string{idHeader, "order-1", name, prefix + marker + bad}
			if name != "traceparent" {
				pairs = append(pairs, "traceparent", traceparent)
			}
			record, _ := propagator(t, opts...).Extract(t.Context(), correlation.HeaderCarrier(headersOf(pairs...).Map()))
			sends := []result{svc.send(t, record), svc.send(t, record, pairs...)}
			var direct result
			if !s.refuses(pairs...) {
				direct = svc.deliver(t, pairs...)
				sends = append(sends, svc.send(t, direct.Context))
			}
			for _, onward := range sends {
				equal(t, "the ID", onward.id, "order-1")
				if seen := fmt.Sprint(direct.log, direct.events, logged(t, record), onward.Headers); strings.Contains(seen, marker) {
					t.Errorf("a %s with %.20q got out: %.500q", name, bad, seen)
				}
			}
		}
	}
}
