package servers

import (
	"net"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/labstack/echo/v4"
)

func Plain(l net.Listener) {
	mux := http.NewServeMux()
	http.ListenAndServe("127.0.0.1:0", mux)              // want `this HTTP server does not read the ID: wrap its handler in httpmw.Handler$`
	http.ListenAndServeTLS("127.0.0.1:0", "c", "k", nil) // want `this HTTP server`
	http.Serve(l, mux)                                   // want `this HTTP server`
	_ = &http.Server{Handler: mux}                       // want `this HTTP server`
	_ = &http.Server{                                    // want `this HTTP server`
		ReadTimeout: time.Second,
	}
}

func Engines() *gin.Engine {
	r := gin.Default() // want `call Use\(ginmw.Middleware\(\)\)`
	r.GET("/", nil)
	http.ListenAndServe("127.0.0.1:0", r)
	e := echo.New() // want `call Use\(echomw.Middleware\(\)\)`
	e.GET("/", nil)
	return gin.New() // want `this engine`
}
