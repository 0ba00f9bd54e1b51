package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/corrid/corrid/cmd/corrid/internal/files"
	"github.com/corrid/corrid/cmd/corrid/internal/index"
	"github.com/corrid/corrid/cmd/corrid/internal/source"
	"github.com/corrid/corrid/cmd/corrid/internal/view"
)

const indexHelp = `Build or update an index, with which corrid grep reads only a little of the logs.

A PATH is a file or a directory. Only what is new is read, and it is safe to run
this from cron, beside searches, and to interrupt it. Searches use the index
unasked, and scan whatever it does not cover; their --full-scan ignores it.

The index is in CORRID_INDEX_DIR, or else in your cache folder. It holds no log
text, and only you can read it.

Exit codes:
  0  the index is up to date
  2  a file could not be read, or the index could not be written`

const indexExamples = `  # Index a month of logs, then search them
  corrid index /var/log/shop
  corrid grep 01KJMMA2G0E8X7ZQ4T9V3B5N6R /var/log/shop

  # From cron: add what is new, and forget the files that are gone
  corrid index --prune /var/log/shop

  # What does the index hold?
  corrid index --status`

func newIndexCommand() *cobra.Command {
	var status, prune bool
	cmd := &cobra.Command{
		Use:     "index [flags] PATH...",
		Short:   "Index logs, so that grep reads only a little of them",
		Long:    indexHelp,
		Example: indexExamples,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if err := refuse(
				rule{status && (prune || len(paths) > 0), "--status shows the whole index, and takes no PATH or --prune"},
				rule{!status && !prune && len(paths) == 0, "index needs a file or a directory (see corrid index --help)"},
				rule{slices.ContainsFunc(paths, isPipe), "a pipe cannot be indexed; name a file or a directory"},
			); err != nil {
				return err
			}
			dir, err := index.DefaultDir()
			if err != nil {
				return err
			}
			if status {
				return showIndex(cmd, dir)
			}
			return updateIndex(cmd, dir, paths, prune)
		},
	}
	cmd.Flags().BoolVar(&status, "status", false, "show what the index holds")
	cmd.Flags().BoolVar(&prune, "prune", false, "drop the entries of files that are gone or rewritten")
	return cmd
}

func isPipe(path string) bool {
	info, err := os.Stat(path)
	return path == source.Stdin || err == nil && !info.IsDir() && !info.Mode().IsRegular()
}

func updateIndex(cmd *cobra.Command, dir string, paths []string, prune bool) error {
	stderr := cmd.ErrOrStderr()
	ctx, stop := untilSignal(cmd.Context())
	defer stop()
	w, err := index.OpenWriter(ctx, dir, func() { say(stderr, "waiting for another corrid index to finish") })
	var result index.Result
	if err == nil {
		defer w.Close()
		result, err = addToIndex(ctx, stderr, w, paths)
	}
	if ctx.Err() != nil {
		return errors.New("interrupted; the files that were finished stay indexed")
	} else if err != nil {
		return err
	}

	var parts []string
	if len(paths) > 0 {
		parts = append(parts, fmt.Sprintf("indexed %s of new text in %s", view.ByteSize(result.Read), view.Plural(result.Indexed, "file")))
	}
	if result.Unchanged > 0 {
		parts = append(parts, view.Plural(result.Unchanged, "file")+" unchanged")
	}
	if result.Small > 0 {
		parts = append(parts, view.Plural(result.Small, "file")+" too small to need it")
	}
	if prune {
		removed, err := w.Prune()
		if err != nil {
			return err
		}
		parts = append(parts, "dropped "+view.Plural(removed, "file"))
	}
	for _, problem := range result.Problems {
		parts = append(parts, "failed: "+problem.Error())
	}
	if say(stderr, strings.Join(parts, "; ")); len(result.Problems) > 0 {
		return exitTrouble
	}
	return nil
}

func addToIndex(ctx context.Context, stderr io.Writer, w *index.Writer, paths []string) (index.Result, error) {
	logs := files.New(paths, nil)
	defer logs.Close()
	if isTerminal(stderr) {
		defer view.ShowProgress(stderr, "indexing", view.Progress(logs))()
	}
	return w.Update(ctx, logs, index.BlockSize)
}

func showIndex(cmd *cobra.Command, dir string) error {
	all, err := index.List(dir)
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	if len(all) > 0 {
		fmt.Fprintln(table, "STATE\tTEXT\tINDEX\tFILE")
	}
	var text, size int64
	for _, l := range all {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", l.State, view.ByteSize(l.Text), view.ByteSize(l.Size), view.Safe(l.Path))
		text, size = text+l.Text, size+l.Size
	}
	if err := table.Flush(); err != nil {
		return err
	}
	say(cmd.ErrOrStderr(), fmt.Sprintf("%s (%s), indexed in %s at %s", view.Plural(len(all), "file"), view.ByteSize(text), view.ByteSize(size), dir))
	return nil
}
