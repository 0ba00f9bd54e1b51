package adapters_test

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/httpmw"
	"github.com/corrid/corrid/internal/hoptest"
)

// These tests ask "which request is this?" of requests that are served in another's context.

func withOptions(t *testing.T, opts ...correlation.Option) httpmw.SharedOption {
	t.Helper()
	p, err := correlation.New(append(opts, correlation.WithCausality())...)
	if err != nil {
		t.Fatal(err)
	}
	return httpmw.WithPropagator(p)
}

// inProcess serves a request in ctx, which brings id unless that is "", and returns its body.
func inProcess(ctx context.Context, h http.Handler, target, id string) string {
	w, r := httptest.NewRecorder(), httptest.NewRequestWithContext(ctx, http.MethodGet, target, nil)
	if id != "" {
		r.Header.Set(idHeader, id)
	}
	h.ServeHTTP(w, r)
	return w.Body.String()
}

// inMemory is a client's transport that calls a handler.
type inMemory struct{ http.Handler }

func (m inMemory) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	m.ServeHTTP(w, r)
	return w.Result(), nil
}

// batch serves one sub-request for each request that has the header Batch.
func batch(stack stack, sub func(ctx context.Context, h http.Handler) string, opts ...httpmw.Option) (h http.Handler) {
	h = stack(func(w http.ResponseWriter, r *http.Request) {
		if writeID(w, r); r.Header["Batch"] != nil {
			fmt.Fprint(w, " ", sub(r.Context(), h))
		}
	}, opts...)
	return h
}

func TestASubRequestIsARequestOfItsOwn(t *testing.T) {
	eachStack(t, func(t *testing.T, stack stack) {
		for _, tc := range []struct{ target, brings, want string }{
			{"/?item=1", "", "parent"},
			{"/?item=1", "own", "own"},
			{"/", "", "parent"}, // just like its parent
			{"/", "own", "own"},
		} {
			records := hoptest.New()
			h := batch(stack, func(ctx context.Context, h http.Handler) string { return inProcess(ctx, h, tc.target, tc.brings) }, withOptions(t, records.Option()))
			got := get(t, serve(t, h), http.Header{idHeader: {"parent"}, "Batch": {"1"}})
			if got.check(t, 200, "parent"); got.body != "parent "+tc.want {
				t.Errorf("%+v: the IDs are %q", tc, got.body)
			}
			child, parent := records.Expect(t, "correlation_id", tc.want), records.Expect(t, "correlation_id", "parent")
			if child["hop_id"] == parent["hop_id"] || (child["causation_id"] == parent["hop_id"]) != (tc.brings == "") {
				t.Errorf("%+v: the child is %v, and its parent %v", tc, child, parent)
			}
			records.ExpectNone(t)
		}
	})
}

func TestAnInMemoryClientsRequestIsAHopOfItsOwn(t *testing.T) {
	eachStack(t, func(t *testing.T, stack stack) {
		records := hoptest.New()
		shared := withOptions(t, records.Option())
		other := stack(writeID, shared) // another service, with the same route
		h := batch(stack, func(ctx context.Context, _ http.Handler) string {
			r, _ := http.NewRequestWithContext(ctx, http.MethodGet, "/", nil)
			response, _ := httpmw.Transport(inMemory{other}, shared).RoundTrip(r)
			defer response.Body.Close()
			id, _ := io.ReadAll(response.Body)
			return string(id)
		}, shared)
		if got := get(t, serve(t, h), http.Header{idHeader: {"A"}, "Batch": {"1"}}); got.body != "A A" {
			t.Errorf("the IDs are %q", got.body)
		}
		callee := records.Expect(t, "hop_kind", "server")
		records.Expect(t, "hop_kind", "client", "hop_id", callee["causation_id"])
		records.Expect(t, "hop_kind", "server", "hop_id", callee["causation_id"])
		records.ExpectNone(t)
	})
}

