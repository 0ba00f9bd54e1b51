package fibermw_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/gofiber/fiber/v3"
	"github.com/gofiber/fiber/v3/middleware/adaptor"
	"github.com/gofiber/fiber/v3/middleware/recover"
	"github.com/gofiber/fiber/v3/middleware/timeout"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/fibermw"
)

var errSoldOut = errors.New("sold out")

func explode(fiber.Ctx) error { panic("no stock") }

func shop(middleware ...fiber.Handler) *fiber.App {
	app := fiber.New(fiber.Config{BodyLimit: 8, ErrorHandler: func(c fiber.Ctx, err error) error {
		if errors.Is(err, errSoldOut) {
			return c.SendStatus(fiber.StatusConflict)
		}
		return fiber.DefaultErrorHandler(c, err)
	}})
	for _, m := range middleware {
		app.Use(m)
	}
	app.Get("/orders/:id", func(c fiber.Ctx) error { return c.SendStatus(fiber.StatusAccepted) })
	app.Get("/sold/:id", func(fiber.Ctx) error { return errSoldOut })
	app.Get("/broken", func(fiber.Ctx) error { return errors.New("no database") })
	app.Get("/locked/:id", func(fiber.Ctx) error { return fiber.ErrForbidden }, sendID)
	app.Get("/panic/:id", explode)
	app.Get("/static/*", func(c fiber.Ctx) error { return c.Next() })
	app.Use("/static", func(c fiber.Ctx) error { return c.SendStatus(fiber.StatusGone) })
	app.Use("/health", func(fiber.Ctx) error { return nil })
	return app
}

func TestHopRecords(t *testing.T) {
	log, shared := newHopLog(t)
	corrid := fibermw.Middleware(shared)
	for name, app := range map[string]*fiber.App{"once": shop(recover.New(), corrid), "twice": shop(corrid, recover.New(), corrid)} {
		s := serve(t, app)
		for target, want := range map[string]record{
			"/orders/7?token=secret":       {Level: "INFO", Operation: "GET /orders/:id", Status: 202},
			"/sold/7":                      {Level: "INFO", Operation: "GET /sold/:id", Status: 409, Error: "sold out"},
			"/broken":                      {Level: "ERROR", Operation: "GET /broken", Status: 500, Error: "no database"},
			"/locked/7":                    {Level: "INFO", Operation: "GET /locked/:id", Status: 403, Error: "Forbidden"},
			"/panic/7":                     {Level: "ERROR", Operation: "GET /panic/:id", Status: 500, Panic: "no stock"},
			"/static/a":                    {Level: "INFO", Operation: "GET /static/a", Status: 410},
			"/health":                      {Level: "INFO", Operation: "GET /health", Status: 200},
			"/a%0Ab;jsessionid=secret?k=v": {Level: "INFO", Operation: "GET /a%0Ab", Status: 404, Error: "Not Found"},
		} {
			equal(t, "the status sent", s.get(t, target, idHeader, "A").status, want.Status)
			got := next(t, log)
			if want.Panic != "" {
				equal(t, "the stack names the handler", strings.Contains(got.Stack, "fibermw_test.explode"), true)
				got.Stack, got.Error = "", ""
			}
			want.ID = "A"
			equal(t, name+" "+target, got, want)
		}
	}
}

func TestOuterMiddlewareSeesTheErrorAndChoosesTheStatus(t *testing.T) {
	log, shared := newHopLog(t)
	outer := func(c fiber.Ctx) error {
		if errors.Is(c.Next(), errSoldOut) {
			return fiber.ErrTeapot
		}
		return nil
	}
	s := serve(t, shop(outer, fibermw.Middleware(shared)))
	for _, connection := range []string{"keep-alive", "close"} {
		equal(t, "the status sent", s.get(t, "/sold/7", "Connection", connection).status, 418)
		equal(t, "the status recorded", next(t, log).Status, 418)
	}
}

func TestRequestThatTheServerRefuses(t *testing.T) {
	log, shared := newHopLog(t)
	s := serve(t, shop(fibermw.Middleware(shared)))
	for _, target := range []string{"/orders/7", "/health"} {
		r := s.do(t, fiber.MethodPost, target, strings.NewReader("over the body limit"))
		equal(t, "the status sent", r.status, 413)
		got := next(t, log)
		equal(t, "the IDs", r.header.Values(idHeader), []string{got.ID})
		equal(t, "the status recorded", got.Status, 0)
		equal(t, "the error", got.Error, "the server refused the request as too large, too slow or malformed")

		s.get(t, "/orders/7") // so that the next is not its connection's first
		next(t, log)
	}
}

func TestTimeout(t *testing.T) {
	log, shared := newHopLog(t)
	answered, late := make(chan struct{}), make(chan string)
	app := fiber.New(fiber.Config{ErrorHandler: func(fiber.Ctx, error) error { return nil }})
	app.Use(fibermw.Middleware(shared))
	app.Get("/slow", timeout.New(func(c fiber.Ctx) error {
		<-answered
		late <- correlation.FromContext(c)
		return nil
	}, timeout.Config{Timeout: time.Millisecond}))
	r := serve(t, app).get(t, "/slow", idHeader, "A")
	got := next(t, log)
	close(answered)
	equal(t, "the IDs", r.header.Values(idHeader), []string{"A"})
	equal(t, "the status", got.Status, r.status)
	equal(t, "the handler's ID, afterwards", next(t, late), "A")
}

func TestUnderNetHTTPTheRecordDoesNotWait(t *testing.T) {
	log, shared := newHopLog(t)
	adaptor.FiberApp(shop(fibermw.Middleware(shared)))(httptest.NewRecorder(), httptest.NewRequest(fiber.MethodGet, "/locked/7", nil))
	equal(t, "the status", next(t, log).Status, 403)
}

// With a WriteTimeout, the server notices the closed connection before it writes anything.
func TestDropIsNotTakenForARefusal(t *testing.T) {
	log, shared := newHopLog(t)
	app := fiber.New(fiber.Config{WriteTimeout: time.Minute})
	app.Use(fibermw.Middleware(shared), fiber.Ctx.Drop)
	if response, err := http.Get(serve(t, app).url); err == nil {
		response.Body.Close()
		t.Errorf("the client got %s", response.Status)
	}
	got := next(t, log)
	equal(t, "the record", fmt.Sprint(got.Level, " ", got.Status, " ", got.Error), "ERROR 0 the connection was closed before the answer was sent")
}
