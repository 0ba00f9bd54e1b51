package main

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/corrid/corrid/cmd/corrid/internal/source"
	"github.com/corrid/corrid/cmd/corrid/internal/story"
	"github.com/corrid/corrid/cmd/corrid/internal/tally"
)

// readFlags are those that grep, list and audit share: which logs, of what time, and how to read them.
type readFlags struct {
	times  rangeFlags
	format formatFlags
	source sourceFlags
}

func (f *readFlags) register(cmd *cobra.Command) {
	f.times.register(cmd)
	f.format.register(cmd)
	f.source.register(cmd)
}

func (f *readFlags) parse() (reading tally.Reading, wanted period, err error) {
	if reading.Format, err = f.format.options(); err != nil {
		return reading, wanted, err
	}
	reading.Naming = story.Naming{Key: reading.Format.Keys.ID, Pattern: reading.Format.IDPattern}
	wanted, err = f.times.period(reading.Format)
	return reading, wanted, err
}

// A job is one command's reading of logs, which a signal ends.
type job struct {
	ctx  context.Context
	logs source.Source
	out  *interruptible
}

// open opens the logs at paths for work.
func (f *readFlags) open(cmd *cobra.Command, paths []string, work func(job) error) error {
	logs, err := f.source.open(cmd, paths)
	if err != nil {
		return err
	}
	defer logs.Close()
	ctx, stop := untilSignal(cmd.Context())
	defer stop()
	return f.format.checkPattern(cmd, work(job{ctx, logs, &interruptible{ctx: ctx, w: cmd.OutOrStdout()}}))
}

// explainIDs says which flags help if the IDs were not where they were sought.
func explainIDs(stderr io.Writer, counts tally.Counts, naming story.Naming) {
	switch {
	case counts.Records == 0:
	case counts.WithGivenID == 0 && naming.Pattern != nil:
		say(stderr, fmt.Sprintf(`--id-pattern '%s' matches no record; it takes a pattern such as 'TraceID: (\w+)'`, naming.Pattern))
	case counts.WithGivenID == 0 && naming.Key != "":
		say(stderr, fmt.Sprintf("no record has an ID under the key %q (--id-key); for an ID in the text, use --id-pattern", naming.Key))
	case counts.WithID == 0:
		say(stderr, `no record has a correlation_id, request_id or trace_id; say where the ID is with --id-key KEY or --id-pattern 'job (\w+)'`)
	}
}
