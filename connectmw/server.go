package connectmw

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/internal/httpcall"
)

var errOwnCancel = errors.New("the server canceled the work, and not the client")

// watch returns the writer for a request that gets a hop record.
func watch(x *httpcall.Exchange) http.ResponseWriter {
	c, ok := rpcOf(&x.Request)
	if !ok {
		return x.Writer()
	}
	if correlation.SetOperation(x.Request.Context(), c.procedure); c.stream {
		x.MarkStream()
	}
	w := &writer{ResponseWriter: x.Writer(), reply: reply{rpc: c}, ctx: x.Request.Context(), start: time.Now(), timeout: timeoutOf(x.Request.Header)}
	if w.timeout > 0 { // a handler may run on long after its client has left
		w.stop = context.AfterFunc(w.ctx, func() { w.leftAfter.Store(int64(time.Since(w.start))) })
	}
	x.Amend(w.amend)
	return w
}

type writer struct {
	http.ResponseWriter
	reply
	ctx       context.Context
	delivered bool // the last frame was written while the client was there

	start     time.Time
	timeout   time.Duration
	leftAfter atomic.Int64
	stop      func() bool
}

func (w *writer) Unwrap() http.ResponseWriter { return w.ResponseWriter }
func (w *writer) Flush()                      { _ = http.NewResponseController(w.ResponseWriter).Flush() }

func (w *writer) WriteHeader(status int) {
	if status >= http.StatusOK {
		w.httpStatus = cmp.Or(w.httpStatus, status)
	}
	w.ResponseWriter.WriteHeader(status)
}

func (w *writer) Write(p []byte) (int, error) {
	w.httpStatus = cmp.Or(w.httpStatus, http.StatusOK)
	there := w.ctx.Err() == nil
	n, err := w.ResponseWriter.Write(p)
	w.saw(p[:n])
	w.delivered = w.ended && there && err == nil
	return n, err
}

// amend turns what HTTP knows of the outcome into what the RPC's client saw.
func (w *writer) amend(o *correlation.Outcome) {
	w.httpStatus = cmp.Or(w.httpStatus, http.StatusOK)
	sent, left := w.outcome(w.Header(), nil), o.Canceled && !w.delivered
	switch {
	case w.ranOut() && o.Panic == nil:
		o.Status, o.GRPCStatus, o.Err, o.Broken = 0, codeNames[codeDeadlineExceeded], sent.Err, context.DeadlineExceeded
	case o.Panic != nil || o.Broken != nil:
		if o.Status == http.StatusOK { // which the client never sees
			o.Status = 0
		}
	case left:
		o.Status, o.GRPCStatus = 0, codeNames[codeCanceled]
	default:
		o.Status, o.GRPCStatus, o.Err, o.Broken, o.Canceled = sent.Status, sent.GRPCStatus, sent.Err, sent.Broken, false
		if o.GRPCStatus == codeNames[codeCanceled] && o.Err != nil && strings.Contains(o.Err.Error(), context.Canceled.Error()) {
			o.Broken = errOwnCancel
		}
	}
}

// ranOut reports whether the client's deadline passed. Ours is later by the time that
// the request took to come, so the client often leaves a little before that.
func (w *writer) ranOut() bool {
	if w.timeout == 0 {
		return false
	}
	w.stop()
	took := cmp.Or(time.Duration(w.leftAfter.Load()), time.Since(w.start))
	if w.ctx.Err() != nil && !w.delivered {
		took += min(w.timeout/4, 100*time.Millisecond)
	}
	return took >= w.timeout
}
