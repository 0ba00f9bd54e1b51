package grpcmw

import (
	"context"
	"sync"
	"sync/atomic"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/internal/headers"
)

// UnaryServerInterceptor gives each unary call a correlation ID, adopted from
// its metadata or newly minted. Put it after the interceptor that recovers from
// panics, and before any other.
func UnaryServerInterceptor(opts ...Option) grpc.UnaryServerInterceptor {
	s := newSettings(opts, Option.applyToServer)
	return func(ctx context.Context, req any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (resp any, err error) {
		method := ""
		if info != nil {
			method = info.FullMethod
		}
		in, ctx, err := s.begin(ctx, method)
		defer s.endServed(in, &err)
		// Setting metadata fails only once it is too late to, and must not fail the call.
		stream := grpc.ServerTransportStreamFromContext(ctx)
		answers := stream != nil && in.answer != nil
		if answers {
			_ = stream.SetTrailer(in.answer)
		}
		if err != nil {
			return nil, err
		}
		resp, err = handler(ctx, req)
		if answers && err == nil {
			_ = stream.SetHeader(in.answer)
		}
		return resp, err
	}
}

// StreamServerInterceptor is [UnaryServerInterceptor] for streams.
func StreamServerInterceptor(opts ...Option) grpc.StreamServerInterceptor {
	s := newSettings(opts, Option.applyToServer)
	return func(srv any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handler grpc.StreamHandler) (err error) {
		method := ""
		if info != nil {
			method = info.FullMethod
		}
		in, ctx, err := s.begin(stream.Context(), method)
		defer s.endServed(in, &err)
		stream.SetTrailer(in.answer)
		if err != nil {
			return err
		}
		return handler(srv, &serverStream{ServerStream: stream, ctx: ctx, in: in})
	}
}

// begin returns the call's state and context, and an error if it is refused.
func (s *settings) begin(ctx context.Context, method string) (*incoming, context.Context, error) {
	in := &incoming{Context: ctx, idKey: headers.Lower(s.propagator.IDHeader())}
	untrusted := s.trusted != nil && !s.trusted(ctx, method)
	inner, call := s.propagator.BeginCall(in, in, correlation.CallInfo{Operation: method, Method: "POST", Target: method, Untrusted: untrusted})
	in.call = call
	if in.edited != nil {
		inner = metadata.NewIncomingContext(inner, in.edited)
	}

	if call.Source() != correlation.SourceOuter || ctx.Value(answeredKey{in.idKey}) == nil {
		in.idValue[0] = call.ID()
		in.answer = metadata.MD{in.idKey: in.idValue[:]}
	}
	if s.needsID != nil && !call.CallerSentID() && s.needsID(ctx, method) {
		return in, inner, status.Errorf(codes.InvalidArgument, "the call needs a valid %s in its metadata", in.idKey)
	}
	return in, inner, nil
}

// incoming is one call's state. It is also the parent of the call's context, and
// a carrier that copies the metadata before any change.
type incoming struct {
	context.Context
	call    correlation.Call
	idKey   string
	edited  metadata.MD
	answer  metadata.MD // nil if an outer interceptor answers
	idValue [1]string
	broke   atomic.Bool // gRPC ended the stream over a message that it could not encode or decode
}

// answeredKey is the context key that says an interceptor answers with the ID
// under a metadata key, so that an inner one does not answer again.
type answeredKey struct{ metadataKey string }

func (in *incoming) Value(key any) any {
	if key, ok := key.(answeredKey); ok && key.metadataKey == in.idKey {
		return true
	}
	return in.Context.Value(key)
}

func (in *incoming) Values(key string) []string {
	if in.edited != nil {
		return in.edited.Get(key)
	}
	return metadata.ValueFromIncomingContext(in.Context, headers.Lower(key))
}

func (in *incoming) Set(key, value string) { in.edit().Set(key, value) }
func (in *incoming) Del(key string)        { in.edit().Delete(key) }

func (in *incoming) edit() metadata.MD {
	if in.edited == nil {
		in.edited, _ = metadata.FromIncomingContext(in.Context) // a copy, or nil
	}
	if in.edited == nil {
		in.edited = metadata.MD{}
	}
	return in.edited
}

// serverStream has the call's context, and adds the ID to a header that is going out.
type serverStream struct {
	grpc.ServerStream
	ctx  context.Context
	in   *incoming
	once sync.Once
}

func (s *serverStream) Context() context.Context { return s.ctx }

func (s *serverStream) addID() {
	s.once.Do(func() { _ = s.SetHeader(s.in.answer) })
}

func (s *serverStream) SendHeader(md metadata.MD) error {
	s.addID()
	return s.ServerStream.SendHeader(md)
}

func (s *serverStream) SendMsg(m any) error {
	s.addID()
	return s.note(s.ServerStream.SendMsg(m))
}

func (s *serverStream) RecvMsg(m any) error { return s.note(s.ServerStream.RecvMsg(m)) }

// note tells gRPC's own cancelling of the stream from the client's.
func (s *serverStream) note(err error) error {
	if err != nil && status.Code(err) == codes.Internal {
		s.in.broke.Store(true)
	}
	return err
}
