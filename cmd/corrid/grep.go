package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/corrid/corrid/cmd/corrid/internal/follow"
	"github.com/corrid/corrid/cmd/corrid/internal/request"
	"github.com/corrid/corrid/cmd/corrid/internal/search"
	"github.com/corrid/corrid/cmd/corrid/internal/search/match"
	"github.com/corrid/corrid/cmd/corrid/internal/view"
)

const grepHelp = `Show every log record of one request, from all its services, in time order.

A PATH is a file, a directory, or "-" for standard input, which is also read
when there is no PATH. Files may be in any mix of formats, and compressed with
gzip, zstd, bzip2 or xz, or inside tar and zip archives. Stack traces stay with
their records.

The ID must stand whole: order-12 does not find order-123. A ULID, UUID or trace
ID is found in all three spellings and in either case, and a traceparent means
its trace ID. Records that have only the request's trace ID are found too, unless
another request shares that trace. One line on standard error says what was read,
assumed and failed.

To find several IDs, give each with -e; all other arguments are then paths. To
find the ID of a request that failed or was slow, use corrid list. To search the
same files many times, run corrid index first.

Credentials for --opensearch come from CORRID_OPENSEARCH_USERNAME and
CORRID_OPENSEARCH_PASSWORD, CORRID_OPENSEARCH_API_KEY or CORRID_OPENSEARCH_TOKEN.

Exit codes:
  0  the ID was found
  1  everything was searched, and the ID was not found
  2  something could not be searched; any hits still print`

const grepExamples = `  # One request's timeline, from every file under a directory
  corrid grep 01KJMMA2G0E8X7ZQ4T9V3B5N6R /var/log/shop

  # Who called whom, how long each hop took, and where it failed
  corrid grep --tree 01KJMMA2G0E8X7ZQ4T9V3B5N6R /var/log/shop

  # A page to attach to a ticket, with secrets masked
  corrid grep --html 01KJMMA2G0E8X7ZQ4T9V3B5N6R /var/log/shop > request.html

  # From a pipe, with two records of context on each side
  kubectl logs -l app=shop --prefix --timestamps --tail=-1 | corrid grep -C2 order-12

  # Watch for new records, across log rotation
  corrid grep --follow order-12 /var/log/shop

  # From OpenSearch or Elasticsearch, for a script
  corrid grep --opensearch https://logs:9200 --index 'logs-*' --since 3d --json order-12`

func newGrepCommand() *cobra.Command {
	var flags grepFlags
	cmd := &cobra.Command{
		Use:     "grep [flags] ID [PATH...]",
		Short:   "Show every log record of one request, in time order",
		Long:    grepHelp,
		Example: grepExamples,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args)+len(flags.ids) == 0 {
				return errors.New("grep needs the ID to look for (see corrid grep --help)")
			}
			return nil
		},
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			if len(args)+len(flags.ids) == 0 {
				return nil, cobra.ShellCompDirectiveNoFileComp
			}
			return nil, cobra.ShellCompDirectiveDefault
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(flags.ids) == 0 {
				flags.ids, args = args[:1], args[1:]
			}
			return runGrep(cmd, &flags, args)
		},
	}
	flags.register(cmd)
	return cmd
}

// grepFlags are the flags of grep: its own, and those of each stage.
type grepFlags struct {
	readFlags
	view viewFlags

	ids                    []string
	matching               match.Options
	linked, follow         bool
	before, after, context int
}

func (f *grepFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringArrayVarP(&f.ids, "id", "e", nil, "an `ID` to find; repeat it for several")
	f.view.register(cmd)
	flags.BoolVarP(&f.follow, "follow", "f", false, "keep printing new records until interrupted")
	flags.IntVarP(&f.after, "after-context", "A", 0, "also show `N` records after each hit")
	flags.IntVarP(&f.before, "before-context", "B", 0, "also show `N` records before each hit")
	flags.IntVarP(&f.context, "context", "C", 0, "also show `N` records on each side")
	flags.BoolVar(&f.linked, "linked", false, "also find the other IDs that the hits name")
	flags.BoolVar(&f.matching.Substring, "substring", false, "also find the ID inside longer words")
	flags.BoolVar(&f.matching.Exact, "exact", false, "find only this text: no other spelling, no trace ID")
	complete(cmd, map[string][]string{"id": nil, "after-context": nil, "before-context": nil, "context": nil})
	f.readFlags.register(cmd)
}

