package grpcmw

import (
	"context"
	"net/http"
	"strings"
	"time"

	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/stats"

	"github.com/corrid/corrid/correlation"
)

// A statsHandler begins a call before gRPC reads its request, and ends it after
// gRPC has sent its status. The interceptors run in between, or not at all.
type statsHandler struct{ s *server }

func (h statsHandler) TagRPC(ctx context.Context, info *stats.RPCTagInfo) context.Context {
	ctx, c := h.s.begin(ctx, info.FullMethodName, false)
	if w := c.watch; w != nil {
		// gRPC reports nothing more of a call to an unknown method whose client has left already.
		w.unknown = time.AfterFunc(time.Second, func() {
			if w.ctx.Err() != nil {
				w.end(correlation.Outcome{Canceled: true, Err: errLeftUnknown})
			}
		})
	}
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
		w.unknown.Stop()
		w.begin = event
	case *stats.OutHeader:
		w.checkMetadata(event.Header)
	case *stats.OutPayload:
		w.bytes.Add(int64(event.WireLength))
	case *stats.OutTrailer:
		w.checkMetadata(event.Trailer)
		if w.statusSent.Store(true); w.begin == nil { // there will be no End
			w.unknown.Stop()
			w.end(outcomeOf(errUnknownMethod))
		}
	case *stats.End:
		w.callEnded(event.Error)
	}
}

// checkMetadata notes metadata that HTTP/2 forbids. gRPC sends it all the same,
// unless it runs inside net/http.
func (w *watch) checkMetadata(md metadata.MD) {
	isControl := func(r rune) bool { return r < ' ' && r != '\t' || r == 0x7f }
	for key, values := range md {
		bad := key != strings.ToLower(key)
		for _, value := range values {
			bad = bad || !strings.HasSuffix(key, "-bin") && strings.ContainsFunc(value, isControl)
		}
		if bad && w.ctx.Value(http.ServerContextKey) == nil {
			w.badAnswer.Store(true)
		}
	}
}

func (statsHandler) TagConn(ctx context.Context, _ *stats.ConnTagInfo) context.Context { return ctx }
func (statsHandler) HandleConn(context.Context, stats.ConnStats)                       {}
