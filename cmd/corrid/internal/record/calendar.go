package record

import (
	"regexp"
	"strings"
	"time"
)

// An Assumption is a set of things that a record's time left unsaid.
type Assumption uint8

// What a time can leave unsaid.
const (
	NoZone Assumption = 1 << iota
	NoYear
	// YearBack is for a time with no year that is only hours after the log was
	// written. It is a year old, unless its zone is further east than was assumed.
	YearBack
	// LocalZone comes with NoZone if the time was read in this machine's zone.
	LocalZone
	// NoDateOrder is for a date such as 01/03/2026. It is not guessed at, so
	// the record has no time.
	NoDateOrder
)

// A DateOrder says how to read a date such as 01/03/2026.
type DateOrder uint8

// The date orders. With none given, a date is read if only one of them fits it.
const (
	DayFirst DateOrder = iota + 1
	MonthFirst
)

// A Calendar supplies what logged times leave out.
type Calendar struct {
	// Zone is the zone of a time that names none. Nil means UTC.
	Zone *time.Location
	// IsLocal is [Options.IsLocal].
	IsLocal func() bool
	Order   DateOrder
	// Written is when the log was last written to, which gives the year. Zero
	// means that it is being written now, as a pipe is.
	Written time.Time
}

// Parse reads the time that text starts with, or text as a Unix time. The time
// is zero if there is none.
func (c Calendar) Parse(text string) (time.Time, Assumption) {
	s := c.read(text)
	return s.time, s.assumed
}

// ParseWhole is Parse for a text that is a time and nothing more.
func (c Calendar) ParseWhole(text string) time.Time {
	if _, length := cutTime(text); length < len(text) && !epoch.MatchString(text) {
		return time.Time{}
	}
	return c.read(text).time
}

func (c Calendar) read(text string) stamp {
	text = strings.TrimSpace(text)
	if s := rfc3339(text); !s.time.IsZero() {
		return s
	}
	if millis, ok := strings.CutPrefix(text, "/Date("); ok { // as PowerShell writes JSON
		text = millis[:countDigits(millis)]
	}
	if s, ok := parseEpoch(text); ok {
		return s
	}
	if parts, length := cutTime(text); length > 0 {
		return c.resolve(parts)
	}
	return stamp{}
}

func rfc3339(text string) stamp {
	const seconds = len("2026-03-01T12:00:00")
	if len(text) <= seconds || text[10] != 'T' {
		return stamp{}
	}
	t, _ := time.Parse(time.RFC3339, text) // zero for text that is no time
	if t = plausible(t); t.IsZero() {
		return stamp{}
	}
	if text[seconds] != '.' && text[seconds] != ',' {
		return stamp{time: t, precision: time.Second}
	}
	return stamp{time: t, precision: precisionOf(countDigits(text[seconds+1:]))}
}

// plausible returns t in UTC, or zero for a year that only a placeholder has.
func plausible(t time.Time) time.Time {
	const year1900, year9001 = -2208988800, 221876928000
	if seconds := t.Unix(); seconds < year1900 || seconds >= year9001 {
		return time.Time{}
	}
	return t.UTC()
}

var epoch = regexp.MustCompile(`^(\d+)(?:\.(\d*))?(?:[eE]\+?(\d\d?))?$`)

// parseEpoch reads seconds, milliseconds, microseconds or nanoseconds since
// 1970, which differ in length for any time from 1973 to 2286. It works on the
// digits because a float64 cannot hold them all.
func parseEpoch(text string) (stamp, bool) {
	whole := countDigits(text)
	if whole == 0 || text[0] == '0' {
		return stamp{}, false
	}
	var room [19]byte
	digits, rest := append(room[:0], text[:whole]...), text[whole:]
	if strings.HasPrefix(rest, ".") {
		n := countDigits(rest[1:])
		digits, rest = append(digits, rest[1:1+n]...), rest[1+n:]
	}
	if rest != "" {
		m := epoch.FindStringSubmatch(text)
		if m == nil {
			return stamp{}, false
		}
		whole += number(m[3])
	}
	if whole < 9 || whole > 19 || whole%3 == 2 {
		return stamp{}, false
	}
	point := 9 + whole%3
	var seconds, nanos int64
	for i := range point + 9 {
		var digit int64
		if i < len(digits) {
			digit = int64(digits[i] - '0')
		}
		if i < point {
			seconds = 10*seconds + digit
		} else {
			nanos = 10*nanos + digit
		}
	}
	return stamp{time: time.Unix(seconds, nanos).UTC(), precision: precisionOf(max(len(digits), whole) - point)}, true
}

