package sources

import (
	"context"
	"log/slog"
	"net/http"
	"sync"

	"github.com/corrid/corrid/correlation"
)

func Shadowed(ctx context.Context, r *http.Request) {
	for ctx := range 3 {
		slog.Info("a", "k", ctx) // want `InfoContext\(r.Context\(\), `
		for r := range 3 {
			slog.Info("a", "k", r)
		}
	}
}

func ShadowedByEmpty(ctx context.Context) {
	{
		ctx := context.Background() // want `has no ID`
		slog.Info("a")              // want `slog's Info`
		work(ctx)
	}
}

func Blank(_ context.Context, _ *http.Request) { slog.Info("a") }

func Closures(ctx context.Context, once *sync.Once, hooks map[string]func()) {
	go func() {
		slog.Info("a") // want `InfoContext\(requestCtx, `
	}()
	_ = func(w http.ResponseWriter, r *http.Request) {
		slog.Info("a") // want `InfoContext\(r.Context\(\), `
	}

	// These run for other requests.
	_ = func(http.ResponseWriter, *http.Request) { slog.Info("a") }
	once.Do(func() { slog.Info("a") })
	hooks["k"] = func() { slog.Info("a") }
}

// The goroutine would race with the assignment.
func Reassigned(ctx context.Context) {
	go func() { slog.Info("a") }() // want `slog's Info`
	ctx = context.WithoutCancel(ctx)
	work(ctx)
}

func Consume(ctx context.Context, p *correlation.Propagator, messages []correlation.MapCarrier) {
	for _, m := range messages {
		msgCtx, _ := p.Extract(ctx, m)
		slog.Info("a") // want `InfoContext\(msgCtx, `
		work(msgCtx)
	}
}

func authenticate(*http.Request) (context.Context, error) { return nil, nil }

func MayBeNil(r *http.Request) {
	var unset context.Context
	if r.Method == "GET" {
		unset = r.Context()
	}
	slog.Info("a", "k", unset) // want `InfoContext\(r.Context\(\), `
	ctx, err := authenticate(r)
	if err != nil {
		slog.Info("a") // want `InfoContext\(r.Context\(\), `
	}
	slog.Info("a") // want `InfoContext\(ctx, `
	work(ctx)
}

func OptionalRequest(r *http.Request) {
	slog.Info("a")
	if r != nil && r.URL != nil {
		slog.Info("a") // want `slog's Info`
	}
	if r == nil {
		slog.Info("a")
		return
	}
	slog.Info("a") // want `slog's Info`
}

type (
	message interface{ Context() context.Context }
	app     interface{ Context() context.Context }
)

func Owners(m message, a app) {
	program := a.Context()
	slog.Info("a", "k", program)
	ctx := m.Context()
	slog.Info("a") // want `InfoContext\(ctx, `
	work(ctx)
}

func Outbound() {
	req, err := http.NewRequest("GET", "/", nil)
	slog.Info("a", "req", req, "err", err)
}

func Overwritten(r *http.Request) {
	go func() { slog.Info("a") }() // want `slog's Info`
	*r = *r.WithContext(context.WithoutCancel(r.Context()))
}
