package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/corrid/corrid/cmd/corrid/internal/request"
	"github.com/corrid/corrid/cmd/corrid/internal/view"
)

const auditHelp = `Show where services lose the correlation ID, from their logs alone.

For each service it gives the share of records with an ID, the commonest
messages with none, and the code that made calls with none. A service logs those
calls after corrid.Setup. Audit also finds broken chains, where a service mints
IDs of its own inside its caller's requests, and counts the records that have
only a trace ID or a placeholder. It reads what corrid grep reads.

Exit codes:
  0  no service is below --min
  1  everything was read, and a service is below --min or there are no records
  2  something could not be read`

const auditExamples = `  # Where is the ID lost?
  corrid audit /var/log/shop

  # In CI: fail if under 95% of any service's records have an ID
  corrid audit --min 95 staging-logs/`

func newAuditCommand() *cobra.Command {
	var flags auditFlags
	cmd := &cobra.Command{
		Use:     "audit [flags] [PATH...]",
		Short:   "Show where services lose the correlation ID",
		Long:    auditHelp,
		Example: auditExamples,
		RunE:    func(cmd *cobra.Command, paths []string) error { return runAudit(cmd, &flags, paths) },
	}
	flags.register(cmd)
	return cmd
}

type auditFlags struct {
	readFlags
	min    string
	json   bool
	colour colourFlag
}

func (f *auditFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.min, "min", "", "exit with 1 if a service is below this `percentage`")
	flags.BoolVar(&f.json, "json", false, "print one JSON object for each service")
	complete(cmd, map[string][]string{"min": {"95", "100"}})
	f.colour.register(cmd)
	f.readFlags.register(cmd)
}

// least returns 0 if --min was not given.
func (f *auditFlags) least(cmd *cobra.Command) (float64, error) {
	if !cmd.Flags().Changed("min") {
		return 0, nil
	}
	if least, err := strconv.ParseFloat(strings.TrimSuffix(f.min, "%"), 64); err == nil && 0 <= least && least <= 100 {
		return least, nil
	}
	return 0, fmt.Errorf("--min: %q is not a percentage from 0 to 100, such as 95", f.min)
}

func runAudit(cmd *cobra.Command, flags *auditFlags, paths []string) error {
	format, wanted, err := flags.parse()
	if err != nil {
		return err
	}
	least, err := flags.least(cmd)
	if err != nil {
		return err
	}
	style, err := flags.colour.style(cmd, wanted.zone)
	if err != nil {
		return err
	}
	return flags.open(cmd, paths, func(j job) error {
		endProgress := flags.source.showProgress(cmd, paths, j.logs)
		fleet, err := request.Audit(j.ctx, j.logs, format, wanted.since, wanted.until)
		switch endProgress(); {
		case err != nil:
			return errInterrupted
		case flags.json:
			err = view.AuditJSON(j.out, fleet)
		case fleet.Records > 0:
			err = view.Audit(j.out, style, fleet, least)
		}
		if err != nil {
			return err
		}
		summary := fmt.Sprintf("%s of %s in %s", view.Plural(fleet.Records, "record"), view.Plural(len(fleet.Services), "service"), view.Where(&fleet.Report))
		if fleet.Records > 0 {
			summary += ", " + view.Share(fleet.Counts) + " with an ID"
		}
		say(cmd.ErrOrStderr(), strings.Join(append([]string{summary}, view.Notes(&fleet.Report)...), "; "))
		explainIDs(cmd.ErrOrStderr(), fleet.Counts, format)
		if fleet.Records+len(fleet.Report.Problems) == 0 && j.zoneInDoubt(format, wanted, fleet.Report.NoZone > 0) {
			return errors.New(view.ZoneDoubt)
		}
		var below []string
		for _, s := range fleet.Services {
			if s.Below(least) {
				below = append(below, s.Name+" ("+view.Share(s.Counts)+")")
			}
		}
		if len(below) > 0 {
			say(cmd.ErrOrStderr(), fmt.Sprintf("below %v%% (--min): %s", least, strings.Join(below, ", ")))
		}
		return exitFor(&fleet.Report, fleet.Records > 0 && len(below) == 0)
	})
}
