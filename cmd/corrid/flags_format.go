package main

import (
	"errors"
	"fmt"
	"regexp"
	"time"
	_ "time/tzdata" // for --tz on Windows, and in containers with no zone files

	"github.com/spf13/cobra"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
)

// examplePattern is shown with every complaint about --pattern.
const examplePattern = `'^(?P<time>\S+) (?P<id>\S+) (?P<method>\S+) (?P<path>\S+) (?P<status>\d+) (?P<duration>\S+)'`

// formatFlags say what the logs leave unsaid.
type formatFlags struct {
	zone, dateOrder, unit string
	idPattern, pattern    string
	keys                  record.Keys

	// compiled is the pattern, once options has run.
	compiled *record.Pattern
}

func (f *formatFlags) register(cmd *cobra.Command) {
	for _, flag := range []struct {
		value       *string
		name, usage string
		choices     []string
	}{
		{&f.zone, "tz", "the `zone` of times that name none (default: this machine's, or UTC)", []string{"UTC", "Local"}},
		{&f.dateOrder, "date-order", "the `order` of dates like 01/03/2026: dmy or mdy", []string{"dmy", "mdy"}},
		{&f.keys.Time, "time-key", "the `key` or column of a record's time", nil},
		{&f.keys.Level, "level-key", "the `key` or column of its level", nil},
		{&f.keys.Message, "message-key", "the `key` or column of its message", nil},
		{&f.keys.Service, "service-key", "the `key` or column of its service", nil},
		{&f.keys.ID, "id-key", "the `key` or column of its request's ID", nil},
		{&f.keys.Status, "status-key", "the `key` or column of its HTTP or gRPC status", nil},
		{&f.keys.Duration, "duration-key", "the `key` or column of its duration", nil},
		{&f.unit, "duration-unit", "the `unit` of a duration that names none: ns, us, ms or s", []string{"ns", "us", "ms", "s"}},
		{&f.idPattern, "id-pattern", "a `regexp` whose group is its request's ID", nil},
		{&f.pattern, "pattern", "a `regexp` for a line, with groups named time, level, id, method, path, status, duration", nil},
	} {
		cmd.Flags().StringVar(flag.value, flag.name, "", flag.usage)
		complete(cmd, map[string][]string{flag.name: flag.choices})
	}
}

func (f *formatFlags) options() (options record.Options, err error) {
	order, ok := map[string]record.DateOrder{"": 0, "dmy": record.DayFirst, "mdy": record.MonthFirst}[f.dateOrder]
	if !ok {
		return options, fmt.Errorf("--date-order is dmy or mdy, not %q", f.dateOrder)
	}
	options = record.Options{DateOrder: order, Keys: f.keys, DurationUnit: record.UnitNamed(f.unit)}
	if f.unit != "" && options.DurationUnit == 0 {
		return options, fmt.Errorf("--duration-unit is ns, us, ms or s, not %q", f.unit)
	}
	if f.zone != "" {
		if options.Zone, err = parseZone(f.zone); err != nil {
			return options, fmt.Errorf("--tz: %w", err)
		}
	}
	if f.idPattern != "" {
		if options.IDPattern, err = regexp.Compile(f.idPattern); err != nil {
			return options, fmt.Errorf(`--id-pattern takes a pattern such as 'TraceID: (\w+)': %w`, err)
		}
	}
	if f.pattern != "" {
		if f.compiled, err = record.NewPattern(f.pattern); err != nil {
			return options, fmt.Errorf("--pattern: %w; it takes a pattern such as %s", err, examplePattern)
		}
	}
	options.Pattern = f.compiled
	return options, nil
}

// checkPattern returns what a command ends with, given that its work returned err.
// A --pattern that matched no record is trouble, except to grep, which has tried
// it only on its hits.
func (f *formatFlags) checkPattern(cmd *cobra.Command, err error) error {
	if f.compiled == nil || !f.compiled.Missed() {
		return err
	}
	say(cmd.ErrOrStderr(), "--pattern matches no record that was read; it takes a pattern such as "+examplePattern)
	if cmd.Name() != "grep" && (err == nil || errors.Is(err, exitNotFound)) {
		return exitTrouble
	}
	return err
}

var zoneOffset = regexp.MustCompile(`^(?:UTC)?([+-](?:0\d|1[0-4])):?([0-5]\d)?$`)

// parseZone reads a zone's name, or an offset from UTC.
func parseZone(text string) (*time.Location, error) {
	if m := zoneOffset.FindStringSubmatch(text); m != nil {
		at, err := time.Parse("-0700", (m[1] + m[2] + "00")[:len("-0700")])
		_, offset := at.Zone()
		return time.FixedZone(text, offset), err
	}
	zone, err := time.LoadLocation(text)
	if err != nil {
		return nil, fmt.Errorf("%q is not a zone such as Europe/Paris, Local or +01:00", text)
	}
	return zone, nil
}
