package grpcmw

import (
	"cmp"
	"context"
	"errors"
	"io"
	"reflect"
	"strings"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/stats"
	"google.golang.org/grpc/status"

	"github.com/corrid/corrid/correlation"
)

var (
	errUnknownMethod = status.Error(codes.Unimplemented, "the server has no such method")
	errNoRequest     = errors.New("the call had no request")
	errNoReply       = errors.New("the handler returned no error and sent no reply, which fails the call at the client")
	errAbandoned     = errors.New("the handler ended without an answer")
	errOwnCancel     = errors.New("the server canceled the work, and not the client")
	errServerStopped = errors.New("the server stopped, and closed the connection")
	errDisconnected  = errors.New("the client left, or the connection was lost")
	errLeftUnknown   = errors.New("the server has no such method, and the client left before it was told")
	errBadMetadata   = errors.New("the answer's metadata has an upper-case key or a control character, which fails the call at the client")
	errLargeMetadata = errors.New("the status was not sent: it or the metadata may be over the client's limit for headers")
)

// largeMetadata is the size from which a status or metadata, once encoded, may
// pass the 8 KiB that many clients allow.
const largeMetadata = 2 << 10

// statusOf returns the status that a gRPC server sends for a handler's error.
func statusOf(err error) *status.Status {
	if s, ok := status.FromError(err); ok {
		return s
	}
	return status.FromContextError(err)
}

// outcomeOf describes a call that ended with err.
func outcomeOf(err error) correlation.Outcome {
	return correlation.Outcome{GRPCStatus: statusOf(err).Code().String(), Err: err}
}

// A watch works out what a server's client saw, and ends the call with that.
type watch struct {
	p        *correlation.Propagator
	call     correlation.Call
	hasStats bool
	ctx      context.Context // the call's
	start    time.Time

	canceledAt atomic.Pointer[time.Time]           // noted only if the call has a deadline
	busy       atomic.Int32                        // stream operations under way
	aborted    atomic.Pointer[correlation.Outcome] // gRPC ended the stream over a message
	returned   atomic.Pointer[handlerResult]

	// Only the stats handler knows these.
	begin      *stats.Begin // nil if the method is unknown
	unknown    *time.Timer  // runs until the method is found or refused
	statusSent atomic.Bool
	badAnswer  atomic.Bool // see errBadMetadata
	bytes      atomic.Int64
}

type handlerResult struct {
	transport grpc.ServerTransportStream
	err       error
	tooLate   *correlation.Outcome // set if the call was over before the handler was
}

func newWatch(ctx context.Context, p *correlation.Propagator, call correlation.Call, hasStats bool) *watch {
	w := &watch{p: p, call: call, hasStats: hasStats, ctx: ctx, start: time.Now()}
	// A timeout that an interceptor further out has added is not the client's.
	if own, ok := grpc.ServerTransportStreamFromContext(ctx).(interface{ Context() context.Context }); ok && !hasStats {
		w.ctx = own.Context()
	}
	return w
}

// timeCancel notes when the call is canceled, since a handler may run on long after that.
func (w *watch) timeCancel() (stop func() bool) {
	if _, ok := w.ctx.Deadline(); !ok {
		return func() bool { return false }
	}
	return context.AfterFunc(w.ctx, func() {
		now := time.Now()
		w.canceledAt.Store(&now)
	})
}

// ranOut reports whether a call that was cut short ran out of time. A client cancels
// a call whose deadline has passed. The server's copy of the deadline is later by the
// time that the request took to come, so the cancel often comes a little before it.
func (w *watch) ranOut() bool {
	deadline, ok := w.ctx.Deadline()
	now := time.Now()
	return ok && deadline.Sub(*cmp.Or(w.canceledAt.Load(), &now)) <= min(deadline.Sub(w.start)/4, 100*time.Millisecond)
}

// streamOp runs op, which sends or receives. If a message is too large or
// malformed, gRPC sends that status at once, whatever the handler then returns.
func (w *watch) streamOp(sends bool, op func() error) error {
	if w == nil || w.ctx.Err() != nil {
		return op()
	}
	w.busy.Add(1)
	defer w.busy.Add(-1)
	err := op()
	if err == nil || errors.Is(err, io.EOF) || w.ctx.Err() == nil && !w.statusSent.Load() {
		return err
	}
	if code := status.Code(err); code == codes.Internal || code == codes.ResourceExhausted || code == codes.Unimplemented {
		o := outcomeOf(err)
		if sends {
			o.Broken = err
		}
		w.aborted.CompareAndSwap(nil, &o)
	}
	return err
}

// handlerEnded ends the call, unless the stats handler will. It panics again if
// the handler did.
func (w *watch) handlerEnded(transport grpc.ServerTransportStream, returned bool, err error, panicked any) {
	switch {
	case panicked != nil && w.hasStats:
		// An inner call notes the stack. The status is for whoever recovers to choose.
		_, inner := w.p.BeginCall(w.ctx, correlation.MapCarrier{}, correlation.CallInfo{Stream: w.begin.IsClientStream || w.begin.IsServerStream})
		inner.End(correlation.Outcome{Panic: panicked})
	case panicked != nil:
		w.end(correlation.Outcome{Panic: panicked})
	case !returned && w.hasStats:
		return
	case !returned:
		w.end(correlation.Outcome{Broken: errAbandoned})
		return
	}

	result, o := &handlerResult{transport: transport, err: err}, answered(err)
	if w.ctx.Err() != nil || w.pastDeadline() || w.aborted.Load() != nil {
		late := w.cutShort(result)
		o, result.tooLate = late, &late
	}
	w.returned.Store(result)
	if !w.hasStats || w.call.Inner() { // an outer middleware may not wait for the stats handler
		w.end(o)
	}
}

