package outcomes_test

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/gofiber/fiber/v3"
	"github.com/gofiber/fiber/v3/middleware/recover"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/fibermw"
)

var fiberStack = stack{name: "Fiber", route: "/orders/:id", start: startFiber}

func init() { stacks = append(stacks, fiberStack) }

func startFiber(t *testing.T, p *correlation.Propagator, s setting, handle func(call)) server {
	app := fiber.New(fiber.Config{WriteTimeout: s.writeTimeout})
	if s.recovers {
		app.Use(recover.New())
	}
	app.Use(fibermw.Middleware(fibermw.WithPropagator(p)))
	app.All("/orders/:id", func(c fiber.Ctx) (err error) {
		send := func(status int, body string) { _ = c.Status(status).SendString(body) }
		handle(call{ctx: fiberContext{c.Context(), c}, send: send, fail: func(failure error) { err = failure }})
		return err
	})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	app.Handler() // builds the routes
	go func() { _ = app.Server().Serve(listener) }()
	t.Cleanup(func() { _ = listener.Close() })
	return server{url: "http://" + listener.Addr().String(), client: &http.Client{Transport: freshConnections{t}}}
}

// fiberContext lets a scenario reach Fiber's own methods.
type fiberContext struct {
	context.Context
	c fiber.Ctx
}

// freshConnections asks to keep each connection, but uses none twice, or a broken request would be sent again.
type freshConnections struct{ t *testing.T }

func (f freshConnections) RoundTrip(r *http.Request) (*http.Response, error) {
	transport := new(http.Transport)
	f.t.Cleanup(transport.CloseIdleConnections)
	return transport.RoundTrip(r)
}

func inFiber(handle func(fiber.Ctx, *cues) error) func(call, *cues) {
	return func(c call, cue *cues) { c.fail(handle(c.ctx.(fiberContext).c, cue)) }
}

// endless is a body that never ends.
type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

// fasthttp has its own ways to end a request.
var fiberScenarios = []scenario{
	{name: "Drop", ending: broken, want: fields{"status": ""}, handle: inFiber(func(c fiber.Ctx, _ *cues) error {
		_ = c.SendString("never sent")
		return c.Drop()
	})},
	{name: "End", ending: whole, handle: inFiber(func(c fiber.Ctx, _ *cues) error {
		_ = c.Status(http.StatusAccepted).SendString("bye")
		return c.End()
	})},
	{name: "Goexit", ending: left, unknown: true, want: fields{"level": "ERROR"}, handle: func(_ call, cue *cues) {
		cue.hangUp() // no answer will come
		runtime.Goexit()
	}},
	{name: "a stream of known length", ending: whole, handle: inFiber(func(c fiber.Ctx, _ *cues) error {
		return c.SendStream(strings.NewReader(large), len(large))
	})},
	{name: "a stream that fails", ending: broken, want: fields{"status": "200"}, handle: inFiber(func(c fiber.Ctx, _ *cues) error {
		return c.SendStream(io.MultiReader(strings.NewReader(large), iotest.ErrReader(errStock)))
	})},
	{name: "the client left an event stream", ending: left, want: fields{"status": "200", "stream": "true", "response_bytes": ""},
		handle: inFiber(func(c fiber.Ctx, cue *cues) error {
			c.Set("Content-Type", "text/event-stream")
			return c.SendStreamWriter(func(w *bufio.Writer) {
				for ; w.Flush() == nil; cue.hangUp() {
					_, _ = w.WriteString("data: 1\n\n")
					_ = w.Flush()
					<-cue.gotHeader
				}
			})
		})},
	{name: "WriteTimeout", setting: setting{writeTimeout: writeTimeout}, ending: broken, handle: inFiber(func(c fiber.Ctx, _ *cues) error {
		return c.SendStream(endless{})
	})},
	{name: "an upgrade", header: http.Header{"Upgrade": {"chat"}, "Connection": {"Upgrade"}}, ending: whole, want: fields{"stream": "true"},
		handle: inFiber(func(c fiber.Ctx, _ *cues) error {
			c.Status(http.StatusSwitchingProtocols).Set("Upgrade", "chat")
			c.Set("Connection", "Upgrade")
			c.RequestCtx().Hijack(func(net.Conn) {})
			return nil
		})},
	{name: "a hijack", ending: whole, unknown: true, handle: inFiber(func(c fiber.Ctx, _ *cues) error {
		c.RequestCtx().HijackSetNoResponse(true)
		c.RequestCtx().Hijack(func(conn net.Conn) { _, _ = io.WriteString(conn, "HTTP/1.1 418 Teapot\r\nContent-Length: 0\r\n\r\n") })
		return nil
	})},
}

func TestAFiberRecordSaysWhatTheClientSaw(t *testing.T) {
	for _, s := range fiberScenarios {
		t.Run(s.name, func(t *testing.T) { newRig(t, fiberStack, s).play(t) })
	}
}
