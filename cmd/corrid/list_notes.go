package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/request"
	"github.com/corrid/corrid/cmd/corrid/internal/view"
)

// This file holds what list says on standard error.

func summarise(list *request.List, shown listed) string {
	head := view.Plural(list.All, "request")
	if len(list.Requests) < list.All {
		head = fmt.Sprintf("%d of %s", len(list.Requests), head)
	}
	parts := []string{fmt.Sprintf("%s, from %s in %s", head, view.Plural(list.Records, "record"), view.Where(&list.Report))}
	if list.Report.Narrowed {
		parts[0] = view.Plural(len(list.Requests), "request") + " in " + view.Where(&list.Report)
	}
	if shown.omitted > 0 {
		parts = append(parts, view.Plural(shown.omitted, "row")+" not shown (-n)")
	}
	if shown.untimed > 0 {
		parts = append(parts, view.Plural(shown.untimed, "service")+" with no durations, whose time may count as a caller's own")
	}
	if list.Recovered > 0 {
		parts = append(parts, fmt.Sprintf("%d more had errors but did not fail (--recovered)", list.Recovered))
	}
	if list.Unfinished > 0 {
		parts = append(parts, fmt.Sprintf("%d more did not finish (--text 'still running')", list.Unfinished))
	}
	if without := list.Records - list.WithID; without > 0 && list.WithID > 0 {
		parts = append(parts, view.Plural(without, "record")+" with no ID (corrid audit)")
	}
	if list.SharedTrace > 0 {
		parts = append(parts, view.Plural(list.SharedTrace, "record")+" with only a trace ID that several requests share")
	}
	return strings.Join(append(parts, view.Notes(&list.Report)...), "; ")
}

// explainFilter names the parts of a filter that nothing in the logs could pass.
func explainFilter(stderr io.Writer, list *request.List, wanted period) {
	if list.All == 0 {
		return
	}
	for _, key := range list.Unknown.Keys {
		if key != "status" { // which explainUnknown takes up
			say(stderr, fmt.Sprintf("no record has the key %q (--where); --text finds a value under any key", key))
		}
	}
	for _, name := range list.Unknown.Services {
		const most = 20
		services := list.Services
		if len(services) > most {
			services = append(slices.Clip(services[:most]), "and more")
		}
		say(stderr, fmt.Sprintf("no request touched the service %q (--service); there are %s", name, strings.Join(services, ", ")))
	}
	if !list.Report.Narrowed && len(list.Requests) == 0 && list.During.From.IsZero() && !list.Whole.From.IsZero() {
		format := func(t time.Time) string { return t.In(cmp.Or(wanted.zone, time.UTC)).Format(time.RFC3339) }
		say(stderr, fmt.Sprintf("no request overlaps that time (--since, --until); they began from %s to %s", format(list.Whole.From), format(list.Whole.To)))
	}
}

// explainUnknown says what the logs leave open, and which flag may settle it. It
// reports whether an empty list would be an answer to what was asked.
func explainUnknown(stderr io.Writer, list *request.List, filter *request.Filter, byDuration bool) (answered bool) {
	if list.All == 0 {
		return list.Records == 0 || list.WithID > 0
	}
	u, asksOutcome, asksTime := &list.Unknown, filter.Failed || filter.Recovered, filter.Slower != nil
	answered = true
	for _, doubt := range []struct {
		holds, decides bool
		text           string
	}{
		{u.By, true, fmt.Sprintf("no request has a field %q; --by takes error, operation, service or a field's key, such as --by pod", list.By)},
		{u.StatusKey, asksOutcome, "no record has the key that --status-key names"},
		{u.DurationKey, asksTime, "no record has the key that --duration-key names"},
		{slices.Contains(u.Keys, "status"), true, "no record has a status; say where it is with --status-key or --pattern"},
		{len(u.Values) > 0, true, fmt.Sprintf("no value of %s can be compared with that (--where); compare like with like, as in 'bytes>1000' or 'wait>1.5s'", strings.Join(u.Values, " or "))},
		{u.Unitless != "", asksTime, fmt.Sprintf("the durations under %q have no unit, so they were not used; give one, as in --duration-key %[1]s --duration-unit ms", u.Unitless)},
		{u.Durations > 0 && (asksTime || byDuration), asksTime && u.Timed == 0, "could not judge how long " + view.Plural(u.Durations, "request") + " took, for want of a duration (--duration-key)"},
		{u.Outcomes > 0, asksOutcome && u.Outcomes == list.All, "could not judge whether " + view.Plural(u.Outcomes, "request") + " failed, for want of a status or a level (--status-key, --level-key)"},
		{u.Answered == 0 && u.Outcomes < list.All, false, "no request has a status, so any error counts as a failure, and nothing else does (--status-key)"},
	} {
		if doubt.holds {
			say(stderr, doubt.text)
			answered = answered && !doubt.decides
		}
	}
	return answered
}