func TestOneMiddlewareAppliedTwiceGivesOneRecord(t *testing.T) {
	records := hoptest.New()
	middleware := httpmw.Middleware(withOptions(t, records.Option()))
	got := get(t, serve(t, middleware(middleware(http.HandlerFunc(writeID)))), nil)
	got.check(t, 200, got.body)
	records.Expect(t, "correlation_id", got.body)
	records.ExpectNone(t)
}

func TestAMiddlewareThatStartsAfterAnOuterTimeoutKeepsTheID(t *testing.T) {
	eachStack(t, func(t *testing.T, stack stack) {
		records, answered, inside := hoptest.New(), make(chan struct{}), make(chan string)
		shared := withOptions(t, records.Option())
		inner := stack(func(_ http.ResponseWriter, r *http.Request) { inside <- correlation.FromContext(r.Context()) }, shared)
		slow := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			<-answered
			inner.ServeHTTP(w, r)
		})
		got := get(t, serve(t, httpmw.Handler(http.TimeoutHandler(slow, time.Millisecond, ""), shared)), nil)
		records.Expect(t, "status", "503")
		close(answered)
		got.check(t, http.StatusServiceUnavailable, <-inside)
	})
}

func TestNoRequestTakesAnEndedOnesID(t *testing.T) {
	eachStack(t, func(t *testing.T, stack stack) {
		var last atomic.Pointer[context.Context] // of some request that has ended
		var seen sync.Map
		var records atomic.Int64
		shared := withOptions(t, correlation.WithHopLog(slog.New(slog.NewJSONHandler(io.Discard, nil))),
			correlation.WithHopFilter(func(correlation.HopSummary) bool { records.Add(1); return true }))
		type keep struct{}
		var h http.Handler
		h = stack(func(w http.ResponseWriter, r *http.Request) {
			id := correlation.FromContext(r.Context())
			if writeID(w, r); r.URL.RawQuery != "" {
				return
			}
			if _, taken := seen.LoadOrStore(id, true); taken {
				t.Errorf("two requests have the ID %s", id)
			}
			if sub := inProcess(r.Context(), h, "/?sub", ""); sub != id {
				t.Errorf("a sub-request of %s has the ID %s", id, sub)
			}
			*r.Context().Value(keep{}).(*context.Context) = r.Context()
		}, shared)

		const clients, each = 8, 100
		var running sync.WaitGroup
		for range clients {
			running.Add(1)
			go func() {
				defer running.Done()
				for i := range each {
					from, kept := context.Background(), new(context.Context)
					if ended := last.Load(); ended != nil && i%10 != 0 { // a new chain now and then
						from = *ended
					}
					inProcess(context.WithValue(from, keep{}, kept), h, "/", "")
					last.Store(kept)
				}
			}()
		}
		if running.Wait(); records.Load() != 2*clients*each {
			t.Errorf("%d requests left %d records", 2*clients*each, records.Load())
		}
	})
}

func TestAnInMemoryServerCallsOnWithTheSamePath(t *testing.T) {
	records := hoptest.New()
	shared, backend := withOptions(t, records.Option()), serve(t, httpmw.Handler(http.HandlerFunc(writeID)))
	call := func(ctx context.Context, base http.RoundTripper) string {
		r, _ := http.NewRequestWithContext(ctx, http.MethodGet, backend.URL+"/", nil)
		response, err := httpmw.Transport(base, shared).RoundTrip(r)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		id, _ := io.ReadAll(response.Body)
		return string(id)
	}
	gateway := plainStack(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, call(r.Context(), nil)) }, shared)
	ctx, _ := correlation.WithID(t.Context(), "A")
	if got := call(ctx, inMemory{gateway}); got != "A" {
		t.Errorf("the backend had the ID %q", got)
	}
	records.Expect(t, "hop_kind", "client")
	records.Expect(t, "hop_kind", "server")
}
