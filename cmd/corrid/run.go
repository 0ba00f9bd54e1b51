package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/corrid/corrid/cmd/corrid/internal/search"
	"github.com/corrid/corrid/cmd/corrid/internal/view"
)

// This file holds what the commands that read logs share.

// followGrace is how long an interrupted --follow may take to print what it held back.
const followGrace = time.Second

var errInterrupted = errors.New("interrupted before everything was searched")

// untilSignal returns a context that SIGINT or SIGTERM ends. A second signal
// ends the program at once.
func untilSignal(parent context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(parent, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

// An interruptible is a writer that fails once ctx has been done for grace, even
// in a write that a full pipe holds up. Put a buffer in front of it.
type interruptible struct {
	ctx   context.Context
	grace time.Duration
	w     io.Writer

	deadline time.Time
}

func (i *interruptible) Write(p []byte) (int, error) {
	if i.ctx.Err() != nil && i.timeLeft() <= 0 {
		return 0, errNotPrinted
	}
	written := make(chan error, 1)
	go func() {
		_, err := i.w.Write(p)
		written <- err
	}()
	var late <-chan time.Time
	for done := i.ctx.Done(); ; {
		select {
		case err := <-written:
			if err != nil {
				return 0, err
			}
			return len(p), nil
		case <-done:
			done, late = nil, time.After(i.timeLeft())
		case <-late:
			return 0, errNotPrinted
		}
	}
}

var errNotPrinted = errors.New("interrupted before everything was printed")

func (i *interruptible) timeLeft() time.Duration {
	if i.deadline.IsZero() {
		i.deadline = time.Now().Add(i.grace)
	}
	return time.Until(i.deadline)
}

// exitFor returns what a command ends with, once it has said what report holds.
func exitFor(report *search.Report, found bool) error {
	switch {
	case len(report.Problems) > 0, !found && report.BareCR > 0: // records that were taken for one may hold the answer
		return exitTrouble
	case !found:
		return exitNotFound
	default:
		return nil
	}
}

// A rule is a reason why flags make no sense together.
type rule struct {
	broken bool
	reason string
}

// refuse returns the reason of the first rule that is broken.
func refuse(rules ...rule) error {
	for _, r := range rules {
		if r.broken {
			return errors.New(r.reason)
		}
	}
	return nil
}

// complete offers values, and no files, for each flag named.
func complete(cmd *cobra.Command, values map[string][]string) {
	for name, offered := range values {
		cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(offered, cobra.ShellCompDirectiveNoFileComp)))
	}
}

func isTerminal(w io.Writer) bool { return view.StyleFor(w).Width > 0 }

// say writes a line of the program's own, which may quote paths and logs.
func say(stderr io.Writer, text string) {
	fmt.Fprintln(stderr, "corrid:", view.Safe(text))
}
