package httpmw

import (
	"net/http"
	"net/netip"
	"slices"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/internal/httpcall"
)

// An Option is a setting for [Handler] and [Middleware], and for the
// middleware of packages ginmw and echomw.
type Option interface{ httpcall.Option }

// A TransportOption is a setting for [Transport].
type TransportOption interface{ applyToTransport(*transport) }

// A SharedOption is a setting for both servers and clients.
type SharedOption interface {
	Option
	TransportOption
}

type transportOption func(*transport)

func (f transportOption) applyToTransport(t *transport) { f(t) }

// WithPropagator uses p's settings. Nil means the default propagator.
func WithPropagator(p *correlation.Propagator) SharedOption {
	return struct {
		Option
		TransportOption
	}{
		httpcall.OptionFunc(func(m *httpcall.Middleware) { m.Propagator = p }),
		transportOption(func(t *transport) { t.propagator = p }),
	}
}

// WithTrust adopts IDs, traces and baggage only from requests that trusted
// accepts. Any other gets a new ID, has its own logged as
// client_correlation_id, and reaches the handler without corrid's headers or
// the W3C ones. By default, or if trusted is nil, every request is trusted,
// except that [correlation.DebugHeader] counts only from a private address.
//
// Give it to the outermost corrid middleware: an inner one keeps that one's ID.
func WithTrust(trusted func(*http.Request) bool) Option {
	return httpcall.OptionFunc(func(m *httpcall.Middleware) { m.Trusted = trusted })
}

// FromNetworks returns a predicate for [WithTrust] that accepts requests whose
// peer is in one of networks, as is every address in X-Forwarded-For, X-Real-Ip
// and Forwarded. With no networks it accepts none.
//
// A service behind a gateway that mints the ID needs no trust option: with this
// one it would refuse the gateway's ID for every request from outside.
func FromNetworks(networks ...netip.Prefix) func(*http.Request) bool {
	networks = slices.Clone(networks)
	return func(r *http.Request) bool { return httpcall.Caller(r).In(networks) }
}

// WithRequiredID answers 400 to a request that brings no valid ID, unless
// exempt accepts it, as it should health checks and CORS preflights. A nil
// exempt accepts none.
func WithRequiredID(exempt func(*http.Request) bool) Option {
	return httpcall.OptionFunc(func(m *httpcall.Middleware) {
		m.NeedsID = func(r *http.Request) bool { return exempt == nil || !exempt(r) }
	})
}

// WithExposedHeader lets cross-origin scripts read the ID, by adding its
// header to Access-Control-Expose-Headers.
func WithExposedHeader() Option {
	return httpcall.OptionFunc(func(m *httpcall.Middleware) { m.Expose = true })
}

// WithIDFrom takes the ID from the request with find, such as a webhook's
// delivery ID or a query parameter. It ranks above every header. If find returns
// "" or an invalid ID, the headers are tried. [WithTrust] covers it too.
//
// find runs before the handler, so it must not consume the body.
func WithIDFrom(find func(*http.Request) string) Option {
	return httpcall.OptionFunc(func(m *httpcall.Middleware) { m.IDFrom = find })
}

// WithRequestHeader puts the ID in the request's header too, for a handler, an
// access logger or a proxy that looks there. The handler gets a copy of the
// header map.
func WithRequestHeader() Option {
	return httpcall.OptionFunc(func(m *httpcall.Middleware) { m.InRequest = true })
}

// WithoutResponseHeader leaves the ID off the response, and removes one that a
// proxied backend sent.
func WithoutResponseHeader() Option {
	return httpcall.OptionFunc(func(m *httpcall.Middleware) { m.Unanswered = true })
}

// WithAllowedHosts sends corrid's headers and the W3C ones only to hosts, and
// removes them from requests to any other, redirects included. Each is a name,
// address or URL, with a port to allow only that port. "*.example.com" stands
// for every name under example.com, and "10.0.0.0/8" for those addresses; names
// are not resolved.
//
// By default every host gets the ID and the trace. Baggage and the debug header
// then go only to hosts that are plainly inside: loopback and private addresses,
// names of one word, and names that end in .local, .internal or .svc.
func WithAllowedHosts(hosts ...string) TransportOption {
	return transportOption(func(t *transport) { t.hosts.Allow(hosts...) })
}
