package adapters_test

import (
	"bytes"
	"context"
	"io"
	"mime/multipart"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"go.opentelemetry.io/otel/trace"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/httpmw"
)

func TestARequestGetsOneIDAndOneEvent(t *testing.T) {
	eachStack(t, func(t *testing.T, stack stack) {
		var events atomic.Int32
		count := correlation.WithObserver(func(_ context.Context, e correlation.Event) {
			if e.Kind != correlation.EventRejected {
				events.Add(1)
			}
		})
		server := serve(t, stack(writeID, fresh(t, count)))
		for _, tc := range []struct {
			header http.Header
			want   string
		}{
			{nil, "fresh"},
			{http.Header{"correlation-id": {"first, second", "third"}}, "first"},
			{http.Header{idHeader: {"not valid", "second"}}, "fresh"},
			{http.Header{"Traceparent": {traceparent}}, traceID},
			{http.Header{"Traceparent": {traceparent, traceparent}}, "fresh"},
		} {
			got := get(t, server, tc.header)
			got.check(t, 200, tc.want)
			if n := events.Swap(0); got.body != tc.want || n != 1 {
				t.Errorf("with %v the handler saw %q after %d events, want %q after 1", tc.header, got.body, n, tc.want)
			}
		}
	})
}

func TestTwoMiddlewaresUseOnlyTheirOwnHeader(t *testing.T) {
	eachStack(t, func(t *testing.T, stack stack) {
		a := serve(t, stack(writeID, fresh(t, correlation.WithHeader("X-A-ID"))))
		b := serve(t, stack(writeID, fresh(t, correlation.WithHeader("X-B-ID"))))
		sent := http.Header{"X-A-Id": {"a"}, idHeader: {"default"}}
		if got := get(t, a, sent); got.body != "a" || got.header.Get("X-A-ID") != "a" || got.header.Get(idHeader) != "" {
			t.Errorf("the first answered %+v", got)
		}
		if got := get(t, b, sent); got.body != "fresh" || got.header.Get("X-B-ID") != "fresh" || got.header.Get("X-A-ID") != "" {
			t.Errorf("the second answered %+v", got)
		}
	})
}

func withSpan(ctx context.Context) context.Context {
	parsed, _ := trace.TraceIDFromHex(traceID)
	return trace.ContextWithSpanContext(ctx, trace.NewSpanContext(trace.SpanContextConfig{TraceID: parsed, SpanID: trace.SpanID{1}}))
}

// tracing stands for a tracer's middleware, which starts a span in the trace traceID.
func tracing(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next.ServeHTTP(w, r.WithContext(withSpan(r.Context())))
	})
}

func TestAnOuterSpanGivesTheID(t *testing.T) {
	eachStack(t, func(t *testing.T, stack stack) {
		get(t, serve(t, tracing(stack(writeID))), nil).check(t, 200, traceID)
	})
}

func TestAServersContextLendsNothing(t *testing.T) {
	eachStack(t, func(t *testing.T, stack stack) {
		serveFrom := func(lend func(*http.Server)) {
			server := httptest.NewUnstartedServer(stack(writeID, fresh(t)))
			lend(server.Config)
			server.Start()
			defer server.Close()
			get(t, server, nil).check(t, 200, "fresh")
			get(t, server, http.Header{idHeader: {"own"}}).check(t, 200, "own")
		}
		// The hardest case: the context of another request, which is still being served.
		lender := tracing(plainStack(func(_ http.ResponseWriter, r *http.Request) {
			ctx := r.Context()
			serveFrom(func(s *http.Server) { s.BaseContext = func(net.Listener) context.Context { return ctx } })
		}))
		lender.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/", nil))

		serveFrom(func(s *http.Server) {
			s.ConnContext = func(ctx context.Context, _ net.Conn) context.Context {
				return correlation.Start(withSpan(ctx))
			}
		})
	})
}

