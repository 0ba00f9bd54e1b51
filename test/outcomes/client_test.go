package outcomes_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/httpmw"
)

func TestACallsRecordSaysWhatTheCallerSaw(t *testing.T) {
	errSibling := errors.New("the sibling's failure")
	hangs := func(_ http.ResponseWriter, r *http.Request, _ func()) { <-r.Context().Done() }
	begins := func(w http.ResponseWriter) {
		_, _ = io.WriteString(w, "the start")
		w.(http.Flusher).Flush()
	}
	for name, tc := range map[string]struct {
		serve        func(w http.ResponseWriter, r *http.Request, cancel func())
		timeout      time.Duration // the client's
		afterHeader  func(response *http.Response, cancel func())
		fails        bool
		want, second fields
		cause        string
	}{
		"200": {
			serve: func(w http.ResponseWriter, _ *http.Request, _ func()) { begins(w) },
			want:  fields{"level": "INFO", "status": "200", "hop_kind": "client", "operation": "GET /orders/7"},
		},
		"503": {
			serve: func(w http.ResponseWriter, _ *http.Request, _ func()) { w.WriteHeader(http.StatusServiceUnavailable) },
			want:  fields{"level": "ERROR", "status": "503"},
		},
		"no answer": {
			serve: func(http.ResponseWriter, *http.Request, func()) { panic(http.ErrAbortHandler) },
			fails: true, want: fields{"level": "ERROR", "status": ""}, cause: "EOF",
		},
		"the client's Timeout": {serve: hangs, timeout: 5 * time.Millisecond, fails: true, want: fields{"level": "ERROR", "status": ""}, cause: "timeout"},
		"a sibling failed": {
			serve: func(w http.ResponseWriter, r *http.Request, cancel func()) { cancel(); hangs(w, r, nil) },
			fails: true, want: fields{"level": "INFO", "msg": "call canceled", "error": "context canceled"},
		},
		"the body is cut off": {
			serve: func(w http.ResponseWriter, _ *http.Request, _ func()) { begins(w); panic(http.ErrAbortHandler) },
			fails: true, want: fields{"level": "INFO", "status": "200"}, second: fields{"level": "ERROR", "hop_kind": "", "operation": "GET /orders/7"}, cause: "unexpected EOF",
		},
		"the caller cancels during the body": {
			serve:       func(w http.ResponseWriter, r *http.Request, _ func()) { begins(w); hangs(w, r, nil) },
			afterHeader: func(_ *http.Response, cancel func()) { cancel() },
			fails:       true, want: fields{"level": "INFO", "status": "200"},
		},
		"the caller closes the body": {
			serve:       func(w http.ResponseWriter, r *http.Request, _ func()) { begins(w); hangs(w, r, nil) },
			afterHeader: func(response *http.Response, _ func()) { response.Body.Close() },
			fails:       true, want: fields{"level": "INFO", "status": "200"},
		},
		"an event stream": {
			serve: func(w http.ResponseWriter, _ *http.Request, _ func()) {
				w.Header().Set("Content-Type", "text/event-stream")
				begins(w)
			},
			want: fields{"stream": "true"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			for range 10 { // which of a Timeout's two errors comes first is a race
				records := newRecords(t)
				ctx, cancelCause := context.WithCancelCause(records.propagator.Start(t.Context()))
				cancel := func() { cancelCause(errSibling) }
				server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { tc.serve(w, r, cancel) }))
				client := &http.Client{Timeout: tc.timeout, Transport: httpmw.Transport(server.Client().Transport, httpmw.WithPropagator(records.propagator))}

				request, _ := http.NewRequestWithContext(ctx, http.MethodGet, server.URL+"/orders/7?token=secret", nil)
				response, err := client.Do(request)
				if err == nil {
					if tc.afterHeader != nil {
						tc.afterHeader(response, cancel)
					}
					_, err = io.Copy(io.Discard, response.Body)
					response.Body.Close()
				}
				if (err != nil) != tc.fails {
					t.Errorf("the caller got the error %v", err)
				}
				got := records.expect(t, correlation.FromContext(ctx), tc.want)
				if tc.second != nil {
					got = records.expect(t, correlation.FromContext(ctx), tc.second)
				}
				if !strings.Contains(got["error"], tc.cause) {
					t.Errorf("want the cause %q in %v", tc.cause, got)
				}
				cancel()
				server.Close()
			}
		})
	}
}
