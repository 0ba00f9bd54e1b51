package main

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
)

// rangeFlags say which times are wanted, and in what zone the user reads and writes them.
type rangeFlags struct{ since, until, zone string }

func (f *rangeFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.since, "since", "", "start at this `time`: 13:52, 90m, 2026-03-01T12:00Z")
	cmd.Flags().StringVar(&f.until, "until", "", "end at this `time`")
	cmd.Flags().StringVar(&f.zone, "show-tz", "", "the `zone` to show times in (default: --tz)")
	complete(cmd, map[string][]string{"since": {"15m", "1h", "1d"}, "until": nil, "show-tz": {"UTC", "Local"}})
}

// A period is the times that are wanted, of which either may be zero, and the
// zone to show them in.
type period struct {
	since, until time.Time
	zone         *time.Location
}

func (f *rangeFlags) period(format record.Options) (p period, err error) {
	if p.zone = format.Zone; f.zone != "" {
		if p.zone, err = parseZone(f.zone); err != nil {
			return p, fmt.Errorf("--show-tz: %w", err)
		}
	}
	calendar := record.Calendar{Zone: p.zone, Order: format.DateOrder, Written: time.Now()}
	if p.since, err = parseBound(calendar, f.since); err != nil {
		return p, fmt.Errorf("--since: %w", err)
	}
	if p.until, err = parseBound(calendar, f.until); err != nil {
		return p, fmt.Errorf("--until: %w", err)
	}
	if !p.until.IsZero() && p.until.Before(p.since) {
		return p, errors.New("--until is before --since")
	}
	return p, nil
}

var daysAgo = regexp.MustCompile(`^(\d{1,5})d(.*)$`)

// parseBound reads any time that a log may hold, a date, a time of the day of
// c.Written, or how long before c.Written. For "" it returns zero.
func parseBound(c record.Calendar, text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	days, rest := 0, text
	if m := daysAgo.FindStringSubmatch(text); m != nil {
		days, _ = strconv.Atoi(m[1]) // the pattern allows only what fits
		rest = "0s" + m[2]
	}
	if ago, err := time.ParseDuration(rest); err == nil {
		return c.Written.AddDate(0, 0, -days).Add(-ago.Abs()), nil
	}
	today := c.Written.In(cmp.Or(c.Zone, time.UTC)).Format(time.DateOnly)
	c.Written = c.Written.AddDate(0, 0, 1) // with no year, later today is not last year
	for _, full := range []string{text, text + " 00:00", today + " " + text} {
		if t := c.ParseWhole(full); !t.IsZero() {
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a time such as 2026-03-01T12:00:00Z, 2026-03-01, 13:52, 90m or 2d", text)
}
