package main

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/request"
	"github.com/corrid/corrid/cmd/corrid/internal/search"
	"github.com/corrid/corrid/cmd/corrid/internal/source"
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

func (f *readFlags) parse() (format record.Options, wanted period, err error) {
	if format, err = f.format.options(); err == nil {
		wanted, err = f.times.period(format)
	}
	return format, wanted, err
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

// zoneInDoubt reports whether a period may have nothing to show only because a zone was
// assumed. leftOut says that what was sought was seen outside it, among times with no zone.
func (j job) zoneInDoubt(format record.Options, wanted period, leftOut bool) bool {
	return format.Zone == nil && (leftOut || search.MayHideByZone(j.ctx, j.logs, wanted.since, wanted.until, format))
}

// explainIDs says which flags help if the IDs were not where they were sought.
func explainIDs(stderr io.Writer, counts request.Counts, format record.Options) {
	switch {
	case counts.Records == 0:
	case counts.WithGivenID == 0 && format.IDPattern != nil:
		say(stderr, fmt.Sprintf(`--id-pattern '%s' matches no record; it takes a pattern such as 'TraceID: (\w+)'`, format.IDPattern))
	case counts.WithGivenID == 0 && format.Keys.ID != "":
		say(stderr, fmt.Sprintf("no record has an ID under the key %q (--id-key); for an ID in the text, use --id-pattern", format.Keys.ID))
	case counts.WithID == 0:
		say(stderr, `no record has a correlation_id, request_id or trace_id; say where the ID is with --id-key KEY or --id-pattern 'job (\w+)'`)
	}
}
