package asynq

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/hibiken/asynq"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/examples/recipes/internal/recipetest"
	"github.com/corrid/corrid/test/servers"
)

func TestTasksKeepTheirIDsThroughRedis(t *testing.T) {
	redis := asynq.RedisClientOpt{Addr: servers.Redis(t).Addr, DialTimeout: time.Minute, ReadTimeout: time.Minute}
	log := recipetest.Setup(t)
	seen := make(chan string, 8)
	mux := asynq.NewServeMux()
	mux.Use(Middleware())
	mux.HandleFunc("email", func(ctx context.Context, task *asynq.Task) error {
		seen <- correlation.FromContext(ctx)
		switch retries, _ := asynq.GetRetryCount(ctx); {
		case len(task.Payload()) == 0 || retries == 2:
			return nil
		case retries == 1:
			panic("no template")
		default:
			return errors.New("no mail server")
		}
	})
	worker := recipetest.WithID(t, "the-worker")
	server := asynq.NewServer(redis, asynq.Config{
		BaseContext:       func() context.Context { return worker },
		RetryDelayFunc:    func(int, error, *asynq.Task) time.Duration { return 0 },
		TaskCheckInterval: 10 * time.Millisecond, DelayedTaskCheckInterval: 10 * time.Millisecond, LogLevel: asynq.FatalLevel,
	})
	recipetest.Check(t, server.Start(mux))
	defer server.Shutdown()
	client := asynq.NewClient(redis)
	defer client.Close()

	_, err := client.Enqueue(NewTask(recipetest.WithID(t, "A"), "email", []byte("fails twice")))
	recipetest.Check(t, err)
	for _, want := range []recipetest.Record{{Level: "ERROR", Error: "no mail server"}, {Level: "ERROR", Panic: "no template"}, {Level: "INFO"}} {
		want.ID, want.Kind, want.Operation = "A", "consumer", "email"
		recipetest.Equal(t, "the handler's ID", recipetest.Next(t, seen), "A")
		recipetest.Equal(t, "the record", recipetest.Next(t, log), want)
	}

	_, err = client.Enqueue(asynq.NewTask("email", nil))
	recipetest.Check(t, err)
	if id := recipetest.Next(t, seen); id == "" || id == "A" || id == "the-worker" {
		t.Errorf("a task with no ID got %q", id)
	}
}
