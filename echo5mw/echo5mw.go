// Package echo5mw carries correlation IDs into Echo v5 handlers, which find the
// ID in c.Request().Context(). For Echo v4, use package echomw.
package echo5mw

import (
	"net/http"

	"github.com/labstack/echo/v5"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/httpmw"
	"github.com/corrid/corrid/internal/httpcall"
)

// An Option is a setting for [Middleware]. Every [httpmw.Option] is one.
type Option = httpmw.Option

// WithPropagator uses p's settings. Nil means the default propagator.
func WithPropagator(p *correlation.Propagator) Option { return httpmw.WithPropagator(p) }

// Middleware is [httpmw.Handler] for Echo. Add it with Use, after Recover and
// before any other. To cover what the middleware in Pre answers, add it with Pre.
func Middleware(opts ...Option) echo.MiddlewareFunc {
	m := httpcall.New(opts)
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c *echo.Context) error {
			// Our writer goes under Echo's, where it sees what is really sent.
			response, err := echo.UnwrapResponse(c.Response())
			if err != nil { // an outer middleware's writer hides Echo's
				response = echo.NewResponse(c.Response(), c.Logger())
				c.SetResponse(response)
			}
			return m.Serve(response.ResponseWriter, c.Request(), func(x *httpcall.Exchange, refusal string) (err error) {
				// Both stay in place for Echo's error handler, which runs after we return.
				c.SetRequest(&x.Request)
				response.ResponseWriter = x.Writer()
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