func TestOuterMiddlewareSeesThePattern(t *testing.T) {
	r := httptest.NewRequest(http.MethodGet, "/", nil)
	if wrapped(plainStack)(writeID).ServeHTTP(httptest.NewRecorder(), r); r.Pattern != "GET /{$}" {
		t.Errorf("the pattern is %q", r.Pattern)
	}
}

func TestOuterMiddlewareSeesPathValues(t *testing.T) {
	mux := http.NewServeMux()
	mux.HandleFunc("/orders/{id}/{rest...}", writeID)
	r := httptest.NewRequest(http.MethodGet, "/orders/7/a/b", nil)
	if httpmw.Handler(mux).ServeHTTP(httptest.NewRecorder(), r); r.PathValue("id") != "7" || r.PathValue("rest") != "a/b" {
		t.Errorf("the values are %q and %q", r.PathValue("id"), r.PathValue("rest"))
	}
}

func TestABodyThatIsTooLargeClosesTheConnection(t *testing.T) {
	for _, status := range []int{http.StatusRequestEntityTooLarge, http.StatusBadRequest} {
		server := serve(t, plainStack(func(w http.ResponseWriter, r *http.Request) {
			r.Body = http.MaxBytesReader(w, r.Body, 10)
			if _, err := io.ReadAll(r.Body); err != nil {
				w.WriteHeader(status)
			}
		}))
		for size, want := range map[int]bool{10: false, 100: true} {
			response, err := server.Client().Post(server.URL, "", bytes.NewReader(make([]byte, size)))
			if err != nil {
				t.Fatal(err)
			}
			if response.Body.Close(); response.Close != want {
				t.Errorf("after %d bytes and a %d, the connection is closed: %v", size, response.StatusCode, response.Close)
			}
		}
	}
}

func TestASpanInTheBaseContextIsNotTheRequests(t *testing.T) {
	eachStack(t, func(t *testing.T, stack stack) {
		server := httptest.NewUnstartedServer(stack(writeID, fresh(t)))
		server.Config.BaseContext = func(net.Listener) context.Context { return withSpan(context.Background()) }
		server.Start()
		defer server.Close()
		get(t, server, nil).check(t, 200, "fresh")
	})
}

func TestAnUploadsTemporaryFilesAreRemoved(t *testing.T) {
	eachStack(t, func(t *testing.T, stack stack) {
		dir := t.TempDir()
		t.Setenv("TMPDIR", dir)
		var spilled atomic.Int32
		server := serve(t, stack(func(_ http.ResponseWriter, r *http.Request) {
			if err := r.ParseMultipartForm(1); err != nil {
				t.Error(err)
			}
			files, _ := os.ReadDir(dir)
			spilled.Store(int32(len(files)))
		}))

		var body bytes.Buffer
		form := multipart.NewWriter(&body)
		file, _ := form.CreateFormFile("file", "big")
		_, _ = file.Write([]byte(strings.Repeat("x", 4096)))
		form.Close()
		send(t, server, http.MethodPost, "/", http.Header{"Content-Type": {form.FormDataContentType()}}, &body)

		server.Close() // waits for the request to be cleaned up
		if left, _ := os.ReadDir(dir); spilled.Load() != 1 || len(left) != 0 {
			t.Errorf("%d files were spilled and %d are left", spilled.Load(), len(left))
		}
	})
}

func TestRequiredID(t *testing.T) {
	eachStack(t, func(t *testing.T, stack stack) {
		exempt := func(r *http.Request) bool { return r.Method == http.MethodPost }
		server := serve(t, tracing(stack(writeID, httpmw.WithRequiredID(exempt))))
		for _, header := range []http.Header{nil, {idHeader: {"not valid"}}} {
			got := get(t, server, header)
			if got.check(t, 400, traceID); !strings.Contains(got.body, "needs a valid Correlation-Id header") {
				t.Errorf("the refusal says %q", got.body)
			}
		}
		get(t, server, http.Header{idHeader: {"A"}}).check(t, 200, "A")
		get(t, server, http.Header{"Traceparent": {traceparent}}).check(t, 200, traceID)
		send(t, server, http.MethodPost, "/", nil, nil).check(t, 200, traceID)
	})
}
