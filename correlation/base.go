package correlation

import (
	"context"
	"net/http"
)

// An http.Server makes every request's context from its BaseContext and
// ConnContext. What those hold belongs to no request, or strangers would share it.

// isBase reports whether ancestor, from which request is derived, is older than
// the request. net/http adds the server to a context after BaseContext, and the
// local address after ConnContext.
func isBase(request, ancestor context.Context) bool {
	return ancestor.Value(http.ServerContextKey) != request.Value(http.ServerContextKey) ||
		(ancestor.Value(http.LocalAddrContextKey) == nil) != (request.Value(http.LocalAddrContextKey) == nil)
}

// traceBeganWith reports whether the trace of the current span is sure to be no
// older than the request. net/http's last step makes the context cancelable, so a
// context that had no span by then has none from the server.
func traceBeganWith(request context.Context) bool {
	server, ok := request.Value(http.ServerContextKey).(*http.Server)
	if !ok || server.BaseContext == nil && server.ConnContext == nil {
		return true
	}
	cancelable, ok := request.Value(cancelKey).(context.Context)
	return ok && !spanContextOf(spanOf(cancelable)).IsValid()
}
