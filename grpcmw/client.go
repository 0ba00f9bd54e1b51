package grpcmw

import (
	"cmp"
	"context"
	"net"
	"slices"
	"strings"
	"sync"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/internal/headers"
	"github.com/corrid/corrid/internal/peernet"
	"github.com/corrid/corrid/internal/w3c"
)

// DialOptions returns all that a client needs: both interceptors, chained so that
// the client's own still run.
func DialOptions(opts ...ClientOption) []grpc.DialOption {
	return []grpc.DialOption{
		grpc.WithChainUnaryInterceptor(UnaryClientInterceptor(opts...)),
		grpc.WithChainStreamInterceptor(StreamClientInterceptor(opts...)),
	}
}

// UnaryClientInterceptor sends the ID in each unary call's context, replacing
// any in the outgoing metadata. Retries of the call carry the same ID.
//
// Of two such interceptors around one call, the outer decides, and there is one
// hop record. The inner only keeps to its [WithAllowedHosts].
func UnaryClientInterceptor(opts ...ClientOption) grpc.UnaryClientInterceptor {
	c := configure(opts, ClientOption.applyToClient)
	return func(ctx context.Context, method string, req, reply any, cc *grpc.ClientConn, invoke grpc.UnaryInvoker, callOpts ...grpc.CallOption) (err error) {
		ctx, callOpts, call := c.begin(ctx, method, cc, callOpts)
		if call != (correlation.Call{}) {
			defer func() { call.End(received(err, recover())) }()
		}
		return invoke(ctx, method, req, reply, cc, callOpts...)
	}
}

// StreamClientInterceptor is [UnaryClientInterceptor] for streams. A stream's
// hop record is written when the stream ends.
func StreamClientInterceptor(opts ...ClientOption) grpc.StreamClientInterceptor {
	c := configure(opts, ClientOption.applyToClient)
	return func(ctx context.Context, desc *grpc.StreamDesc, cc *grpc.ClientConn, method string, open grpc.Streamer, callOpts ...grpc.CallOption) (grpc.ClientStream, error) {
		ctx, callOpts, call := c.begin(ctx, method, cc, callOpts)
		if call == (correlation.Call{}) {
			return open(ctx, desc, cc, method, callOpts...)
		}
		call.MarkStream()
		var once sync.Once
		end := func(err error) { once.Do(func() { call.End(received(err, nil)) }) }
		stream, err := open(ctx, desc, cc, method, append(callOpts, grpc.OnFinish(func(err error) {
			if err != nil || desc.ServerStreams {
				end(err)
			}
		}))...)
		if err != nil {
			end(err) // gRPC may not have begun the stream
		} else if !desc.ServerStreams {
			stream = oneReplyStream{stream, end}
		}
		return stream, err
	}
}

// A oneReplyStream ends with its reply. If there is none, or more than one, the
// call fails although its status is OK.
type oneReplyStream struct {
	grpc.ClientStream
	end func(error)
}

func (s oneReplyStream) RecvMsg(m any) error {
	err := s.ClientStream.RecvMsg(m)
	s.end(err)
	return err
}

// received describes an outbound call that returned err, or else panicked.
func received(err error, panicked any) correlation.Outcome {
	if panicked != nil {
		return correlation.Outcome{Panic: panicked}
	}
	o := outcomeOf(err)
	if s := statusOf(err); s.Code() == codes.ResourceExhausted && strings.Contains(s.Message(), "larger than max") {
		o.Broken = err // a server never learns that its reply was too large for the client
	}
	return o
}

// begun tells an interceptor further in that the call is taken care of. It is a
// call option because those, unlike a context, do not reach other calls.
type begun struct {
	grpc.EmptyCallOption
	method string
}

// begin returns the context and options to make a call with. The Call is zero if
// there is no record to write.
func (c *client) begin(ctx context.Context, method string, cc *grpc.ClientConn, opts []grpc.CallOption) (context.Context, []grpc.CallOption, correlation.Call) {
	p, to := cmp.Or(c.propagator, correlation.Default()), destinationOf(cc)
	inner := slices.Contains(opts, grpc.CallOption(begun{method: method}))

	var call correlation.Call
	if !inner {
		call, opts = p.BeginOutbound(ctx, method, to.peer), append(slices.Clip(opts), begun{method: method})
	}
	out := &outgoing{hosts: &c.hosts, host: to.host}
	out.added = out.room[:0]
	out.own, _ = metadata.FromOutgoingContext(ctx) // a copy
	if c.hosts.Bars(to.host, to.port) {
		for _, name := range append(p.HeaderNames(), correlation.DebugHeader) {
			out.Del(name)
		}
	} else if !inner {
		p.Inject(ctx, out)
		out.dropProxiedSecrets(ctx)
	}
	return out.into(ctx), opts, call
}

// outgoing is a carrier that collects the changes to a call's metadata, because
// appending to that costs less than building a map. Values does not see what Set
// has added, and Inject does not ask for it.
type outgoing struct {
	hosts *peernet.Hosts
	host  string

	own     metadata.MD // the caller's
	edited  bool
	added   []string // keys and values
	room    [4]string
	baggage string // as added
}

func (o *outgoing) Values(key string) []string { return o.own[headers.Lower(key)] }

func (o *outgoing) Set(key, value string) {
	if (key == w3c.BaggageHeader || key == correlation.DebugHeader) && !o.hosts.Confides(o.host) {
		return
	}
	o.Del(key)
	if o.added = append(o.added, headers.Lower(key), value); key == w3c.BaggageHeader {
		o.baggage = value
	}
}

func (o *outgoing) Del(key string) {
	if o.Values(key) != nil {
		delete(o.own, headers.Lower(key))
		o.edited = true
	}
}

// dropProxiedSecrets keeps from an outside host the baggage and debug header that
// a proxy has copied from the call it serves. What the caller wrote itself stays.
func (o *outgoing) dropProxiedSecrets(ctx context.Context) {
	for _, key := range [...]string{w3c.BaggageHeader, debugKey} {
		if own := o.own[key]; own != nil && slices.Equal(own, metadata.ValueFromIncomingContext(ctx, key)) && !o.hosts.Confides(o.host) {
			o.Del(key)
		}
	}
}

// into returns ctx with the changes.
func (o *outgoing) into(ctx context.Context) context.Context {
	if o.edited {
		ctx = metadata.NewOutgoingContext(ctx, o.own)
	}
	if o.baggage != "" {
		ctx = w3c.KeepBaggage(ctx, o.baggage)
	}
	if len(o.added) > 0 {
		ctx = metadata.AppendToOutgoingContext(ctx, o.added...)
	}
	return ctx
}

// A destination is where a connection's calls go.
type destination struct{ peer, host, port string }

// destinationOf reads a target, which is an address or scheme://resolver/address.
func destinationOf(cc *grpc.ClientConn) destination {
	if cc == nil {
		return destination{}
	}
	peer, _, _ := strings.Cut(cc.Target(), "?")
	if strings.HasPrefix(peer, "unix:") || strings.HasPrefix(peer, "unix-abstract:") {
		return destination{peer: peer, host: "localhost"}
	}
	if _, rest, ok := strings.Cut(peer, "://"); ok {
		resolver, address, _ := strings.Cut(rest, "/")
		peer = cmp.Or(address, resolver[strings.LastIndexByte(resolver, '@')+1:])
	} else {
		peer = strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(peer, "dns:"), "passthrough:"), "/")
	}
	host, port, err := net.SplitHostPort(peer)
	if err != nil {
		host, port = peer, "443"
	}
	return destination{peer, cmp.Or(host, "localhost"), port}
}
