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

	"github.com/corrid/corrid"
	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/ginmw"
)

func main() {
	if err := corrid.Setup(slog.NewTextHandler(os.Stdout, nil)); err != nil {
		log.Fatal(err)
	}

	var background sync.WaitGroup
	defer background.Wait()

	gin.SetMode(gin.ReleaseMode)
	engine := gin.New()
	engine.Use(gin.Recovery(), ginmw.Middleware())
	engine.POST("/signup", func(c *gin.Context) {
		slog.InfoContext(c, "signed up")
		ctx := correlation.Detach(c) // Gin reuses c for a later request
		background.Go(func() { slog.InfoContext(ctx, "welcome mail sent") })
		c.Status(http.StatusCreated)
	})
	server := httptest.NewServer(engine)
	defer server.Close()

	response, err := server.Client().Post(server.URL+"/signup", "", nil)
	if err != nil {
		log.Panic(err)
	}
	defer response.Body.Close()
	fmt.Println("response has Correlation-Id:", response.Header.Get("Correlation-Id"))
}
