package grpcmw

import (
	"context"
	"slices"
	"sync"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"

	"github.com/corrid/corrid/internal/headers"
	"github.com/corrid/corrid/internal/w3c"
)

// UnaryClientInterceptor sends the ID in each unary call's context, replacing
// any in the outgoing metadata. Retries of the call carry the same ID.
func UnaryClientInterceptor(opts ...ClientOption) grpc.UnaryClientInterceptor {
	s := newSettings(opts, ClientOption.applyToClient)
	return func(ctx context.Context, method string, req, reply any, cc *grpc.ClientConn, invoke grpc.UnaryInvoker, callOpts ...grpc.CallOption) (err error) {
		if s.propagator.LogsHops() {
			call := s.beginOutbound(ctx, method, cc)
			defer func() { call.End(outcome(err, recover())) }()
		}
		return invoke(s.inject(ctx), method, req, reply, cc, callOpts...)
	}
}

// StreamClientInterceptor is [UnaryClientInterceptor] for streams. A stream's
// hop record is written when the stream ends.
func StreamClientInterceptor(opts ...ClientOption) grpc.StreamClientInterceptor {
	s := newSettings(opts, ClientOption.applyToClient)
	return func(ctx context.Context, desc *grpc.StreamDesc, cc *grpc.ClientConn, method string, open grpc.Streamer, callOpts ...grpc.CallOption) (grpc.ClientStream, error) {
		if !s.propagator.LogsHops() {
			return open(s.inject(ctx), desc, cc, method, callOpts...)
		}
		call := s.beginOutbound(ctx, method, cc)
		end := func(err error) { call.End(outcome(err, nil)) }
		stream, err := open(s.inject(ctx), desc, cc, method, append(slices.Clip(callOpts), grpc.OnFinish(end))...)
		if err != nil {
			end(err) // gRPC may not have begun the stream
		}
		return stream, err
	}
}

func (s *settings) inject(ctx context.Context) context.Context {
	out := outgoingPool.Get().(*outgoing)
	defer func() {
		*out = outgoing{}
		outgoingPool.Put(out)
	}()
	out.own, _ = metadata.FromOutgoingContext(ctx) // a copy
	out.added = out.room[:0]
	s.propagator.Inject(ctx, out)
	if out.edited {
		ctx = metadata.NewOutgoingContext(ctx, out.own)
	}
	if out.baggage != "" {
		ctx = w3c.KeepBaggage(ctx, out.baggage)
	}
	if len(out.added) > 0 {
		ctx = metadata.AppendToOutgoingContext(ctx, out.added...)
	}
	return ctx
}

// outgoing is a carrier that collects changes to a call's metadata, because
// appending to it costs less than building a map. It relies on Inject being
// done with a key once it has set it.
type outgoing struct {
	own     metadata.MD // the caller's
	edited  bool
	added   []string // keys and values
	room    [2]string
	baggage string // as set
}

// outgoingPool is safe because AppendToOutgoingContext copies what it is given.
var outgoingPool = sync.Pool{New: func() any { return new(outgoing) }}

func (o *outgoing) Values(key string) []string {
	if len(o.own) == 0 {
		return nil
	}
	return o.own[headers.Lower(key)]
}

func (o *outgoing) Set(key, value string) {
	o.Del(key)
	o.added = append(o.added, headers.Lower(key), value)
	if key == w3c.BaggageHeader {
		o.baggage = value
	}
}

func (o *outgoing) Del(key string) {
	if len(o.Values(key)) > 0 {
		delete(o.own, headers.Lower(key))
		o.edited = true
	}
}
