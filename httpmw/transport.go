package httpmw

import (
	"cmp"
	"context"
	"net/http"
	"sync/atomic"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/internal/framework"
	"github.com/corrid/corrid/internal/httpcall"
	"github.com/corrid/corrid/internal/httprule"
	"github.com/corrid/corrid/internal/peernet"
)

// Transport returns a round tripper that sends the ID in each request's
// context, and then calls base. A nil base means [http.DefaultTransport], as it
// is at the time of the call. The caller's request is not changed, nor is a
// header that the request's signature names.
//
// Of two such transports around one call, the outer decides, and there is one
// hop record. The inner only keeps to its [WithAllowedHosts].
func Transport(base http.RoundTripper, opts ...TransportOption) http.RoundTripper {
	if _, wrapped := base.(*transport); wrapped && len(opts) == 0 {
		return base
	}
	t := &transport{base: base, firstDefault: http.DefaultTransport}
	for _, opt := range opts {
		if opt != nil {
			opt.applyToTransport(t)
		}
	}
	return t
}

type transport struct {
	base         http.RoundTripper
	firstDefault http.RoundTripper // for a transport that has become part of http.DefaultTransport
	propagator   *correlation.Propagator
	hosts        peernet.Hosts
}

func (t *transport) RoundTrip(r *http.Request) (response *http.Response, err error) {
	if r.URL == nil {
		return t.next(false).RoundTrip(r)
	}
	p, outer := cmp.Or(t.propagator, correlation.Default()), outerTrip(r)
	this := &trip{Context: r.Context(), transport: t, outer: outer, method: r.Method, path: r.URL.Path}
	defer this.done.Store(true)
	out := &outbound{Request: r.WithContext(this)}

	if t.hosts.Bars(r.URL.Hostname(), portOf(r)) {
		out.Header = httpcall.CloneHeader(r.Header)
		for _, name := range append(p.HeaderNames(), correlation.DebugHeader) {
			out.Del(name)
		}
	} else if outer == nil && correlation.FromContext(r.Context()) != "" {
		out.Header, out.hosts = httpcall.CloneHeader(r.Header), &t.hosts
		p.Inject(r.Context(), out)
		out.dropProxiedSecrets()
	}

	if outer == nil && p.LogsHops() {
		call := p.BeginOutbound(r.Context(), httprule.Operation(cmp.Or(r.Method, http.MethodGet), r.URL.EscapedPath()), r.URL.Host)
		defer func() {
			o := correlation.Outcome{Err: err, Panic: recover()}
			if protocol, ok := t.base.(httpcall.Protocol); !ok || o.Panic != nil || !protocol.EndCall(call, r, response, err) {
				endOutbound(r.Context(), call, response, o)
			}
		}()
	}
	return t.next(outer.passed(t)).RoundTrip(out.Request)
}

// next returns the round tripper to call. A program may have made t a part of
// http.DefaultTransport, and then a call comes to t again.
func (t *transport) next(again bool) http.RoundTripper {
	switch current := http.DefaultTransport; {
	case t.base != nil:
		return t.base
	case again || current == http.RoundTripper(t):
		return t.firstDefault
	default:
		return current
	}
}

// CloseIdleConnections keeps [http.Client.CloseIdleConnections] working.
func (t *transport) CloseIdleConnections() {
	_, plain := http.DefaultTransport.(*http.Transport)
	(&http.Client{Transport: t.next(!plain)}).CloseIdleConnections()
}

func portOf(r *http.Request) string {
	if r.URL.Scheme == "https" {
		return cmp.Or(r.URL.Port(), "443")
	}
	return cmp.Or(r.URL.Port(), "80")
}

// A trip is the context of a request that is passing through a transport.
type trip struct {
	context.Context
	transport    *transport
	outer        *trip
	method, path string
	done         atomic.Bool
}

type tripKey struct{}

func (t *trip) Value(key any) any {
	if key == (tripKey{}) {
		return t
	}
	return t.Context.Value(key)
}

// outerTrip returns the trip of a transport further out, or nil. A transport in
// between may make a call of its own in the same context, as for a token. So may
// a handler that the transport calls in memory, and it may use the same path.
func outerTrip(r *http.Request) *trip {
	t, ok := r.Context().Value(tripKey{}).(*trip)
	if !ok || t.done.Load() || t.method != r.Method || t.path != r.URL.Path ||
		t.Value(framework.HopKey{}) != r.Context().Value(framework.HopKey{}) {
		return nil
	}
	return t
}

func (t *trip) passed(through *transport) bool {
	return t != nil && (t.transport == through || t.outer.passed(through))
}
