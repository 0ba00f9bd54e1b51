package others

import (
	"context"
	"log/slog"
	"net/http"
	"slices"
	"sync"
)

// All of this is the request's own work, and is fixed.

func (s *service) Own(w http.ResponseWriter, r *http.Request) {
	s.pool.Do(context.Background(), 0)      // want `has no ID: pass [^ ]*$`
	s.runner.Do(context.Background())       // want `has no ID: pass [^ ]*$`
	s.pool.Twice(func() { slog.Info("a") }) // want `slog's Info`
	slices.ContainsFunc([]int{1}, func(int) bool {
		slog.Info("a") // want `slog's Info`
		return false
	})
	later := func() { slog.Info("a") } // want `slog's Info`
	defer later()

	parts := make(chan int)
	var wg sync.WaitGroup
	wg.Go(func() {
		for part := range parts {
			slog.Info("a", "part", part) // want `slog's Info`
		}
	})
	close(parts)

	for event := range s.jobs { // a stream to this client
		slog.Info("a", "event", event) // want `slog's Info`
	}
}

func (s *service) Stored(ctx context.Context) {
	s.done = func() {
		do(ctx, 0)
		slog.Info("a") // want `slog's Info`
	}
}

func (s *service) Fetch(ctx context.Context) {
	s.pool.Fetch(context.TODO()) // want `has no ID: pass [^ ]*$`
}

func NewOrder(ctx context.Context) {
	slog.Info("a") // want `slog's Info`
}

func Walk(ctx context.Context, depth int) {
	slog.Info("a") // want `slog's Info`
	if depth > 0 {
		Walk(ctx, depth-1)
	}
}

var opened chan error

func open(name string) error { return <-opened }

func OpenAll(ctx context.Context, names []string) {
	for _, name := range names {
		if open(name) != nil {
			slog.Info("a") // want `slog's Info`
		}
	}
}
