package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/request"
	"github.com/corrid/corrid/cmd/corrid/internal/view"
)

const listHelp = `List the requests in logs, one on each row, to get from a symptom to an ID.

It reads what corrid grep reads. A request is the records that share a
correlation_id, or else a request_id or trace_id, in a field or in the text.

A request has failed if its outermost hop or access record failed, or a consumer
or job that it started failed on its last attempt. With no such record, any error
is a failure. One that has errors but did not fail has recovered.

Filters choose requests, not records, so a row always sums up a whole request.
A request must pass them all.

Exit codes:
  0  some request matched
  1  everything was read, and none matched
  2  something could not be read, or the logs cannot answer; any rows still print`

const listExamples = `  # What has failed in the last hour, and why?
  corrid list --failed --since 1h --by error /var/log/shop

  # Checkouts are slow since 14:00
  corrid list --slower 2s --since 14:00 --sort duration -n 20 /var/log/shop

  # Which service is the slow one? Is it one pod?
  corrid list --by service /var/log/shop
  corrid list --by pod --where status=5xx /var/log/shop

  # A customer gave an order number
  corrid list --where order=A-1017 /var/log/shop

  # The ID is in the text, under no key
  corrid list --id-pattern 'job (\w+)' worker.log`

func newListCommand() *cobra.Command {
	var flags listFlags
	cmd := &cobra.Command{
		Use:     "list [flags] [PATH...]",
		Short:   "List the requests that failed, were slow or name something",
		Long:    listHelp,
		Example: listExamples,
		RunE:    func(cmd *cobra.Command, paths []string) error { return runList(cmd, &flags, paths) },
	}
	flags.register(cmd)
	return cmd
}

type listFlags struct {
	readFlags
	failed, recovered      bool
	slower                 string
	where, texts, services []string
	sort, by               string
	limit                  int
	json                   bool
	colour                 colourFlag
}

func (f *listFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVar(&f.failed, "failed", false, "only requests that failed")
	flags.BoolVar(&f.recovered, "recovered", false, "only those that have errors, but did not fail")
	flags.StringVar(&f.slower, "slower", "", "only those that took longer than this `duration`")
	flags.StringArrayVar(&f.where, "where", nil, "only those with `key=value` in some record; also != < <= > >= and status=5xx")
	flags.StringArrayVar(&f.texts, "text", nil, "only those with this `text`, in any letter case")
	flags.StringArrayVar(&f.services, "service", nil, "only those that touched the service with this `name`")
	flags.StringVar(&f.sort, "sort", "", "the `order`: start (oldest first) or duration")
	flags.IntVarP(&f.limit, "limit", "n", 0, "show only the first `N` rows")
	flags.StringVar(&f.by, "by", "", "group by error, operation, service or any field's `key`")
	flags.BoolVar(&f.json, "json", false, "print one JSON object for each row")
	complete(cmd, map[string][]string{
		"slower": {"500ms", "2s"}, "where": nil, "text": nil, "service": nil, "limit": nil,
		"sort": {"start", "duration"}, "by": {"error", "operation", "service"},
	})
	f.colour.register(cmd)
	f.readFlags.register(cmd)
}

func (f *listFlags) filter(cmd *cobra.Command, keys *record.Keys, wanted period) (request.Filter, error) {
	filter := request.Filter{
		Failed: f.failed || f.by == request.ByError && !f.recovered, Recovered: f.recovered,
		Texts: f.texts, Services: f.services, Since: wanted.since, Until: wanted.until,
	}
	for _, text := range f.where {
		condition, err := request.ParseCondition(text, keys)
		if err != nil {
			return filter, fmt.Errorf("--where: %w", err)
		}
		filter.Where = append(filter.Where, condition)
	}
	slower, err := time.ParseDuration(f.slower)
	if cmd.Flags().Changed("slower") {
		filter.Slower = &slower
	}
	return filter, refuse(
		rule{filter.Slower != nil && (err != nil || slower < 0), fmt.Sprintf("--slower: %q is not a duration such as 500ms, 1.5s or 2m", f.slower)},
		rule{slices.Contains(f.texts, ""), "--text needs some text, such as --text 'card expired'"},
		rule{len(f.where)+len(f.texts) > request.MaxConditions, fmt.Sprintf("--where and --text may be given %d times in all", request.MaxConditions)},
		rule{!slices.Contains([]string{"", "start", "duration"}, f.sort), fmt.Sprintf("--sort is start or duration, not %q", f.sort)},
		rule{f.failed && f.recovered, "a request that recovered did not fail, so choose one of --failed and --recovered"},
		rule{cmd.Flags().Changed("by") && record.FoldKey(f.by) == "", "--by takes error, operation, service or a field's key, such as --by pod"},
		rule{cmd.Flags().Changed("limit") && f.limit < 1, "-n takes a number of rows, such as -n 20"},
	)
}

