package record

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A keyedFormat names the keys under which a logger puts the parts of a record,
// in JSON or in logfmt. Each list is separated by spaces.
type keyedFormat struct {
	name                          string
	time, level, service, message string
	// nanos is for the nanoseconds, where time gives only whole seconds.
	nanos string
	// when limits the row to some records, if its keys mean other things elsewhere.
	when func(Fields) bool
	// defaultLevel is the level that the logger leaves unwritten.
	defaultLevel string
}

// keyedFormats gives each part of a record from the first row that has it, so a
// logger that mixes the conventions of several needs no row of its own.
var keyedFormats = []keyedFormat{
	{name: "ECS, Logstash", time: "@timestamp", level: "log.level", service: "service.name"},
	{name: "Serilog", time: "@t", level: "@l", service: "Application", message: "@m @mt", when: hasKey("@t"), defaultLevel: Info},
	{name: "Monolog", time: "datetime", level: "level_name", when: hasKey("level_name")},
	{name: "slog, logrus", time: "time", level: "level", service: "service", message: "msg"},
	{name: "zap", time: "ts"},
	{name: "zerolog", message: "message"},
	{
		name: "GCP", time: "timestamp", level: "severity", message: "textPayload",
		service: "serviceContext.service resource.labels.service_name resource.labels.container_name",
	},
	{name: "pino, bunyan", service: "name", when: hasNumericLevel},
	{name: "zap development", time: "T", level: "L", message: "M", when: hasKey("M")},
	{name: ".NET", time: "Timestamp", level: "Level LogLevel", message: "RenderedMessage Message MessageTemplate"},
	{name: "Python", time: "asctime", level: "levelname", message: "event"},
	{name: "GCP agent", time: "timestamp.seconds timestampSeconds", nanos: "timestamp.nanos timestampNanos"},
	{name: "log4j", time: "timeMillis instant.epochSecond", nanos: "instant.nanoOfSecond"},
	{name: "log15, MongoDB", time: "t t.$date", level: "lvl"},
	{name: "hclog", level: "@level", service: "@module", message: "@message"},
	{name: "GELF", message: "short_message"},
	{name: "nginx, Envoy", time: "time_iso8601 time_local start_time"},
	{name: "OpenTelemetry", level: "severityText severity_text", service: "resource.service.name serviceName", message: "body"},
	{name: "Fluent Bit", time: "date", service: "kubernetes.container_name", message: "log"},
	{name: "others", time: "datetime _time eventTime", level: "loglevel log_level", service: "service_name app application"},
}

func hasKey(key string) func(Fields) bool {
	return func(fields Fields) bool { return fields.Get(key) != "" }
}

func hasNumericLevel(fields Fields) bool {
	_, err := strconv.Atoi(fields.Get("level"))
	return err == nil
}

// allows rules out what is no level under a key that may hold anything. A letter
// counts only under a key that is as short.
func (rule keyRule) allows(value string) bool {
	return !rule.vague || isLevel(value) || (rule.terse || rule.rank == lastRank) && knownLevel(value) != ""
}

// ruleFor returns the rule for a key in a record that is not yet known.
func ruleFor(key string) keyRule {
	if rule, ok := exactRules[key]; ok {
		return rule
	}
	return looseRuleFor(key)
}

func looseRuleFor(key string) keyRule {
	folded := appendFolded(make([]byte, 0, 64), key)
	if rule, ok := looseRules[string(folded)]; ok {
		return rule
	}
	if bytes.HasSuffix(folded, []byte("level")) || bytes.HasSuffix(folded, []byte("severity")) {
		return keyRule{meaning: KeyLevel, rank: lastRank, vague: true}
	}
	return keyRule{}
}

// part returns what f would be in a record, going by its key and its value.
func (f Field) part() Meaning {
	rule := ruleFor(f.Key)
	if !rule.allows(f.Value) {
		return NoMeaning
	}
	return rule.meaning
}

// isPart reports whether f is a time, a level or a message.
func (f Field) isPart() bool {
	part := f.part()
	return part == KeyTime || part == KeyLevel || part == KeyMessage
}

// A shape says which parts some fields have.
type shape [partCount]bool

func shapeOf(fields Fields) (has shape) {
	for _, f := range fields {
		has[f.part()] = true
	}
	return has
}

// isFull reports whether the fields can hardly be anything but a record.
func (has shape) isFull() bool {
	return has[KeyMessage] && (has[KeyTime] || has[KeyLevel]) || has[KeyTime] && has[KeyLevel]
}

var (
	timeWords = strings.Fields("time timestamp datetime date ts stamp at when utc epoch created logged received start started")
	// spanWords name a length of time, or a moment that is yet to come.
	spanWords = strings.Fields("duration elapsed latency response upstream processing execution cpu total wait expires expiry expiration due deadline")
)

// namedLikeATime reports whether key is one such as created_at or StartUTC.
func namedLikeATime(key string) (is bool) {
	for _, word := range wordsOf(key) {
		if slices.Contains(spanWords, word) {
			return false
		}
		is = is || slices.Contains(timeWords, word) || strings.HasSuffix(word, "timestamp") ||
			strings.HasSuffix(word, "time") && word != "uptime" && word != "runtime" && word != "lifetime"
	}
	return is
}

// wordsOf splits a key at punctuation and before capitals, and lowers its case.
func wordsOf(key string) []string {
	var spaced strings.Builder
	last := ' '
	for _, r := range key {
		if !unicode.IsLetter(r) {
			r = ' '
		} else if unicode.IsUpper(r) && unicode.IsLower(last) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		last = r
	}
	return strings.Fields(spaced.String())
}
