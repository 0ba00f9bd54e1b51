package loggers_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/big"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"
	"unsafe"

	"go.uber.org/zap/zapcore"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	health "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/grpcmw"
	"github.com/corrid/corrid/httpmw"
	"github.com/corrid/corrid/logctx"
)

type work = func(context.Context) error

type healthServer struct {
	health.UnimplementedHealthServer
	work work
}

func (s healthServer) Check(ctx context.Context, _ *health.HealthCheckRequest) (*health.HealthCheckResponse, error) {
	if err := s.work(ctx); err != nil {
		return nil, status.Error(codes.Internal, err.Error())
	}
	return new(health.HealthCheckResponse), nil
}

// hops has a way to run f as each kind of hop. Each returns when the hop has ended.
var hops = []struct {
	name, done, failed string
	run                func(t *testing.T, p *correlation.Propagator, f work)
}{
	{"HTTP", "request served", "request failed", func(t *testing.T, p *correlation.Propagator, f work) {
		server := httptest.NewServer(httpmw.Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if f(r.Context()) != nil {
				w.WriteHeader(http.StatusBadGateway)
			}
		}), httpmw.WithPropagator(p)))
		defer server.Close()
		response, err := server.Client().Get(server.URL)
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
	}},
	{"gRPC", "request served", "request failed", func(t *testing.T, p *correlation.Propagator, f work) {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		server := grpc.NewServer(grpc.UnaryInterceptor(grpcmw.UnaryServerInterceptor(grpcmw.WithPropagator(p))))
		health.RegisterHealthServer(server, healthServer{work: f})
		go func() { _ = server.Serve(listener) }()
		defer server.GracefulStop()
		conn, err := grpc.NewClient(listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()))
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		_, _ = health.NewHealthClient(conn).Check(t.Context(), new(health.HealthCheckRequest))
	}},
	{"consumer", "message handled", "message failed", func(t *testing.T, p *correlation.Propagator, f work) {
		ctx, _ := p.Extract(t.Context(), correlation.MapCarrier{"Correlation-Id": "A"})
		_ = p.Run(ctx, "bill", f)
	}},
	{"job", "job done", "job failed", func(t *testing.T, p *correlation.Propagator, f work) { _ = p.Run(t.Context(), "sweep", f) }},
}

func TestOnlyAHopThatFailsWritesItsDebugRecords(t *testing.T) {
	forSlogAndZap(t, slog.LevelInfo, func(t *testing.T, r rig) {
		for _, hop := range hops {
			endWith := func(err error) work {
				return func(ctx context.Context) error {
					r.debug(ctx, "one")
					r.log(ctx, slog.LevelWarn, "plain")
					r.log(ctx, slog.LevelDebug-4, "trace")
					r.debug(ctx, "two")
					return err
				}
			}
			hop.run(t, r.Propagator, endWith(nil))
			r.expect(t, "plain", hop.done)
			hop.run(t, r.Propagator, endWith(errFailed))
			got := r.expect(t, "plain", "one", "two", hop.failed)
			if got[1]["level"] != "DEBUG" || got[1]["correlation_id"] != got[3]["correlation_id"] || got[1]["hop_id"] != got[3]["hop_id"] || got[3]["dropped_records"] != nil {
				t.Errorf("%s logged %v", hop.name, got)
			}
		}
	})
}

func TestAnErrorWritesWhatIsHeldAndLetsLaterRecordsThrough(t *testing.T) {
	forSlogAndZap(t, slog.LevelWarn, func(t *testing.T, r rig) {
		_ = r.Run(t.Context(), "job", func(ctx context.Context) error {
			r.log(ctx, slog.LevelInfo, "before")
			r.BeginOutbound(ctx, "GET /", "stock").End(correlation.Outcome{Status: 200})
			r.expect(t)
			r.log(ctx, slog.LevelError, "oops")
			r.debug(ctx, "after")
			r.expect(t, "before", "call made", "oops", "after")
			return nil
		})
		r.expect(t, "job done")

		_ = r.Run(t.Context(), "job", func(ctx context.Context) error {
			r.debug(ctx, "calling")
			r.BeginOutbound(ctx, "GET /", "stock").End(correlation.Outcome{Status: 503})
			r.expect(t, "calling", "call failed")
			return nil
		})
	})
}

