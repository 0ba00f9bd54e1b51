// Package web is given a handler that has the middleware.
package web

import "net/http"

func Listen(h http.Handler) { http.ListenAndServe("127.0.0.1:0", h) }
