// Command echo has an Echo service adopt its caller's ID, and answer with it even on an error.
package main

import (
	"fmt"
	"log"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"

	"github.com/labstack/echo/v4"

	"github.com/corrid/corrid/echomw"
	"github.com/corrid/corrid/logctx"
)

func main() {
	logger := slog.New(logctx.NewHandler(slog.NewTextHandler(os.Stdout, nil)))

	e := echo.New()
	e.Use(echomw.Middleware())
	e.GET("/users/:name", func(c echo.Context) error {
		logger.WarnContext(c.Request().Context(), "no such user", "name", c.Param("name"))
		return echo.ErrNotFound
	})
	server := httptest.NewServer(e)
	defer server.Close()

	request, _ := http.NewRequest(http.MethodGet, server.URL+"/users/nobody", nil)
	request.Header.Set("Correlation-Id", "ticket-42")
	response, err := server.Client().Do(request)
	if err != nil {
		log.Panic(err)
	}
	defer response.Body.Close()
	fmt.Println(response.Status, "has Correlation-Id:", response.Header.Get("Correlation-Id"))
}
