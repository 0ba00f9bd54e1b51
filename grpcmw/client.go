package grpcmw

import (
	"context"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
)

// UnaryClientInterceptor sends the ID in each unary call's context, replacing
// any in the outgoing metadata. Retries of the call carry the same ID.
func UnaryClientInterceptor(opts ...ClientOption) grpc.UnaryClientInterceptor {
	s := newSettings(opts, ClientOption.applyToClient)
	return func(ctx context.Context, method string, req, reply any, cc *grpc.ClientConn, invoke grpc.UnaryInvoker, callOpts ...grpc.CallOption) error {
		return invoke(s.inject(ctx), method, req, reply, cc, callOpts...)
	}
}

// StreamClientInterceptor is [UnaryClientInterceptor] for streams.
func StreamClientInterceptor(opts ...ClientOption) grpc.StreamClientInterceptor {
	s := newSettings(opts, ClientOption.applyToClient)
	return func(ctx context.Context, desc *grpc.StreamDesc, cc *grpc.ClientConn, method string, open grpc.Streamer, callOpts ...grpc.CallOption) (grpc.ClientStream, error) {
		return open(s.inject(ctx), desc, cc, method, callOpts...)
	}
}

func (s *settings) inject(ctx context.Context) context.Context {
	out := &outgoing{ctx: ctx, settings: s}
	s.propagator.Inject(ctx, out)
	return out.ctx
}

// outgoing is a carrier over a context's outgoing metadata. Each change makes
// a new context, so the caller's metadata stays as it was.
type outgoing struct {
	ctx      context.Context
	settings *settings
}

func (o *outgoing) Values(key string) []string {
	return metadata.ValueFromOutgoingContext(o.ctx, o.settings.names.Of(key))
}

func (o *outgoing) Set(key, value string) {
	if len(o.Values(key)) > 0 {
		o.Del(key)
	}
	o.ctx = metadata.AppendToOutgoingContext(o.ctx, o.settings.names.Of(key), value)
}

func (o *outgoing) Del(key string) {
	md, _ := metadata.FromOutgoingContext(o.ctx) // a copy
	md.Delete(key)
	o.ctx = metadata.NewOutgoingContext(o.ctx, md)
}
