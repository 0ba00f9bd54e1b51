// Package tested has tests that give its handlers no request.
package tested

import (
	"log/slog"
	"net/http"

	"github.com/gin-gonic/gin"
)

func Health(w http.ResponseWriter, r *http.Request) {
	slog.Info("a") // want `no fix, because a test or a caller in this package passes no request`
}

func Ready(w http.ResponseWriter, r *http.Request) {
	slog.Info("a") // want `slog's Info`
}

func Ping(c *gin.Context) {
	slog.Info("a") // want `no fix, because a test`
	path := c.Request.URL.Path
	slog.Info(path) // want `slog's Info`
}
