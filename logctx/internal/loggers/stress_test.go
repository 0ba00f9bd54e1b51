package loggers_test

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/internal/heaptest"
	"github.com/corrid/corrid/internal/testenv"
	"github.com/corrid/corrid/logctx"
	"github.com/corrid/corrid/logctx/zapctx"
)

// The bounds that WithDebugOnFailure states, and a quarter more for its "about".
const (
	hopBound     = 1 << 20 * 5 / 4
	processBound = 32 << 20 * 5 / 4
)

// begin starts a request with the given ID.
func (r rig) begin(id string) (context.Context, correlation.Call) {
	return r.BeginCall(context.Background(), correlation.MapCarrier{"Correlation-Id": id}, correlation.CallInfo{})
}

var failure = correlation.Outcome{Status: 500}

func dropped(record map[string]any) int {
	n, _ := record["dropped_records"].(float64)
	return int(n)
}

// checkNewest checks that a hop which logged the numbers below total wrote the
// last of them, in order, and then a hop record that counts the others.
func checkNewest(t *testing.T, records []map[string]any, total int) {
	t.Helper()
	end, held := records[len(records)-1], records[:len(records)-1]
	if dropped(end)+len(held) != total {
		t.Fatalf("of %d records, %d were written before %v", total, len(held), end)
	}
	for i, record := range held {
		if record["n"] != float64(dropped(end)+i) || record["msg"] != end["correlation_id"] {
			t.Fatalf("record %d is %.200v, before %v", i, record, end)
		}
	}
}

func TestAMillionRecordsInOneHop(t *testing.T) {
	testenv.NotQuick(t)
	const total = 1_000_000
	forSlogAndZap(t, slog.LevelInfo, func(t *testing.T, r rig) {
		ctx, call := r.begin("A")
		debug := r.bind(ctx)
		grown := heaptest.Growth(func() {
			for n := range total {
				debug("A", "n", n)
			}
		})
		call.End(failure)
		records := r.take(t)
		if checkNewest(t, records, total); grown > hopBound || len(records) < 500 {
			t.Errorf("held %d records in %d bytes", len(records)-1, grown)
		}
	})
}

func TestWhatARecordKeepsAliveCountsToTheBound(t *testing.T) {
	p := propagator(t, correlation.WithDebugOnFailure())
	slogger := slog.New(logctx.NewHandler(slog.NewJSONHandler(io.Discard, nil)))
	zapper := zap.New(zapCore(io.Discard, zap.InfoLevel))
	large := func() string { return strings.Repeat("x", 20_000) }
	type texts struct{ Of map[string][]string }
	for name, log := range map[string]func(context.Context){
		"slog, a message":      func(ctx context.Context) { slogger.DebugContext(ctx, large()) },
		"slog, part of a text": func(ctx context.Context) { slogger.DebugContext(ctx, "", "v", large()[:1]) },
		"slog, a struct": func(ctx context.Context) {
			slogger.DebugContext(ctx, "", "v", texts{map[string][]string{"": {large()}}})
		},
		"slog, an error": func(ctx context.Context) { slogger.DebugContext(ctx, "", "v", fmt.Errorf("%s", large())) },
		"slog, a field": func(ctx context.Context) {
			slogger.DebugContext(correlation.WithFields(ctx, slog.String("v", large())), "")
		},
		"slog, With":            func(ctx context.Context) { slogger.With("v", large()).DebugContext(ctx, "") },
		"slog, With in a group": func(ctx context.Context) { slogger.WithGroup("g").With("v", large()).DebugContext(ctx, "") },
		"zap, nothing":          func(ctx context.Context) { zapctx.Logger(ctx, zapper).Debug("") },
		"zap, an error":         func(ctx context.Context) { zapctx.Logger(ctx, zapper).Debug("", zap.Error(fmt.Errorf("%s", large()))) },
		"zap, With":             func(ctx context.Context) { zapctx.Logger(ctx, zapper).With(zap.Binary("v", []byte(large()))).Debug("") },
		"zap, a field": func(ctx context.Context) {
			zapctx.Logger(correlation.WithFields(ctx, slog.String("v", large())), zapper).Debug("")
		},
	} {
		_ = p.Run(t.Context(), "job", func(ctx context.Context) error {
			times := 200
			if name == "zap, nothing" {
				times = 5000
			}
			grown := heaptest.Growth(func() {
				for range times {
					log(ctx)
				}
			})
			if grown > hopBound {
				t.Errorf("%s: the hop holds %d bytes", name, grown)
			}
			return nil
		})
	}
}

func TestARecordPastTheBoundIsCountedAndCostsNoOther(t *testing.T) {
	forSlogAndZap(t, slog.LevelInfo, func(t *testing.T, r rig) {
		ctx, call := r.begin("A")
		r.debug(ctx, "small")
		r.debug(ctx, "large", "v", make([]byte, 2<<20))
		call.End(failure)
		if got := r.expect(t, "small", "request failed"); dropped(got[1]) != 1 {
			t.Errorf("logged %v", got[1])
		}
	})
}

