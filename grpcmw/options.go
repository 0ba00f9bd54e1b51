// Package grpcmw carries correlation IDs over gRPC.
//
//	server := grpc.NewServer(grpcmw.ServerOptions()...)
//	conn, err := grpc.NewClient(target, append(grpcmw.DialOptions(), credentials)...)
//
// A server answers with the ID in the trailer. It puts the ID in the header as
// well only when a header goes out anyway, because a client does not retry a
// call whose header it has received.
//
// # What a server records
//
// A hop record's grpc_status is the code that the client got, which is not always
// the one that the handler returned:
//
//   - If the deadline passed, it is DeadlineExceeded, at ERROR.
//   - If the client canceled the call, it is Canceled, at INFO.
//   - If the connection was lost, there is no code, and the level is INFO.
//   - If the server's Stop ended the call, it is Unavailable, at ERROR.
//   - If the handler returned context.Canceled while the client was still waiting,
//     it is Canceled, at ERROR.
//   - If the request was too large, it is ResourceExhausted, at INFO.
//   - If the reply was too large to send, it is ResourceExhausted, and if it could
//     not be encoded, it is Internal. Both are at ERROR.
//   - If the handler sent no reply, or its metadata was malformed or too large for
//     the client, there is no code, and the level is ERROR.
//
// # What a server cannot see
//
//   - If a reply is over the client's own size limit, only the client's record is
//     an ERROR.
//   - A client whose deadline passes cancels the call, and does not say why. So a
//     cancel counts as DeadlineExceeded if it comes in the last quarter of the
//     call's time, and at most 100 ms before the deadline.
//   - A client that closes its connection during GracefulStop is recorded as if Stop
//     had ended the call.
//   - A call has no record if an InTapHandle refuses it, or if its deadline has
//     passed when it arrives.
package grpcmw

import (
	"context"
	"net/netip"
	"slices"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/internal/peernet"
)

// An Option is a setting for [ServerOptions] and the server interceptors.
type Option interface{ applyToServer(*server) }

// A ClientOption is a setting for [DialOptions] and the client interceptors.
type ClientOption interface{ applyToClient(*client) }

// A SharedOption is a setting for both servers and clients.
type SharedOption interface {
	Option
	ClientOption
}

type server struct {
	propagator   *correlation.Propagator                           // nil: the default, as it is for each call
	trusted      func(ctx context.Context, fullMethod string) bool // nil: every call is
	needsID      func(ctx context.Context, fullMethod string) bool // nil: none does
	errorDetails bool
	hasStats     bool // a statsHandler begins and ends the calls
}

type client struct {
	propagator *correlation.Propagator
	hosts      peernet.Hosts
}

type (
	serverOption func(*server)
	clientOption func(*client)
)

func (f serverOption) applyToServer(s *server) { f(s) }
func (f clientOption) applyToClient(c *client) { f(c) }

func configure[T any, O comparable](opts []O, apply func(O, *T)) *T {
	settings := new(T)
	var none O
	for _, opt := range opts {
		if opt != none {
			apply(opt, settings)
		}
	}
	return settings
}

// WithPropagator uses p's settings. Nil means the default propagator.
func WithPropagator(p *correlation.Propagator) SharedOption {
	return struct {
		Option
		ClientOption
	}{serverOption(func(s *server) { s.propagator = p }), clientOption(func(c *client) { c.propagator = p })}
}

// WithTrust adopts IDs, traces and baggage only from calls that trusted
// accepts. Any other gets a new ID, has its own logged as
// client_correlation_id, and reaches the handler without corrid's metadata or
// the W3C keys. By default, or if trusted is nil, every call is trusted, except
// that [correlation.DebugHeader] counts only from a private address.
//
// [ServerOptions] calls trusted before any interceptor has run. Its context has
// the peer and the metadata. If a server has both ServerOptions and corrid's
// interceptors, give this option to ServerOptions, which settles the ID.
func WithTrust(trusted func(ctx context.Context, fullMethod string) bool) Option {
	return serverOption(func(s *server) { s.trusted = trusted })
}

// FromNetworks returns a predicate for [WithTrust] that accepts calls whose peer
// is in one of networks, as is every address in the metadata x-forwarded-for,
// x-real-ip and forwarded. With no networks it accepts none.
//
// A service behind a gateway that mints the ID needs no trust option: with this
// one it would refuse the gateway's ID for every call from outside.
func FromNetworks(networks ...netip.Prefix) func(ctx context.Context, fullMethod string) bool {
	networks = slices.Clone(networks)
	return func(ctx context.Context, _ string) bool { return callerOf(ctx).In(networks) }
}

// WithRequiredID fails a call that brings no valid ID with InvalidArgument,
// unless exempt accepts it, as it should health checks. A nil exempt accepts none.
func WithRequiredID(exempt func(ctx context.Context, fullMethod string) bool) Option {
	return serverOption(func(s *server) {
		s.needsID = func(ctx context.Context, method string) bool { return exempt == nil || !exempt(ctx, method) }
	})
}

// WithErrorDetails adds the ID to the details of a handler's error, as the
// RequestId of an errdetails.RequestInfo. The code, the message and the other
// details stay. An error whose message is over 2 KiB is left alone: details
// repeat the message, and many clients refuse a trailer of 8 KiB.
func WithErrorDetails() Option {
	return serverOption(func(s *server) { s.errorDetails = true })
}

// WithAllowedHosts sends corrid's metadata and the W3C keys only to hosts, and
// removes them from calls to any other. A call's host is the one in the
// connection's target, and a Unix socket is localhost. The hosts are written as
// for httpmw.WithAllowedHosts.
//
// By default every host gets the ID and the trace. Baggage and the debug header
// then go only to hosts that are plainly inside: loopback and private addresses,
// names of one word, and names that end in .local, .internal or .svc.
func WithAllowedHosts(hosts ...string) ClientOption {
	return clientOption(func(c *client) { c.hosts.Allow(hosts...) })
}
