package follow

import (
	"bytes"
	"context"
	"io"
	"sync"
)

// pipeBacklog is how much a growingPipe reads ahead before it makes the writer wait.
const pipeBacklog = 8 << 20

// A growingPipe makes a stream read like a growing file: where Read would block, it
// returns io.EOF.
type growingPipe struct {
	mu      sync.Mutex
	drained sync.Cond
	backlog bytes.Buffer
	ended   bool
	err     error
}

// newPipe runs fill, which copies the stream to its argument, in a goroutine.
// Once ctx is done, writes fail.
func newPipe(ctx context.Context, fill func(io.Writer) error) *growingPipe {
	p := new(growingPipe)
	p.drained.L = &p.mu
	stop := context.AfterFunc(ctx, func() { p.end(nil) })
	go func() {
		defer stop()
		p.end(fill(pipeWriter{p}))
	}()
	return p
}

func (p *growingPipe) end(err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.ended {
		p.ended, p.err = true, err
	}
	p.drained.Signal()
}

func (p *growingPipe) Read(b []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.backlog.Len() == 0 {
		p.drained.Signal()
	}
	return p.backlog.Read(b)
}

// Ended reports whether the stream has no more to add, and the error that
// ended it. What it added before may be still to read.
func (p *growingPipe) Ended() (bool, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.ended, p.err
}

type pipeWriter struct{ *growingPipe }

func (p pipeWriter) Write(b []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.backlog.Len() >= pipeBacklog && !p.ended {
		p.drained.Wait()
	}
	if p.ended {
		return 0, io.ErrClosedPipe
	}
	return p.backlog.Write(b)
}
