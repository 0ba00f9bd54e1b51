package transports_test

import (
	"net/http"
	"testing"

	coder "github.com/coder/websocket"
	"github.com/gin-gonic/gin"
	gorilla "github.com/gorilla/websocket"
	"github.com/labstack/echo/v4"
	echo5 "github.com/labstack/echo/v5"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/echo5mw"
	"github.com/corrid/corrid/echomw"
	"github.com/corrid/corrid/ginmw"
	"github.com/corrid/corrid/httpmw"
	"github.com/corrid/corrid/internal/hoptest"
)

func TestAWebSocketHasTheIDBothWays(t *testing.T) {
	gin.SetMode(gin.ReleaseMode)
	frameworks := map[string]func(http.HandlerFunc, httpmw.Option) http.Handler{
		"net/http": func(h http.HandlerFunc, opt httpmw.Option) http.Handler { return httpmw.Handler(h, opt) },
		"Gin": func(h http.HandlerFunc, opt httpmw.Option) http.Handler {
			engine := gin.New()
			engine.GET("/", ginmw.Middleware(opt), gin.WrapF(h))
			return engine
		},
		"Echo": func(h http.HandlerFunc, opt httpmw.Option) http.Handler {
			e := echo.New()
			e.GET("/", echo.WrapHandler(h), echomw.Middleware(opt))
			return e
		},
		"Echo 5": func(h http.HandlerFunc, opt httpmw.Option) http.Handler {
			e := echo5.New()
			e.GET("/", echo5.WrapHandler(h), echo5mw.Middleware(opt))
			return e
		},
	}
	// Each server sends the ID that it has as its only message.
	servers := map[string]http.HandlerFunc{
		"gorilla": func(w http.ResponseWriter, r *http.Request) {
			conn := must(new(gorilla.Upgrader).Upgrade(w, r, w.Header()))
			defer conn.Close()
			_ = conn.WriteMessage(gorilla.TextMessage, []byte(correlation.FromContext(r.Context())))
		},
		"coder": func(w http.ResponseWriter, r *http.Request) {
			conn := must(coder.Accept(w, r, nil))
			_ = conn.Write(r.Context(), coder.MessageText, []byte(correlation.FromContext(r.Context())))
			_ = conn.CloseNow()
		},
	}
	clients := map[string]func(t *testing.T, url string) (answer http.Header, message []byte){
		"gorilla": func(t *testing.T, url string) (http.Header, []byte) {
			ctx, header := withID(t, "order-1"), http.Header{}
			correlation.Default().Inject(ctx, correlation.HeaderCarrier(header))
			conn, response, err := gorilla.DefaultDialer.DialContext(ctx, url, header) //nolint:bodyclose // the body is the connection
			check(t, err)
			defer conn.Close()
			_, message, err := conn.ReadMessage()
			check(t, err)
			return response.Header, message
		},
		"coder": func(t *testing.T, url string) (http.Header, []byte) {
			log := hoptest.New()
			client := &http.Client{Transport: httpmw.Transport(nil, httpmw.WithPropagator(must(correlation.New(log.Option()))))}
			conn, response, err := coder.Dial(withID(t, "order-1"), url, &coder.DialOptions{HTTPClient: client}) //nolint:bodyclose // the body is the connection
			check(t, err)
			_, message, err := conn.Read(t.Context())
			check(t, err)
			_ = conn.CloseNow()
			log.Expect(t, "hop_kind", "client", "status", "101", "stream", "true")
			return response.Header, message
		},
	}
	for framework, wrap := range frameworks {
		for library, h := range servers {
			for client, dial := range clients {
				t.Run(client+" to "+library+" in "+framework, func(t *testing.T) {
					log := hoptest.New()
					server := serveHTTP(t, wrap(h, httpmw.WithPropagator(must(correlation.New(log.Option())))))
					answer, message := dial(t, "ws://"+server.Listener.Addr().String())
					equal(t, "the handler's ID", string(message), "order-1")
					equal(t, "the answer's ID", answer.Values(idHeader), []string{"order-1"})
					log.Expect(t, "level", "INFO", "status", "101", "stream", "true", "correlation_id", "order-1")
				})
			}
		}
	}
}
