// Package httpmw carries correlation IDs over net/http: [Handler] for servers,
// including chi and gorilla/mux routers, and [Transport] for clients.
package httpmw

import (
	"net/http"

	"github.com/corrid/corrid/internal/httpcall"
)

// Handler gives each request a correlation ID, adopted from its headers or
// newly minted, and calls next with the ID in the request's context. Every
// response carries that ID, once. Put it outside any middleware that logs.
func Handler(next http.Handler, opts ...Option) http.Handler {
	if next == nil {
		next = http.DefaultServeMux // as for http.Server
	}
	m := httpcall.New(opts)
	m.Next = next
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == "PRI" && r.RequestURI == "*" {
			// The preface of an h2c connection, whose context all its requests inherit.
			next.ServeHTTP(w, r)
			return
		}
		_ = m.Serve(w, r, func(x *httpcall.Exchange, refusal string) error {
			if refusal != "" {
				http.Error(x.Writer(), refusal, http.StatusBadRequest)
			} else {
				next.ServeHTTP(x.WatchedWriter(), &x.Request)
			}
			return nil
		})
	})
}

// Middleware is [Handler] in the form that routers' Use methods take.
func Middleware(opts ...Option) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler { return Handler(next, opts...) }
}
