package temporal

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"testing"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/correlationtest"
	"github.com/corrid/corrid/examples/recipes/internal/recipetest"
	"github.com/corrid/corrid/test/servers"
)

func charge(ctx context.Context) (string, error) {
	if activity.GetInfo(ctx).Attempt == 1 {
		return "", errors.New("declined")
	}
	return correlation.FromContext(ctx), nil
}

func pay(ctx workflow.Context) (id string, err error) {
	Logger(ctx).Info("paying")
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: time.Minute, RetryPolicy: &temporal.RetryPolicy{InitialInterval: time.Millisecond},
	})
	err = workflow.ExecuteActivity(ctx, charge).Get(ctx, &id)
	return id, err
}

func order(ctx workflow.Context) (id string, err error) {
	err = workflow.ExecuteChildWorkflow(ctx, pay).Get(ctx, &id)
	return id, err
}

// only passes on the records with one message.
type only struct {
	slog.Handler
	message string
}

func (o only) WithAttrs(attrs []slog.Attr) slog.Handler {
	return only{o.Handler.WithAttrs(attrs), o.message}
}

func (o only) Handle(ctx context.Context, r slog.Record) error {
	if r.Message != o.message {
		return nil
	}
	return o.Handler.Handle(ctx, r)
}

func TestTheIDReachesAChildWorkflowsActivity(t *testing.T) {
	hopLog := recipetest.Setup(t)
	var logged correlationtest.Recorder
	c, err := Dial(t.Context(), client.Options{
		HostPort: servers.Temporal(t).Addr,
		Logger:   log.NewStructuredLogger(slog.New(only{slog.NewJSONHandler(&logged, nil), "paying"})),
	})
	recipetest.Check(t, err)
	defer c.Close()
	w := NewWorker(c, "shop", worker.Options{DeadlockDetectionTimeout: time.Minute})
	w.RegisterWorkflow(order)
	w.RegisterWorkflow(pay)
	w.RegisterActivity(charge)
	recipetest.Check(t, w.Start())
	defer w.Stop()

	for _, ctx := range []context.Context{recipetest.WithID(t, "A"), t.Context()} {
		run, err := c.ExecuteWorkflow(ctx, client.StartWorkflowOptions{TaskQueue: "shop", WorkflowExecutionTimeout: 2 * time.Minute}, order)
		recipetest.Check(t, err)
		var got string
		recipetest.Check(t, run.Get(ctx, &got))
		id := cmp.Or(correlation.FromContext(ctx), run.GetRunID())
		recipetest.Equal(t, "the activity's ID", got, id)
		logged.Check(t, id)
		for _, want := range []recipetest.Record{{Level: "ERROR", Error: "declined"}, {Level: "INFO"}} {
			want.ID, want.Kind, want.Operation = id, "consumer", "charge"
			recipetest.Equal(t, "the record", recipetest.Next(t, hopLog), want)
		}
	}
}
