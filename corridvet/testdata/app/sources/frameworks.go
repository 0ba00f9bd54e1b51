package sources

import (
	"context"
	"log/slog"
	"net/http"
	"os/exec"

	"github.com/gin-gonic/gin"
	"github.com/gofiber/fiber/v3"
	"github.com/labstack/echo/v4"
	"google.golang.org/grpc"
)

type appContext struct{ echo.Context }

func HTTP(w http.ResponseWriter, r *http.Request) {
	slog.Info("a") // want `InfoContext\(r.Context\(\), `
}

func Echo(c echo.Context) {
	slog.Info("a") // want `InfoContext\(c.Request\(\).Context\(\), `
}

func EchoEmbedded(c *appContext) {
	slog.Info("a") // want `InfoContext\(c.Request\(\).Context\(\), `
}

func Fiber(c fiber.Ctx) {
	slog.Info("a") // want `InfoContext\(c.Context\(\), `
}

func Stream(stream grpc.ServerStreamingServer[string]) {
	slog.Info("a") // want `InfoContext\(stream.Context\(\), `
}

func ClientStream(stream grpc.ClientStream) { slog.Info("a") }

// Gin reuses c, so a goroutine must get the ID from a copy.
func Gin(c *gin.Context) {
	slog.Info("a") // want `InfoContext\(c.Request.Context\(\), `
	defer func() {
		slog.Info("a") // want `slog's Info`
	}()

	// This comment stays with its statement.
	go func() {
		slog.Info("a")                                 // want `slog's Info`
		exec.CommandContext(context.TODO(), "a").Run() // want `has no ID`
	}()
	switch c.Query("k") {
	case "v":
		go func() { slog.Info("a") }() // want `slog's Info`
	}
	for c := range 3 {
		slog.Info("a", "k", c)
	}
	copied := c.Copy()
	go func() {
		slog.Info(copied.FullPath()) // want `InfoContext\(copied.Request.Context\(\), `
	}()
}

func GinAsContext(c *gin.Context) {
	req, _ := http.NewRequest("GET", "/", nil)
	http.DefaultClient.Do(req.WithContext(c))
}

func Jumps(c *gin.Context) {
	goto end
	go func() { slog.Info("a") }() // want `slog's Info`
end:
}

func work(context.Context) {}
