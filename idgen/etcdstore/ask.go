package etcdstore

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

const (
	// patience is how long the cluster has to answer, which covers several elections.
	patience = 10 * time.Second
	// firstTimeout is how long the first member has. It doubles each time that it passes.
	firstTimeout = 500 * time.Millisecond
	// retryPause is the wait after a member has said that it cannot serve.
	retryPause = 100 * time.Millisecond
)

// ask makes a request, which must be safe to repeat, until a member answers it.
// The client sends each try to its next member. By itself it would wait for ever
// on one that hangs, and for seconds on a write that a dead leader has dropped.
func ask[T any](ctx context.Context, request func(context.Context) (*T, error)) (*T, error) {
	ctx, cancel := context.WithTimeout(clientv3.WithRequireLeader(ctx), patience)
	defer cancel()
	cause := "no member has answered"
	for timeout := firstTimeout; expiry(ctx) == nil; {
		try, cancel := context.WithTimeout(ctx, timeout)
		reply, err := request(try)
		late := expiry(try) != nil || code(err) == codes.DeadlineExceeded
		cancel()
		switch {
		case err == nil:
			return reply, nil
		case late:
			timeout = min(2*timeout, patience)
		case code(err) == codes.Unavailable:
			cause = err.Error()
			select {
			case <-ctx.Done():
			case <-time.After(retryPause):
			}
		default:
			return nil, err
		}
	}
	return nil, fmt.Errorf("the cluster is out of reach or has no quorum (%s): %w", cause, expiry(ctx))
}

// expiry is ctx.Err, without waiting for the context's timer. A member is told the
// deadline, and its complaint, which has no code of its own, can come first.
func expiry(ctx context.Context) error {
	if deadline, _ := ctx.Deadline(); ctx.Err() == nil && !time.Now().Before(deadline) {
		return context.DeadlineExceeded
	}
	return ctx.Err()
}

// code returns the gRPC code of an error of the client's.
func code(err error) codes.Code {
	var known rpctypes.EtcdError
	if errors.As(err, &known) {
		return known.Code()
	}
	return status.Code(err)
}
