package adapters_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/corrid/corrid/httpmw"
	"github.com/corrid/corrid/internal/hoptest"
)

// These endings need a set-up of their own. The others are in the table of test/outcomes.

func TestADownloadThatTheClientStopsIsNoError(t *testing.T) {
	name := filepath.Join(t.TempDir(), "large")
	if err := os.WriteFile(name, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(name, 64<<20); err != nil {
		t.Fatal(err)
	}
	records := hoptest.New()
	h := plainStack(func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, name) }, withOptions(t, records.Option()))
	// sendfile can fail before net/http cancels the context. Here it always does.
	server := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h.ServeHTTP(w, r.WithContext(context.WithoutCancel(r.Context())))
	}))
	response, err := server.Client().Get(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	_, _ = io.CopyN(io.Discard, response.Body, 1<<20)
	response.Body.Close()
	records.Expect(t, "level", "INFO", "msg", "request canceled", "status", "200")
}

func TestAnUploadsClientLeavesAfterTheReadTimeout(t *testing.T) {
	records := hoptest.New()
	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	h := plainStack(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		time.Sleep(20 * time.Millisecond)
		hangUp()
		<-r.Context().Done()
	}, withOptions(t, records.Option()))
	// Only the middleware is told of the timeout, or a busy machine could not send the request within it.
	server := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), http.ServerContextKey, &http.Server{ReadTimeout: time.Millisecond})))
	}))
	r, _ := http.NewRequestWithContext(ctx, http.MethodPost, server.URL, strings.NewReader("the upload"))
	if response, err := server.Client().Do(r); err == nil {
		response.Body.Close()
		t.Errorf("the client saw %s", response.Status)
	}
	records.Expect(t, "msg", "request canceled", "status", "499")
}

// holding is a writer that keeps the header back until it is flushed, as one that compresses does.
type holding struct {
	http.ResponseWriter
	status int
}

func (h *holding) Unwrap() http.ResponseWriter { return h.ResponseWriter }
func (h *holding) WriteHeader(status int)      { h.status = status }

func (h *holding) Flush() {
	if h.status != 0 {
		h.ResponseWriter.WriteHeader(h.status)
		h.status = 0
	}
}

func TestAWriteDeadlineThatWasLiftedFurtherOutChangesNoAnswer(t *testing.T) {
	records := hoptest.New()
	h := plainStack(func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(2 * time.Millisecond)
		w.WriteHeader(http.StatusNotFound)
	}, fresh(t, records.Option()))
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).SetWriteDeadline(time.Time{})
		held := &holding{ResponseWriter: w}
		defer held.Flush()
		h.ServeHTTP(held, r)
	}))
	server.Config.WriteTimeout = time.Millisecond
	server.Start()
	defer server.Close()
	get(t, server, nil).check(t, http.StatusNotFound, "fresh")
	records.Expect(t, "level", "INFO", "status", "404")
}

// A reverse proxy does this when its backend refuses an upload. The race detector is the judge.
func TestARefusalWhileALimitedBodyIsBeingRead(t *testing.T) {
	server := serve(t, plainStack(func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, io.NopCloser(strings.NewReader("the upload")), 100)
		read := make(chan struct{})
		go func() {
			defer close(read)
			_, _ = io.Copy(io.Discard, r.Body)
		}()
		w.WriteHeader(http.StatusUnauthorized)
		<-read
	}, fresh(t)))
	send(t, server, http.MethodPost, "/", nil, nil).check(t, http.StatusUnauthorized, "fresh")
}

func recoverPassword(http.ResponseWriter, *http.Request) { panic(errOops) }

func TestAHandlersNameIsNoSignOfAMiddlewareThatAnswersPanics(t *testing.T) {
	records := hoptest.New()
	defer func() {
		_ = recover()
		records.Expect(t, "panic", "oops", "status", "")
	}()
	httpmw.Handler(http.HandlerFunc(recoverPassword), withOptions(t, records.Option())).
		ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/", nil))
}
