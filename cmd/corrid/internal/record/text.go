package record

import (
	"regexp"
	"strconv"
	"strings"
)

// A textFormat describes the header that a logger puts before its message.
//
// The groups time, level, priority (syslog's) and service fill those parts of
// the record, and any other named group becomes a field. The time group need
// only mark where a time starts, in any of timeSpellings; if it is empty the
// header ends where the time does. A level is also found in the message's
// first few words.
type textFormat struct {
	name string
	// holds is in every such header, which spares most lines the pattern.
	holds  string
	header *regexp.Regexp
}

func header(pattern string) *regexp.Regexp { return compileAnchored(pattern)[0] }

// textFormats are tried in order, so the more particular come first.
var textFormats = []textFormat{
	{"zap console", "\t", header(`(?P<time>[\d][^\t]+)\t(?P<level>[A-Za-z]+)\t(?:(?:(?P<logger>[^\t]+)\t)?(?P<caller>[^\t ]+:\d+)\t)?`)},
	{"Spring Boot", " --- ", header(`(?P<time>\d\S+(?: \S+)?) +(?P<level>[A-Z]+) (?:\[(?P<service>[^,\]]*),(?P<trace_id>\w*),[^\]]*\] )?(?P<pid>\d+) --- ` +
		`(?:\[(?P<service>[^\]]*)\] )?\[ *(?P<thread>[^\],]{0,40})\] ` +
		`(?:\[(?: *|(?P<trace_id>[^\],]+)-(?P<span_id>\w+)|(?P<owner>[^\],]*),(?P<trace_id>\w*),(?P<span_id>\w*)|(?P<ids>[^\]]*))\] )?(?P<logger>\S+) +: `)},
	{"WebLogic", "> <", header(`(?:####)?<(?P<time>[^>]+)> <(?P<level>[A-Za-z]+)> <(?P<subsystem>[^>]*)> ` +
		`(?:<(?P<host>[^>]*)> <(?P<server>[^>]*)> <(?P<thread>.*?)> <<?(?P<user>[^>]*)>>? <(?P<transaction>[^>]*)> <(?P<context_id>[^>]*)> ` +
		`<(?P<time>\d{13})> (?:<(?P<attributes>\[.*?)> )?)?(?:<(?P<message_id>[A-Z]+-\d+)> )?`)},
	{"klog", "]", header(`(?P<level>[IWEF])(?P<time>\d{4,8} [\d:.]+) +(?P<pid>\d+) (?P<caller>[^ \]]+)\] ?`)},
	{"syslog 5424", ">1 ", header(`<(?P<priority>\d+)>1 (?P<time>\S+) (?P<host>\S+) (?P<service>\S+) (?P<pid>\S+) (?P<msgid>\S+) ` +
		`(?:-|(?P<data>(?:\[(?:[^\]\\]|\\.)*\])+))? ?\x{feff}?`)},
	{"syslog 3164", ":", header(`(?:<(?P<priority>\d+)>)?(?P<time>(?:[A-Z][a-z]{2} )?[A-Z][a-z]{2} +\d+ (?:\d{4} )?[\d:.]+(?: \d{4})?|[A-Z][a-z]{2} [\d-]{10} [\d:.]+ [A-Z\d+-]+|\d\S+T\S+[+-]\d\d:?\d\d) ` +
		`(?P<host>[\w.:-]+) (?P<service>[^\s:\[]+)(?:\[(?P<pid>\d+)\])?:(?: |$)`)},
	{"nginx, Apache", "] ", header(`(?:(?P<tags>\S*[^,\s]) )??(?P<client>\S+(?:, \S+)*) - (?P<user>\S+) \[(?P<time>\d[^\]]+)\] `)},
	{"Ruby", " -- ", header(`[DIWEF], \[(?P<time>\S+) #(?P<pid>\d+)\] +(?P<level>[A-Z]+) -- (?P<service>[^\s:]*): `)},
	{"Unix time first", "1", header(`\[?(?P<time>1\d{9}(?:\.\d+|(?:\d{3}){0,3}))\]?[ \t]`)},
	{"time first: Go log, Python, Envoy", "", header(`(?:<(?P<priority>\d+)>)?["\[]?(?P<time>)`)},
	{"level first", "", header(`\[?(?P<level>[A-Z]{3,8}) *\]?[\x00- :|-]*\[?(?P<time>)`)},
	{"tags first", "", header(`(?P<tags>(?:\[[^\]]*\] ?)*\[[^\d\]][^\]]*\]|[a-z\d][\w.:/-]*) +\[?(?P<time>)`)},
}

