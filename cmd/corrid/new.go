package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/corrid/corrid/cmd/corrid/internal/ids"
)

func newNewCommand() *cobra.Command {
	var (
		order  ids.Order
		worker int64
	)
	cmd := &cobra.Command{
		Use:   "new [flags]",
		Short: "Mint IDs",
		Long:  "Mint IDs and print them, one a line.\n\n" + schemeHelp,
		Example: `  corrid new
  corrid new --scheme uuidv7 -n 3
  corrid new --scheme uuidv5 --name www.example.com
  corrid new --scheme snowflake-twitter --worker 7
  corrid new --label 1234 --label Oldwood`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("new takes only flags, such as --scheme and -n, not %q", args[0])
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("worker") {
				order.Worker = &worker
			}
			return order.Mint(cmd.Context(), cmd.OutOrStdout())
		},
	}
	addSchemeFlag(cmd, &order.Scheme, "ulid", "the `scheme` to mint")
	flags := cmd.Flags()
	flags.IntVarP(&order.Count, "count", "n", 1, "how many IDs to mint")
	flags.BoolVar(&order.Monotonic, "monotonic", false, "mint ULIDs that sort in the order printed")
	flags.StringVar(&order.Name, "name", "", "the `text` to compute a uuidv3, uuidv5 or uuidv8 from")
	flags.StringVar(&order.Namespace, "namespace", "", "the `namespace` of --name: dns (the default), url, oid, x500 or a UUID")
	flags.Int64Var(&worker, "worker", 0, "a worker `number` that nothing else is using, which Snowflake schemes need")
	flags.StringArrayVar(&order.Labels, "label", nil, "put this `text` and a slash in front of each ID; may be repeated")
	return cmd
}

const schemeHelp = `Schemes: ulid, ksuid, uuidv1 to uuidv8, objectid, nanoid, cuid, base62,
snowflake-twitter, snowflake-discord, snowflake-instagram, snowflake-baidu (the
long layout) and sonyflake. Only inspect takes mist, since minting it needs a store.`

func addSchemeFlag(cmd *cobra.Command, scheme *string, byDefault, usage string) {
	cmd.Flags().StringVar(scheme, "scheme", byDefault, usage)
	// It fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("scheme", cobra.FixedCompletions(ids.Schemes(), cobra.ShellCompDirectiveNoFileComp))
}
