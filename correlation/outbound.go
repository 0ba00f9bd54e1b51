package correlation

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"
)

// BeginOutbound starts timing a call from ctx to peer, a host. Call [Call.End]
// when the answer has come, and the hop record is written. If ctx has no ID, the
// record names the caller's file and line. Without [WithHopLog] it does nothing.
//
// It writes no headers: that is [Propagator.Inject].
func (p *Propagator) BeginOutbound(ctx context.Context, operation, peer string) Call {
	return p.orDefault().beginOutbound(ctx, HopClient, operation, peer)
}

// BeginPublish is [Propagator.BeginOutbound] for a message to topic. End the call
// when the broker has taken the message, or refused it.
func (p *Propagator) BeginPublish(ctx context.Context, topic string) Call {
	return p.orDefault().beginOutbound(ctx, HopProducer, topic, "")
}

func (p *Propagator) beginOutbound(ctx context.Context, kind HopKind, operation, peer string) Call {
	if !p.logsHops {
		return Call{}
	}
	s, _ := derive(ctx) // now, because a framework may reuse ctx before a stream ends
	if s.inLogger {
		return Call{}
	}
	r := p.newRecord(kind, operation)
	if r.peer = printable(peer, maxName); s.id == "" {
		r.caller = userCaller()
	}
	return Call{state: s, record: r}
}

// A call with no ID may be a logger's, which is shipping a record with no
// context. If each such call were logged, the logger would feed itself for ever.
// And it may hold its own lock, so the call must not wait long for the logger.
const (
	unidentifiedEvery = time.Minute
	unidentifiedWait  = 100 * time.Millisecond
)

// logUnidentified logs a call that was made with no ID, if its caller's turn has come.
func (r *record) logUnidentified(s *state, handler slog.Handler, entry slog.Record, attrs []slog.Attr) {
	count := r.p.unidentified.turn(callSite{r.caller, entry.Level}, entry.Time)
	if count == 0 {
		return
	}
	own := slices.Concat(attrs, []slog.Attr{slog.String(callerKey, r.caller), slog.Int(countKey, count)})
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer func() { _ = recover() }()
		logHop(s, handler, entry, own, nil)
	}()
	select {
	case <-done:
	case <-time.After(unidentifiedWait):
	}
}

// callSites counts calls with no ID. It has an entry for each place in the program
// that makes one.
type callSites struct {
	mu    sync.Mutex
	sites map[callSite]*siteCount
}

type callSite struct {
	caller string
	level  slog.Level
}

type siteCount struct {
	logged time.Time
	calls  int
}

// turn counts a call. If one is to be logged now, it returns how many that stands for.
func (c *callSites) turn(site callSite, now time.Time) (calls int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	count := c.sites[site]
	if count == nil {
		count = new(siteCount)
		c.sites[site] = count
	}
	if count.calls++; now.Sub(count.logged) >= unidentifiedEvery {
		calls, *count = count.calls, siteCount{logged: now}
	}
	return calls
}
