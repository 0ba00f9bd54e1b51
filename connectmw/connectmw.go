// Package connectmw carries correlation IDs over Connect, and puts each call's
// error code in its hop record, as grpc_status. It covers unary calls and streams,
// in the Connect, gRPC and gRPC-Web protocols.
//
// It reads the code from the response itself, and not in an interceptor. So it
// works with connect-go v1 and v2, and also sees a call that fails before or after
// the interceptors, such as one whose request cannot be decoded.
//
// Reading the response has two limits:
//
//   - If a client refuses a message that it has received, for example as too large,
//     its record does not say so.
//   - If a stream's last frame is compressed with something other than gzip, the
//     record has no code, and says why.
package connectmw

import (
	"net/http"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/httpmw"
	"github.com/corrid/corrid/internal/httpcall"
)

// WithPropagator uses p's settings. Nil means the default propagator.
func WithPropagator(p *correlation.Propagator) httpmw.SharedOption { return httpmw.WithPropagator(p) }

// Handler is [httpmw.Handler] for a mux that has Connect services. Use it in place
// of that one. A request that is no RPC is served and recorded as plain HTTP.
func Handler(next http.Handler, opts ...httpmw.Option) http.Handler {
	return httpmw.Handler(next, append([]httpmw.Option{httpcall.OptionFunc(func(m *httpcall.Middleware) { m.Watch = watch })}, opts...)...)
}

// Transport is [httpmw.Transport] for the HTTP client that is given to Connect
// clients. A nil base means [http.DefaultTransport].
//
// An RPC's record is written when its response has ended, and has the code that
// the server sent. It does not show that the client then refused a message, for
// example because that was too large.
func Transport(base http.RoundTripper, opts ...httpmw.TransportOption) http.RoundTripper {
	return httpmw.Transport(&client{httpmw.Transport(base)}, opts...)
}
