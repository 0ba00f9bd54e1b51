// Package httprule holds the rules for HTTP that need no request or writer, so
// that Fiber shares them with net/http.
package httprule

import (
	"errors"
	"net/url"
	"runtime/debug"
	"strings"

	"github.com/corrid/corrid/internal/headers"
	"github.com/corrid/corrid/internal/redact"
)

// ExposeHeader lists the response headers that cross-origin scripts may read.
const ExposeHeader = "Access-Control-Expose-Headers"

// Path returns the escaped path of a request's target, without the query or
// parameters such as ;jsessionid=.
func Path(target string) string {
	if !strings.HasPrefix(target, "/") && strings.Contains(target, "://") { // sent to a proxy
		u, err := url.ParseRequestURI(target)
		if err != nil {
			return "/"
		}
		target = u.EscapedPath()
	}
	if end := strings.IndexAny(target, "?;#"); end >= 0 {
		target = target[:end]
	}
	if target == "" {
		return "/"
	}
	return target
}

// Operation names a request by its method and path, less what may be secret.
func Operation(method, target string) string { return method + " " + redact.Path(Path(target)) }

// Route names a request by its method and a router's pattern, such as
// "/orders/{id}" or "GET host/orders/{id}". It returns "" if the pattern is no
// route for target: if it only mounts another router, as /api/ and /api/* do, or
// if it has lost a prefix that was stripped.
func Route(method, pattern, target string) string {
	start := strings.IndexByte(pattern, '/')
	if start < 0 || !covers(pattern[start:], Path(target)) {
		return ""
	}
	if strings.HasSuffix(pattern, "/") { // when Go 1.24's mux redirects to add a slash, it gives the path as the pattern
		if safe := redact.Path(pattern[start:]); safe != pattern[start:] {
			pattern = pattern[:start] + safe
		}
	}
	if start == len(method)+1 && pattern[:len(method)] == method && pattern[len(method)] == ' ' {
		return pattern
	}
	return method + " " + pattern[start:]
}

// covers reports whether pattern accounts for every segment of path.
func covers(pattern, path string) bool {
	for {
		want, restOfPattern, more := strings.Cut(strings.TrimPrefix(pattern, "/"), "/")
		got, restOfPath, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
		switch {
		case want == "" || want == "*" && !more:
			return got == ""
		case takesTheRest(want):
			return true
		case want != got && !strings.ContainsAny(want, "{:*") && !sameSegment(want, got):
			return false
		}
		pattern, path = restOfPattern, restOfPath
		if pattern == "" || pattern == "{$}" {
			return path == ""
		}
	}
}

// takesTheRest reports whether a segment is a named wildcard that can match slashes.
func takesTheRest(segment string) bool {
	return strings.HasSuffix(segment, "...}") || strings.HasSuffix(segment, "**}") || strings.Contains(segment, ":.") ||
		segment == "+" || segment[0] == '*' && len(segment) > 1
}

func sameSegment(literal, escaped string) bool {
	text, _ := url.PathUnescape(escaped)
	return strings.EqualFold(literal, text) // Fiber ignores case
}

// Expose returns the value of [ExposeHeader] that has name besides those in lines.
func Expose(lines []string, name string) string {
	list := strings.Join(lines, ", ")
	for exposed := range strings.SplitSeq(list, ",") {
		if headers.Same(strings.TrimSpace(exposed), name) {
			return list
		}
	}
	if list == "" {
		return name
	}
	return list + ", " + name
}

// IsEventStream reports whether a Content-Type is that of server-sent events.
func IsEventStream(contentType []string) bool {
	const events = "text/event-stream"
	return len(contentType) > 0 && len(contentType[0]) >= len(events) && strings.EqualFold(contentType[0][:len(events)], events)
}

// ErrAbandoned is why a request whose handler did not return has no answer.
var ErrAbandoned = errors.New("the handler ended without finishing its answer")

// Refusal is the answer to a request that lacks a required ID.
func Refusal(idHeader string) string { return "the request needs a valid " + idHeader + " header" }

// WillRecover reports whether a recovery middleware, which answers 500, is
// waiting further out for the panic that is under way. Go cannot tell that, so it
// goes by the name of a function on the stack: those of chi, Gin, Echo and
// gorilla all have "recover" in theirs. Only what is outside the calling package's
// middleware counts, since a handler may be called recoverPassword.
func WillRecover(callingPackage string) bool {
	stack := string(debug.Stack())
	stack = stack[strings.LastIndex(stack, "\npanic(")+1:]
	for line := range strings.Lines(stack[strings.Index(stack, "/"+callingPackage+".")+1:]) {
		if !strings.HasPrefix(line, "\t") && strings.Contains(strings.ToLower(line), "recover") ||
			strings.Contains(line, "/recover/recover.go:") { // Fiber's is named after its caller, once New is inlined
			return true
		}
	}
	return false
}
