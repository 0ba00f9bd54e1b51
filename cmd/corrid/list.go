package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/corrid/corrid/cmd/corrid/internal/tally"
	"github.com/corrid/corrid/cmd/corrid/internal/view"
)

const listHelp = `List the requests in logs, one on each row, to get from a symptom to an ID.

It reads what corrid grep reads. A request is the records that share a
correlation_id, or else a request_id or trace_id, in a field or in the text. It
has failed if a record is ERROR or worse, or has a status of 500 or more.

Filters choose requests, not records, so a row always sums up a whole request.
A request must pass them all.

Exit codes:
  0  some request matched
  1  everything was read, and none matched
  2  something could not be read; any rows still print`

const listExamples = `  # What has failed in the last hour, and why?
  corrid list --failed --since 1h --by error /var/log/shop

  # Checkouts are slow since 14:00
  corrid list --slower 2s --since 14:00 --sort duration -n 20 /var/log/shop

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
	failed                 bool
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
	flags.StringVar(&f.slower, "slower", "", "only those that took longer than this `duration`")
	flags.StringArrayVar(&f.where, "where", nil, "only those with `key=value` in some record")
	flags.StringArrayVar(&f.texts, "text", nil, "only those with this `text`, in any letter case")
	flags.StringArrayVar(&f.services, "service", nil, "only those that touched the service with this `name`")
	flags.StringVar(&f.sort, "sort", "", "the `order`: start (oldest first) or duration")
	flags.IntVarP(&f.limit, "limit", "n", 0, "show only the first `N` rows")
	flags.StringVar(&f.by, "by", "", "group by this `part`: error, operation or service")
	flags.BoolVar(&f.json, "json", false, "print one JSON object for each row")
	complete(cmd, map[string][]string{
		"slower": {"500ms", "2s"}, "where": nil, "text": nil, "service": nil, "limit": nil,
		"sort": {"start", "duration"}, "by": {"error", "operation", "service"},
	})
	f.colour.register(cmd)
	f.readFlags.register(cmd)
}

func (f *listFlags) filter(cmd *cobra.Command, wanted period) (tally.Filter, error) {
	by := tally.By(f.by)
	filter := tally.Filter{Failed: f.failed || by == tally.ByError, Texts: f.texts, Services: f.services, Since: wanted.since, Until: wanted.until}
	for _, text := range f.where {
		field, err := tally.ParseField(text)
		if err != nil {
			return filter, fmt.Errorf("--where: %w", err)
		}
		filter.Fields = append(filter.Fields, field)
	}
	slower, err := time.ParseDuration(f.slower)
	if cmd.Flags().Changed("slower") {
		filter.Slower = &slower
	}
	return filter, refuse(
		rule{filter.Slower != nil && (err != nil || slower < 0), fmt.Sprintf("--slower: %q is not a duration such as 500ms, 1.5s or 2m", f.slower)},
		rule{slices.Contains(f.texts, ""), "--text needs some text, such as --text 'card expired'"},
		rule{len(f.where)+len(f.texts) > tally.MaxConditions, fmt.Sprintf("--where and --text may be given %d times in all", tally.MaxConditions)},
		rule{!slices.Contains([]string{"", "start", "duration"}, f.sort), fmt.Sprintf("--sort is start or duration, not %q", f.sort)},
		rule{!slices.Contains([]tally.By{"", tally.ByError, tally.ByOperation, tally.ByService}, by), fmt.Sprintf("--by is error, operation or service, not %q", f.by)},
		rule{cmd.Flags().Changed("limit") && f.limit < 1, "-n takes a number of rows, such as -n 20"},
	)
}

func runList(cmd *cobra.Command, flags *listFlags, paths []string) error {
	reading, wanted, err := flags.parse()
	if err != nil {
		return err
	}
	filter, err := flags.filter(cmd, wanted)
	if err != nil {
		return err
	}
	style, err := flags.colour.style(cmd, wanted.zone)
	if err != nil {
		return err
	}
	return flags.open(cmd, paths, func(j job) error {
		endProgress := flags.source.showProgress(cmd, paths, j.logs)
		list, err := tally.Requests(j.ctx, j.logs, reading, filter)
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
		say(stderr, summarise(list, shown))
		if !list.Narrowed {
			explainIDs(stderr, list.Counts, reading.Naming)
		}
		explainFilter(stderr, list, wanted)
		if shown.example != nil && !flags.json {
			suggestGrep(cmd, shown.example.ID, paths)
		}
		return exitFor(&list.Report, len(list.Requests) > 0)
	})
}

// listed says what was shown.
type listed struct {
	// omitted counts the rows past -n.
	omitted int
	// example is the request that is most worth a closer look.
	example *tally.Request
}

func (f *listFlags) show(out io.Writer, style view.Style, list *tally.List) (listed, error) {
	var output view.ListView = view.NewListTable(out, style)
	if f.json {
		output = view.NewListJSON(out)
	}
	if f.by == "" {
		if f.sort == "duration" {
			slices.SortFunc(list.Requests, tally.SlowestFirst)
		}
		n := min(len(list.Requests), cmp.Or(f.limit, len(list.Requests)))
		example := 0
		if f.sort != "duration" {
			example = max(0, slices.IndexFunc(list.Requests[:n], func(q *tally.Request) bool { return q.Failure != nil }))
		}
		return listed{len(list.Requests) - n, list.Requests[example]}, output.Requests(list, list.Requests[:n])
	}
	groups := list.Groups(tally.By(f.by))
	switch f.sort {
	case "start":
		slices.SortStableFunc(groups, tally.EarliestFirst)
	case "duration":
		slices.SortStableFunc(groups, func(a, b *tally.Group) int { return cmp.Compare(b.P99, a.P99) })
	}
	n := min(len(groups), cmp.Or(f.limit, len(groups)))
	return listed{len(groups) - n, groups[0].Example}, output.Groups(list, tally.By(f.by), groups[:n])
}

func summarise(list *tally.List, shown listed) string {
	head := view.Plural(list.All, "request")
	if len(list.Requests) < list.All {
		head = fmt.Sprintf("%d of %s", len(list.Requests), head)
	}
	parts := []string{fmt.Sprintf("%s, from %s in %s", head, view.Plural(list.Records, "record"), view.Where(&list.Report))}
	if list.Narrowed {
		parts[0] = view.Plural(len(list.Requests), "request") + " in " + view.Where(&list.Report)
	}
	if shown.omitted > 0 {
		parts = append(parts, view.Plural(shown.omitted, "row")+" not shown (-n)")
	}
	if without := list.Records - list.WithID; without > 0 && list.WithID > 0 {
		note := view.Plural(without, "record") + " with no ID"
		if list.FailedWithoutID > 0 {
			note += fmt.Sprintf(", %d of them errors", list.FailedWithoutID)
		}
		parts = append(parts, note+" (corrid audit)")
	}
	return strings.Join(append(parts, view.Notes(&list.Report)...), "; ")
}

// explainFilter names the parts of a filter that nothing in the logs could pass.
func explainFilter(stderr io.Writer, list *tally.List, wanted period) {
	if list.All == 0 && !list.Narrowed {
		return
	}
	for _, key := range list.UnknownKeys {
		say(stderr, fmt.Sprintf("no record has the key %q (--where); --text finds a value under any key", key))
	}
	for _, name := range list.UnknownServices {
		const most = 20
		services := slices.Sorted(slices.Values(list.AllServices))
		if len(services) > most {
			services = append(services[:most], "and more")
		}
		say(stderr, fmt.Sprintf("no request touched the service %q (--service); there are %s", name, strings.Join(services, ", ")))
	}
	if !list.Narrowed && len(list.Requests) == 0 && list.During.From.IsZero() && !list.Whole.From.IsZero() {
		format := func(t time.Time) string { return t.In(cmp.Or(wanted.zone, time.UTC)).Format(time.RFC3339) }
		say(stderr, fmt.Sprintf("no request overlaps that time (--since, --until); they began from %s to %s", format(list.Whole.From), format(list.Whole.To)))
	}
}
