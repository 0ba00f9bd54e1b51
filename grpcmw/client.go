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
	out := &outgoing{settings: s}
	out.md, _ = metadata.FromOutgoingContext(ctx) // a copy
	s.propagator.Inject(ctx, out)
	if !out.changed {
		return ctx
	}
	return metadata.NewOutgoingContext(ctx, out.md)
}

// outgoing is a copy of a call's metadata, as a carrier.
type outgoing struct {
	settings *settings
	md       metadata.MD
	changed  bool
}

func (o *outgoing) Values(key string) []string { return o.md[o.settings.names.Of(key)] }

func (o *outgoing) Set(key, value string) {
	if o.md == nil {
		o.md = metadata.MD{}
	}
	o.md[o.settings.names.Of(key)], o.changed = []string{value}, true
}

func (o *outgoing) Del(key string) {
	delete(o.md, o.settings.names.Of(key))
	o.changed = true
}
