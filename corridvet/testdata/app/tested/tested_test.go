package tested_test

import (
	"net/http/httptest"
	"testing"

	"github.com/gin-gonic/gin"

	"example.com/app/tested"
)

func TestHandlers(t *testing.T) {
	tested.Health(httptest.NewRecorder(), nil)
	c, _ := gin.CreateTestContext(httptest.NewRecorder())
	c.Status(200)
}