func (f *grepFlags) check() error {
	return refuse(
		rule{min(f.before, f.after, f.context) < 0, "-A, -B and -C take a number of records, 0 or more"},
		rule{f.follow && f.view.holdsAll() != "", f.view.holdsAll() + " needs all the records first, so it cannot be used with --follow"},
		rule{f.follow && f.linked, "--linked needs all the records first, so it cannot be used with --follow"},
		rule{f.source.remote() && f.follow, "--follow works on files and pipes, not with --opensearch"},
		rule{f.source.remote() && max(f.before, f.after, f.context) > 0, "documents have no neighbours, so -A, -B and -C cannot be used with --opensearch"},
	)
}

// prepare returns the search that the flags ask for, and how to show it.
func (f *grepFlags) prepare(cmd *cobra.Command) (query *search.Search, options view.Options, err error) {
	if err := f.check(); err != nil {
		return nil, options, err
	}
	format, wanted, err := f.parse()
	if err != nil {
		return nil, options, err
	}
	q := search.Query{
		IDs: f.ids, Matching: f.matching, Linked: f.linked, Before: f.before, After: f.after,
		Since: wanted.since, Until: wanted.until, Format: format,
	}
	if !f.matching.Exact {
		q.Traces = new(request.Traces)
	}
	if !cmd.Flags().Changed("before-context") {
		q.Before = f.context
	}
	if !cmd.Flags().Changed("after-context") {
		q.After = f.context
	}
	if query, err = search.New(q); err != nil {
		return nil, options, err
	}
	options, err = f.view.options(cmd, wanted.zone)
	options.IDs, options.Matcher, options.Format = query.IDs, query.Matcher(), format
	return query, options, err
}

func runGrep(cmd *cobra.Command, flags *grepFlags, paths []string) error {
	query, options, err := flags.prepare(cmd)
	if err != nil {
		return err
	}
	return flags.open(cmd, paths, func(j job) error {
		find := flags.searchOnce
		if flags.follow {
			find = flags.keepSearching
		}
		report, err := find(cmd, paths, j, query, options)
		if err != nil {
			return err
		}
		summary := view.Summary(&report)
		if options.Selection.Omitted > 0 {
			summary += "; " + options.Selection.String()
		}
		say(cmd.ErrOrStderr(), summary)
		if report.Hits == 0 && report.OutOfRangeNoZone > 0 && query.Format.Zone == nil {
			return errors.New(view.ZoneDoubt)
		}
		return exitFor(&report, report.Hits > 0)
	})
}

func (f *grepFlags) searchOnce(cmd *cobra.Command, paths []string, j job, query *search.Search, options view.Options) (search.Report, error) {
	endProgress := f.source.showProgress(cmd, paths, j.logs)
	records, report, err := query.Run(j.ctx, j.logs)
	if endProgress(); err != nil {
		return report, errInterrupted
	}
	for _, problem := range report.Problems {
		options.Gaps = append(options.Gaps, "could not search "+problem.Error())
	}
	return report, errors.Join(f.view.open(j.out, options).Show(records.All), records.Close())
}

// errShownAll ends --follow once --max records have been shown.
var errShownAll = errors.New("no more records are wanted")

func (f *grepFlags) keepSearching(cmd *cobra.Command, paths []string, j job, query *search.Search, options view.Options) (search.Report, error) {
	watcher := follow.New(orStdin(paths), cmd.InOrStdin())
	defer watcher.Close()
	j.out.grace = followGrace
	f.source.hint(cmd, paths)
	output := f.view.open(j.out, options)
	report, err := query.Follow(j.ctx, watcher, func(update search.Update) error {
		for _, problem := range update.Problems {
			say(cmd.ErrOrStderr(), problem.Error())
		}
		if err := output.Show(update.Records); err != nil || !options.Selection.Full() {
			return err
		}
		return errShownAll
	})
	if errors.Is(err, errShownAll) {
		return report, nil
	}
	return report, err
}
