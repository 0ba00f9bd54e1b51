package correlation

import (
	"fmt"
	"log/slog"
	"sync"
	"time"
)

// WithSlowThreshold makes a request, message or [Run] that has run for d write
// one WARN "still running", with its operation and age_ms. A hang, or a process
// that is killed later, then leaves something in the log. With
// [WithDebugOnFailure], the hop's DEBUG records are written first.
//
// The record goes to the logger of [WithHopLog], or else to [slog.Default].
// Streams are never slow.
func WithSlowThreshold(d time.Duration) Option {
	return option(func(p *Propagator) error {
		if d <= 0 {
			return fmt.Errorf("WithSlowThreshold: %v is not positive", d)
		}
		p.slowThreshold = d
		return nil
	})
}

// An alarm goes off when a hop is slow. It has no goroutine until then.
type alarm struct {
	timer *time.Timer
	done  sync.WaitGroup
}

// watch begins what the options ask for while a hop runs. r must be complete.
func (r *record) watch(s *state) {
	if r.p.holdsDebug {
		r.backlog = new(Backlog)
	}
	if r.p.slowThreshold > 0 {
		r.alarm = new(alarm)
		r.alarm.done.Add(1)
		r.alarm.timer = time.AfterFunc(r.p.slowThreshold, func() { r.stillRunning(s) })
	}
}

// stop returns when the alarm is silent, so that the hop record comes last.
func (a *alarm) stop() {
	if a != nil && !a.timer.Stop() {
		a.done.Wait()
	}
}

func (r *record) stillRunning(s *state) {
	defer r.alarm.done.Done()
	defer func() { _ = recover() }() // a logger must not end the process

	operation, stream := "", false
	running := r.note(func(n *notes) {
		if n.inner != nil {
			operation = n.inner.Operation
		}
		operation, stream = r.name(operation), n.stream
	})
	if !running || stream {
		return
	}
	now := time.Now()
	r.backlog.Flush()
	attrs := r.appendDropped([]slog.Attr{slog.String(operationKey, operation), milliseconds(ageKey, now.Sub(r.start))})
	if handler := r.p.hopHandler(); handler.Enabled(s, slog.LevelWarn) {
		logHop(s, handler, slog.NewRecord(now, slog.LevelWarn, "still running", 0), attrs, nil)
	}
}
