package fibermw_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"testing"
	"time"

	"github.com/gofiber/fiber/v3"
	"github.com/gofiber/fiber/v3/middleware/cors"
	"github.com/gofiber/fiber/v3/middleware/proxy"
	"github.com/gofiber/fiber/v3/middleware/recover"
	"github.com/gofiber/fiber/v3/middleware/requestid"
	"github.com/valyala/fasthttp"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/fibermw"
)

func sendID(c fiber.Ctx) error { return c.SendString(correlation.FromContext(c)) }

func serveWith(t *testing.T, handler fiber.Handler, opts ...fibermw.Option) server {
	app := fiber.New()
	app.Use(fibermw.Middleware(opts...), handler)
	return serve(t, app)
}

func TestEveryResponseHasOneID(t *testing.T) {
	backend := serveWith(t, sendID, fibermw.WithTrust(fibermw.FromNetworks()))
	for name, handler := range map[string]fiber.Handler{
		"ok":       sendID,
		"error":    func(fiber.Ctx) error { return errors.New("failed") },
		"panic":    func(fiber.Ctx) error { panic("failed") },
		"no route": func(c fiber.Ctx) error { return c.Next() },
		"redirect": func(c fiber.Ctx) error { return c.Redirect().To("/elsewhere") },
		"reset":    func(c fiber.Ctx) error { c.Response().Reset(); return fiber.ErrConflict },
		"its own": func(c fiber.Ctx) error {
			c.Response().Header.Add("correlation-id", "own")
			c.Response().Header.Add(idHeader, "own")
			return nil
		},
		"proxied": func(c fiber.Ctx) error {
			c.Request().SetRequestURI(backend.url)
			return new(fasthttp.Client).Do(c.Request(), c.Response())
		},
	} {
		for _, asSpelled := range []bool{false, true} {
			t.Run(fmt.Sprint(name, "/", asSpelled), func(t *testing.T) {
				app := fiber.New(fiber.Config{DisableHeaderNormalizing: asSpelled})
				app.Use(recover.New(), fibermw.Middleware(), handler)
				equal(t, "the IDs", serve(t, app).get(t, "/", idHeader, "A").header.Values(idHeader), []string{"A"})
			})
		}
	}
}

type key struct{}

func TestFibersContextHasTheID(t *testing.T) {
	field := slog.Int("n", 1)
	for name, c := range map[string]struct {
		derive func(fiber.Ctx) context.Context
		want   string
	}{
		"unchanged":        {fiber.Ctx.Context, "[correlation_id=A]"},
		"a field":          {func(c fiber.Ctx) context.Context { return correlation.WithFields(c.Context(), field) }, "[correlation_id=A n=1]"},
		"a field on c":     {func(c fiber.Ctx) context.Context { return correlation.WithFields(c, field) }, "[correlation_id=A n=1]"},
		"a value on c":     {func(c fiber.Ctx) context.Context { return context.WithValue(c, key{}, 1) }, "[correlation_id=A]"},
		"a second context": {func(fiber.Ctx) context.Context { return context.Background() }, "[correlation_id=A]"},
	} {
		t.Run(name, func(t *testing.T) {
			attrs := func(ctx context.Context) string { return fmt.Sprint(correlation.AppendAttrs(ctx, nil)) }
			app := fiber.New(fiber.Config{ErrorHandler: func(c fiber.Ctx, err error) error { return c.SendString(err.Error() + attrs(c)) }})
			app.Use(fibermw.Middleware(), func(fc fiber.Ctx) error {
				fc.SetContext(c.derive(fc))
				return errors.New(attrs(fc) + attrs(fc.RequestCtx()))
			})
			equal(t, "c, its RequestCtx, and c in the error handler", serve(t, app).get(t, "/", idHeader, "A").body, c.want+c.want+c.want)
		})
	}
}

func TestContextsOutliveTheRequest(t *testing.T) {
	kept := make(chan [2]context.Context, 4)
	s := serveWith(t, func(c fiber.Ctx) error {
		kept <- [2]context.Context{c.Context(), correlation.Detach(c)}
		return nil
	}, fibermw.WithIDFrom(func(c fiber.Ctx) string { return c.Get("X-Order") }))
	for _, id := range []string{"1111", "2222", "3333", "4444"} {
		s.get(t, "/", "X-Order", id)
	}
	for _, ctx := range <-kept {
		equal(t, "the first ID", correlation.FromContext(ctx), "1111")
		equal(t, "a value of the request", ctx.Value("corrid.request"), nil)
	}
}

func TestTrust(t *testing.T) {
	for client, trusted := range map[string]bool{"127.0.0.2": true, "192.0.2.1": false} {
		log, shared := newHopLog(t)
		app := fiber.New(fiber.Config{ProxyHeader: "X-Real-Ip", TrustProxy: true, TrustProxyConfig: fiber.TrustProxyConfig{Loopback: true}})
		app.Use(fibermw.Middleware(shared, fibermw.WithTrust(fibermw.FromNetworks(netip.MustParsePrefix("127.0.0.0/8")))))
		app.Get("/", func(c fiber.Ctx) error {
			return c.SendString(c.Get(idHeader) + c.Get("Baggage") + c.Get(correlation.DebugHeader))
		})
		r := serve(t, app).get(t, "/", idHeader, "A", "baggage", "k=v", correlation.DebugHeader, "1", "X-Real-Ip", client)
		got := next(t, log)
		equal(t, "the answer", r.header.Get(idHeader), got.ID)
		equal(t, "adopted", got.ID == "A", trusted)
		if trusted {
			equal(t, "the headers", r.body, "Ak=v1")
		} else {
			equal(t, "the headers and the client's ID", r.body+got.ClientID, "A")
		}
	}
}

