package grpcmw

import (
	"context"

	"google.golang.org/grpc/stats"

	"github.com/corrid/corrid/correlation"
)

// A statsHandler begins a call before gRPC reads its request, and ends it after
// gRPC has sent its status. The interceptors run in between, or not at all.
type statsHandler struct{ s *server }

func (h statsHandler) TagRPC(ctx context.Context, info *stats.RPCTagInfo) context.Context {
	ctx, c := h.s.begin(ctx, info.FullMethodName, false)
	return context.WithValue(ctx, h, c)
}

// begunByStats returns the call that s's stats handler began.
func (s *server) begunByStats(ctx context.Context) (c serverCall, begun bool) {
	if s.hasStats {
		c, begun = ctx.Value(statsHandler{s}).(serverCall)
	}
	return c, begun
}

func (h statsHandler) HandleRPC(ctx context.Context, event stats.RPCStats) {
	c, _ := h.s.begunByStats(ctx)
	if begin, ok := event.(*stats.Begin); ok && (begin.IsClientStream || begin.IsServerStream) {
		c.call.MarkStream()
	}
	w := c.watch
	if w == nil {
		if _, ended := event.(*stats.End); ended {
			c.call.End(correlation.Outcome{})
		}
		return
	}
	switch event := event.(type) {
	case *stats.Begin:
		w.begin = event
	case *stats.OutPayload:
		w.bytes.Add(int64(event.WireLength))
	case *stats.OutTrailer:
		if w.statusSent.Store(true); w.begin == nil { // there will be no End
			w.end(outcomeOf(errUnknownMethod))
		}
	case *stats.End:
		w.callEnded(event.Error)
	}
}

func (statsHandler) TagConn(ctx context.Context, _ *stats.ConnTagInfo) context.Context { return ctx }
func (statsHandler) HandleConn(context.Context, stats.ConnStats)                       {}
