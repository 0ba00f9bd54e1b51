package correlationtest

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/idgen"
)

const senders = 32

func (s suite) roundTrip(t *testing.T) {
	svc := s.service(t)
	for _, id := range []string{
		"01ARZ3NDEKTSV4RRFFQ69G5FAV",
		"00bcf1d7-12c4-93b9-b36a-bc0faac8e428", // Envoy
		"7b1c0f3e9a5d4c2b8e6f1a0d3c5b7e9f",     // nginx
		"host/Ab3dEf9hIj-000001",               // chi
		"Root=1-67891233-abcdef012345678912345678",
		"|4bf92f35.a1b2_c3.", "0HN4B7:00000001", "1234/Oldwood/192.168.1.1", "-_.:/+=@|~{}", "7",
		strings.Repeat("x", 255),
	} {
		first := svc.send(t, Context(t, id))
		second := svc.send(t, first.Context)
		for _, r := range []result{first, second} {
			equal(t, "the ID", r.id, id)
			r.has(t, idHeader, id)
			r.told(t, correlation.EventAdopted, "")
			for _, name := range []string{"traceparent", "tracestate", "baggage", "Causation-Id"} {
				r.has(t, name)
			}
		}
	}
}

func (s suite) minting(t *testing.T) {
	t.Run("Default", func(t *testing.T) {
		svc := s.service(t)
		first, second := svc.deliver(t), svc.deliver(t)
		first.wasMinted(t)
		second.wasMinted(t)
		if first.id == second.id {
			t.Errorf("both got %s", first.id)
		}
		svc.send(t, first.Context).has(t, idHeader, first.id)
	})
	generator := func(id string, err error) correlation.Option {
		return correlation.WithGenerator(idgen.Func(func(context.Context) (string, error) { return id, err }))
	}
	t.Run("OwnGenerator", func(t *testing.T) {
		equal(t, "the ID", s.service(t, generator("fixed", nil)).deliver(t).id, "fixed")
	})
	t.Run("FailingGenerator", func(t *testing.T) {
		r := s.service(t, generator("", context.DeadlineExceeded)).deliver(t)
		r.wasMinted(t)
		r.told(t, correlation.EventFellBack, "")
	})
}

func (s suite) noIDWritesNothing(t *testing.T) {
	opts := []correlation.Option{
		correlation.WithExtraHeaders("X-Request-Id"), correlation.WithCausality(),
		correlation.WithTraceParticipation(1), correlation.WithBaggage(), correlation.WithIDInBaggage(),
	}
	r := s.service(t, opts...).send(t, correlation.WithScope(t.Context(), "no-id"))
	for _, name := range propagator(t, opts...).HeaderNames() {
		r.has(t, name)
	}
}

func (s suite) inboundOrder(t *testing.T) {
	svc := s.service(t, correlation.WithAliases("X-First", "X-Second"), correlation.WithIDInBaggage(),
		correlation.WithFallbacks("X-Request-Id", "X-Last"))
	sources := []struct {
		header, value, id string
		source            correlation.Source
	}{
		{idHeader, "own", "own", correlation.SourceHeader},
		{"X-First", "first", "first", correlation.SourceHeader},
		{"X-Second", "second", "second", correlation.SourceHeader},
		{"baggage", "correlation_id=member", "member", correlation.SourceBaggage},
		{"traceparent", traceparent, traceID, correlation.SourceTraceparent},
		{"X-Request-Id", "proxy", "proxy", correlation.SourceFallback},
		{"X-Last", "last", "last", correlation.SourceFallback},
	}
	for rank, winner := range sources {
		var lower, spoiled []string
		for _, source := range slices.Backward(sources[rank:]) {
			lower = append(lower, source.header, source.value)
		}
		for _, source := range sources[:rank] {
			spoiled = append(spoiled, source.header, source.value+"*")
		}
		for _, pairs := range [][]string{lower, slices.Concat(spoiled, lower)} {
			r := svc.deliver(t, pairs...)
			equal(t, fmt.Sprint("the ID from ", pairs), r.id, winner.id)
			r.told(t, correlation.EventAdopted, "")
			equal(t, "its source", string(r.events[len(r.events)-1].Source), string(winner.source))
		}
	}
}

