// Package others has code that may run for other requests than the one at hand.
package others

import (
	"context"
	"log/slog"
	"net/http"
	"sync"

	"example.com/app/others/pool"
)

type service struct {
	once    sync.Once
	started bool
	jobs    chan int
	pool    *pool.Pool
	session *pool.Session
	runner  interface{ Do(context.Context) }
	done    func()
}

func do(context.Context, int) {}

func (s *service) Lazy(w http.ResponseWriter, r *http.Request) {
	if s.started {
		return
	}
	s.started = true
	go func() {
		for job := range s.jobs {
			slog.Info("a")                // want `no fix, because this loop or goroutine may do other requests' work`
			do(context.Background(), job) // want `no fix, because this loop`
		}
	}()
	go func() {
		ctx := context.Background() // want `no fix, because this loop`
		for {
			do(ctx, <-s.jobs)
		}
	}()
	go s.pool.Work(context.Background())   // want `no fix, because the context may be kept`
	go s.runner.Do(context.Background())   // want `no fix, because the context may be kept`
	s.pool.Ensure(context.Background())    // want `no fix, because the context may be kept`
	s.pool.Adopt(context.Background())     // want `no fix, because the context may be kept`
	s.pool.Spawn(context.Background())     // want `no fix, because the context may be kept`
	s.pool.Launch(context.Background())    // want `no fix, because the context may be kept`
	kept := s.pool.Session(context.TODO()) // want `no fix, because the context may be kept`
	s.session = kept
}

func (s *service) Once(ctx context.Context) {
	s.once.Do(func() {
		do(ctx, 0)
		go s.pool.Work(context.Background()) // want `no fix, because this closure`
	})
	background := context.Background() // want `no fix, because this closure`
	s.pool.OnIdle(func() { do(background, 0) })
	go s.loop(ctx)
}

// The first request already gives this its context, which must not reach the logs.
func (s *service) loop(ctx context.Context) {
	for job := range s.jobs {
		slog.Info("a") // want `no fix, because this loop`
		s.handle(ctx, job)
	}
}

func (s *service) handle(ctx context.Context, job int) { slog.Info("a") }

func (s *service) Callbacks(ctx context.Context, submit func(func())) {
	s.pool.OnIdle(func() { slog.Info("a") })     // want `no fix, because this closure`
	submit(func() { slog.Info("a") })            // want `no fix, because this closure`
	_ = service{done: func() { slog.Info("a") }} // want `no fix, because this closure`
}
