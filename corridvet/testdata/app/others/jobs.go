package others

import (
	"context"
	"log/slog"
	"net/http"
	"time"

	"example.com/app/others/pool"
)

// Workers that do one job, which they get through a helper.

func (s *service) Helped(w http.ResponseWriter, r *http.Request) {
	go s.helped(context.Background())     // want `no fix, because the context may be kept`
	go s.pool.Do(context.Background(), 0) // want `no fix, because the context may be kept`
	s.delegate(context.Background())      // want `no fix, because the context may be kept`
	s.await(context.Background())         // want `no fix, because the context may be kept`
	go logged(r.Context(), s.pool)
}

func (s *service) helped(ctx context.Context)   { do(ctx, s.next()) }
func (s *service) delegate(ctx context.Context) { go func() { do(ctx, s.pool.Pop()) }() }
func (s *service) await(ctx context.Context)    { <-s.begin(ctx) }

func (s *service) begin(ctx context.Context) chan int {
	s.pool.Adopt(ctx)
	return s.jobs
}

func logged(ctx context.Context, p *pool.Pool) {
	job := p.Pop()
	slog.Info("a", "job", job) // want `no fix, because this loop or goroutine`
}

// Timers that arm themselves again through two functions.

func (s *service) Timers(w http.ResponseWriter, r *http.Request) {
	var tick func()
	arm := func() {
		slog.Info("a") // want `no fix, because this loop or goroutine`
		time.AfterFunc(time.Hour, tick)
	}
	tick = func() {
		slog.Info("a") // want `no fix, because this loop or goroutine`
		arm()
	}
	arm()
	s.arm(r.Context())
}

func (s *service) arm(ctx context.Context) { time.AfterFunc(time.Hour, func() { s.tick(ctx) }) }

func (s *service) tick(ctx context.Context) {
	slog.Info("a")
	s.arm(ctx)
}

func (s *service) Rearm(ctx context.Context) {
	slog.Info("a") // want `no fix, because this loop or goroutine`
	s.wait(ctx)
}

func (s *service) wait(ctx context.Context) { time.AfterFunc(time.Hour, func() { s.Rearm(ctx) }) }
