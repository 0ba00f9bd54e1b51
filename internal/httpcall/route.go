package httpcall

import (
	"context"
	"iter"
	"net/http"
	"reflect"
	"strings"
	"sync/atomic"
)

// A router leaves its pattern in the request that it is given. That is not ours
// if something in between has made a copy, and then the router has to be asked.

var timeoutHandler = reflect.TypeOf(http.TimeoutHandler(nil, 0, ""))

// routeIn returns the pattern by which h routes r, or "" if h is no router that can be asked.
func routeIn(h http.Handler, r *http.Request) string {
	if _, isFunc := h.(http.HandlerFunc); isFunc || h == nil || r.URL == nil {
		return ""
	}
	if mux, ok := h.(*http.ServeMux); ok {
		inner, pattern := mux.Handler(r)
		if inner != h && strings.HasSuffix(pattern, "/") {
			return routeIn(inner, r)
		}
		return pattern
	}
	value := reflect.ValueOf(h)
	if value.Type() == timeoutHandler {
		if field := value.Elem().FieldByName("handler"); field.IsValid() {
			inner, _ := reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem().Interface().(http.Handler)
			return routeIn(inner, r)
		}
	}
	// chi's Find(*chi.Context, method, path string) string, called without importing chi.
	if find := value.MethodByName("Find"); find.IsValid() && strings.HasPrefix(find.Type().String(), "func(*chi.Context, string, string) string") {
		path := r.URL.Path
		if r.URL.RawPath != "" {
			path = r.URL.RawPath
		}
		return find.Call([]reflect.Value{reflect.New(find.Type().In(0).Elem()), reflect.ValueOf(r.Method), reflect.ValueOf(path)})[0].String()
	}
	return ""
}

// A chiWatcher finds chi's routing context for a middleware inside a chi router.
// The router looks that up after its middleware has run, through this context.
type chiWatcher struct {
	context.Context
	found atomic.Pointer[chiContext]
}

type chiContext interface{ RoutePattern() string }

func (w *chiWatcher) Value(key any) any {
	value := w.Context.Value(key)
	if routing, ok := value.(chiContext); ok && w.found.Load() == nil {
		found := routing
		w.found.Store(&found)
	}
	return value
}

func (w *chiWatcher) pattern() string {
	if w == nil || w.found.Load() == nil {
		return ""
	}
	return (*w.found.Load()).RoutePattern()
}

// wildcards returns the names in a pattern such as /a/{b}/{c...} or chi's /a/{b:[0-9]+}.
func wildcards(pattern string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for {
			_, pattern, _ = strings.Cut(pattern, "{")
			end := strings.IndexAny(pattern, "}.:")
			if end < 0 || pattern[:end] != "$" && !yield(pattern[:end]) {
				return
			}
		}
	}
}