func TestAPanicWritesWhatIsHeld(t *testing.T) {
	forSlogAndZap(t, slog.LevelInfo, func(t *testing.T, r rig) {
		defer func() {
			_ = recover()
			r.expect(t, "held", "job panicked")
		}()
		_ = r.Run(t.Context(), "job", func(ctx context.Context) error {
			r.debug(ctx, "held")
			panic("oops")
		})
	})
}

func TestNothingIsHeldOutsideAHopThatWillEnd(t *testing.T) {
	forSlogAndZap(t, slog.LevelInfo, func(t *testing.T, r rig) {
		var ended context.Context
		_ = r.Run(t.Context(), "job", func(ctx context.Context) error {
			ended = ctx
			r.debug(ctx, "dropped")
			return nil
		})
		_ = r.Run(t.Context(), "job", func(ctx context.Context) error {
			extracted, _ := r.Extract(ctx, correlation.MapCarrier{})
			for _, ctx := range []context.Context{extracted, r.Start(ctx), correlation.Detach(ctx), ended, t.Context()} {
				if r.debug(ctx, "never"); correlation.BacklogOf(ctx).Enabled() {
					t.Errorf("%v holds records", ctx)
				}
			}
			return errFailed
		})
		r.log(ended, slog.LevelError, "late")
		r.debug(ended, "never")
		r.expect(t, "job done", "job failed", "late")
	})
}

func TestRecordsThatAreWrittenAnywayAreNotHeld(t *testing.T) {
	forSlogAndZap(t, slog.LevelInfo, func(t *testing.T, r rig) {
		_ = r.Run(t.Context(), "job", func(ctx context.Context) error {
			r.debug(correlation.EnableDebug(ctx), "asked for")
			r.expect(t, "asked for")
			return errFailed
		})
		r.expect(t, "job failed")
	})
}

func TestAHeldRecordKeepsItsTimeSourceAndValues(t *testing.T) {
	type order struct{ Items []string }
	forSlogAndZap(t, slog.LevelInfo, func(t *testing.T, r rig) {
		var after time.Time
		_ = r.Run(t.Context(), "job", func(ctx context.Context) error {
			counts, list, o, private := map[string]int{"n": 1}, []string{"old"}, &order{[]string{"old"}}, big.NewInt(1)
			r.debug(ctx, "plain data", "counts", counts, "list", list, "order", o)
			r.debug(ctx, "private parts", "list", list, "private", private)
			r.debug(correlation.WithFields(ctx, slog.Any("list", list)), "field")
			counts["n"], list[0], o.Items[0], after = 2, "new", "new", time.Now()
			private.SetInt64(2)
			return errFailed
		})
		got := r.expect(t, "plain data", "private parts", "field", "job failed")
		values := fmt.Sprintln(got[0]["counts"], got[0]["list"], got[0]["order"], got[1]["list"], got[1]["private"], got[2]["list"])
		if values != "map[n:1] [old] map[Items:[old]] [old] 1 [old]\n" {
			t.Errorf("logged %s", values)
		}
		for _, record := range got[:3] {
			when, err := time.Parse(time.RFC3339Nano, record["time"].(string))
			if err != nil || when.After(after) || !strings.Contains(fmt.Sprint(record["source"], record["caller"]), "loggers_test.go") {
				t.Errorf("logged %v", record)
			}
		}
	})
}

// A label is plain data, but its text comes from elsewhere.
type label struct{ Key string }

var labels sync.Map

func (l label) MarshalText() ([]byte, error) {
	text, _ := labels.Load(l.Key)
	return fmt.Append(nil, text), nil
}

type zapLabel label

func (l zapLabel) MarshalLogObject(e zapcore.ObjectEncoder) error {
	return e.AddReflected("text", label(l))
}

