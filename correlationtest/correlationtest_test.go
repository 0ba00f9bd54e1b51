package correlationtest_test

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/correlationtest"
	"github.com/corrid/corrid/logctx"
)

// The test module runs TestTransport over every real transport.

func TestTheBuiltInCarriers(t *testing.T) {
	correlationtest.TestCarrier(t, func() correlation.Carrier { return correlation.MapCarrier{} })
	correlationtest.TestCarrier(t, func() correlation.Carrier { return correlation.HeaderCarrier{} })
}

// This is all that an adapter needs, on the public API.
func TestACallOverAHeaderCarrier(t *testing.T) {
	correlationtest.TestTransport(t, correlationtest.Transport{
		Call: true, Answers: true,
		Open: func(t *testing.T, p *correlation.Propagator, base func(context.Context) context.Context) correlationtest.Link {
			arrivals := make(chan correlationtest.Arrival, 32)
			compose := func(own correlationtest.Headers) correlationtest.Message {
				return correlationtest.Message{Send: func(ctx context.Context, body string) ([]string, error) {
					header := correlation.HeaderCarrier(own.Map())
					p.Inject(ctx, header)
					ctx, call := p.BeginCall(base(t.Context()), header, correlation.CallInfo{})
					defer call.End(correlation.Outcome{})
					arrivals <- correlationtest.Arrival{Context: ctx, Body: body, Headers: correlationtest.HeadersFrom(header)}
					return []string{correlation.FromContext(ctx)}, nil
				}}
			}
			return correlationtest.Link{Compose: compose, Receive: func() correlationtest.Arrival { return <-arrivals }}
		},
	})
}

func TestSlog(t *testing.T) {
	correlationtest.TestLogger(t, func(w io.Writer) func(context.Context) {
		logger := slog.New(logctx.NewHandler(slog.NewJSONHandler(w, nil)))
		return func(ctx context.Context) { logger.InfoContext(ctx, "") }
	})
}

type countsFailures struct {
	testing.TB
	n int
}

func (c *countsFailures) Errorf(string, ...any) { c.n++ }

// placesFailures finds the function that a failure is reported in, as package testing does.
type placesFailures struct {
	testing.TB
	helpers map[string]bool
	places  []string
}

func callers() *runtime.Frames {
	stack := make([]uintptr, 16)
	return runtime.CallersFrames(stack[:runtime.Callers(3, stack)])
}

func (p *placesFailures) Helper() {
	frame, _ := callers().Next()
	p.helpers[frame.Function] = true
}

func (p *placesFailures) Errorf(string, ...any) {
	frames := callers()
	frame, _ := frames.Next()
	for p.helpers[frame.Function] {
		frame, _ = frames.Next()
	}
	p.places = append(p.places, filepath.Base(frame.File))
}

func TestTheRecorderReportsItsCallersLine(t *testing.T) {
	var recorder correlationtest.Recorder
	failures := &placesFailures{TB: t, helpers: map[string]bool{}}
	recorder.Logger().InfoContext(correlationtest.Context(t, "order-1"), "right")
	recorder.Logger().InfoContext(correlationtest.Context(t, "order-2"), "wrong")
	recorder.Sent("a message", correlation.MapCarrier{})
	recorder.Check(failures, "order-1")
	if want := []string{"correlationtest_test.go", "correlationtest_test.go"}; !slices.Equal(failures.places, want) {
		t.Errorf("the failures are in %q, want %q", failures.places, want)
	}
}

func TestTheRecorderFailsOnlyWhatLacksTheID(t *testing.T) {
	var recorder correlationtest.Recorder
	for log, want := range map[string]int{
		`{"correlation_id":"a.1","msg":"x"}`:            0,
		"correlation_id=a.1\r\n\ncorrelation_id=a.1 x=": 0,
		`correlation_id="a.1"`:                          0,
		`correlation_id=a.10`:                           1,
		`correlation_id=ab1`:                            1,
		`client_correlation_id=a.1`:                     1,
		"msg=a.1\nmsg=x":                                2,
		"":                                              1,
	} {
		failures := &countsFailures{TB: t}
		fmt.Fprint(&recorder, log)
		if recorder.Check(failures, "a.1"); failures.n != want {
			t.Errorf("%q gave %d failures, want %d", log, failures.n, want)
		}
	}

	failures := &countsFailures{TB: t}
	for _, ids := range [][]string{{"a.1"}, {"other"}, {"a.1", "a.1"}} {
		recorder.Sent("a message", correlation.HeaderCarrier{"correlation-id": ids})
	}
	if recorder.Check(failures, "a.1"); failures.n != 2 {
		t.Errorf("the messages gave %d failures, want 2", failures.n)
	}
}
