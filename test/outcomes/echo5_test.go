package outcomes_test

import (
	"log/slog"
	"net/http"

	"github.com/labstack/echo/v5"
	"github.com/labstack/echo/v5/middleware"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/echo5mw"
)

func init() { addNetHTTPStack("Echo 5", "/orders/:id", echo5Handler) }

func echo5Handler(p *correlation.Propagator, recovers bool, handle func(call)) http.Handler {
	e := echo.NewWithConfig(echo.Config{Logger: slog.New(slog.DiscardHandler)})
	if recovers {
		e.Use(middleware.Recover())
	}
	e.Use(echo5mw.Middleware(echo5mw.WithPropagator(p)))
	e.Any("/orders/:id", func(c *echo.Context) (err error) {
		send := func(status int, body string) { _ = c.String(status, body) }
		response, _ := echo.UnwrapResponse(c.Response())
		handle(call{c.Request().Context(), send, func(failure error) { err = failure }, response.ResponseWriter, c.Request()})
		return err
	})
	return e
}
