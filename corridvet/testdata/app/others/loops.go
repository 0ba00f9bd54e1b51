package others

import (
	"context"
	"iter"
	"log/slog"
	"net/http"
	"time"
)

// Workers that have no plain endless loop.

func (s *service) Unusual(w http.ResponseWriter, r *http.Request) {
	go func() {
		job := <-s.jobs
		do(context.Background(), job) // want `no fix, because this loop or goroutine`
	}()
	go func() {
		for job := s.next(); job != 0; job = s.next() {
			do(context.Background(), job) // want `no fix, because this loop or goroutine`
		}
	}()
	var tick func()
	tick = func() {
		slog.Info("a") // want `no fix, because this loop or goroutine`
		time.AfterFunc(time.Second, tick)
	}
	tick()
	go s.pump(context.Background())  // want `no fix, because the context may be kept`
	go s.recur(context.Background()) // want `no fix, because the context may be kept`
	go s.jump(context.Background())  // want `no fix, because the context may be kept`
}

func (s *service) First(ctx context.Context) {
	s.once.Do(func() {
		do(ctx, 0)
		go func() {
			for range 1000 {
				slog.Info("a") // want `no fix, because this closure`
			}
		}()
	})
}

func (s *service) next() int { return <-s.jobs }

func (s *service) pump(ctx context.Context) {
	for job, ok := <-s.jobs; ok; job, ok = <-s.jobs {
		do(ctx, job)
	}
}

func (s *service) recur(ctx context.Context) {
	do(ctx, s.next())
	s.recur(ctx)
}

func (s *service) jump(ctx context.Context) {
again:
	do(ctx, s.next())
	goto again
}

func (s *service) Indirectly(w http.ResponseWriter, r *http.Request) {
	go s.iterate(context.Background()) // want `no fix, because the context may be kept`
	go s.single(context.Background())  // want `no fix, because the context may be kept`
	go s.ping(context.Background())    // want `no fix, because the context may be kept`
	go func() {
		for range 1000 {
			slog.Info("a", "job", s.next()) // want `no fix, because this loop or goroutine`
		}
	}()
}

func (s *service) all() iter.Seq2[int, error] { return nil }

func (s *service) iterate(ctx context.Context) {
	for job, err := range s.all() {
		if err == nil {
			do(ctx, job)
		}
	}
}

func (s *service) single(ctx context.Context) { do(ctx, <-s.jobs) }
func (s *service) ping(ctx context.Context)   { s.pong(ctx) }

func (s *service) pong(ctx context.Context) {
	do(ctx, 0)
	s.ping(ctx)
}

func (s *service) Racing(ctx context.Context) {
	go func() { ctx = context.WithoutCancel(ctx) }()
	slog.Info("a") // want `no fix, because another goroutine may be assigning to ctx`
}