func TestTenThousandOpenRequests(t *testing.T) {
	testenv.NotQuick(t)
	const requests, each = 10_000, 8
	text := strings.Repeat("x", 600) // so that they want more than the process may hold
	forSlogAndZap(t, slog.LevelInfo, func(t *testing.T, r rig) {
		goroutines := runtime.NumGoroutine()
		contexts, calls := make([]context.Context, requests), make([]correlation.Call, requests)
		for i := range requests {
			contexts[i], calls[i] = r.begin("r" + strconv.Itoa(i))
		}
		if more := runtime.NumGoroutine() - goroutines; more > 10 {
			t.Errorf("the threshold has added %d goroutines", more)
		}
		grown := heaptest.Growth(func() {
			inParallel(4, func(worker int) {
				for i := worker; i < requests; i += 4 {
					for n := range each {
						r.debug(contexts[i], correlation.FromContext(contexts[i]), "n", n, "text", text)
					}
				}
			})
		})
		if grown > processBound {
			t.Errorf("the process holds %d bytes", grown)
		}
		kept := map[bool]int{}
		for i, call := range calls {
			if i%10 != 0 {
				call.End(correlation.Outcome{Status: 200})
				r.expect(t, "request served")
				continue
			}
			call.End(failure)
			records := r.take(t)
			checkNewest(t, records, each)
			kept[len(records) > each]++
		}
		if kept[true] == 0 || kept[false] == 0 {
			t.Errorf("%d requests kept all their records and %d did not, want some of each", kept[true], kept[false])
		}
	}, correlation.WithSlowThreshold(time.Hour))
}

func TestAnEndedHopLeavesNothing(t *testing.T) {
	p := propagator(t, correlation.WithDebugOnFailure(), correlation.WithSlowThreshold(time.Hour))
	logger := slog.New(logctx.NewHandler(slog.NewJSONHandler(io.Discard, nil)))
	const hops = 10_000
	grown := heaptest.Growth(func() {
		for i := range hops {
			_ = p.Run(t.Context(), "job", func(ctx context.Context) error {
				logger.DebugContext(ctx, "held")
				return []error{nil, errFailed}[i%2]
			})
		}
	})
	if grown > 20*hops { // a timer that still ran would keep its whole hop
		t.Errorf("%d bytes are still alive", grown)
	}
}

func TestALoggerThatBlocksHoldsUpOnlyTheRequestThatWrites(t *testing.T) {
	forSlogAndZap(t, slog.LevelInfo, func(t *testing.T, r rig) {
		blocked, release, ended := make(chan struct{}), make(chan struct{}), make(chan struct{})
		var once sync.Once
		r.gate = func(line string) {
			if strings.Contains(line, `"msg":"stuck"`) {
				once.Do(func() { close(blocked) })
				<-release
			}
		}
		ctx, stuck := r.begin("stuck")
		for n := range 100 {
			r.debug(ctx, "stuck", "n", n)
		}
		go func() {
			defer close(ended)
			stuck.End(failure)
		}()
		<-blocked

		// The others fill the process's bound, so they also drop each other's records.
		text, calls := strings.Repeat("x", 100_000), make([]correlation.Call, 100)
		grown := heaptest.Growth(func() {
			for i := range calls {
				ctx, calls[i] = r.begin("other")
				for range 8 {
					r.debug(ctx, "other", "text", text)
				}
			}
		})
		if grown > processBound {
			t.Errorf("the process holds %d bytes", grown)
		}
		for _, call := range calls {
			call.End(correlation.Outcome{Status: 200})
		}
		close(release)
		<-ended
		records := r.take(t)
		if checkNewest(t, records, 100); len(records) != 101 {
			t.Errorf("the blocked request wrote %d records", len(records))
		}
	}, correlation.WithHopFilter(func(hop correlation.HopSummary) bool { return hop.Status != 200 })) // or they would write too
}

func TestRecordsThatRaceWithTheEndComeOnceAndInOrder(t *testing.T) {
	const goroutines, each = 4, 20
	forSlogAndZap(t, slog.LevelInfo, func(t *testing.T, r rig) {
		for round := range 100 {
			ctx, call := r.begin("A")
			fails := round%4 != 0
			inParallel(goroutines, func(worker int) {
				for n := range each {
					r.debug(ctx, strconv.Itoa(worker), "n", n)
					if runtime.Gosched(); worker == 0 && n == round%each {
						call.End(map[bool]correlation.Outcome{true: failure}[fails])
					}
				}
			})
			records, next := r.take(t), map[any]float64{}
			for _, record := range records {
				if record["hop_kind"] == nil && record["n"] != next[record["msg"]] {
					t.Fatalf("round %d: %v came after %v of that goroutine", round, record, next[record["msg"]])
				}
				next[record["msg"]]++
			}
			if fails && len(records) != goroutines*each+1 || !fails && len(records) != 1 {
				t.Fatalf("round %d wrote %d records", round, len(records))
			}
		}
	})
}

func inParallel(workers int, work func(worker int)) {
	var wg sync.WaitGroup
	for worker := range workers {
		wg.Add(1)
		go func() {
			defer wg.Done()
			work(worker)
		}()
	}
	wg.Wait()
}
