// Package temporal carries correlation IDs from a Temporal client through
// workflows, and their child workflows, to activities.
package temporal

import (
	"context"
	"errors"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/corrid/corrid/correlation"
)

// Dial is client.Dial with IDs. Use it for starters and for workers.
func Dial(ctx context.Context, opts client.Options) (client.Client, error) {
	opts.ContextPropagators = append(opts.ContextPropagators, propagator{})
	return client.DialContext(ctx, opts)
}

// NewWorker is worker.New with a hop record for each attempt at an activity.
func NewWorker(c client.Client, taskQueue string, opts worker.Options) worker.Worker {
	opts.Interceptors = append(opts.Interceptors, &hops{})
	return worker.New(c, taskQueue, opts)
}

// Logger is workflow.GetLogger with the ID.
func Logger(ctx workflow.Context) log.Logger {
	return log.With(workflow.GetLogger(ctx), "correlation_id", workflowHeaders(ctx)[correlation.Default().IDHeader()])
}

// field is the one Temporal header that holds all of corrid's, as JSON.
const field = "correlation"

type headersKey struct{}

// workflowHeaders returns the headers that the workflow was started with. A
// workflow is replayed, so it must not mint an ID. If it was given none, as by a
// schedule, its first run's ID serves.
func workflowHeaders(ctx workflow.Context) correlation.MapCarrier {
	if headers, _ := ctx.Value(headersKey{}).(correlation.MapCarrier); len(headers) > 0 {
		return headers
	}
	return correlation.MapCarrier{correlation.Default().IDHeader(): workflow.GetInfo(ctx).FirstRunID}
}

type propagator struct{}

func (propagator) Inject(ctx context.Context, w workflow.HeaderWriter) error {
	headers := correlation.MapCarrier{}
	correlation.Default().Inject(ctx, headers)
	return write(w, headers)
}

func (propagator) Extract(ctx context.Context, r workflow.HeaderReader) (context.Context, error) {
	ctx, _ = correlation.Default().Extract(ctx, read(r))
	return ctx, nil
}

func (propagator) InjectFromWorkflow(ctx workflow.Context, w workflow.HeaderWriter) error {
	return write(w, workflowHeaders(ctx))
}

func (propagator) ExtractToWorkflow(ctx workflow.Context, r workflow.HeaderReader) (workflow.Context, error) {
	if headers := read(r); len(headers) > 0 { // a signal that has none keeps the workflow's
		ctx = workflow.WithValue(ctx, headersKey{}, headers)
	}
	return ctx, nil
}

func write(w workflow.HeaderWriter, headers correlation.MapCarrier) error {
	payload, err := converter.GetDefaultDataConverter().ToPayload(headers)
	if err == nil && len(headers) > 0 {
		w.Set(field, payload)
	}
	return err
}

func read(r workflow.HeaderReader) (headers correlation.MapCarrier) {
	if payload, ok := r.Get(field); ok {
		_ = converter.GetDefaultDataConverter().FromPayload(payload, &headers) // a bad header must not fail the work
	}
	return headers
}

type hops struct {
	interceptor.WorkerInterceptorBase
}

func (*hops) InterceptActivity(_ context.Context, next interceptor.ActivityInboundInterceptor) interceptor.ActivityInboundInterceptor {
	return &activityHop{interceptor.ActivityInboundInterceptorBase{Next: next}}
}

type activityHop struct {
	interceptor.ActivityInboundInterceptorBase
}

func (a *activityHop) ExecuteActivity(ctx context.Context, in *interceptor.ExecuteActivityInput) (result any, err error) {
	_ = correlation.Run(ctx, activity.GetInfo(ctx).ActivityType.Name, func(ctx context.Context) error {
		if result, err = a.Next.ExecuteActivity(ctx, in); errors.Is(err, activity.ErrResultPending) {
			return nil // it completes later, and has not failed
		}
		return err
	})
	return result, err
}
