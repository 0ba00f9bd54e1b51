// Package grpcmw carries correlation IDs over gRPC, with interceptors for
// unary and streaming calls on both sides.
//
// A server answers with the ID in the trailer. It puts the ID in the header as
// well only when a header goes out anyway, because a client does not retry a
// call whose header it has received.
//
// gRPC refuses some calls before any interceptor runs, so those get no ID: a
// call to an unknown method, and a unary request that is too large or cannot be
// decoded.
package grpcmw

import (
	"context"
	"net/netip"
	"slices"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/internal/peernet"
)

// An Option is a setting for the server interceptors.
type Option interface{ applyToServer(*settings) }

// A ClientOption is a setting for the client interceptors.
type ClientOption interface{ applyToClient(*settings) }

// A SharedOption is a setting for both servers and clients.
type SharedOption interface {
	Option
	ClientOption
}

type settings struct {
	propagator *correlation.Propagator
	trusted    func(ctx context.Context, fullMethod string) bool // nil: every call is
	needsID    func(ctx context.Context, fullMethod string) bool // nil: none does
}

type option func(*settings)

func (f option) applyToServer(s *settings) { f(s) }
func (f option) applyToClient(s *settings) { f(s) }

func newSettings[O comparable](opts []O, apply func(O, *settings)) *settings {
	s := new(settings)
	var none O
	for _, opt := range opts {
		if opt != none {
			apply(opt, s)
		}
	}
	return s
}

// WithPropagator uses p's settings. Nil means the defaults.
func WithPropagator(p *correlation.Propagator) SharedOption {
	return option(func(s *settings) { s.propagator = p })
}

// WithTrust adopts IDs, traces and baggage only from calls that trusted
// accepts. Any other gets a new ID, has its own logged as
// client_correlation_id, and reaches the handler without corrid's metadata or
// the W3C keys. By default, or if trusted is nil, every call is trusted.
func WithTrust(trusted func(ctx context.Context, fullMethod string) bool) Option {
	return option(func(s *settings) { s.trusted = trusted })
}

// FromNetworks returns a predicate for [WithTrust] that accepts calls whose
// peer is in one of networks. With no networks it accepts none. Behind a proxy
// the peer is always the proxy, whoever made the call.
func FromNetworks(networks ...netip.Prefix) func(ctx context.Context, fullMethod string) bool {
	networks = slices.Clone(networks)
	return func(ctx context.Context, _ string) bool { return callerOf(ctx).In(networks) }
}

func callerOf(ctx context.Context) peernet.Caller {
	caller := peernet.Caller{Header: func(name string) []string { return metadata.ValueFromIncomingContext(ctx, name) }}
	if p, ok := peer.FromContext(ctx); ok && p.Addr != nil {
		caller.Peer = p.Addr.String()
	}
	return caller
}

// ServerOptions returns all that a server needs. The interceptors are chained, so
// the server's own still run.
func ServerOptions(opts ...Option) []grpc.ServerOption {
	return []grpc.ServerOption{
		grpc.ChainUnaryInterceptor(UnaryServerInterceptor(opts...)), grpc.ChainStreamInterceptor(StreamServerInterceptor(opts...)),
	}
}

// DialOptions returns all that a client needs. The interceptors are chained, so
// the client's own still run.
func DialOptions(opts ...ClientOption) []grpc.DialOption {
	return []grpc.DialOption{
		grpc.WithChainUnaryInterceptor(UnaryClientInterceptor(opts...)), grpc.WithChainStreamInterceptor(StreamClientInterceptor(opts...)),
	}
}

// WithRequiredID fails a call that brings no valid ID with InvalidArgument,
// unless exempt accepts it, as it should health checks. A nil exempt accepts none.
func WithRequiredID(exempt func(ctx context.Context, fullMethod string) bool) Option {
	return option(func(s *settings) {
		s.needsID = func(ctx context.Context, method string) bool { return exempt == nil || !exempt(ctx, method) }
	})
}
