package main

import (
	"context"
	"log"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"time"

	"github.com/corrid/corrid/correlation"
)

func main() { // want `never calls corrid.Setup: call corrid.Setup\(handler\)`
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	slog.Info("starting")
	http.Get("http://127.0.0.1/config")
	http.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		slog.Info("a") // want `InfoContext\(r.Context\(\), `
		shared(r.Context())
		newOrder(context.TODO()) // want `has no ID`
	})
	shared(ctx)
	go func(ctx context.Context) { slog.Info("a") }(ctx)
	retry(ctx, func(ctx context.Context) { slog.Info("a") })
	Prepare(ctx)
	tick(ctx)
}

func Prepare(ctx context.Context) { load(ctx) }

func load(ctx context.Context) { log.Print("only start-up code calls this") }

func retry(ctx context.Context, f func(context.Context)) { f(ctx) }

func shared(ctx context.Context) {
	slog.Info("a") // want `slog's Info`
}

func newOrder(ctx context.Context) {
	slog.Info("a") // want `slog's Info`
}

func tick(ctx context.Context) {
	slog.Info("a")
	ctx = correlation.Start(ctx)
	slog.Info("a") // want `slog's Info`
}

// The callers of these are out of sight.
type Server struct{ http http.Server }

func NewServer(ctx context.Context, name string) { slog.Info("a") }

func (s *Server) Start(ctx context.Context) { slog.Info("a") }

func (s *Server) Poll(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			slog.Info("a")
			return
		}
	}
}

func (s *Server) Consume(ctx context.Context) {
	for ctx.Err() == nil {
		slog.Info("a")
	}
}

func (s *Server) Drain(ctx context.Context, wait time.Duration) {
	slog.Info("a")
	grace, cancel := context.WithTimeout(context.Background(), wait)
	defer cancel()
	s.http.Shutdown(grace)
}

func (s *Server) Dial(ctx context.Context, address string) (net.Conn, error) {
	slog.Info("a")
	return nil, nil
}

func (s *Server) Stop(ctx context.Context, request *struct{}) {
	slog.Info("an RPC") // want `slog's Info`
}
