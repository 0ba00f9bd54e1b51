package fibermw

import (
	"net/netip"
	"slices"

	"github.com/gofiber/fiber/v3"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/internal/peernet"
)

// An Option is a setting for [Middleware]. The zero Option changes nothing.
type Option struct{ apply func(*settings) }

type settings struct {
	propagator       *correlation.Propagator
	trusted          func(fiber.Ctx) bool // nil: every request is
	needsID          func(fiber.Ctx) bool // nil: none does
	idFrom           func(fiber.Ctx) string
	expose           bool
	requestHeader    bool
	noResponseHeader bool
}

// WithPropagator uses p's settings. Nil means the default propagator.
func WithPropagator(p *correlation.Propagator) Option {
	return Option{func(s *settings) { s.propagator = p }}
}

// WithTrust adopts IDs, traces and baggage only from requests that trusted
// accepts. Any other gets a new ID, has its own logged as
// client_correlation_id, and loses corrid's headers and the W3C ones. By
// default, or if trusted is nil, every request is trusted, except that
// [correlation.DebugHeader] counts only from a private address.
//
// Give it to the outermost corrid middleware: an inner one keeps that one's ID.
func WithTrust(trusted func(fiber.Ctx) bool) Option {
	return Option{func(s *settings) { s.trusted = trusted }}
}

// FromNetworks returns a predicate for [WithTrust] that accepts requests whose peer
// is in one of networks, as is every address in X-Forwarded-For, X-Real-Ip and
// Forwarded. With no networks it accepts none. Fiber's ProxyHeader plays no part.
func FromNetworks(networks ...netip.Prefix) func(fiber.Ctx) bool {
	networks = slices.Clone(networks)
	return func(c fiber.Ctx) bool { return callerOf(c).In(networks) }
}

func callerOf(c fiber.Ctx) peernet.Caller {
	return peernet.Caller{Peer: c.RequestCtx().RemoteAddr().String(), Header: headerOf(c).Values}
}

// WithRequiredID returns a [fiber.Error] with status 400 for a request that
// brings no valid ID, unless exempt accepts it, as it should health checks and
// CORS preflights. A nil exempt accepts none.
func WithRequiredID(exempt func(fiber.Ctx) bool) Option {
	return Option{func(s *settings) {
		s.needsID = func(c fiber.Ctx) bool { return exempt == nil || !exempt(c) }
	}}
}

// WithExposedHeader lets cross-origin scripts read the ID, by adding its
// header to Access-Control-Expose-Headers.
func WithExposedHeader() Option {
	return Option{func(s *settings) { s.expose = true }}
}

// WithIDFrom takes the ID from the request with find, such as a webhook's
// delivery ID. It ranks above every header. If find returns "" or an invalid ID,
// the headers are tried. [WithTrust] covers it too. The ID is copied, so it may
// point into Fiber's buffers.
func WithIDFrom(find func(fiber.Ctx) string) Option {
	return Option{func(s *settings) { s.idFrom = find }}
}

// WithRequestHeader puts the ID in the request's header, for handlers that read
// it there and for Fiber's proxy middleware, which sends that header on.
func WithRequestHeader() Option {
	return Option{func(s *settings) { s.requestHeader = true }}
}

// WithoutResponseHeader leaves the ID off the response, and removes one that a
// proxied backend sent.
func WithoutResponseHeader() Option {
	return Option{func(s *settings) { s.noResponseHeader = true }}
}
