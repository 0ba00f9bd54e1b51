package correlationtest

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/oklog/ulid/v2"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/logctx"
)

const (
	idHeader    = "Correlation-Id"
	traceID     = "4bf92f3577b34da6a3ce929d0e0e4736"
	parentID    = "00f067aa0ba902b7"
	traceparent = "00-" + traceID + "-" + parentID + "-01"
	otherParent = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"

	patience = time.Minute
)

type suite struct{ Transport }

// A service sends to itself, so that what one request brings in can be seen
// going out with the next.
type service struct {
	Transport
	Link

	mu     sync.Mutex
	events []correlation.Event
}

func unchanged(ctx context.Context) context.Context { return ctx }

func (s suite) service(t *testing.T, opts ...correlation.Option) *service {
	return s.serviceOn(t, unchanged, opts...)
}

func (s suite) serviceOn(t *testing.T, base func(context.Context) context.Context, opts ...correlation.Option) *service {
	svc := &service{Transport: s.Transport}
	observer := correlation.WithObserver(func(_ context.Context, e correlation.Event) {
		svc.mu.Lock()
		defer svc.mu.Unlock()
		svc.events = append(svc.events, e)
	})
	svc.Link = s.Open(t, propagator(t, append(opts, observer)...), base)
	return svc
}

// A result is one arrival, with what corrid made of it.
type result struct {
	Arrival
	id     string
	log    map[string]string // a record logged in the handler's context
	events []correlation.Event
}

// deliver sends the given names and values from a sender that has no ID.
func (s *service) deliver(t *testing.T, pairs ...string) result {
	t.Helper()
	return s.send(t, t.Context(), pairs...)
}

// send sends from ctx, with the given names and values as the caller's own
// headers, and checks what must hold for every message.
func (s *service) send(t *testing.T, ctx context.Context, pairs ...string) result {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	m, body := s.Compose(headersOf(pairs...)), rand.Text()
	before := m.snapshot()
	answer, err := m.Send(ctx, body)
	if err != nil {
		t.Fatalf("the send failed: %v", err)
	}
	r := result{Arrival: s.Receive()}
	if r.Body != body {
		t.Fatalf("received the body %q, want %q", r.Body, body)
	}
	r.id, r.log = correlation.FromContext(r.Context), logged(t, r.Context)
	s.mu.Lock()
	r.events, s.events = s.events, nil
	s.mu.Unlock()

	equal(t, "the caller's headers after the send", m.snapshot(), before)
	equal(t, "the logged ID", r.log["correlation_id"], r.id)
	if s.Answers && !slices.Equal(answer, []string{r.id}) {
		t.Errorf("the answer has the IDs %.80q, want only %q", answer, r.id)
	}
	return r
}

// has checks every value that the header arrived with.
func (a Arrival) has(t *testing.T, name string, want ...string) {
	t.Helper()
	if got := a.Headers.Values(name); !slices.Equal(got, want) {
		t.Errorf("%s arrived as %.200q, want %.200q", name, got, want)
	}
}

// only returns the header's one value.
func (a Arrival) only(t *testing.T, name string) string {
	t.Helper()
	values := a.Headers.Values(name)
	if len(values) != 1 {
		t.Fatalf("%s arrived as %.200q, want one value", name, values)
	}
	return values[0]
}

func (r result) wasMinted(t *testing.T) {
	t.Helper()
	if _, err := ulid.ParseStrict(r.id); err != nil {
		t.Errorf("the ID %.80q is not a ULID: %v", r.id, err)
	}
	r.told(t, correlation.EventMinted, "")
}

// told checks that the observer had exactly one event of the kind, with the reason.
func (r result) told(t *testing.T, kind correlation.EventKind, reason correlation.Reason) {
	t.Helper()
	found := slices.DeleteFunc(slices.Clone(r.events), func(e correlation.Event) bool { return e.Kind != kind })
	if len(found) != 1 || found[0].Reason != reason {
		t.Errorf("the observer had %+v, want one %q event with the reason %q", r.events, kind, reason)
	}
}

func (m Message) snapshot() string {
	if m.Snapshot == nil {
		return ""
	}
	return m.Snapshot()
}

// refuses reports whether the transport cannot deliver one of values.
func (s suite) refuses(values ...string) bool {
	return s.Refuses != nil && slices.ContainsFunc(values, s.Refuses)
}

func headersOf(pairs ...string) (list Headers) {
	for pair := range slices.Chunk(pairs, 2) {
		list = append(list, Header{pair[0], pair[1]})
	}
	return list
}

func logged(t *testing.T, ctx context.Context) (record map[string]string) {
	var out bytes.Buffer
	slog.New(logctx.NewHandler(slog.NewJSONHandler(&out, nil))).InfoContext(ctx, "handled")
	check(t, json.Unmarshal(out.Bytes(), &record))
	return record
}

func propagator(t *testing.T, opts ...correlation.Option) *correlation.Propagator {
	p, err := correlation.New(opts...)
	check(t, err)
	return p
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal(t *testing.T, what, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %.200q, want %.200q", what, got, want)
	}
}
