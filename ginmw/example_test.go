package ginmw_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/gin-gonic/gin"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/ginmw"
)

func Example() {
	engine := gin.New()
	engine.Use(ginmw.Middleware())
	engine.GET("/", func(c *gin.Context) { fmt.Println(correlation.FromContext(c)) })

	r := httptest.NewRequest(http.MethodGet, "/", nil)
	r.Header.Set("Correlation-Id", "order-1042")
	engine.ServeHTTP(httptest.NewRecorder(), r)
	// Output: order-1042
}
