package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/corrid/corrid/cmd/corrid/internal/ids"
)

func newInspectCommand() *cobra.Command {
	var (
		scheme string
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "inspect [flags] ID",
		Short: "Show an ID's scheme, time, fields and other spellings",
		Long: `Show an ID's scheme, time, fields and other spellings. If it fits several
schemes, as any integer does, show each reading, the likeliest first.
The exit code is 1 if it fits none, and 2 if it is not a valid ID.

Spaces, quotes, brackets, braces and commas around a pasted ID are ignored, and
so is a UUID's "urn:uuid:".

With --json, the object has "scheme", "time", the scheme's own fields and
"spellings". The time is null if the scheme has none, or after the year 9999.

` + schemeHelp,
		Example: `  corrid inspect 01ARZ3NDEKTSV4RRFFQ69G5FAV
  corrid inspect --scheme snowflake-discord --json 175928847299117063
  corrid inspect -- -V1StGXR8_Z5jdHi6BmyT    # an ID that starts with a dash`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			readings, err := ids.Read(args[0], scheme)
			switch {
			case errors.Is(err, ids.ErrNoReading):
				cmd.PrintErrln("corrid:", err)
				return exitNotFound
			case err != nil:
				return err
			case asJSON:
				return ids.WriteJSON(cmd.OutOrStdout(), readings)
			}
			return ids.WriteText(cmd.OutOrStdout(), readings)
		},
	}
	// One NanoID in 64 looks like a flag.
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w (put -- before an ID that starts with a dash; see %s --help)", err, cmd.CommandPath())
	})
	addSchemeFlag(cmd, &scheme, "", "read the ID only as this `scheme`")
	cmd.Flags().BoolVar(&asJSON, "json", false, `print one JSON object, with any other readings in "alternatives"`)
	return cmd
}