// callEnded ends the call after gRPC has sent err as its status, or tried to.
func (w *watch) callEnded(err error) {
	handler, ran := w.returned.Load(), true
	if handler == nil {
		handler, ran = &handlerResult{err: err}, false
	}
	var o correlation.Outcome
	switch sent := w.statusSent.Load(); {
	case w.badAnswer.Load():
		o.Err, o.Broken = handler.err, errBadMetadata
	case handler.tooLate != nil:
		o = *handler.tooLate
	case sent && w.pastDeadline():
		o = timedOut(handler.err)
	case sent && err == nil && w.bytes.Load() == 0 && !w.begin.IsServerStream:
		if o.Broken = errNoReply; !w.begin.IsClientStream { // an older gRPC hides this error from stats handlers
			o = outcomeOf(errNoRequest)
		}
	case sent:
		o = answered(err)
		o.Err = cmp.Or(handler.err, err) // an interceptor further out may have hidden the cause
		if ran && handler.err == nil && status.Code(err) == codes.ResourceExhausted {
			o.Broken = err // the reply is too large
		}
	case !ran && w.ctx.Err() == nil:
		o.Broken = errAbandoned
	case ran && metadataSize(handler.transport, err) > largeMetadata:
		o.Err, o.Broken = err, errLargeMetadata
	default:
		o = w.cutShort(handler)
	}
	w.end(o)
}

func (w *watch) end(o correlation.Outcome) {
	o.ResponseBytes = w.bytes.Load()
	w.call.End(o)
}

func (w *watch) pastDeadline() bool {
	deadline, ok := w.ctx.Deadline()
	return ok && !time.Now().Before(deadline)
}

// answered describes a call whose client was there to be sent err.
func answered(err error) correlation.Outcome {
	o := outcomeOf(err)
	if s := statusOf(err); s.Code() == codes.Canceled && strings.Contains(s.Message(), context.Canceled.Error()) {
		o.Broken = errOwnCancel
	}
	return o
}

func timedOut(err error) correlation.Outcome {
	return correlation.Outcome{GRPCStatus: codes.DeadlineExceeded.String(), Err: err, Broken: context.DeadlineExceeded}
}

// cutShort describes a call that ended before the handler's status could be sent.
func (w *watch) cutShort(handler *handlerResult) correlation.Outcome {
	// Another goroutine may be on its way back from the operation that ended the stream.
	for i := 0; i < 100 && w.busy.Load() > 0; i++ {
		time.Sleep(time.Millisecond)
	}
	if o := w.aborted.Load(); o != nil {
		return *o
	}
	if w.ranOut() {
		return timedOut(handler.err)
	}
	// A stream that the client has reset refuses a trailer. One whose connection has closed takes it.
	reset := handler.transport != nil && handler.transport.SetTrailer(metadata.Pairs("never-sent", "")) != nil
	switch {
	case !reset && isStopping(w.ctx):
		return correlation.Outcome{GRPCStatus: codes.Unavailable.String(), Err: handler.err, Broken: errServerStopped}
	case !reset && handler.transport != nil:
		return correlation.Outcome{Canceled: true, Err: errors.Join(errDisconnected, handler.err)}
	default:
		return correlation.Outcome{Canceled: true, GRPCStatus: codes.Canceled.String(), Err: cmp.Or(handler.err, context.Canceled)}
	}
}

// metadataSize returns about how many bytes a call's header and trailer have.
func metadataSize(transport grpc.ServerTransportStream, err error) int {
	s := statusOf(err).Proto()
	size := len(s.GetMessage())
	for _, detail := range s.GetDetails() {
		size += len(detail.GetValue())
	}
	if t, ok := transport.(interface {
		Header() (metadata.MD, error)
		Trailer() metadata.MD
	}); ok {
		header, _ := t.Header()
		for key, values := range metadata.Join(header, t.Trailer()) {
			size += len(key) + len(strings.Join(values, key))
		}
	}
	return size
}

// isStopping reports whether Stop or GracefulStop has been called on the server of
// a call. gRPC has no function for that, but it keeps the server in the context.
func isStopping(ctx context.Context) bool {
	defer func() { _ = recover() }() // reflect panics on a context that embeds a nil pointer
	for v := reflect.Indirect(reflect.ValueOf(ctx)); v.Kind() == reflect.Struct; {
		if val := v.FieldByName("val"); val.Kind() == reflect.Interface && !val.IsNil() && val.Elem().Type() == reflect.TypeFor[*grpc.Server]() {
			quit := val.Elem().Elem().FieldByName("quit")
			if quit.Kind() != reflect.Pointer || quit.IsNil() {
				return false
			}
			event, ok := reflect.NewAt(quit.Type().Elem(), quit.UnsafePointer()).Interface().(interface{ HasFired() bool })
			return ok && event.HasFired()
		}
		if v = v.FieldByName("Context"); v.Kind() == reflect.Interface {
			v = reflect.Indirect(v.Elem())
		}
	}
	return false
}
