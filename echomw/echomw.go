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

// WithPropagator uses p's settings. Nil means the default propagator.
func WithPropagator(p *correlation.Propagator) Option { return httpmw.WithPropagator(p) }

// Middleware is [httpmw.Handler] for Echo. Add it with Use, after Recover and
// before any other.
//
// Do not add it with Pre ahead of middleware that changes the path or method:
// Echo routes by the request as it was before any middleware gave it a new
// context. To cover what Pre's middleware answers, wrap the Echo in
// [httpmw.Handler], with the same options.
func Middleware(opts ...Option) echo.MiddlewareFunc {
	m := httpcall.New(opts)
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			return m.Serve(c.Response().Writer, c.Request(), func(x *httpcall.Exchange, refusal string) (err error) {
				// Both stay in place for Echo's error handler, which runs after we return.
				c.SetRequest(&x.Request)
				c.Response().Writer = x.Writer()
				x.Route(c.Path())
				defer func() { x.Returned(err, c.Path(), c.Request()) }()
				if refusal != "" {
					return echo.NewHTTPError(http.StatusBadRequest, refusal)
				}
				return next(c)
			})
		}
	}
}