func runList(cmd *cobra.Command, flags *listFlags, paths []string) error {
	format, wanted, err := flags.parse()
	if err != nil {
		return err
	}
	filter, err := flags.filter(cmd, &format.Keys, wanted)
	if err != nil {
		return err
	}
	style, err := flags.colour.style(cmd, wanted.zone)
	if err != nil {
		return err
	}
	return flags.open(cmd, paths, func(j job) error {
		endProgress := flags.source.showProgress(cmd, paths, j.logs)
		list, err := request.Requests(j.ctx, j.logs, format, filter, flags.by)
		if endProgress(); err != nil {
			return errInterrupted
		}
		var shown listed
		if len(list.Requests) > 0 {
			if shown, err = flags.show(j.out, style, list); err != nil {
				return err
			}
		}
		stderr := cmd.ErrOrStderr()
		if err := flags.showStrays(j.out, stderr, style, list, &filter); err != nil {
			return err
		}
		say(stderr, summarise(list, shown))
		if !list.Report.Narrowed {
			explainIDs(stderr, list.Counts, format)
		}
		explainFilter(stderr, list, wanted)
		answered := explainUnknown(stderr, list, &filter, flags.sort == "duration")
		if shown.example != nil && !flags.json {
			suggestGrep(cmd, shown.example.ID, paths)
		}
		if len(list.Requests)+len(list.Report.Problems) == 0 && j.zoneInDoubt(format, wanted, list.OutOfTime > 0 && list.Report.NoZone > 0) {
			return errors.New(view.ZoneDoubt)
		}
		if shown.example == nil && !answered {
			return exitTrouble
		}
		return exitFor(&list.Report, shown.example != nil)
	})
}

// listed says what was shown.
type listed struct {
	// omitted counts the rows past -n.
	omitted int
	// untimed counts, by service, the groups that have no own time, if others have one.
	untimed int
	// example is the request that is most worth a closer look.
	example *request.Request
}

func (f *listFlags) show(out io.Writer, style view.Style, list *request.List) (listed, error) {
	var output view.ListView = view.NewListTable(out, style)
	if f.json {
		output = view.NewListJSON(out)
	}
	if f.by == "" {
		if f.sort == "duration" {
			slices.SortFunc(list.Requests, request.SlowestFirst)
		}
		n := min(len(list.Requests), cmp.Or(f.limit, len(list.Requests)))
		example := 0
		if f.sort != "duration" {
			example = max(0, slices.IndexFunc(list.Requests[:n], func(q *request.Request) bool { return q.Failed }))
		}
		return listed{omitted: len(list.Requests) - n, example: list.Requests[example]}, output.Requests(list, list.Requests[:n])
	}
	groups := list.Groups()
	if len(groups) == 0 {
		return listed{}, nil
	}
	switch f.sort {
	case "start":
		slices.SortStableFunc(groups, func(a, b *request.Group) int { return request.EarliestFirst(a.First, b.First) })
	case "duration":
		slices.SortStableFunc(groups, func(a, b *request.Group) int {
			return cmp.Or(cmp.Compare(b.Own.P99, a.Own.P99), cmp.Compare(b.Took.P99, a.Took.P99))
		})
	}
	n := min(len(groups), cmp.Or(f.limit, len(groups)))
	untimed := slices.DeleteFunc(slices.Clone(groups), func(g *request.Group) bool { return g.Own.Known })
	if len(untimed) == len(groups) {
		untimed = nil
	}
	return listed{len(groups) - n, len(untimed), groups[0].Example}, output.Groups(list, groups[:n])
}

// showStrays shows the errors that are in no request, unless the filter asks for
// something else. They are kept out of JSON, in which every line is a row.
func (f *listFlags) showStrays(out, stderr io.Writer, style view.Style, list *request.List, filter *request.Filter) error {
	if filter.Recovered || filter.Slower != nil || len(filter.Where)+len(filter.Texts)+len(filter.Services) > 0 {
		return nil
	}
	if f.json {
		out, style = stderr, view.Style{}
	}
	return view.Strays(out, style, list.Strays)
}
