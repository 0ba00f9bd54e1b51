package record

import (
	"strconv"
	"strings"
	"time"
)

// units are the spellings of units, after a number or at the end of a key.
var units = func() map[string]time.Duration {
	units := make(map[string]time.Duration)
	for unit, spellings := range map[time.Duration]string{
		time.Nanosecond:  "ns nsec nano nanos nanoseconds",
		time.Microsecond: "us µs μs usec usecs micro micros microsec microseconds",
		time.Millisecond: "ms msec msecs milli millis millisec millisecond milliseconds",
		time.Second:      "s sec secs second seconds",
	} {
		for spelling := range strings.FieldsSeq(spellings) {
			units[spelling] = unit
		}
	}
	return units
}()

// UnitNamed returns the unit that a name such as "ms" or "seconds" stands for, or 0.
func UnitNamed(name string) time.Duration { return units[strings.ToLower(name)] }

// schemaUnits give the unit of a bare number in the schemas that document one.
// A record is in a schema if it has the key, as spelled, and any of the marks.
var schemaUnits = []struct {
	name, key string
	unit      time.Duration
	marks     []string
}{
	{"ECS", "event.duration", time.Nanosecond, nil},
	{"OpenTelemetry", "http.server.request.duration", time.Second, nil},
	{"pino, express-winston", "responseTime", time.Millisecond, []string{"resstatuscode", "pid"}},
	{"Serilog", "Elapsed", time.Millisecond, []string{"requestpath", "sourcecontext"}},
	{"Envoy", "duration", time.Millisecond, []string{"responseflags", "upstreamcluster", "upstreamservicetime", "responsecodedetails"}},
	{"Traefik", "Duration", time.Nanosecond, []string{"downstreamstatus", "originduration"}},
	{"Caddy", "duration", time.Second, []string{"requestproto", "requestremoteip", "respheaders"}},
	{"Lograge", "duration", time.Millisecond, []string{"controller"}},
	{"Logback's access log", "elapsed_time", time.Millisecond, []string{"requesteduri"}},
	{"Echo", "latency", time.Nanosecond, []string{"latencyhuman"}},
	{"Kong", "latencies.request", time.Millisecond, nil},
	{"API Gateway", "responseLatency", time.Millisecond, []string{"routekey", "resourcepath", "integrationlatency"}},
	{"CloudFront", "time-taken", time.Second, []string{"xedgelocation"}},
	{"IIS", "time-taken", time.Millisecond, []string{"scwin32status", "scsubstatus", "sip"}},
	{"nginx", "request_time", time.Second, []string{
		"remoteaddr", "bodybytessent", "httpuseragent", "requestlength", "upstreamaddr", "upstreamresponsetime", "serverprotocol",
	}},
}

func schemaUnit(field Field, r *Record) time.Duration {
	for i := range schemaUnits {
		schema := &schemaUnits[i]
		if outer, ok := strings.CutSuffix(field.Key, schema.key); ok && (outer == "" || outer[len(outer)-1] == '.') &&
			(schema.marks == nil || r.Value(schema.marks...) != "") {
			return schema.unit
		}
	}
	// nginx writes three decimals, under whatever key the user chose.
	if len(field.Value) == countDigits(field.Value)+len(".000") && (Names(field.Key, "requesttime") || field.Key == "rt" || field.Key == "reqtime" ||
		r.Value("bodybytessent", "upstreamaddr", "upstreamresponsetime", "upstreamstatus") != "") {
		return time.Second
	}
	return 0
}