func TestAValueThatEncodesItselfDoesSoWhenItIsLogged(t *testing.T) {
	forSlogAndZap(t, slog.LevelInfo, func(t *testing.T, r rig) {
		ctx, call := r.begin("A")
		labels.Store("k", "old")
		r.debug(ctx, "alone", "v", label{"k"})
		r.debug(ctx, "inside", "v", []*label{{"k"}})
		r.debug(ctx, "zap's", "v", zapLabel{"k"})
		labels.Store("k", "new")
		call.End(failure)
		if got := fmt.Sprint(r.expect(t, "alone", "inside", "zap's", "request failed")); strings.Contains(got, "new") {
			t.Errorf("logged %s", got)
		}
	})
}

func TestAfterAFailureARecordOfAnySizeIsWrittenWhole(t *testing.T) {
	forSlogAndZap(t, slog.LevelInfo, func(t *testing.T, r rig) {
		ctx, call := r.begin("A")
		call.End(failure)
		body := strings.Repeat("x", 1<<20)
		r.debug(ctx, "large", "body", body, "user", "ann")
		if got := r.expect(t, "request failed", "large")[1]; got["body"] != body || got["user"] != "ann" {
			t.Errorf("logged %.20v", got)
		}
	})
}

// Fiber's texts point into buffers that another request may have by the time the hop ends.
func TestAHeldRecordKeepsTextsWhoseBufferIsUsedAgain(t *testing.T) {
	forSlogAndZap(t, slog.LevelInfo, func(t *testing.T, r rig) {
		buffer := []byte("ann")
		text := unsafe.String(&buffer[0], len(buffer))
		ctx, call := r.begin("A")
		r.debug(correlation.WithScope(correlation.WithFields(ctx, slog.String("field", text)), text), text, "own", text)
		correlation.SetError(ctx, errors.New(text))
		copy(buffer, "bob")
		call.End(failure)
		if got := fmt.Sprint(r.expect(t, "ann", "request failed")); strings.Contains(got, "bob") {
			t.Errorf("logged %s", got)
		}
	})
}

// heedsContext gives up as a handler does that sends records with their context.
type heedsContext struct{ slog.Handler }

func (h heedsContext) Handle(ctx context.Context, r slog.Record) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return h.Handler.Handle(ctx, r)
}

func TestRecordsThatCorridWritesHaveAContextThatIsNotCanceled(t *testing.T) {
	out := new(output)
	logger := slog.New(logctx.NewHandler(heedsContext{slog.NewJSONHandler(out, &slog.HandlerOptions{Level: slog.LevelWarn})}))
	p := propagator(t, correlation.WithHopLog(logger), correlation.WithDebugOnFailure())
	ctx, cancel := context.WithCancel(t.Context())
	_ = p.Run(ctx, "job", func(ctx context.Context) error {
		logger.DebugContext(ctx, "held")
		p.BeginOutbound(ctx, "GET /", "stock").End(correlation.Outcome{Status: 200})
		cancel() // as gRPC does before every hop record
		return errFailed
	})
	out.expect(t, "held", "call made", "job failed")
}

type card struct{ Number string }

func TestAHeldRecordIsWhatTheHandlerWouldHaveWritten(t *testing.T) {
	p := propagator(t, correlation.WithDebugOnFailure()) // with no hop records
	written := func(level slog.Level, wrap func(slog.Handler) slog.Handler) string {
		var out strings.Builder
		base := slog.New(logctx.NewHandler(wrap(slog.NewTextHandler(&out, &slog.HandlerOptions{Level: level, ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
			if _, secret := a.Value.Any().(*card); secret || a.Key == slog.TimeKey {
				a.Value = slog.StringValue("***")
			}
			return a
		}}))))
		ctx, _ := correlation.WithID(t.Context(), "A")
		_ = p.Run(ctx, "job", func(ctx context.Context) error {
			grouped := base.With("a", 1).WithGroup("g").With("b", 2)
			grouped.DebugContext(ctx, "", "card", &card{"4111"}, "bytes", []byte("x"), "none", nil)
			logctx.Logger(ctx, grouped).Debug("bound", "err", errFailed, "card", &card{"4111"})
			base.DebugContext(correlation.WithFields(ctx, slog.Int("n", 1)), "repeated keys", slog.Group("", "n", 2), "correlation_id", "B")
			return errFailed
		})
		return out.String()
	}
	want := written(slog.LevelDebug, func(h slog.Handler) slog.Handler { return h })
	for name, wrap := range map[string]func(slog.Handler) slog.Handler{
		"alone":           func(h slog.Handler) slog.Handler { return h },
		"under a fan-out": func(h slog.Handler) slog.Handler { return checksAgain{logctx.NewHandler(h)} },
	} {
		if got := written(slog.LevelInfo, wrap); got != want || strings.Count(got, "g.card=***") != 2 {
			t.Errorf("%s, logged\n%swant\n%s", name, got, want)
		}
	}
}

