package grpcmw

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/internal/headers"
	"github.com/corrid/corrid/internal/peernet"
)

var debugKey = strings.ToLower(correlation.DebugHeader)

// ServerOptions returns all that a server needs. Each call gets an ID, adopted
// from its metadata or newly minted, before any interceptor runs. The server's own
// interceptors and stats handlers still run. Put these options before theirs, so
// that a call which one of them refuses is answered with the ID too.
//
// Besides the two interceptors there is a stats handler, which sees what they
// cannot: a request that is too large or malformed, an unknown method, and a reply
// that could not be sent.
func ServerOptions(opts ...Option) []grpc.ServerOption {
	s := configure(opts, Option.applyToServer)
	s.hasStats = true
	return []grpc.ServerOption{grpc.StatsHandler(statsHandler{s}), grpc.ChainUnaryInterceptor(s.unary), grpc.ChainStreamInterceptor(s.stream)}
}

// UnaryServerInterceptor gives each unary call a correlation ID. Put it after the
// interceptor that recovers from panics, and before any other. Its hop record has
// what the handler returned, even if gRPC then fails to send it, so prefer
// [ServerOptions].
func UnaryServerInterceptor(opts ...Option) grpc.UnaryServerInterceptor {
	return configure(opts, Option.applyToServer).unary
}

// StreamServerInterceptor is [UnaryServerInterceptor] for streams.
func StreamServerInterceptor(opts ...Option) grpc.StreamServerInterceptor {
	return configure(opts, Option.applyToServer).stream
}

func (s *server) unary(ctx context.Context, req any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (reply any, err error) {
	method := ""
	if info != nil {
		method = info.FullMethod
	}
	err = s.serve(ctx, method, nil, func(ctx context.Context, a *answer, _ *watch) (err error) {
		if reply, err = handler(ctx, req); err == nil {
			a.addToHeader()
		}
		return err
	})
	return reply, err
}

func (s *server) stream(srv any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handler grpc.StreamHandler) error {
	method := ""
	if info != nil {
		method = info.FullMethod
	}
	return s.serve(stream.Context(), method, stream, func(ctx context.Context, a *answer, w *watch) error {
		return handler(srv, &serverStream{stream, ctx, a, w})
	})
}

// serve runs a call's handler, from top to bottom. The stream is nil for a unary call.
func (s *server) serve(ctx context.Context, method string, stream grpc.ServerStream, handle func(context.Context, *answer, *watch) error) (err error) {
	c, begun := s.begunByStats(ctx)
	if !begun {
		ctx, c = s.begin(ctx, method, stream != nil)
	}
	ctx, a := answerWith(ctx, answerName{method, c.idKey, c.call.ID()}, stream)

	// However the handler ends, so does the call.
	returned := false
	switch {
	case c.watch != nil:
		defer c.watch.timeCancel()()
		defer func() { c.watch.handlerEnded(a.transport, returned, err, recover()) }()
	case c.call.Inner() && c.logged:
		defer func() { c.call.End(correlation.Outcome{Panic: recover()}) }()
	case !begun:
		defer c.call.End(correlation.Outcome{})
	}

	if s.needsID != nil && !c.call.CallerSentID() && s.needsID(ctx, method) {
		err = status.Errorf(codes.InvalidArgument, "the call needs a valid %s in its metadata", c.idKey)
	} else {
		err = handle(ctx, a, c.watch)
	}
	if returned = true; err != nil && s.errorDetails {
		err = withRequestInfo(err, a.id)
	}
	return err
}

// A serverCall is a call that has been given its ID.
type serverCall struct {
	call   correlation.Call
	idKey  string
	logged bool   // it gets a hop record
	watch  *watch // nil if it gets none, or is watched further out
}

// begin settles a call's ID, and returns the context to serve it in.
func (s *server) begin(arrived context.Context, method string, isStream bool) (context.Context, serverCall) {
	p, in := cmp.Or(s.propagator, correlation.Default()), &incoming{ctx: arrived}
	info := correlation.CallInfo{Operation: method, Method: http.MethodPost, Target: method, Stream: isStream}
	if s.trusted != nil {
		info.Untrusted = !s.trusted(arrived, method)
	} else if in.Values(debugKey) != nil && !callerOf(arrived).IsPrivate() {
		in.Del(debugKey)
	}
	ctx, call := p.BeginCall(arrived, in, info)
	if in.edited != nil {
		ctx = metadata.NewIncomingContext(ctx, in.edited)
	}
	c := serverCall{call: call, idKey: headers.Lower(p.IDHeader()), logged: p.LogsHops()}
	if c.logged && (!call.Inner() || ctx.Value(watchedKey{}) == nil) {
		ctx = context.WithValue(ctx, watchedKey{}, true)
		c.watch = newWatch(ctx, p, call, s.hasStats)
	}
	return ctx, c
}

// watchedKey tells an inner interceptor that an outer one watches the call. An
// HTTP middleware around [grpc.Server.ServeHTTP] does not.
type watchedKey struct{}

func callerOf(ctx context.Context) peernet.Caller {
	caller := peernet.Caller{Header: (&incoming{ctx: ctx}).Values}
	if p, ok := peer.FromContext(ctx); ok && p.Addr != nil {
		caller.Peer = p.Addr.String()
	}
	return caller
}

// incoming is a call's metadata as a carrier. It copies them only to change them.
type incoming struct {
	ctx    context.Context
	edited metadata.MD
}

func (in *incoming) Values(key string) []string {
	if in.edited != nil {
		return in.edited.Get(key)
	}
	return metadata.ValueFromIncomingContext(in.ctx, headers.Lower(key))
}

func (in *incoming) Set(key, value string) { in.edit().Set(key, value) }
func (in *incoming) Del(key string)        { in.edit().Delete(key) }

func (in *incoming) edit() metadata.MD {
	if in.edited == nil {
		md, _ := metadata.FromIncomingContext(in.ctx)
		in.edited = metadata.Join(md) // never nil
	}
	return in.edited
}