// offerDuration takes the duration in a field if it is the best so far. One that
// is known is better than one that lacks a unit, unless the user named that.
func (rd *Reader) offerDuration(r *Record, f *Facts, rule *keyRule, field Field, again bool) {
	took, length := cutDuration(field.Value)
	known := length == len(field.Value)
	if !known {
		bare := field.Value
		if number, length := cutNumber(bare); length == len(bare) {
			bare = number
		}
		n, err := strconv.ParseFloat(bare, 64)
		if err != nil || !isDigit(field.Value[0]) || rule.vague && rule.unit == 0 {
			return
		}
		unit := rule.unit
		if unit == 0 && (rd.DurationUnit == 0 || rule.rank != 0) && len(r.Fields) < lastRank {
			unit = schemaUnit(field, r)
		}
		if unit == 0 {
			unit = rd.DurationUnit
		}
		if took, known = scaled(n, unit); !known && unit != 0 {
			return
		}
	}
	rank := rule.rank
	if !known && rank != 0 {
		rank += doubtRank
	}
	if best := &rd.found[KeyDuration]; !rd.has(KeyDuration) || rank < best.rank || again && rank == best.rank {
		best.rank, rd.have = rank, rd.have|1<<KeyDuration
		if f.Duration, f.Timed, f.Unitless = took, known, ""; !known {
			f.Unitless = field.Key
		}
	}
}

// scaled returns n units, if that is less than any request takes. A larger
// number is a moment, and would put sums of times out of range.
func scaled(n float64, unit time.Duration) (time.Duration, bool) {
	const longest = 10 * 365 * 24 * time.Hour
	if n *= float64(unit); unit == 0 || !(n < float64(longest)) {
		return 0, false
	}
	return time.Duration(n + 0.5), true
}

// spelledDuration matches Go's 1m2.5s, ISO 8601's PT1M2.5S, and 00:01:02.5 as
// .NET and Python write it.
var spelledDuration = header(`(?i:PT)?(?:(\d+)[hH])?(?:(\d+)[mM])?(\d+(?:\.\d+)?)[sS]\b|(\d\d?):(\d\d):(\d\d\.\d+)$`)

// ambiguous stands for a number such as 1,234, whose comma may mark thousands or decimals.
const ambiguous = "NaN"

var withCommas = header(`(?:([1-9]\d{0,2},\d{3})|([1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?)|(\d+(?:\.\d{3})*,\d+))(?: |$)`)

// cutNumber returns the number that text starts with, as Go writes it, and its length in text.
func cutNumber(text string) (number string, length int) {
	if length = countDigits(text); length > 0 && length+1 < len(text) && text[length] == '.' {
		length += 1 + countDigits(text[length+1:])
	}
	if length == 0 || !strings.HasPrefix(text[length:], ",") {
		return text[:length], length
	}
	switch m := withCommas.FindStringSubmatch(text[:min(len(text), longestTime)]); {
	case m == nil:
		return text[:length], length
	case m[1] != "":
		return ambiguous, len(m[1])
	case m[2] != "":
		return strings.ReplaceAll(m[2], ",", ""), len(m[2])
	default:
		return strings.Replace(strings.ReplaceAll(m[3], ".", ""), ",", ".", 1), len(m[3])
	}
}

// cutDuration returns the number and unit that text starts with, and their length or 0.
func cutDuration(text string) (took time.Duration, length int) {
	figure, digits := cutNumber(text)
	if digits == len(text) || digits == 0 && !strings.HasPrefix(text, "PT") {
		return 0, 0
	}
	rest := strings.TrimPrefix(text[digits:], " ")
	end := 0
	for end < len(rest) && (isLetter(rest[end]) || rest[end] > '~') {
		end++
	}
	var n float64
	unit := units[rest[:end]]
	if unit != 0 && digits > 0 {
		n, _ = strconv.ParseFloat(figure, 64) // which cutNumber has checked
		length = len(text) - len(rest) + end
	} else if m := findSpelled(text, digits); m != nil {
		n, _ = strconv.ParseFloat(m[3]+m[6], 64)
		n += float64(3600*number(m[1]+m[4]) + 60*number(m[2]+m[5]))
		unit, length = time.Second, len(m[0])
	}
	if took, ok := scaled(n, unit); ok && n >= 0 {
		return took, length
	}
	return 0, 0
}

func findSpelled(text string, digits int) []string {
	if strings.IndexByte("Phm:", text[digits]) < 0 {
		return nil
	}
	return spelledDuration.FindStringSubmatch(text[:min(len(text), longestTime)])
}
