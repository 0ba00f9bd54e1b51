package echo5mw_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/labstack/echo/v5"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/echo5mw"
)

func Example() {
	e := echo.New()
	e.Use(echo5mw.Middleware())
	e.GET("/", func(c *echo.Context) error {
		fmt.Println(correlation.FromContext(c.Request().Context()))
		return nil
	})

	r := httptest.NewRequest(http.MethodGet, "/", nil)
	r.Header.Set("Correlation-Id", "order-1042")
	e.ServeHTTP(httptest.NewRecorder(), r)
	// Output: order-1042
}
