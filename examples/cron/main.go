// Command cron gives each run of a job its own ID, and hands that ID to a child process.
package main

import (
	"context"
	"log"
	"log/slog"
	"os"
	"os/exec"
	"time"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/logctx"
)

func main() {
	logger := slog.New(logctx.NewHandler(slog.NewTextHandler(os.Stdout, nil)))

	// The child is this program again. A shell script would read $CORRELATION_ID.
	if len(os.Args) > 1 {
		logger.InfoContext(correlation.StartFromEnv(context.Background()), "child ran", "task", os.Args[1])
		return
	}

	schedule := time.Tick(100 * time.Millisecond)
	for range 2 {
		<-schedule
		ctx := correlation.Start(context.Background())
		logger.InfoContext(ctx, "run started")
		if err := runChild(ctx, "backup"); err != nil {
			log.Fatal(err)
		}
	}
}

func runChild(ctx context.Context, task string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	child := exec.CommandContext(ctx, self, task)
	child.Env = correlation.Environ(ctx, nil)
	child.Stdout, child.Stderr = os.Stdout, os.Stderr
	return child.Run()
}
