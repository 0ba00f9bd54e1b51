// Package httpcall is the server-side HTTP logic that httpmw, ginmw and echomw share.
package httpcall

import (
	"context"
	"net/http"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/internal/headers"
	"github.com/corrid/corrid/internal/hop"
)

// Settings are what the options of package httpmw set.
type Settings struct {
	Propagator *correlation.Propagator
	Trusted    func(*http.Request) bool // nil: every request is
	NeedsID    func(*http.Request) bool // nil: none does
	Expose     bool
}

// Option changes Settings.
type Option interface{ apply(*Settings) }

// OptionFunc is an [Option].
type OptionFunc func(*Settings)

func (f OptionFunc) apply(s *Settings) { f(s) }

// Server is one configured middleware.
type Server struct {
	settings Settings
	names    headers.Spellings
	idHeader string // canonical
}

// NewServer applies opts, skipping nil ones.
func NewServer[O Option](opts []O) *Server {
	s := new(Server)
	for _, opt := range opts {
		if Option(opt) != nil {
			opt.apply(&s.settings)
		}
	}
	s.names = headers.NewSpellings(s.settings.Propagator.HeaderNames(), http.CanonicalHeaderKey)
	s.idHeader = s.names.Of(s.settings.Propagator.IDHeader())
	return s
}

// Exchange is all that one request needs, in one allocation. It fills 512
// bytes, above which Go's allocator takes a slower path.
type Exchange struct {
	// Request is the request to hand on, with the ID in its context.
	Request http.Request

	call     hop.Call
	server   *Server
	w        http.ResponseWriter
	idValue  [1]string // backs the response header's value
	ownsMap  bool      // Request.Header is a copy
	stamped  bool      // the response's header has had the ID
	sent     bool      // the final response's header has gone out
	hijacked bool
}

// Begin gives r its ID, filling in a zero Exchange. The caller must call End.
func (x *Exchange) Begin(s *Server, w http.ResponseWriter, r *http.Request) {
	x.server, x.w = s, w
	x.Request = *r.WithContext(&x.call.Context) // inlined, so the copy is not allocated
	x.call.Untrusted = s.settings.Trusted != nil && !s.settings.Trusted(r)
	x.call.Headers = r.Header
	x.call.Context.Context = r.Context()
	s.settings.Propagator.Extract(r.Context(), (*carrier)(x))
}

// Refusal returns why the request must be answered with 400, or "".
func (x *Exchange) Refusal(original *http.Request) string {
	if needsID := x.server.settings.NeedsID; needsID == nil || x.call.Hop.Brought || !needsID(original) {
		return ""
	}
	return "the request needs a valid " + x.server.idHeader + " header"
}

// End runs when the handler has returned or panicked, having seen handled in
// place of original.
func (x *Exchange) End(original, handled *http.Request) {
	x.call.End()
	x.Stamp() // for whoever further out writes the response
	// Outer middleware reads the route from its own request, and net/http
	// removes an upload's temporary files through its own.
	if handled.Pattern != original.Pattern {
		original.Pattern = handled.Pattern
	}
	if original.MultipartForm == nil && handled.MultipartForm != nil {
		original.MultipartForm = handled.MultipartForm
	}
}

// carrier reads the request's headers, and copies them before any change.
type carrier Exchange

var _ hop.CallCarrier = (*carrier)(nil)

func (c *carrier) Values(key string) []string { return c.Request.Header[c.server.names.Of(key)] }

func (c *carrier) Set(key, value string) {
	c.Del(key)
	c.Request.Header.Set(key, value)
}

func (c *carrier) Del(key string) {
	if !c.ownsMap {
		c.Request.Header, c.ownsMap = CloneHeader(c.Request.Header), true
		c.call.Headers = c.Request.Header
	}
	headers.Delete(c.Request.Header, key)
}

func (c *carrier) Call() *hop.Call { return &c.call }

// Within relies on net/http adding the server to a context after BaseContext,
// and the local address after ConnContext.
func (c *carrier) Within(ctx context.Context) bool {
	request := c.call.Context.Context
	return ctx.Value(http.ServerContextKey) == request.Value(http.ServerContextKey) &&
		(ctx.Value(http.LocalAddrContextKey) == nil) == (request.Value(http.LocalAddrContextKey) == nil)
}

// CloneHeader is [http.Header.Clone], but never returns nil.
func CloneHeader(h http.Header) http.Header {
	if h == nil {
		return http.Header{}
	}
	return h.Clone()
}
