package record

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

// A layout is a format of access log whose columns have no keys.
//
// The group start is when the request began, and end when it was answered. Any
// other group becomes a field, so its name is a key of the vocabulary. A row needs
// no group for what [Reader.readAccess] finds by itself.
type layout struct {
	name string
	// holds has texts of which one is in every such line, which spares most lines the pattern.
	holds   []string
	pattern *regexp.Regexp
}

const (
	quotedColumn = `"(?:[^"\\]|\\.)*"`
	// combined is the end of the request and the next columns in the format of nginx and Apache.
	combined = ` HTTP/[\d.]+" \d{3} \S+ ` + quotedColumn + ` ` + quotedColumn
)

// clientsColumns matches the request in such a line and, if they follow, the referrer and the user agent.
var clientsColumns = regexp.MustCompile(`"[A-Z]+ \S+ HTTP/[\d.]+"(?: \d{3} \S+ "(?:-|[a-z-]+://[^"]*)?" ` + quotedColumn + `)?`)

// layouts are tried in order, so the more particular come first.
var layouts = []layout{
	{"ingress-nginx", []string{"] "}, regexp.MustCompile(combined +
		` \d+ (?P<duration_s>[\d.]+) \[(?P<upstream>[^\]]*)\] (?:.* (?:\d{3}|-) (?P<request_id>\S+)$)?`)},
	{"Envoy, Istio", []string{`] "`}, regexp.MustCompile(`\[(?P<start>\d{4}-[^\]]+)\] "[^"]*" (?P<status>\d+) (?P<response_flags>\S+) ` +
		`(?:(?P<response_code_details>\S+) \S+ "[^"]*" |"[^"]*" "[^"]*" )?\d+ \d+ (?P<duration_ms>\d+) \S+ "[^"]*" ` + quotedColumn + ` "(?P<request_id>[^"]*)"`)},
	{"AWS's load balancers", []string{"Z "}, regexp.MustCompile(`(?P<end>\S+Z) \S+ \S+:\d+ (?P<target>\S+) ` +
		`(?P<duration_s>[\d.-]+) (?P<duration_s>[\d.-]+) (?P<duration_s>[\d.-]+) (?P<status>\d{3}|-) \S+ \d+ \d+ "[^"]*" ` +
		`(?:` + quotedColumn + ` \S+ \S+ \S+ "(?P<trace_id>[^"]*)"(?: "[^"]*" "[^"]*" \S+ (?P<start>\S+Z))?)?`)},
	{"HAProxy", []string{"/0 ", "--"}, regexp.MustCompile(`\[(?P<start>\d\d/[^\]]+)\] \S+ (?P<backend>\S+/\S+) ` +
		`(?:-?\d+/){4}\+?(?P<duration_ms>\d+) (?P<status>-?\d+) \S+ \S+ \S+ (?P<termination_state>\S{4}) `)},
	{"Traefik", []string{"ms"}, regexp.MustCompile(`\[(?P<start>[^\]]+)\] "[^"]*` + combined + ` \d+ "(?P<router>[^"]*)" "[^"]*" \d+ms`)},
}

// readColumns gives r the columns of text, if that is in a known layout or the user's.
func (p *Parser) readColumns(r *Record, text string) {
	if r.hasColumns || p.Pattern.read(p, r, text) {
		return
	}
	if text = text[:min(len(text), textReach)]; !strings.Contains(text, " HTTP/") {
		return
	}
	for _, l := range layouts {
		if !slices.ContainsFunc(l.holds, func(part string) bool { return strings.Contains(text, part) }) {
			continue
		}
		if match := l.pattern.FindStringSubmatchIndex(text); match != nil {
			p.fromColumns(r, namedGroups(l.pattern, text, match))
			return
		}
	}
}

func (p *Parser) fromColumns(r *Record, columns Fields) {
	start, end := p.read(columns.Get("start")), p.read(columns.Get("end"))
	// A time that names its zone is surer than a start that names none.
	if start.atStart = true; end.time.IsZero() && !start.time.IsZero() && (start.assumed&^r.Assumed == 0 || r.Time.IsZero()) {
		r.setStamp(start)
	}
	var seconds []float64 // for the phases of the request, and negative for one that it did not reach
	for _, column := range columns {
		switch {
		case column.Key == "duration_s":
			n, _ := strconv.ParseFloat(column.Value, 64) // a malformed one counts for nothing
			seconds = append(seconds, n)
		case column.Key != "start" && column.Key != "end" && column.Value != "-" && column.Value != "":
			r.Fields = append(r.Fields, column)
		}
	}
	total := 0.0
	for _, n := range seconds {
		total += n
	}
	if len(seconds) > 0 && slices.Min(seconds) < 0 {
		if total = -1; !start.time.IsZero() {
			total = end.time.Sub(start.time).Seconds()
		}
	}
	if len(seconds) > 0 && total >= 0 {
		r.Fields = append(r.Fields, Field{"duration", time.Duration(total * float64(time.Second)).Round(time.Microsecond).String()})
	}
	r.hasColumns = true
}

// A Pattern is a layout of the user's own. It is safe for concurrent use.
type Pattern struct {
	re             *regexp.Regexp
	tried, matched atomic.Bool
}

// patternGroups are the names that the groups of a [Pattern] may have.
var patternGroups = []string{"time", "level", "id", "method", "path", "status", "duration", "service", "message"}

// NewPattern compiles a regular expression whose named groups are the parts of a record.
func NewPattern(expr string) (*Pattern, error) {
	re, err := regexp.Compile(expr)
	if err != nil {
		return nil, err
	}
	names := slices.DeleteFunc(slices.Clone(re.SubexpNames()), func(name string) bool { return name == "" })
	if len(names) == 0 {
		return nil, fmt.Errorf("it has no group named %s", strings.Join(patternGroups, ", "))
	}
	for _, name := range names {
		if !slices.Contains(patternGroups, name) {
			return nil, fmt.Errorf("the group %q is none of %s", name, strings.Join(patternGroups, ", "))
		}
	}
	return &Pattern{re: re}, nil
}

// Missed reports whether the pattern has been tried on records, and has matched none.
func (pattern *Pattern) Missed() bool { return pattern.tried.Load() && !pattern.matched.Load() }

// Starts reports whether line starts a record. A nil pattern matches nothing.
func (pattern *Pattern) Starts(line string) bool {
	return pattern != nil && pattern.re.MatchString(line[:min(len(line), textReach)])
}

// read puts what the pattern finds in text over what r has, and reports whether it matched.
func (pattern *Pattern) read(p *Parser, r *Record, text string) bool {
	if pattern == nil {
		return false
	}
	match := pattern.re.FindStringSubmatchIndex(text[:min(len(text), textReach)])
	if match == nil {
		pattern.tried.Store(true)
		return false
	}
	for _, group := range namedGroups(pattern.re, text, match) {
		switch group.Value = strings.TrimSpace(group.Value); {
		case group.Value == "":
		case group.Key == "time":
			if at := p.read(group.Value); !at.time.IsZero() || r.Time.IsZero() {
				r.setStamp(at)
			}
		case group.Key == "level":
			r.Level = parseLevel(group.Value)
		case group.Key == "service":
			r.Service = group.Value
		case group.Key == "message":
			r.Message = group.Value
		case group.Key == "id":
			r.Fields = append(r.Fields, Field{"correlation_id", group.Value})
		default:
			r.Fields = append(r.Fields, group)
		}
	}
	r.hasColumns = true
	pattern.matched.Store(true)
	return true
}