func (s suite) headerNames(t *testing.T) {
	svc := s.service(t, correlation.WithHeader("X-Flow_ID"), correlation.WithExtraHeaders("X-Request-Id", "x-legacy"))
	stale := "stale"
	if s.KeepsID {
		stale = "not valid" // a valid one would be the message's own identity
	}
	r := svc.send(t, Context(t, "order-1"), "x-request-id", stale)
	equal(t, "the ID", r.id, "order-1")
	r.has(t, idHeader)
	for _, name := range []string{"X-Flow_ID", "X-Request-Id", "x-legacy"} {
		r.has(t, name, "order-1")
	}
	svc.deliver(t, idHeader, "old-name", "X-Request-Id", "only-written").wasMinted(t)
}

func (s suite) spelling(t *testing.T) {
	svc := s.service(t)
	for _, c := range []struct {
		pairs       []string
		first, last string
	}{
		{[]string{"correlation-id", "aB"}, "aB", "aB"},
		{[]string{"CORRELATION-ID", "aB"}, "aB", "aB"},
		{[]string{idHeader, "  a "}, "a", "a"},
		{[]string{"TraceParent", traceparent}, traceID, traceID},
		{[]string{idHeader, "a", idHeader, "b", idHeader, "c"}, "a", "c"},
		{[]string{idHeader, "a , b, c"}, "a", "c"},
		{[]string{idHeader, "a,b", idHeader, "c,d"}, "a", "d"},
	} {
		want := c.last
		if s.Call {
			want = c.first
		}
		r := svc.deliver(t, c.pairs...)
		equal(t, fmt.Sprintf("the ID from %q", c.pairs), r.id, want)
		svc.send(t, r.Context).has(t, idHeader, want)
	}
}

// marker is in every bad value, and must come out nowhere.
const marker = "spoilt"

var invalidIDs = []struct {
	name, value string
	reason      correlation.Reason
}{
	{"CR", marker + "\rx", correlation.ReasonCharacter},
	{"LF", marker + "\n", correlation.ReasonCharacter},
	{"CRLF", marker + "\r\nX-Other: 1", correlation.ReasonCharacter},
	{"ESC", "\x1b[31m" + marker, correlation.ReasonCharacter},
	{"NUL", marker + "\x00", correlation.ReasonCharacter},
	{"Quote", marker + `"x`, correlation.ReasonCharacter},
	{"Accent", marker + "é", correlation.ReasonCharacter},
	{"Tab", marker + "\tx", correlation.ReasonCharacter},
	{"Space", marker + " x", correlation.ReasonCharacter},
	{"256Bytes", marker + strings.Repeat("x", 256-len(marker)), correlation.ReasonTooLong},
	{"64KiB", marker + strings.Repeat("x", 64<<10), correlation.ReasonTooLong},
	{"Empty", "", correlation.ReasonEmpty},
}

func (s suite) invalidIDs(t *testing.T) {
	svc := s.service(t)
	for _, c := range invalidIDs {
		if s.refuses(c.value) {
			continue
		}
		t.Run(c.name, func(t *testing.T) {
			r := svc.deliver(t, idHeader, c.value)
			r.has(t, idHeader, c.value)
			r.wasMinted(t)
			if c.value != "" || !s.Provisional { // to OpenTelemetry's carriers, empty is absent
				r.told(t, correlation.EventRejected, c.reason)
			}
			// A proxy or a retry copies the bad header to its next message.
			onward := svc.send(t, r.Context, idHeader, c.value)
			onward.has(t, idHeader, r.id)
			if seen := fmt.Sprint(r.log, r.events, r.Context, onward.Headers); strings.Contains(seen, marker) {
				t.Errorf("the value got out: %.500q", seen)
			}
		})
	}
}

func (s suite) baseIsNotInherited(t *testing.T) {
	opts := []correlation.Option{correlation.WithCausality(), correlation.WithBaggage()}
	p := propagator(t, opts...)
	svc := s.serviceOn(t, func(ctx context.Context) context.Context {
		earlier := correlation.MapCarrier{idHeader: "base", "Causation-Id": "base-cause"}
		if !s.Provisional {
			earlier["traceparent"], earlier["tracestate"], earlier["baggage"] = otherParent, "base=1", "base=1"
		}
		ctx, _ = p.Extract(ctx, earlier)
		return ctx
	}, opts...)

	svc.deliver(t).wasMinted(t)
	r := svc.deliver(t, idHeader, "own")
	equal(t, "the ID", r.id, "own")
	equal(t, "trace_id", r.log["trace_id"], "")
	equal(t, "causation_id", r.log["causation_id"], "")
	onward := svc.send(t, r.Context)
	onward.has(t, "traceparent")
	onward.has(t, "baggage")

	onward = svc.send(t, svc.deliver(t, "traceparent", traceparent).Context)
	onward.has(t, idHeader, traceID)
	onward.has(t, "traceparent", traceparent)
	onward.has(t, "tracestate")
}

