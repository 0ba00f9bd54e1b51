package ids

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/corrid/corrid/idgen"
	"github.com/corrid/corrid/internal/idtext"
)

// ErrNoReading means that a valid ID fits no scheme, or not the one asked for.
var ErrNoReading = errors.New("the ID does not fit")

// Read returns the readings of id, or only the given scheme's if that is not "".
func Read(id, scheme string) ([]idgen.Reading, error) {
	id, scheme = unwrap(id), strings.ToLower(scheme)
	if err := idtext.Check(id); err != nil {
		return nil, err
	}
	readings := idgen.Inspect(id)
	if scheme == "" {
		if len(readings) == 0 {
			return nil, fmt.Errorf("%w any scheme that corrid knows, though it is a valid correlation ID", ErrNoReading)
		}
		return readings, nil
	}
	if err := checkScheme(scheme); err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(readings, func(r idgen.Reading) bool { return r.Scheme == scheme }); i >= 0 {
		return readings[i : i+1], nil
	}
	if len(readings) > 0 {
		return nil, fmt.Errorf("%w %s, but it fits %s", ErrNoReading, scheme, readings[0].Scheme)
	}
	return nil, fmt.Errorf("%w %s", ErrNoReading, scheme)
}

// unwrap removes what comes along when an ID is copied from code, JSON or prose.
// Braces can be part of a valid ID, so only a pair around the whole of it goes.
func unwrap(id string) string {
	stray := func(r rune) bool {
		return unicode.IsSpace(r) || unicode.In(r, unicode.Cf, unicode.Quotation_Mark) || strings.ContainsRune("`,;()[]<>", r)
	}
	id = strings.TrimFunc(id, stray)
	if strings.HasPrefix(id, "{") && strings.HasSuffix(id, "}") {
		return cmp.Or(strings.TrimFunc(id[1:len(id)-1], stray), id)
	}
	return id
}

// WriteText writes readings for people.
func WriteText(out io.Writer, readings []idgen.Reading) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if len(readings) > 1 {
		fmt.Fprintf(table, "%d readings, the likeliest first; choose one with --scheme.\n\n", len(readings))
	}
	for i, r := range readings {
		if i > 0 {
			fmt.Fprintln(table)
		}
		fmt.Fprintf(table, "scheme\t%s\n", r.Scheme)
		if !r.Time.IsZero() {
			fmt.Fprintf(table, "time\t%s\n", formatTime(r.Time))
		}
		for _, field := range r.Fields {
			fmt.Fprintf(table, "%s\t%s\n", field.Key, field.Value)
		}
		for _, spelling := range r.Spellings {
			fmt.Fprintf(table, "as %s\t%s\n", spelling.Key, spelling.Value)
		}
	}
	return table.Flush()
}

// WriteJSON writes the first reading as one object, with any others in its
// member "alternatives".
func WriteJSON(out io.Writer, readings []idgen.Reading) error {
	objects := make([]object, len(readings))
	for i, r := range readings {
		when := slog.Any("time", nil)
		if !r.Time.IsZero() && r.Time.Year() <= 9999 { // the last year of RFC 3339
			when = slog.String("time", formatTime(r.Time))
		}
		objects[i] = append(object{slog.String("scheme", r.Scheme), when}, r.Fields...)
		objects[i] = append(objects[i], slog.Attr{Key: "spellings", Value: slog.GroupValue(r.Spellings...)})
	}
	first := objects[0]
	if len(objects) > 1 {
		first = append(first, slog.Any("alternatives", objects[1:]))
	}
	return json.NewEncoder(out).Encode(first)
}

// formatTime writes a time of whole milliseconds with all three digits.
func formatTime(t time.Time) string {
	if ns := t.Nanosecond(); ns != 0 && ns%1e6 == 0 {
		return t.Format("2006-01-02T15:04:05.000Z07:00")
	}
	return t.Format(time.RFC3339Nano)
}

// An object is a JSON object that keeps its members in order.
type object []slog.Attr

func (o object) MarshalJSON() ([]byte, error) {
	members := make([][]byte, len(o))
	for i, member := range o {
		value := member.Value.Any()
		if member.Value.Kind() == slog.KindGroup {
			value = object(member.Value.Group())
		}
		text, err := json.Marshal(value)
		if err != nil {
			return nil, err
		}
		members[i] = fmt.Appendf(nil, "%q:%s", member.Key, text)
	}
	return fmt.Appendf(nil, "{%s}", bytes.Join(members, []byte(","))), nil
}
