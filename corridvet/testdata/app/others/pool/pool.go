package pool

import (
	"context"
	"sync"
)

type Pool struct {
	once  sync.Once
	jobs  chan int
	ctx   context.Context
	hooks []func()
	dial  func(context.Context)
}

func (p *Pool) Ensure(ctx context.Context) { p.once.Do(func() { go p.drain(ctx) }) }

func (p *Pool) drain(ctx context.Context) {
	for job := range p.jobs {
		p.Do(ctx, job)
	}
}

func (p *Pool) Work(ctx context.Context)             { p.drain(ctx) }
func (p *Pool) Do(ctx context.Context, job int)      {}
func (p *Pool) Adopt(ctx context.Context)            { p.ctx = ctx }
func (p *Pool) OnIdle(hook func())                   { p.hooks = append(p.hooks, hook) }
func (p *Pool) Twice(f func())                       { f(); f() }
func (p *Pool) Session(ctx context.Context) *Session { return nil }

func (p *Pool) Spawn(ctx context.Context) {
	go func(own context.Context) { p.drain(own) }(ctx)
}

func (p *Pool) Launch(ctx context.Context) {
	work := func(ctx context.Context) { p.drain(ctx) }
	go work(ctx)
}

// Fetch stores a closure that has a context of its own.
func (p *Pool) Fetch(ctx context.Context) {
	p.dial = func(ctx context.Context) { p.Adopt(ctx) }
	p.Do(ctx, 0)
}

type Session struct{}

func (p *Pool) Pop() int { return 0 }
