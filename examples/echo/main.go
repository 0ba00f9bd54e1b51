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

	"github.com/corrid/corrid"
	"github.com/corrid/corrid/echomw"
)

func main() {
	if err := corrid.Setup(slog.NewTextHandler(os.Stdout, nil)); err != nil {
		log.Fatal(err)
	}

	e := echo.New()
	e.Use(echomw.Middleware())
	e.GET("/users/:name", func(c echo.Context) error {
		slog.WarnContext(c.Request().Context(), "no such user", "name", c.Param("name"))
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
