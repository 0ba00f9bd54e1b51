package correlation_test

import (
	"encoding/hex"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/corrid/corrid/correlation"
)

const (
	aULID   = "01ARZ3NDEKTSV4RRFFQ69G5FAV"
	itsUUID = "01563e3a-b5d3-d676-4c61-efb99302bd5b"
)

func extracted(t *testing.T, p *correlation.Propagator, c correlation.Carrier) string {
	ctx, _ := p.Extract(t.Context(), c)
	return correlation.FromContext(ctx)
}

func TestCommonHeadersRankInOrderAndABadOnePassesItsTurn(t *testing.T) {
	var events []correlation.Event
	p := newPropagator(t, mintsFresh, correlation.WithCommonHeaders(), recordEvents(&events))
	hexOf := func(digit string) string { return strings.Repeat(digit, 32) }
	order := []struct{ header, value, id string }{
		{"X-Correlation-ID", "alias", "alias"},
		{"kafka_correlationId", "reply", "reply"},
		{"traceparent", traceparent, traceID},
		{"b3", hexOf("1") + "-00f067aa0ba902b7-1", hexOf("1")},
		{"X-B3-TraceId", hexOf("2"), hexOf("2")},
		{"uber-trace-id", hexOf("3") + ":1:0:1", hexOf("3")},
		{"X-Cloud-Trace-Context", hexOf("4") + "/4242;o=1", hexOf("4")},
		{"X-Amzn-Trace-Id", "Self=1-00000001-" + hexOf("1")[8:] + ";Root=1-55555555-" + hexOf("5")[8:], hexOf("5")},
		{"Request-Id", "|root.1.2.", "root"},
		{"X-Request-Id", "proxy", "proxy"},
		{"Unrelated", "x", "fresh"},
	}
	c := carrier{}
	for _, o := range order {
		c[o.header] = o.value
	}
	for spoiled, o := range order {
		events = nil
		served, _ := p.BeginCall(t.Context(), c, correlation.CallInfo{})
		if got := correlation.FromContext(served); got != o.id || len(events) != spoiled+1 || extracted(t, p, c) != o.id {
			t.Errorf("%s: got %q after the events %v, want %q after %d rejections", o.header, got, events, o.id, spoiled)
		}
		c[o.header] = "not " + strings.ReplaceAll(o.value, "Root", "Boot")
	}
}

func TestAnUntrustedCallerLosesOtherStacksHeaders(t *testing.T) {
	p := newPropagator(t, mintsFresh, correlation.WithCommonHeaders(), correlation.WithB3Forwarding())
	c := carrier{"X-B3-TraceId": traceID, "X-B3-Sampled": "1", "X-Amzn-Trace-Id": "x", "Correlation-Debug": "1", "Own": "1"}
	traced, _ := p.BeginCall(t.Context(), carrier{"X-B3-Sampled": "1"}, correlation.CallInfo{Provisional: true})
	afterTracer, _ := p.BeginCall(traced, carrier{"X-B3-Sampled": "1"}, correlation.CallInfo{Untrusted: true})
	ctx, _ := p.BeginCall(t.Context(), c, correlation.CallInfo{Untrusted: true})
	if len(c) != 1 || len(injected(ctx, p)) != 1 || len(injected(afterTracer, p)) != 1 {
		t.Errorf("the handler got %v, and sends %v or %v", c, injected(ctx, p), injected(afterTracer, p))
	}
}

func TestOwnDecoder(t *testing.T) {
	p := newPropagator(t, mintsFresh, correlation.WithDecoder("b3", func(value string) (string, bool) {
		if value == "panic" {
			panic("oops")
		}
		return strings.CutPrefix(value, "a,\x00id=")
	}), correlation.WithCommonHeaders())
	for value, want := range map[string]string{"a,\x00id=7": "7", "7": "fresh", "a,\x00id=not valid": "fresh", "panic": "fresh"} {
		if got := extracted(t, p, carrier{"B3": value}); got != want {
			t.Errorf("%q gave %q, want %q", value, got, want)
		}
	}
	if _, err := correlation.New(correlation.WithDecoder("x", nil)); err == nil {
		t.Error("a nil decoder was accepted")
	}
}

func TestQuotedAndBinaryMessageHeaders(t *testing.T) {
	raw, _ := hex.DecodeString(strings.ReplaceAll(itsUUID, "-", ""))
	p := newPropagator(t, mintsFresh)
	for value, want := range map[string]string{
		`"a\/b"`: "a/b", ` "a" `: "a", `"a", "b"`: "b", "\xa1\x03abc": "abc", "\xb1\x00\x00\x00\x03abc": "abc", string(raw): itsUUID,
		"\xa1\x0eorder-12345678": "order-12345678", "\xa1\x2c" + strings.Repeat("x", 44): strings.Repeat("x", 44),
		`"a,b"`: "fresh", `"a b"`: "fresh", `""`: "fresh", `"a`: "fresh", "\xa1\x04abc": "fresh", "\x00\x01,A": "fresh",
		"sixteen letters!": "fresh", "заказ-12345": "fresh", "\xa1\x0eabc def ghi jk": "fresh", "order-123456789\n": "fresh", string(make([]byte, 16)): "fresh",
	} {
		if got := extracted(t, p, carrier{"Correlation-Id": value}); got != want {
			t.Errorf("%q gave %q, want %q", value, got, want)
		}
	}
	ctx, _ := p.Extract(t.Context(), carrier{"traceparent": `"` + traceparent + `"`, "tracestate": "\xa1\x03a=1"})
	if got := injected(ctx, p); !maps.Equal(got, carrier{"Correlation-Id": traceID, "traceparent": traceparent, "tracestate": "a=1"}) {
		t.Errorf("after a quoted trace, sent %q", got)
	}
	if ctx, _ := p.BeginCall(t.Context(), carrier{"Correlation-Id": `"a"`}, correlation.CallInfo{}); correlation.FromContext(ctx) != "fresh" {
		t.Error("a call's quoted ID was adopted")
	}
}

