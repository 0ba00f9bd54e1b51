// Package httpcall serves an HTTP request for httpmw, ginmw and echomw.
// [Middleware.Serve] has the whole of it, from top to bottom.
package httpcall

import (
	"net/http"
	"slices"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/internal/headers"
	"github.com/corrid/corrid/internal/httprule"
	"github.com/corrid/corrid/internal/peernet"
)

// A Middleware is what the options of package httpmw set.
type Middleware struct {
	Propagator *correlation.Propagator  // nil: the default, as it is for each request
	Trusted    func(*http.Request) bool // nil: every request is
	NeedsID    func(*http.Request) bool // nil: none does
	IDFrom     func(*http.Request) string
	Expose     bool
	InRequest  bool // the handler finds the ID in the request's header
	Unanswered bool // the response has no ID

	Next http.Handler // what httpmw wraps, which may be a router; nil for a framework

	// Watch wraps the writer of a request that gets a hop record, for a protocol on top of HTTP.
	Watch func(*Exchange) http.ResponseWriter
}

// Option changes a Middleware.
type Option interface{ apply(*Middleware) }

// OptionFunc is an [Option].
type OptionFunc func(*Middleware)

func (f OptionFunc) apply(m *Middleware) { f(m) }

// New applies opts, skipping nil ones.
func New[O Option](opts []O) *Middleware {
	m := new(Middleware)
	for _, opt := range opts {
		if Option(opt) != nil {
			opt.apply(m)
		}
	}
	return m
}

// Serve gives r its ID, and calls handle, which runs the handlers with the
// exchange's request and writer. If refusal is not "", handle must answer 400 with
// that text instead. Its error goes on the hop record, and is returned.
func (m *Middleware) Serve(w http.ResponseWriter, r *http.Request, handle func(x *Exchange, refusal string) error) (err error) {
	p := m.Propagator
	if p == nil {
		p = correlation.Default()
	}
	x := &Exchange{m: m, w: w, idHeader: headers.Canonical(p.IDHeader())}

	// Say what is known of the request.
	info := correlation.CallInfo{Method: r.Method, Target: target(r), Untrusted: m.Trusted != nil && !m.Trusted(r)}
	if !m.wrote(w) { // or else it is applied twice on the way to one response
		info.Middleware = m
	}
	if m.IDFrom != nil {
		info.ID = m.IDFrom(r)
	}
	ctx, header := r.Context(), m.headerFor(p, r, info.Untrusted)
	if p.LogsHops() {
		x.answer, ctx = watch(ctx, m)
	}

	// Settle its ID, and hand it on with that in its context.
	ctx, x.call = p.BeginCall(ctx, carrier(header), info)
	if r.Trailer == nil && r.ProtoMajor == 1 && len(r.TransferEncoding) > 0 {
		// net/http puts undeclared trailers in its own request's map, so the copy must share one.
		r.Trailer = http.Header{}
	}
	x.Request = *r.WithContext(ctx)
	if x.Request.Header = header; m.InRequest {
		header[x.idHeader] = []string{x.call.ID()}
	}
	if x.answer != nil && x.call.Inner() { // the outer middleware may have to answer before we return
		x.Route(routeIn(m.Next, &x.Request))
	}

	// However the handlers end, so does the call.
	returned := false
	defer func() {
		x.stamp() // for whoever further out writes the response
		shareWithOuter(r, &x.Request)
		if x.answer == nil {
			x.call.End(correlation.Outcome{})
		} else {
			x.record(correlation.Outcome{Err: err, Panic: recover()}, returned)
		}
	}()
	refusal := ""
	if m.NeedsID != nil && !x.call.CallerSentID() && m.NeedsID(r) {
		refusal = httprule.Refusal(x.idHeader)
	}
	err = handle(x, refusal)
	returned = true
	return err
}

// target returns r's RequestURI. One that a client made in this process has none.
func target(r *http.Request) string {
	if r.RequestURI != "" || r.URL == nil {
		return r.RequestURI
	}
	return r.URL.String()
}

// headerFor returns the header that the handlers get. If it is to be edited it is
// a copy, since outer middleware must not see that.
func (m *Middleware) headerFor(p *correlation.Propagator, r *http.Request, untrusted bool) http.Header {
	has := func(name string) bool { return carrier(r.Header).Values(name) != nil }
	if r.Header[correlation.DebugHeader] != nil && (untrusted || m.Trusted == nil && !Caller(r).IsPrivate()) {
		header := r.Header.Clone()
		delete(header, correlation.DebugHeader)
		return header
	}
	if m.InRequest || untrusted && slices.ContainsFunc(p.HeaderNames(), has) {
		return CloneHeader(r.Header)
	}
	return r.Header
}

// Caller returns where r came from.
func Caller(r *http.Request) peernet.Caller {
	return peernet.Caller{Peer: r.RemoteAddr, Header: r.Header.Values}
}

// shareWithOuter gives the original request what the handlers would have left in
// it, had they not been given a copy. Outer middleware reads the route from there,
// and net/http removes an upload's temporary files through it.
func shareWithOuter(original, handled *http.Request) {
	if handled.Pattern != original.Pattern {
		original.Pattern = handled.Pattern
		for name := range wildcards(handled.Pattern) {
			original.SetPathValue(name, handled.PathValue(name))
		}
	}
	if original.MultipartForm == nil && handled.MultipartForm != nil {
		original.MultipartForm = handled.MultipartForm
	}
}

// carrier is a request's headers. It is quicker than correlation.HeaderCarrier
// because a server's header names are canonical.
type carrier http.Header

func (c carrier) Values(key string) []string { return c[headers.Canonical(key)] }
func (c carrier) Set(key, value string)      { correlation.HeaderCarrier(c).Set(key, value) }
func (c carrier) Del(key string)             { headers.Delete(c, key) }

// CloneHeader is [http.Header.Clone], but never returns nil.
func CloneHeader(h http.Header) http.Header {
	if h == nil {
		return http.Header{}
	}
	return h.Clone()
}