// checksAgain asks its handler about each record, as a fan-out does.
type checksAgain struct{ slog.Handler }

func (c checksAgain) WithAttrs(a []slog.Attr) slog.Handler {
	return checksAgain{c.Handler.WithAttrs(a)}
}
func (c checksAgain) WithGroup(name string) slog.Handler {
	return checksAgain{c.Handler.WithGroup(name)}
}

func (c checksAgain) Handle(ctx context.Context, r slog.Record) error {
	if !c.Enabled(ctx, r.Level) {
		return nil
	}
	return c.Handler.Handle(ctx, r)
}

func TestASlowHopSaysSoOnceAndWritesWhatItHolds(t *testing.T) {
	forSlogAndZap(t, slog.LevelInfo, func(t *testing.T, r rig) {
		for _, hop := range hops {
			said := make(chan struct{})
			r.gate = func(line string) {
				if strings.Contains(line, "still running") {
					close(said)
				}
			}
			hop.run(t, r.Propagator, func(ctx context.Context) error {
				r.debug(ctx, "before")
				<-said
				r.debug(ctx, "after")
				return nil
			})
			got := map[any]map[string]any{}
			records := r.take(t)
			for _, record := range records {
				got[record["msg"]] = record
			}
			slow, end := got["still running"], records[len(records)-1]
			if len(records) != 4 || got["before"] == nil || got["after"] == nil || end["msg"] != hop.done || slow["level"] != "WARN" ||
				slow["age_ms"].(float64) < 20 || slow["hop_kind"] != nil || slow["operation"] != end["operation"] || slow["hop_id"] != end["hop_id"] {
				t.Errorf("%s logged %v", hop.name, records)
			}
		}
	}, correlation.WithSlowThreshold(20*time.Millisecond))
}

func TestStreamsAndEndedHopsAreNotSlow(t *testing.T) {
	const threshold = 300 * time.Millisecond
	forSlogAndZap(t, slog.LevelInfo, func(t *testing.T, r rig) {
		t.Parallel()
		start := time.Now()
		_ = r.Run(t.Context(), "job", func(context.Context) error { return nil })
		ctx, call := r.BeginCall(t.Context(), correlation.MapCarrier{}, correlation.CallInfo{})
		if call.MarkStream(); time.Since(start) >= threshold {
			t.Skip("the machine is so busy that they were slow")
		}
		r.debug(ctx, "held")
		time.Sleep(threshold + 50*time.Millisecond)
		call.End(correlation.Outcome{})
		r.expect(t, "job done", "request served")
	}, correlation.WithSlowThreshold(threshold))

	if _, err := correlation.New(correlation.WithSlowThreshold(0)); err == nil || !strings.Contains(err.Error(), "WithSlowThreshold") {
		t.Errorf("a threshold of 0 gave %v", err)
	}
}

func TestABoundLoggerHoldsWhateverContextItIsGiven(t *testing.T) {
	out := new(output)
	base := slog.New(logctx.NewHandler(checksAgain{logctx.NewHandler(slog.NewJSONHandler(out, nil))}))
	p := propagator(t, correlation.WithDebugOnFailure())
	_ = p.Run(t.Context(), "job", func(ctx context.Context) error {
		logger := logctx.Logger(ctx, base)
		logger.Debug("none")
		logger.DebugContext(t.Context(), "one with no ID")
		return errFailed
	})
	out.expect(t, "none", "one with no ID")
}
