package conformance_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"log/slog"
	"slices"
	"strings"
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

type suite struct {
	traits
	open opener
}

// A service sends to itself, so that what one request brings in can be seen
// going out with the next.
type service struct {
	traits
	link

	mu     sync.Mutex
	events []correlation.Event
}

func unchanged(ctx context.Context) context.Context { return ctx }

func (s suite) service(t *testing.T, opts ...correlation.Option) *service {
	return s.serviceOn(t, unchanged, opts...)
}

func (s suite) serviceOn(t *testing.T, base decorator, opts ...correlation.Option) *service {
	svc := &service{traits: s.traits}
	observer := correlation.WithObserver(func(_ context.Context, e correlation.Event) {
		svc.mu.Lock()
		defer svc.mu.Unlock()
		svc.events = append(svc.events, e)
	})
	svc.link = s.open(t, propagator(t, append(opts, observer)...), base)
	return svc
}

// A result is one arrival, with what corrid made of it.
type result struct {
	arrival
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
	m, body := s.compose(headersOf(pairs...)), rand.Text()
	before := m.own()
	answer, err := m.send(ctx, body)
	if err != nil {
		t.Fatalf("the send failed: %v", err)
	}
	r := result{arrival: s.receive()}
	if r.body != body {
		t.Fatalf("received the body %q, want %q", r.body, body)
	}
	r.id, r.log = correlation.FromContext(r.ctx), logged(t, r.ctx)
	s.mu.Lock()
	r.events, s.events = s.events, nil
	s.mu.Unlock()

	equal(t, "the caller's headers after the send", m.own(), before)
	equal(t, "the logged ID", r.log["correlation_id"], r.id)
	if s.answers && !slices.Equal(answer, []string{r.id}) {
		t.Errorf("the answer has the IDs %.80q, want only %q", answer, r.id)
	}
	return r
}

// has checks every value that the header arrived with.
func (a arrival) has(t *testing.T, name string, want ...string) {
	t.Helper()
	if got := a.headers.values(name); !slices.Equal(got, want) {
		t.Errorf("%s arrived as %.200q, want %.200q", name, got, want)
	}
}

// only returns the header's one value.
func (a arrival) only(t *testing.T, name string) string {
	t.Helper()
	values := a.headers.values(name)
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

type header struct{ name, value string }

type headers []header

func headersOf(pairs ...string) (list headers) {
	for pair := range slices.Chunk(pairs, 2) {
		list = append(list, header{pair[0], pair[1]})
	}
	return list
}

func headersFrom(m map[string][]string) (list headers) {
	for name, values := range m {
		for _, value := range values {
			list = append(list, header{name, value})
		}
	}
	return list
}

func (list headers) values(name string) (values []string) {
	for _, h := range list {
		if strings.EqualFold(h.name, name) {
			values = append(values, h.value)
		}
	}
	return values
}

// joined is for transports whose keys have one value.
func (list headers) joined() map[string]string {
	m := map[string]string{}
	for _, h := range list {
		m[h.name] = strings.Join(list.values(h.name), ",")
	}
	return m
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

func withID(t *testing.T, id string) context.Context {
	ctx, err := correlation.WithID(t.Context(), id)
	check(t, err)
	return ctx
}

func next[T any](t *testing.T, arrivals <-chan T) (a T) {
	select {
	case a = <-arrivals:
	case <-time.After(patience):
		t.Fatal("nothing arrived")
	}
	return a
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
