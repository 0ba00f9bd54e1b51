package etcdstore

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// lateTimer is a context that has not noticed its deadline, as on a busy machine.
type lateTimer struct {
	context.Context
	deadline time.Time
}

func (l lateTimer) Deadline() (time.Time, bool) { return l.deadline, true }

func TestAMemberThatSeesTheDeadlineFirstIsLate(t *testing.T) {
	ctx := lateTimer{t.Context(), time.Now().Add(50 * time.Millisecond)}
	_, err := ask(ctx, func(context.Context) (*struct{}, error) {
		time.Sleep(time.Until(ctx.deadline))
		return nil, status.Error(codes.Unknown, "context deadline exceeded") // as etcd 3.4 says it
	})
	if !errors.Is(err, context.DeadlineExceeded) || !strings.Contains(err.Error(), "no quorum") {
		t.Errorf("ask = %v", err)
	}
}