// longestHeader keeps patterns away from the bulk of a long line.
const longestHeader = 1024

// separators are what loggers put between the parts of a header.
const separators = " \t|:-,;"

// cutHeader returns the named parts of the header that text starts with, and
// what follows it.
func cutHeader(text string) (parts Fields, rest string, ok bool) {
	head := text[:min(len(text), longestHeader)]
	if !mayHoldTime(head) {
		return nil, text, false
	}
	for _, format := range textFormats {
		if !strings.Contains(head, format.holds) {
			continue
		}
		match := format.header.FindStringSubmatchIndex(head)
		if match == nil {
			continue
		}
		parts, rest = namedGroups(format.header, head, match), text[match[1]:]
		if level := parts.Get("level"); len(level) > 1 && !isLevel(level) || isLevel(parts.Get("host")) {
			continue
		}
		if stamp := parts.Get("time"); stamp != "" {
			if _, length := cutTime(stamp); length > 0 || epoch.MatchString(stamp) || stamp == "-" {
				return parts, rest, true
			}
			continue
		}
		if _, length := cutTime(rest); length > 0 {
			parts = append(parts, Field{"time", rest[:length]})
			return parts, strings.TrimLeft(strings.TrimLeft(rest[length:], `]"`), separators), true
		}
	}
	return nil, text, false
}

// fromHeader makes a record of the parts that cutHeader returns.
func (p *Parser) fromHeader(parts Fields) Record {
	var r Record
	for _, part := range parts {
		if part.Value == "" || part.Value == "-" {
			continue
		}
		switch part.Key {
		case "time":
			r.setStamp(p.read(part.Value))
		case "level":
			r.Level = parseLevel(part.Value)
		case "priority":
			r.Level = syslogLevel(part.Value)
		case "service":
			r.Service = part.Value
		case "owner": // before Spring's trace and span comes a correlation ID, or the application's name
			if r.Service == "" && !severalDigits.MatchString(part.Value) {
				r.Service = part.Value
			} else if part.Value != r.Service {
				r.Fields = append(r.Fields, Field{"correlation_id", part.Value})
			}
		case "data": // RFC 5424, section 6.3
			r.Fields = append(r.Fields, outerPairs(strings.ReplaceAll(part.Value, `\]`, "]"))...)
		default:
			r.Fields = append(r.Fields, part)
		}
	}
	return r
}

var severalDigits = regexp.MustCompile(`\d.*\d.*\d`)

// clockOnly matches a header that has a time of day but no date.
var clockOnly = header(`\[?\d\d?:\d\d(?::\d\d(?:[.,]\d+)?|[AP]M)\]?[ \t]`)

// fromMessage makes a record of free text. It takes out a level at the start,
// and the fields that zap and klog put at the end.
func fromMessage(text string, wantLevel bool) Record {
	r := Record{Message: text}
	if wantLevel {
		rest := text
		if text != "" && (isDigit(text[0]) || text[0] == '[') {
			rest = text[len(clockOnly.FindString(text[:min(len(text), longestTime)])):]
		}
		rest = strings.TrimLeft(rest, " ")
		var cut int
		if r.Level, cut = findLevel(rest); cut > 0 {
			r.Message = strings.TrimLeft(rest[cut:], separators)
		}
		if _, ok := panicIn(text); ok && r.Level == "" {
			r.Level = Error
		}
	}
	if message, object, ok := strings.Cut(r.Message, "\t{"); ok && isJSON("{"+object) && strings.HasSuffix(object, "}") {
		r.Message, r.Fields = message, jsonFields("{"+object)
	} else if quoted, err := strconv.QuotedPrefix(r.Message); err == nil {
		if fields := logfmtFields(strings.TrimPrefix(r.Message[len(quoted):], " ")); fields != nil {
			r.Message, _ = strconv.Unquote(quoted) // QuotedPrefix has checked it
			r.Fields = fields
		}
	}
	return r
}