func TestOnlyAPrivateCallerTurnsOnDebug(t *testing.T) {
	s := serveWith(t, func(c fiber.Ctx) error { return c.SendString(fmt.Sprint(correlation.DebugEnabled(c))) })
	p, err := correlation.New(correlation.WithDebugHeader(), correlation.WithHeader("X-Order"))
	check(t, err)
	correlation.SetDefault(p) // after the middleware was made
	defer correlation.SetDefault(nil)
	for client, want := range map[string]string{"10.1.2.3": "true", "192.0.2.1": "false"} {
		r := s.get(t, "/", "X-Order", "A", correlation.DebugHeader, "1", "X-Forwarded-For", client)
		equal(t, "the ID and debug", r.header.Get("X-Order")+r.body, "A"+want)
	}
}

func TestARequestServedInProcessIsItsOwn(t *testing.T) {
	log, shared := newHopLog(t)
	app := fiber.New()
	app.Use(func(c fiber.Ctx) error {
		if parent, ok := c.Locals(key{}).(context.Context); ok {
			c.SetContext(parent)
		}
		return c.Next()
	}, fibermw.Middleware(shared))
	app.Get("/", func(c fiber.Ctx) error {
		if c.Locals(key{}) != nil {
			return nil
		}
		for _, id := range []string{"", "B"} {
			var sub fasthttp.RequestCtx
			sub.Request.SetRequestURI("/")
			sub.Request.Header.Set(idHeader, id)
			sub.SetUserValue(key{}, c.Context())
			app.Server().Handler(&sub)
		}
		return nil
	})
	serve(t, app).get(t, "/", idHeader, "A")
	equal(t, "the records' IDs", next(t, log).ID+next(t, log).ID+next(t, log).ID, "ABA")
}

func TestRequiredID(t *testing.T) {
	s := serveWith(t, sendID, fibermw.WithRequiredID(func(c fiber.Ctx) bool { return c.Path() == "/health" }))
	equal(t, "with an ID", s.get(t, "/", idHeader, "A").status, 200)
	equal(t, "exempt", s.get(t, "/health").status, 200)
	r := s.get(t, "/", idHeader, "not valid")
	equal(t, "the refusal", fmt.Sprint(r.status, " ", r.body), "400 the request needs a valid Correlation-Id header")
	equal(t, "its IDs", len(r.header.Values(idHeader)), 1)
	equal(t, "with none exempt", serveWith(t, sendID, fibermw.WithRequiredID(nil)).get(t, "/health").status, 400)
}

func TestExposedHeader(t *testing.T) {
	for exposed, want := range map[string]string{"X-Total": "X-Total, Correlation-Id", "correlation-id": "correlation-id"} {
		app := fiber.New()
		app.Use(fibermw.Middleware(fibermw.WithExposedHeader()), cors.New(cors.Config{ExposeHeaders: []string{exposed}}), sendID)
		r := serve(t, app).get(t, "/", "Origin", "https://example.com")
		equal(t, "the list", r.header.Values(fiber.HeaderAccessControlExposeHeaders), []string{want})
	}
}

func TestIDFromFibersRequestID(t *testing.T) {
	app := fiber.New()
	find := func(c fiber.Ctx) string {
		id := requestid.FromContext(c) // its parameter's type depends on Fiber's version
		return id
	}
	app.Use(requestid.New(), fibermw.Middleware(fibermw.WithIDFrom(find)), sendID)
	r := serve(t, app).get(t, "/")
	equal(t, "the ID", r.body, r.header.Get(fiber.HeaderXRequestID))
}

func TestRequestHeaderGoesThroughFibersProxy(t *testing.T) {
	backend := serveWith(t, sendID)
	client := &fasthttp.LBClient{Clients: []fasthttp.BalancingClient{&fasthttp.HostClient{Addr: backend.url[len("http://"):]}}, Timeout: time.Minute}
	r := serveWith(t, proxy.Balancer(proxy.Config{Client: client}), fibermw.WithRequestHeader()).get(t, "/", idHeader, "not valid")
	equal(t, "the backend's ID", r.header.Values(idHeader), []string{r.body})
}

func TestWithoutResponseHeader(t *testing.T) {
	relay := func(c fiber.Ctx) error {
		c.Set(idHeader, "a backend's")
		return sendID(c)
	}
	r := serveWith(t, relay, fibermw.WithoutResponseHeader(), fibermw.WithExposedHeader(), fibermw.Option{}).get(t, "/", idHeader, "A")
	equal(t, "the ID", r.body, "A")
	equal(t, "the headers", r.header.Get(idHeader)+r.header.Get(fiber.HeaderAccessControlExposeHeaders), "")
}
