package loggers_test

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/rs/zerolog"
	"github.com/sirupsen/logrus"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/corrid/corrid"
	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/internal/hoptest"
	"github.com/corrid/corrid/logctx/logrusctx"
	"github.com/corrid/corrid/logctx/zapctx"
	"github.com/corrid/corrid/logctx/zerologctx"
)

// A shipper posts each record with http.DefaultClient, and holds a lock meanwhile.
type shipper struct {
	mu  sync.Mutex
	url string
}

func (s *shipper) ship(ctx context.Context, record string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	request, err := http.NewRequestWithContext(cmp.Or(ctx, context.Background()), http.MethodPost, s.url, strings.NewReader(record))
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	return response.Body.Close()
}

// Write ships with no context.
func (s *shipper) Write(p []byte) (int, error) {
	return len(p), s.ship(context.Background(), string(p))
}

// The others ship with the record's context.

type shippingHandler struct {
	slog.Handler
	*shipper
}

func (h shippingHandler) Handle(ctx context.Context, r slog.Record) error {
	return h.ship(ctx, r.Message)
}

// shippingCore takes the context from a field, as OpenTelemetry's core for zap does.
type shippingCore struct {
	zapcore.Core
	to  *shipper
	ctx context.Context
}

func (c shippingCore) With(fields []zapcore.Field) zapcore.Core {
	for _, f := range fields {
		if ctx, ok := f.Interface.(context.Context); ok {
			c.ctx = ctx
		}
	}
	return c
}

func (c shippingCore) Check(e zapcore.Entry, checked *zapcore.CheckedEntry) *zapcore.CheckedEntry {
	return checked.AddCore(e, c)
}

func (c shippingCore) Write(e zapcore.Entry, fields []zapcore.Field) error {
	return c.to.ship(c.With(fields).(shippingCore).ctx, e.Message)
}

func (s *shipper) Run(e *zerolog.Event, _ zerolog.Level, message string) {
	_ = s.ship(e.GetCtx(), message)
}
func (s *shipper) Fire(e *logrus.Entry) error { return s.ship(e.Context, e.Message) }
func (*shipper) Levels() []logrus.Level       { return logrus.AllLevels }

func TestALoggerThatShipsOverHTTPNeitherWaitsForItselfNorFeedsItself(t *testing.T) {
	type logger struct {
		handler slog.Handler
		hopLog  correlation.Option
		log     func(context.Context)
	}
	withSlog := func(h slog.Handler) logger {
		return logger{h, correlation.WithHopLog(nil), func(ctx context.Context) { slog.InfoContext(ctx, "paid") }}
	}
	withZap := func(c zapcore.Core, log func(context.Context, *zap.Logger)) logger {
		base := zap.New(c)
		return logger{slog.DiscardHandler, zapctx.WithHopLog(base), func(ctx context.Context) { log(ctx, zapctx.Logger(ctx, base)) }}
	}
	core := zapCore(io.Discard, zap.InfoLevel)
	for name, build := range map[string]func(*shipper) logger{
		"slog, no context": func(s *shipper) logger { return withSlog(slog.NewJSONHandler(s, nil)) },
		"slog":             func(s *shipper) logger { return withSlog(shippingHandler{slog.NewTextHandler(io.Discard, nil), s}) },
		"zap, no context": func(s *shipper) logger {
			return withZap(zapCore(s, zap.InfoLevel), func(_ context.Context, l *zap.Logger) { l.Info("paid") })
		},
		"zap": func(s *shipper) logger {
			return withZap(shippingCore{Core: core, to: s}, func(ctx context.Context, l *zap.Logger) { l.Info("paid", zap.Any("ctx", ctx)) })
		},
		"zap, With": func(s *shipper) logger {
			return withZap(shippingCore{Core: core, to: s}, func(ctx context.Context, l *zap.Logger) { l.With(zap.Any("ctx", ctx)).Info("paid") })
		},
		"zerolog": func(s *shipper) logger {
			l := zerolog.New(io.Discard).Hook(zerologctx.Hook(), s)
			return logger{slog.DiscardHandler, zerologctx.WithHopLog(l), func(ctx context.Context) { l.Info().Ctx(ctx).Msg("paid") }}
		},
		"logrus": func(s *shipper) logger {
			l := logrus.New()
			l.SetOutput(io.Discard)
			l.AddHook(logrusctx.Hook())
			l.AddHook(s)
			return logger{slog.DiscardHandler, logrusctx.WithHopLog(l), func(ctx context.Context) { l.WithContext(ctx).Info("paid") }}
		},
	} {
		for _, status := range []int{http.StatusOK, http.StatusServiceUnavailable} {
			t.Run(name+", "+http.StatusText(status), func(t *testing.T) {
				hoptest.UndoSetup(t)
				var mu sync.Mutex
				var received bytes.Buffer
				warned := make(chan struct{}, 100)
				collector := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
					record, _ := io.ReadAll(r.Body)
					mu.Lock()
					defer mu.Unlock()
					if received.Write(record); bytes.Contains(record, []byte("call ")) {
						warned <- struct{}{}
					}
					w.WriteHeader(status)
				}))
				defer collector.Close()
				s := &shipper{url: collector.URL}
				l := build(s)
				if err := corrid.Setup(l.handler, l.hopLog); err != nil {
					t.Fatal(err)
				}
				for range 10 {
					_ = correlation.Run(t.Context(), "job", func(ctx context.Context) error {
						l.log(ctx)
						return nil
					})
				}
				want := 0
				if strings.Contains(name, "no context") || strings.HasPrefix(name, "zap") { // zap's hop records have none
					want = 1
					<-warned // the one record of a call with no ID, which another goroutine writes
				}
				s.mu.Lock() // it has been shipped
				defer s.mu.Unlock()
				mu.Lock()
				defer mu.Unlock()
				got := received.String()
				if strings.Count(got, "paid") != 10 || strings.Count(got, "job done") != 10 || strings.Count(got, "call ") != want {
					t.Errorf("shipped %s", got)
				}
			})
		}
	}
}
