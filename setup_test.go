package corrid_test

import (
	"context"
	"io"
	"log"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/corrid/corrid"
	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/httpmw"
	"github.com/corrid/corrid/internal/hoptest"
)

func setUp(t *testing.T, opts ...correlation.Option) hoptest.Log {
	t.Helper()
	records := hoptest.New()
	if err := corrid.Setup(slog.NewJSONHandler(records, nil), opts...); err != nil {
		t.Fatal(err)
	}
	return records
}

// echoServer answers with the ID that it gave the request.
func echoServer(t *testing.T) string {
	server := httptest.NewServer(httpmw.Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, correlation.FromContext(r.Context()))
	})))
	t.Cleanup(server.Close)
	return server.URL
}

func call(t *testing.T, client *http.Client, url, id string) (body string, header http.Header) {
	ctx, _ := correlation.WithID(t.Context(), id)
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	response, err := client.Do(request)
	if err != nil {
		t.Error(err)
		return "", nil
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return string(text), response.Header
}

func TestAdaptersThatWereMadeEarlierFollowSetup(t *testing.T) {
	hoptest.UndoSetup(t)
	url, client := echoServer(t), &http.Client{Transport: httpmw.Transport(nil)}
	call(t, client, url, "before")

	records := setUp(t, correlation.WithHeader("X-Order"))
	if got, header := call(t, client, url, "after"); got != "after" || header.Get("X-Order") != "after" || header.Get("Correlation-Id") != "" {
		t.Errorf("the server had the ID %q, and answered with %v", got, header)
	}
	records.Expect(t, "hop_kind", "server", "correlation_id", "after")
	records.Expect(t, "hop_kind", "client", "correlation_id", "after")
	_ = correlation.Run(t.Context(), "nightly", func(context.Context) error { return nil })
	if job := records.Expect(t, "hop_kind", "job"); job["hop_id"] == "" {
		t.Errorf("the job has no hop: %v", job)
	}
}

func TestSetupWrapsNothingTwice(t *testing.T) {
	hoptest.UndoSetup(t)
	records, defaultTransport := setUp(t), http.DefaultTransport
	wrapped := http.DefaultClient.Transport
	for _, h := range []slog.Handler{nil, slog.Default().Handler()} {
		if err := corrid.Setup(h); err != nil {
			t.Fatal(err)
		}
	}
	if http.DefaultClient.Transport != wrapped || http.DefaultTransport != defaultTransport {
		t.Error("a transport was replaced")
	}
	call(t, http.DefaultClient, echoServer(t), "once")
	records.Expect(t, "hop_kind", "server", "correlation_id", "once") // which checks that no key is repeated
	records.Expect(t, "hop_kind", "client", "correlation_id", "once")
	records.ExpectNone(t)
}

func TestSetupWithNoHandlerKeepsWhatIsBound(t *testing.T) {
	hoptest.UndoSetup(t)
	records := hoptest.New()
	slog.SetDefault(slog.New(slog.NewJSONHandler(records, nil)).With("service", "orders"))
	if err := corrid.Setup(nil); err != nil {
		t.Fatal(err)
	}
	ctx, _ := correlation.WithID(t.Context(), "A")
	slog.InfoContext(ctx, "hello")
	records.Expect(t, "service", "orders", "correlation_id", "A")
	log.Print("plain")
	records.Expect(t, "service", "orders", "msg", "plain")
}

func TestAWrongOptionChangesNothing(t *testing.T) {
	hoptest.UndoSetup(t)
	logger, p := slog.Default(), correlation.Default()
	err := corrid.Setup(slog.NewJSONHandler(io.Discard, nil), correlation.WithHeader("no spaces"))
	if err == nil || !strings.Contains(err.Error(), "WithHeader") {
		t.Errorf("the error is %v", err)
	}
	if slog.Default() != logger || correlation.Default() != p || http.DefaultClient.Transport != nil {
		t.Error("Setup changed something")
	}
}

func TestSetupWhileRequestsRun(t *testing.T) {
	hoptest.UndoSetup(t)
	again := func() {
		if err := corrid.Setup(slog.NewJSONHandler(io.Discard, nil)); err != nil {
			t.Error(err)
		}
	}
	again()
	url := echoServer(t)
	var running sync.WaitGroup
	for _, id := range []string{"A", "B", "C", "D"} {
		running.Add(1)
		go func() {
			defer running.Done()
			for range 50 {
				if got, _ := call(t, http.DefaultClient, url, id); got != id {
					t.Errorf("the request %s had the ID %q", id, got)
				}
				again()
			}
		}()
	}
	running.Wait()
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestTheDefaultTransportIsReadAtTheTimeOfTheCall(t *testing.T) {
	hoptest.UndoSetup(t)
	records, original, passed := setUp(t), http.DefaultTransport, 0
	defer func() { http.DefaultTransport = original }()
	url := echoServer(t)
	for name, replace := range map[string]func() http.RoundTripper{
		"a mock": func() http.RoundTripper { return original },
		"corrid": func() http.RoundTripper { return httpmw.Transport(nil) }, // which must not call itself for ever
	} {
		http.DefaultTransport, passed = original, 0
		base := replace()
		http.DefaultTransport = roundTripper(func(r *http.Request) (*http.Response, error) {
			passed++
			return base.RoundTrip(r)
		})
		if got, _ := call(t, http.DefaultClient, url, "A"); got != "A" || passed == 0 {
			t.Errorf("%s: the ID is %q, and the new default transport had %d calls", name, got, passed)
		}
		records.Expect(t, "hop_kind", "server")
		records.Expect(t, "hop_kind", "client")
		records.ExpectNone(t)
	}
}
