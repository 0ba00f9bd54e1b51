// Command cron gives each run of a job its own ID, and hands that ID to a child process.
package main

import (
	"context"
	"log"
	"log/slog"
	"os"
	"os/exec"
	"time"

	"github.com/corrid/corrid"
	"github.com/corrid/corrid/correlation"
)

func main() {
	if err := corrid.Setup(slog.NewTextHandler(os.Stdout, nil)); err != nil {
		log.Fatal(err)
	}

	// The child is this program again. A shell script would read $CORRELATION_ID.
	if len(os.Args) > 1 {
		slog.InfoContext(correlation.StartFromEnv(context.Background()), "child ran", "task", os.Args[1])
		return
	}

	schedule := time.Tick(100 * time.Millisecond)
	for range 2 {
		<-schedule
		err := correlation.Run(context.Background(), "backup", func(ctx context.Context) error {
			slog.InfoContext(ctx, "run started")
			return runChild(ctx, "backup")
		})
		if err != nil {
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
