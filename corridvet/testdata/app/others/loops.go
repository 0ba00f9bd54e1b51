package others

import (
	"context"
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
		slog.Info("a") // want `no fix, because this closure`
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
				slog.Info("a", "job", s.next()) // want `no fix, because this closure`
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
