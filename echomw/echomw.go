// Package echomw carries correlation IDs into Echo (v4) handlers, which find
// the ID in c.Request().Context().
package echomw

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/httpmw"
	"github.com/corrid/corrid/internal/httpcall"
)

// An Option is a setting for [Middleware]. Every [httpmw.Option] is one.
type Option = httpmw.Option

// WithPropagator uses p's settings. Nil means the defaults.
func WithPropagator(p *correlation.Propagator) Option { return httpmw.WithPropagator(p) }

// Middleware is [httpmw.Handler] for Echo. Add it first with Use.
//
// Do not add it with Pre ahead of middleware that changes the path or method:
// Echo routes by the request as it was before any middleware gave it a new
// context. To cover what Pre's middleware answers, wrap the Echo in
// [httpmw.Handler], with the same options.
func Middleware(opts ...Option) echo.MiddlewareFunc {
	server := httpcall.NewServer(opts)
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			original, response := c.Request(), c.Response()
			x := new(httpcall.Exchange)
			x.Begin(server, response.Writer, original)
			// Both stay in place for Echo's error handler, which runs after we return.
			c.SetRequest(&x.Request)
			response.Writer = x.Writer()
			defer func() { x.End(original, c.Request()) }()
			if why := x.Refusal(original); why != "" {
				return echo.NewHTTPError(http.StatusBadRequest, why)
			}
			return next(c)
		}
	}
}
