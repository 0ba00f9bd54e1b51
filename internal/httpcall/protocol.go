package httpcall

import (
	"net/http"

	"github.com/corrid/corrid/correlation"
)

// A protocol on top of HTTP, such as Connect, has a status of its own. This is how
// its adapter puts that on the hop record.

// A Protocol is a base for httpmw's transport that ends its own calls.
type Protocol interface {
	// EndCall is given the result of a round trip. If it returns true it will end
	// call, and may have wrapped the response's body to see how that ends.
	EndCall(call correlation.Call, r *http.Request, response *http.Response, err error) bool
}

// WatchedWriter is [Exchange.Writer], behind the middleware's Watch if that applies.
func (x *Exchange) WatchedWriter() http.ResponseWriter {
	if x.m.Watch != nil && x.answer != nil {
		return x.m.Watch(x)
	}
	return x.Writer()
}

// Amend gives amend the last word on the outcome of a request that is recorded.
func (x *Exchange) Amend(amend func(*correlation.Outcome)) { x.answer.amend = amend }

// MarkStream is [correlation.Call.MarkStream].
func (x *Exchange) MarkStream() { x.call.MarkStream() }
