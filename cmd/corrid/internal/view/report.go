package view

import (
	"fmt"
	"strings"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/search"
	"github.com/corrid/corrid/cmd/corrid/internal/source"
)

// Summary returns a search's report as one line. It may hold text from logs.
func Summary(r *search.Report) string {
	return strings.Join(append([]string{Plural(r.Hits, "record") + " in " + Where(r)}, Notes(r)...), "; ")
}

// Where says what was read, as in "3 of 17 files (1.2 GB)".
func Where(r *search.Report) string {
	if r.Place != "" {
		return fmt.Sprintf("%s, from %s (--since) until %s", r.Place, boundOr(r.Since, "the start"), boundOr(r.Until, "now"))
	}
	where := fmt.Sprintf("%s (%s)", Plural(r.Sources, "file"), ByteSize(r.Bytes))
	if hit := r.SourcesHit(); 0 < hit && hit < r.Sources {
		return fmt.Sprintf("%d of %s", hit, where)
	}
	return where
}

func boundOr(t time.Time, open string) string {
	if t.IsZero() {
		return open
	}
	return t.UTC().Format(time.RFC3339)
}

// Notes says what was assumed, left out and failed. They may hold text from logs.
func Notes(r *search.Report) []string {
	var parts []string
	if r.Skipped > 0 {
		parts = append(parts, fmt.Sprintf("the index skipped %s (%d%%)", ByteSize(r.Skipped), 100*r.Skipped/max(r.Bytes, r.Skipped)))
	}
	for _, warning := range r.Warnings {
		parts = append(parts, warning.Error())
	}
	for _, note := range []struct {
		count      int
		noun, text string
	}{
		{r.Traced, "record", "found by the request's trace ID (--exact leaves those out)"},
		{r.UTF16, "file", "read as UTF-16 throughout"},
		{r.NoZone - r.LocalZone, "time", "with no zone, assumed " + r.Zone.String() + " (--tz)"},
		{r.LocalZone, "time", "with no zone, assumed this machine's, which fits the file's date (--tz)"},
		{r.NoYear, "time", "with no year, assumed from the file's date"},
		{r.YearBack, "time", "just after the file's date, so put a year back (--tz, if the log is from further east)"},
		{r.NoDateOrder, "date", "not read, as the day or the month could be first (--date-order)"},
		{r.Untimed, "record", "with no time"},
		{r.Near, "near match", "left out (--substring)"},
		{r.OutOfRange, "record", "left out (--since, --until)"},
		{r.Cut, "record", "cut at the limit on lines"},
		{r.Clipped, "record", fmt.Sprintf("may lack lines more than %d MiB before the ID (unpack to a file)", source.Lookback>>20)},
		{r.BareCR, "record", `not split at CR, since only LF ends a line (tr '\r' '\n')`},
		{len(r.Special), "special file", "skipped: " + firstFew(r.Special)},
	} {
		if note.count > 0 {
			parts = append(parts, strings.Replace(Plural(note.count, note.noun), "matchs", "matches", 1)+" "+note.text)
		}
	}
	if len(r.Followed) > 0 {
		parts = append(parts, "also searched for "+describeLinks(r.Followed))
	}
	if links := describeLinks(r.Links); r.MoreLinks {
		parts = append(parts, "linked to "+links+" at least, not searched (--linked)")
	} else if links != "" {
		parts = append(parts, "linked to "+links+", not searched (--linked)")
	}
	for _, problem := range r.Problems {
		parts = append(parts, "failed: "+problem.Error())
	}
	return parts
}

// ZoneDoubt is for a search that found nothing in its period, among times with no zone.
const ZoneDoubt = "nothing was found in that time (--since, --until), but the logs name no zone and the one assumed may be wrong; give it with --tz, such as --tz Local or --tz UTC"

func describeLinks(links record.Fields) string {
	names := make([]string, len(links))
	for i, link := range links {
		names[i] = link.Key + " " + link.Value
	}
	return firstFew(names)
}

func firstFew(items []string) string {
	const shown = 3
	if len(items) <= shown {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
}

// Progress says how much of logs has been read, each time that it is called.
func Progress(logs source.Source) func() string {
	return func() string {
		switch p := logs.Progress(); {
		case p.Documents:
			return fmt.Sprintf("%d of %d documents", p.Done, p.Total)
		case p.Total == 0:
			return ByteSize(p.Done)
		default:
			return fmt.Sprintf("%s of %s (%d%%)", ByteSize(p.Done), ByteSize(p.Total), min(100, 100*p.Done/p.Total))
		}
	}
}

// ByteSize writes a number of bytes for people.
func ByteSize(n int64) string {
	if n < 1000 {
		return fmt.Sprintf("%d B", n)
	}
	size, units := float64(n)/1000, "kMGT"
	for ; size >= 999.95 && len(units) > 1; units = units[1:] {
		size /= 1000
	}
	return fmt.Sprintf("%.1f %cB", size, units[0])
}
