package grpcmw

import (
	"context"
	"maps"
	"runtime"
	"sync"
	"unicode/utf8"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/corrid/corrid/internal/headers"
)

// An answer puts the ID in a call's header and trailer, once each. Setting
// metadata fails only when it is too late to, and that must not fail the call.
//
// It is also the handler's context. grpc.NewContextWithServerTransportStream cannot
// take its place, because grpc.SetSendCompressor and grpc.ClientSupportedCompressors
// fail on any stream but gRPC's own.
type answer struct {
	context.Context
	answerName
	md        metadata.MD
	stream    grpc.ServerStream          // nil for a unary call
	transport grpc.ServerTransportStream // nil if a test calls the interceptor
	inHeader  sync.Once
}

// An answerName tells whether two interceptors would give the same answer.
type answerName struct{ method, key, id string }

// answerWith puts the ID in the trailer, unless an outer interceptor has. It returns
// the handler's context.
func answerWith(ctx context.Context, name answerName, stream grpc.ServerStream) (context.Context, *answer) {
	if outer, ok := ctx.Value(answerKey{}).(*answer); ok && outer.answerName == name {
		return ctx, outer
	}
	a := &answer{Context: ctx, answerName: name, md: metadata.MD{name.key: {name.id}}, stream: stream, transport: grpc.ServerTransportStreamFromContext(ctx)}
	if stream != nil {
		stream.SetTrailer(a.md)
	} else if a.transport != nil {
		_ = a.transport.SetTrailer(a.md)
	}
	return a, a
}

// addToHeader is called when a header is sure to go out.
func (a *answer) addToHeader() {
	a.inHeader.Do(func() {
		if a.stream != nil {
			_ = a.stream.SetHeader(a.md)
		} else if a.transport != nil {
			_ = a.transport.SetHeader(a.md)
		}
	})
}

// without returns md without an ID, such as the one that a proxy's backend sent.
func (a *answer) without(md metadata.MD) metadata.MD {
	if headers.Names(md, a.key) != nil {
		md = maps.Clone(md)
		headers.Delete(md, a.key)
	}
	return md
}

// serverStream is the stream that a handler gets.
type serverStream struct {
	grpc.ServerStream
	ctx    context.Context
	answer *answer
	watch  *watch // may be nil
}

func (s *serverStream) Context() context.Context  { return s.ctx }
func (s *serverStream) SetTrailer(md metadata.MD) { s.ServerStream.SetTrailer(s.answer.without(md)) }

func (s *serverStream) SetHeader(md metadata.MD) error {
	if len(md) > 0 {
		s.answer.addToHeader()
	}
	return s.ServerStream.SetHeader(s.answer.without(md))
}

func (s *serverStream) SendHeader(md metadata.MD) error {
	s.answer.addToHeader()
	return s.watch.streamOp(true, func() error { return s.ServerStream.SendHeader(s.answer.without(md)) })
}

func (s *serverStream) SendMsg(m any) error {
	s.answer.addToHeader()
	return s.watch.streamOp(true, func() error { return s.ServerStream.SendMsg(m) })
}

func (s *serverStream) RecvMsg(m any) error {
	return s.watch.streamOp(false, func() error { return s.ServerStream.RecvMsg(m) })
}

// transportStream is what grpc.SetHeader, grpc.SendHeader and grpc.SetTrailer find
// in a handler's context.
type transportStream struct {
	grpc.ServerTransportStream
	answer *answer
}

func (t transportStream) SetHeader(md metadata.MD) error {
	if len(md) > 0 {
		t.answer.addToHeader()
	}
	return t.ServerTransportStream.SetHeader(t.answer.without(md))
}

func (t transportStream) SendHeader(md metadata.MD) error {
	t.answer.addToHeader()
	return t.ServerTransportStream.SendHeader(t.answer.without(md))
}

func (t transportStream) SetTrailer(md metadata.MD) error {
	return t.ServerTransportStream.SetTrailer(t.answer.without(md))
}

type answerKey struct{}

// String keeps a printed context from reading fields that other goroutines write.
func (a *answer) String() string { return "grpcmw.Context(" + a.id + ")" }

func (a *answer) Value(key any) any {
	if key == (answerKey{}) {
		return a
	}
	value := a.Context.Value(key)
	if stream, ok := value.(grpc.ServerTransportStream); ok && askerSetsMetadata() {
		return transportStream{stream, a}
	}
	return value
}

// askerSetsMetadata looks at who has called grpc.ServerTransportStreamFromContext.
// In doubt the answer is no, which at worst leaves the ID out of a header.
func askerSetsMetadata() bool {
	const pkg = "google.golang.org/grpc."
	var pcs [32]uintptr
	frames := runtime.CallersFrames(pcs[:runtime.Callers(3, pcs[:])])
	for frame, more := frames.Next(); more; frame, more = frames.Next() {
		if frame.Function == pkg+"ServerTransportStreamFromContext" {
			asker, _ := frames.Next()
			return asker.Function == pkg+"SetHeader" || asker.Function == pkg+"SendHeader" || asker.Function == pkg+"SetTrailer"
		}
	}
	return false
}

// withRequestInfo returns err with id in its status's details.
func withRequestInfo(err error, id string) error {
	s := statusOf(err)
	for _, detail := range s.Details() {
		if info, ok := detail.(*errdetails.RequestInfo); ok && info.GetRequestId() == id {
			return err
		}
	}
	detailed, failed := s.WithDetails(&errdetails.RequestInfo{RequestId: id})
	if failed != nil || len(s.Message()) > largeMetadata || !utf8.ValidString(s.Message()) { // gRPC could not send it
		return err
	}
	return &detailedError{err, detailed}
}

// A detailedError is still the handler's error to the interceptors further out.
type detailedError struct {
	error
	status *status.Status
}

func (e *detailedError) GRPCStatus() *status.Status { return e.status }
func (e *detailedError) Unwrap() error              { return e.error }