func (s suite) ownHeaders(t *testing.T) {
	svc := s.service(t)
	r := svc.send(t, Context(t, "new"), "Authorization", "Bearer x", "correlation-id", "old", "X-Tag", "a", "X-Tag", "b", idHeader, "old")
	r.has(t, "Authorization", "Bearer x")
	if s.SingleValued {
		r.has(t, "X-Tag", "a,b")
	} else {
		r.has(t, "X-Tag", "a", "b")
	}
	if s.KeepsID {
		r.has(t, idHeader, "old")
	} else {
		r.has(t, idHeader, "new")
	}
}

// retries sends what arrived on again, headers and all, as a consumer does for
// three retries and a dead letter.
func (s suite) retries(t *testing.T) {
	svc := s.service(t, correlation.WithCausality())
	r := svc.deliver(t, idHeader, "order-1", "traceparent", traceparent, "tracestate", "a=1")
	for range 4 {
		var copied []string
		for _, name := range propagator(t).HeaderNames() {
			for _, value := range r.Headers.Values(name) {
				copied = append(copied, name, value)
			}
		}
		cause := r.log["hop_id"]
		r = svc.send(t, r.Context, copied...)
		r.has(t, idHeader, "order-1")
		r.has(t, "traceparent", traceparent)
		r.has(t, "tracestate", "a=1")
		r.has(t, "Causation-Id", cause)
	}
}

func (s suite) concurrent(t *testing.T) {
	svc := s.service(t)
	shared := svc.Compose(headersOf("X-Tag", "shared"))
	before := shared.snapshot()
	var sends sync.WaitGroup
	for i := range senders {
		id := fmt.Sprint("order-", i)
		ctx := Context(t, id)
		sends.Add(1)
		go func() {
			defer sends.Done()
			if answer, err := shared.Send(ctx, id); err != nil || s.Answers && !slices.Equal(answer, []string{id}) {
				t.Errorf("%s: answered with %q, %v", id, answer, err)
			}
		}()
	}
	sends.Wait()
	for range senders {
		a := svc.Receive()
		equal(t, "the ID", correlation.FromContext(a.Context), a.Body)
		a.has(t, idHeader, a.Body)
		a.has(t, "X-Tag", "shared")
	}
	equal(t, "the shared headers", shared.snapshot(), before)
}

// contextOutlivesBuffers is for servers that reuse a request's memory, as fasthttp does.
func (s suite) contextOutlivesBuffers(t *testing.T) {
	svc := s.service(t, correlation.WithCausality(), correlation.WithBaggage("k"))
	deliver := func(digit string) result {
		return svc.deliver(t, idHeader, "order-"+digit, "Causation-Id", "cause-"+digit, "baggage", "k="+digit,
			"traceparent", strings.ReplaceAll(traceparent, "4", digit), "tracestate", "k="+digit)
	}
	first := deliver("4")
	for range 4 {
		deliver("5")
	}
	got := logged(t, first.Context)
	equal(t, "the first context, later", fmt.Sprint(got["correlation_id"], got["causation_id"], got["k"], got["trace_id"]), "order-4cause-44"+traceID)
	svc.send(t, first.Context).has(t, "tracestate", "k=4")
}

func (s suite) causality(t *testing.T) {
	t.Run("On", func(t *testing.T) {
		svc := s.service(t, correlation.WithCausality())
		r := svc.deliver(t)
		equal(t, "the first causation_id", r.log["causation_id"], "")
		seen := map[string]bool{"": true}
		for range 3 {
			cause := r.log["hop_id"]
			if seen[cause] {
				t.Errorf("hop_id %q is missing or repeated", cause)
			}
			seen[cause] = true
			r = svc.send(t, r.Context, "Causation-Id", "copied")
			r.has(t, "Causation-Id", cause)
			equal(t, "causation_id", r.log["causation_id"], cause)
		}
	})
	t.Run("Off", func(t *testing.T) {
		svc := s.service(t)
		r := svc.deliver(t, "Causation-Id", "abc")
		equal(t, "hop_id and causation_id", r.log["hop_id"]+r.log["causation_id"], "")
		svc.send(t, r.Context).has(t, "Causation-Id")
	})
}
