// Command gin gives a Gin handler an ID, and keeps it for work that outlives the request.
package main

import (
	"fmt"
	"log"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"sync"

	"github.com/gin-gonic/gin"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/ginmw"
	"github.com/corrid/corrid/logctx"
)

func main() {
	logger := slog.New(logctx.NewHandler(slog.NewTextHandler(os.Stdout, nil)))
	var background sync.WaitGroup
	defer background.Wait()

	gin.SetMode(gin.ReleaseMode)
	engine := gin.New()
	engine.Use(ginmw.Middleware(), gin.Recovery())
	engine.POST("/signup", func(c *gin.Context) {
		logger.InfoContext(c, "signed up")
		ctx := correlation.Detach(c) // Gin reuses c for a later request
		background.Go(func() { logger.InfoContext(ctx, "welcome mail sent") })
		c.Status(http.StatusCreated)
	})
	server := httptest.NewServer(engine)
	defer server.Close()

	response, err := http.Post(server.URL+"/signup", "", nil)
	if err != nil {
		log.Panic(err)
	}
	defer response.Body.Close()
	fmt.Println("response has Correlation-Id:", response.Header.Get("Correlation-Id"))
}
