// Package asynq carries correlation IDs in the headers of asynq's tasks.
package asynq

import (
	"context"

	"github.com/hibiken/asynq"

	"github.com/corrid/corrid/correlation"
)

// NewTask is asynq.NewTask with the ID in ctx.
func NewTask(ctx context.Context, kind string, payload []byte, opts ...asynq.Option) *asynq.Task {
	headers := correlation.MapCarrier{}
	correlation.Default().Inject(ctx, headers)
	return asynq.NewTaskWithHeaders(kind, payload, headers, opts...)
}

// Middleware gives each task its own context. Add it first with ServeMux.Use.
func Middleware() asynq.MiddlewareFunc {
	return func(next asynq.Handler) asynq.Handler {
		return asynq.HandlerFunc(func(ctx context.Context, task *asynq.Task) error {
			ctx, _ = correlation.Default().Extract(ctx, correlation.MapCarrier(task.Headers()))
			return correlation.Run(ctx, task.Type(), func(ctx context.Context) error { return next.ProcessTask(ctx, task) })
		})
	}
}