func TestEveryBinaryUUIDIsReadWhole(t *testing.T) {
	p, random := newPropagator(t, correlation.WithCommonHeaders()), rand.NewChaCha8([32]byte{1})
	for range 20_000 {
		id, _ := uuid.NewRandomFromReader(random)
		if got := extracted(t, p, carrier{"kafka_correlationId": string(id[:])}); got != id.String() {
			t.Fatalf("%s was read as %q", id, got)
		}
	}
}

func FuzzNoFragmentOfABinaryValueIsAdopted(f *testing.F) {
	for _, seed := range []string{"\x00,A", "\xa1\x01A", `"A"`, "0123456789abc\xff,A", "\xb1\x00\x00\x00\x02,A"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		id := extracted(t, newPropagator(t, mintsFresh), carrier{"Correlation-Id": value})
		if _, err := correlation.WithID(t.Context(), id); err != nil {
			t.Fatalf("%q gave %q: %v", value, id, err)
		}
		if id == "fresh" || !strings.ContainsFunc(value, func(r rune) bool { return r > '~' || r < ' ' && r != '\t' }) {
			return
		}
		whole := len(value) == 16 && id == uuid.UUID([]byte(value)).String() ||
			value[0] == 0xa1 && value[2:] == id || value[0] == 0xb1 && value[5:] == id || value[0] == '"'
		if !whole {
			t.Errorf("%q gave %q", value, id)
		}
	})
}

func TestAReplysTokenStaysTheRequesters(t *testing.T) {
	const token = "0123456\xff89abcdef"
	for _, opt := range []correlation.Option{
		correlation.WithCommonHeaders(), correlation.WithAliases("kafka_correlationId"), correlation.WithExtraHeaders("kafka_correlationId"),
	} {
		p, reply := newPropagator(t, opt), carrier{"kafka_correlationId": token}
		if p.InjectIfAbsent(withID(t.Context(), t, "A"), reply); !maps.Equal(reply, carrier{"kafka_correlationId": token, "Correlation-Id": "A"}) {
			t.Errorf("the reply has %q", reply)
		}
	}
}

func TestUUIDHeaders(t *testing.T) {
	ctx := withID(t.Context(), t, aULID)
	got := injected(ctx, newPropagator(t, correlation.WithUUIDHeaders("X-Request-Id"), correlation.WithExtraHeaders("Plain")))
	if !maps.Equal(got, carrier{"Correlation-Id": aULID, "X-Request-Id": itsUUID, "Plain": aULID}) {
		t.Errorf("sent %v", got)
	}
	if got := injected(ctx, newPropagator(t, correlation.WithUUIDHeaders("Correlation-ID"))); !maps.Equal(got, carrier{"Correlation-Id": itsUUID}) {
		t.Errorf("under the ID's own header, sent %v", got)
	}
}

func TestB3Forwarding(t *testing.T) {
	p := newPropagator(t, correlation.WithB3Forwarding())
	inbound := carrier{"Correlation-Id": "A", "X-B3-TraceId": traceID, "X-B3-SpanId": "00f067aa0ba902b7", "X-B3-Sampled": "1", "b3": "d"}
	ctx, _ := p.BeginCall(t.Context(), inbound, correlation.CallInfo{})
	if got := injected(correlation.Detach(ctx), p); !maps.Equal(got, inbound) {
		t.Errorf("sent %v", got)
	}
	tracers := carrier{"b3": "0"}
	if p.Inject(ctx, tracers); !maps.Equal(tracers, carrier{"Correlation-Id": "A", "b3": "0"}) {
		t.Errorf("with a tracer's header, sent %v", tracers)
	}
	inbound["X-B3-Flags"] = "1\r\n"
	bad, _ := p.Extract(t.Context(), inbound)
	if len(injected(bad, p)) != 1 || len(injected(p.Start(ctx), p)) != 1 || len(injected(ctx, nil)) != 1 {
		t.Error("B3 was sent after a bad value, from a new job, or without the option")
	}
}

func TestASpringRequestKeepsItsTraceAndNotItsReplyToken(t *testing.T) {
	p := newPropagator(t, correlation.WithCommonHeaders())
	for parent, want := range map[string]string{traceparent: traceID, "broken": "token"} {
		if got := extracted(t, p, carrier{"kafka_correlationId": "token", "kafka_replyTopic": "replies", "traceparent": parent}); got != want {
			t.Errorf("with the traceparent %q, got %q", parent, got)
		}
	}
}