func (c Calendar) resolve(parts Fields) stamp {
	month, day, ok := c.monthAndDay(parts)
	if !ok {
		return stamp{assumed: NoDateOrder}
	}
	hour, minute, second := number(parts.Get("hour")), number(parts.Get("minute")), number(parts.Get("second"))
	switch strings.ToUpper(parts.Get("half")) {
	case "A":
		hour %= 12
	case "P":
		hour = hour%12 + 12
	}
	if hour > 24 || minute > 59 || second > 60 {
		return stamp{}
	}
	zone, assumed := c.zone(parts)
	inYear := func(year int) time.Time {
		if time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC).Month() != time.Month(month) {
			return time.Time{}
		}
		return plausible(time.Date(year, time.Month(month), day, hour, minute, second, nanoseconds(parts.Get("fraction")), zone))
	}
	var t time.Time
	switch year := parts.Get("year"); len(year) {
	case 0:
		var guessed Assumption
		t, guessed = c.guessYear(inYear)
		assumed |= guessed
	case 2:
		t = inYear(2000 + number(year))
	default:
		t = inYear(number(year))
	}
	if t.IsZero() {
		return stamp{}
	}
	if parts.Get("second") == "" {
		return stamp{time: t, assumed: assumed, precision: time.Minute}
	}
	return stamp{time: t, assumed: assumed, precision: precisionOf(len(parts.Get("fraction")))}
}

// guessYear returns the latest time from inYear that is not after the log was written.
func (c Calendar) guessYear(inYear func(int) time.Time) (time.Time, Assumption) {
	const (
		rounding     = 2 * time.Second // file systems round the time down
		furthestEast = 14 * time.Hour
	)
	written, assumed := c.Written, NoYear
	if written.IsZero() {
		written = time.Now()
	}
	// It may be next year already in the log's zone, and 29 February can be eight years back.
	for year := written.Year() + 1; year >= written.Year()-8; year-- {
		switch t := inYear(year); {
		case t.IsZero():
		case t.Sub(written) <= rounding:
			return t, assumed
		case t.Sub(written) <= furthestEast+rounding:
			assumed |= YearBack
		}
	}
	return time.Time{}, 0
}

func (c Calendar) monthAndDay(parts Fields) (month, day int, ok bool) {
	if name := parts.Get("month"); len(name) >= 3 {
		const names = "jan feb mar apr may jun jul aug sep oct nov dec"
		return strings.Index(names, strings.ToLower(name[:3]))/4 + 1, number(parts.Get("day")), true
	} else if name != "" {
		return number(name), number(parts.Get("day")), true
	}
	switch a, b := number(parts.Get("a")), number(parts.Get("b")); {
	case a > 12 || a == b || b <= 12 && c.Order == DayFirst:
		return b, a, true
	case b > 12 || c.Order == MonthFirst:
		return a, b, true
	default:
		return 0, 0, false
	}
}

func (c Calendar) zone(parts Fields) (*time.Location, Assumption) {
	if offset := parts.Get("offset"); offset != "" {
		return time.FixedZone("", offsetSeconds(offset)), 0
	}
	if hours, ok := zoneHours[strings.ToUpper(parts.Get("zone"))]; ok {
		return time.FixedZone("", hours*3600), 0
	}
	if c.Zone != nil {
		return c.Zone, NoZone
	}
	if c.IsLocal != nil && c.IsLocal() {
		return time.Local, NoZone | LocalZone
	}
	return time.UTC, NoZone
}

// offsetSeconds reads +01, +0100 or +01:00.
func offsetSeconds(offset string) int {
	seconds := number(offset[1:3])*3600 + number(strings.TrimPrefix(offset[3:], ":"))*60
	if offset[0] == '-' {
		return -seconds
	}
	return seconds
}

// number reads digits that a pattern has matched. No digits are 0.
func number(digits string) int {
	n := 0
	for _, digit := range digits {
		n = n*10 + int(digit-'0')
	}
	return n
}

func nanoseconds(fraction string) int { return number((fraction + "000000000")[:9]) }
