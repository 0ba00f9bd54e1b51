package correlationtest

import (
	"cmp"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/internal/logattr"
	"github.com/corrid/corrid/logctx"
)

// A Recorder collects the log records and outbound calls of one request. It is
// an [io.Writer] for any logger that writes JSON or logfmt, and an
// [http.RoundTripper] to put under httpmw.Transport. The zero Recorder is ready,
// and is safe for concurrent use.
type Recorder struct {
	Base       http.RoundTripper       // makes the calls; nil answers each with an empty 200
	Propagator *correlation.Propagator // names the ID's header; nil means the defaults
	IDKey      string                  // the ID's key in records; "" means correlation_id

	mu    sync.Mutex
	log   strings.Builder
	calls []recordedCall
}

type recordedCall struct {
	name string
	ids  []string
}

// Logger returns a logger that writes to r, at every level, through package logctx.
func (r *Recorder) Logger() *slog.Logger {
	json := slog.NewJSONHandler(r, &slog.HandlerOptions{Level: slog.LevelDebug})
	return slog.New(logctx.NewHandler(json, logctx.WithKey(r.IDKey)))
}

// Write records log output, in which each line is a record.
func (r *Recorder) Write(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.log.Write(p)
}

// RoundTrip records an outbound HTTP request.
func (r *Recorder) RoundTrip(req *http.Request) (*http.Response, error) {
	r.Sent(req.Method+" "+req.URL.Redacted(), correlation.HeaderCarrier(req.Header))
	if r.Base != nil {
		return r.Base.RoundTrip(req)
	}
	if req.Body != nil {
		req.Body.Close()
	}
	response := httptest.NewRecorder().Result()
	response.Request = req
	return response, nil
}

// Sent records any other outbound call or message, by its headers. The name is
// for the failure's text.
func (r *Recorder) Sent(name string, headers correlation.Carrier) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.calls = append(r.calls, recordedCall{name, slices.Clone(headers.Values(r.Propagator.IDHeader()))})
}

// Check fails tb for each record and call that does not have id, and if there
// were none at all. It then empties r for the next request.
func (r *Recorder) Check(tb testing.TB, id string) {
	tb.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	if id == "" || r.log.Len() == 0 && len(r.calls) == 0 {
		tb.Errorf("correlationtest: nothing to check: the ID is %q, with %d bytes of logs and %d calls", id, r.log.Len(), len(r.calls))
	}
	key := regexp.QuoteMeta(cmp.Or(r.IDKey, logattr.IDKey))
	hasID := regexp.MustCompile(`(^|["\s])` + key + `("\s*:\s*|=)"?` + regexp.QuoteMeta(id) + `("|\s|$)`)
	// The body of a loop over an iterator is a function of its own, which Helper does not cover.
	for _, line := range slices.Collect(strings.Lines(r.log.String())) {
		if line = strings.TrimSpace(line); line != "" && !hasID.MatchString(line) {
			tb.Errorf("correlationtest: a record lacks the ID %s: %s", id, line)
		}
	}
	for _, call := range r.calls {
		if !slices.Equal(call.ids, []string{id}) {
			tb.Errorf("correlationtest: %s was sent with the IDs %q, want only %s", call.name, call.ids, id)
		}
	}
	r.log.Reset()
	r.calls = nil
}
