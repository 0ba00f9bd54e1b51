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

type Session struct{}
