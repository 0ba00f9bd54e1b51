package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/corrid/corrid/internal/logsearch"
)

func newGrepCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "grep ID PATH...",
		Short:   "Show every log record of one request, in time order",
		Example: "  corrid grep 01KJMMA2G0E8X7ZQ4T9V3B5N6R logs/",
		Args:    cobra.MinimumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			err := logsearch.Print(cmd.Context(), cmd.OutOrStdout(), logsearch.Timeline, args[0], args[1:]...)
			if errors.Is(err, logsearch.ErrNotFound) {
				return exitNotFound
			}
			return err
		},
	}
}
