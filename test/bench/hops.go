package main

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"io"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"testing"
	"time"

	"github.com/oklog/ulid/v2"
	"github.com/sirupsen/logrus"
	labkit "gitlab.com/gitlab-org/labkit/correlation"
	labkitlog "gitlab.com/gitlab-org/labkit/log"

	"github.com/corrid/corrid"
	"github.com/corrid/corrid/httpmw"
	"github.com/corrid/corrid/internal/hoptest"
)

func init() {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
	readme := func(b *testing.B) {
		hoptest.UndoSetup(b)
		if err := corrid.Setup(slog.NewJSONHandler(io.Discard, nil)); err != nil {
			b.Fatal(err)
		}
		serveRequests(httpmw.Handler(mux), "")(b)
	}

	labkitLogger := logrus.New()
	labkitLogger.Out, labkitLogger.Formatter = io.Discard, new(logrus.JSONFormatter)
	theirs := labkit.InjectCorrelationID(labkitlog.AccessLogger(mux, labkitlog.WithAccessLogger(labkitLogger)),
		labkit.WithPropagation(), labkit.WithSetResponseHeader())
	register(
		comparison{
			name: "HTTP request, the README's set-up", peer: "the same record by hand",
			setup: pair(readme, serveRequests(byHand(mux, slog.New(slog.NewJSONHandler(io.Discard, nil))), "")),
			must:  limits{ratio(1.3)}, aim: limits{ratio(1)},
		},
		comparison{
			name: "HTTP request, the README's set-up", peer: "LabKit and its access logger",
			setup: pair(readme, serveRequests(theirs, "")), must: limits{ratio(1)},
		},
	)
}

type countingWriter struct {
	http.ResponseWriter
	status, bytes int
}

func (w *countingWriter) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

func (w *countingWriter) Write(p []byte) (int, error) {
	n, err := w.ResponseWriter.Write(p)
	w.bytes += n
	return n, err
}

type idsKey struct{}

// byHand is the least code that puts an ID and a hop in the context, answers with
// the ID, and writes the keys of a hop record. It checks nothing.
func byHand(next http.Handler, logger *slog.Logger) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		start, id := time.Now(), r.Header.Get("Correlation-Id")
		if id == "" {
			id = ulid.Make().String()
		}
		hop := hex.EncodeToString(binary.BigEndian.AppendUint64(make([]byte, 0, 8), rand.Uint64())[:6])
		w.Header().Set("Correlation-Id", id)
		r = r.WithContext(context.WithValue(r.Context(), idsKey{}, [2]string{id, hop}))
		counted := &countingWriter{ResponseWriter: w, status: http.StatusOK}
		next.ServeHTTP(counted, r)
		logger.LogAttrs(r.Context(), slog.LevelInfo, "request served",
			slog.String("hop_kind", "server"), slog.String("operation", r.Pattern),
			slog.Float64("duration_ms", float64(time.Since(start).Microseconds())/1000),
			slog.Int("status", counted.status), slog.Int("response_bytes", counted.bytes),
			slog.String("correlation_id", id), slog.String("hop_id", hop))
	})
}
