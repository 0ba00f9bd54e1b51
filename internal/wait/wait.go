// Package wait holds the bounded waits that the ID generators share.
package wait

import (
	"context"
	"errors"
	"sync"
	"time"
)

// Sleep returns nil after d, or ctx's error as soon as ctx ends.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Call returns what f returns, or ctx's error as soon as ctx ends. It is for
// client libraries that ignore contexts: f goes on in its own goroutine until
// it returns by itself.
func Call[T any](ctx context.Context, f func() (T, error)) (T, error) {
	var (
		value, zero T
		err         error
	)
	done := make(chan struct{})
	go func() {
		defer close(done)
		value, err = f()
	}()
	select {
	case <-done:
		return value, err
	case <-ctx.Done():
		return zero, ctx.Err()
	}
}

// Stopped waits for the goroutines of a generator that has told them to stop.
// Since one may be inside a client that ignores contexts, it gives up after a
// little more than the read timeout that such clients have by default.
func Stopped(group *sync.WaitGroup) error {
	ctx, cancel := context.WithTimeout(context.Background(), 6*time.Second)
	defer cancel()
	if _, err := Call(ctx, func() (struct{}, error) { group.Wait(); return struct{}{}, nil }); err != nil {
		return errors.New("a call to the store has not returned; closing the store's client will end it")
	}
	return nil
}
