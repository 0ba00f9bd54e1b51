package story

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/search/match"
)

// A Role is what a field says about a request.
type Role uint8

// The roles. Those that name a request come first, and the best of them first.
const (
	GivenID Role = iota // by the user's key or pattern
	CorrelationID
	RequestID
	TraceID
	HopID
	CauseID
	SpanID
	ParentSpanID
	Kind
	Operation
	Duration
	Status
	GRPCStatus
	Peer
	Error
	Panic
	Caller
	Method
	Path
	NoRole
)

// IsID reports whether the role is that of a request's, a hop's or a span's ID.
func (r Role) IsID() bool { return r <= ParentSpanID }

// roleByKey holds the usual keys, as [record.FoldKey] gives them.
var roleByKey = func() map[string]Role {
	byKey := make(map[string]Role)
	for role, keys := range map[Role]string{
		CorrelationID: "correlationid xcorrelationid httpxcorrelationid requestcorrelationid requestxcorrelationid",
		RequestID:     "requestid xrequestid reqid httpxrequestid httprequestid requestxrequestid",
		TraceID:       "traceid @tr traceparent ddtraceid oteltraceid xb3traceid logginggoogleapiscom/trace",
		HopID:         "hopid",
		CauseID:       "causationid",
		SpanID:        "spanid @sp",
		ParentSpanID:  "parentspanid",
		Kind:          "hopkind",
		Operation:     "operation",
		Duration:      "durationms",
		Status:        "status statuscode httpstatus httpstatuscode httpresponsestatuscode httprespstatus resstatuscode httprequeststatus downstreamstatus",
		GRPCStatus:    "grpcstatus",
		Peer:          "peer",
		Error:         "error err errormessage errmessage exceptionmessage",
		Panic:         "panic",
		Caller:        "caller",
		Method:        "method httpmethod httprequestmethod httpreqmethod reqmethod requestmethod",
		Path:          "path route httproute httppath urlpath httpreqpath requrl requestpath requesturi uri",
	} {
		for key := range strings.FieldsSeq(keys) {
			byKey[key] = role
		}
	}
	return byKey
}()

// Naming says where a request's ID is, in logs that do not use a usual key. A
// record that has nothing there is read as usual.
type Naming struct {
	Key string
	// Pattern matches the ID: with its first group that took part, if it has groups.
	Pattern *regexp.Regexp
}

// RoleOf returns the role of the fields with key.
func (n Naming) RoleOf(key string) Role {
	if n.Key != "" && Names(key, record.FoldKey(n.Key)) {
		return GivenID
	}
	if role, ok := roleByKey[record.FoldKey(key)]; ok {
		return role
	}
	// A group or a collector may have nested an ID, but user.status is no status.
	if dot := strings.LastIndexByte(key, '.'); dot >= 0 {
		if role := n.RoleOf(key[dot+1:]); role.IsID() {
			return role
		}
	}
	return NoRole
}

// Facts are what one record says about its request, by role.
type Facts [NoRole]string

// A Reader finds the facts in records, for one goroutine.
type Reader struct {
	Naming
	// recent holds the roles of keys seen before, since most records repeat them.
	recent [256]struct {
		key  string
		role Role
	}
}

// pairsReach is how far into a message facts are sought.
const pairsReach = 16 << 10

// Read sets f to the facts in r.
func (rd *Reader) Read(r *record.Record, f *Facts) {
	*f = Facts{}
	for _, field := range r.Fields {
		f.set(rd.Role(field.Key), field.Value)
		if field.Key == "trace" && strings.HasPrefix(field.Value, "projects/") { // in an export from GCP; elsewhere it may be a stack
			f.set(TraceID, field.Value)
		}
	}
	if rd.Pattern != nil {
		f.set(GivenID, rd.findPattern(r))
	}
	// A record with no ID among its fields is likely text, with its fields in its message.
	if id, role := f.ID(); id == "" || rd.Key != "" && role != GivenID {
		rd.readText(r.Message, f, id == "")
	}
	// Failing that, the ID may be further in, as in the comment of a logged SQL statement.
	if id, _ := f.ID(); id == "" {
		for _, field := range r.Fields {
			rd.readText(field.Value, f, false)
		}
		for _, line := range r.Detail {
			rd.readText(line, f, false)
		}
	}
	if r.Level == "" && f[Status] == "" && strings.Contains(r.Message, " HTTP/") {
		if m := accessLine.FindStringSubmatch(r.Message); m != nil {
			f[Method], f[Path], f[Status] = m[1], m[2], m[3]
		}
	}
}

// accessLine is the request and the status in a proxy's access log.
var accessLine = regexp.MustCompile(`"([A-Z]+) (\S+) HTTP/[\d.]+"(?: (\d{3})\b)?`)

// readText takes the IDs that text names and, with all, its other key=value facts.
func (rd *Reader) readText(text string, f *Facts, all bool) {
	for pair := range Pairs(text[:min(len(text), pairsReach)]) {
		if role := rd.Role(pair.Key); role.IsID() || all && !pair.Colon {
			f.set(role, pair.Value)
		}
	}
}

// Role is [Naming.RoleOf], but quick.
func (rd *Reader) Role(key string) Role {
	if key == "" {
		return NoRole
	}
	slot := &rd.recent[byte(len(key))*37+key[0]*5+key[len(key)-1]]
	if slot.key != key {
		slot.key, slot.role = key, rd.RoleOf(key)
	}
	return slot.role
}

func (rd *Reader) findPattern(r *record.Record) string {
	for _, text := range []string{r.Message, r.Raw} {
		if groups := rd.Pattern.FindStringSubmatch(text); groups != nil {
			return cmp.Or(groups[min(1, len(groups)-1):]...)
		}
	}
	return ""
}

// set keeps the first value of a role. Of callers it keeps the last, since a
// logger puts its own first.
func (f *Facts) set(role Role, value string) {
	switch {
	case role == NoRole, f[role] != "" && role != Caller, value == "null":
	case role <= TraceID:
		if first, ok := strings.CutPrefix(value, `["`); ok { // a header, as Go's servers log it
			value, _, _ = strings.Cut(first, `"`)
		}
		f[role] = match.InField(value)
	default:
		f[role] = value
	}
}

// ID returns the best name for the record's request and its role, or "".
func (f *Facts) ID() (string, Role) {
	for role := GivenID; role <= TraceID; role++ {
		if f[role] != "" {
			return f[role], role
		}
	}
	return "", NoRole
}

// IsCall reports whether the record is the hop record of an outbound call.
func (f *Facts) IsCall() bool { return f[Kind] == "client" }

// IsHop reports whether the record is the one that a hop writes about itself.
func (f *Facts) IsHop() bool { return f[Kind] != "" && !f.IsCall() }

// longestHop is more than any hop takes, and keeps sums of times in range.
const longestHop = 10 * 365 * 24 * time.Hour

// Took returns how long the work of a hop record took, or 0 for another record.
func (f *Facts) Took() time.Duration {
	if f[Kind] == "" {
		return 0
	}
	if ms, err := strconv.ParseFloat(f[Duration], 64); err == nil && ms > 0 && ms < float64(longestHop.Milliseconds()) {
		return time.Duration(ms*1e6 + 0.5)
	}
	return 0
}

// During returns the time that r covers: a hop record reaches back to the start of its work.
func (f *Facts) During(r *record.Record) Interval {
	if r.Time.IsZero() {
		return Interval{}
	}
	return Interval{r.Time.Add(-f.Took()), r.Time}
}

// FailingStatus is the lowest status that means a failure.
const FailingStatus = 500

// Failed reports whether r is an error or worse, or has a failing status.
func (f *Facts) Failed(r *record.Record) bool {
	if r.Failed() || len(f[Status]) < 3 || !isDigit(f[Status][0]) {
		return r.Failed()
	}
	code, _, _ := strings.Cut(f[Status], " ") // as in "502 Bad Gateway"
	status, err := strconv.ParseFloat(code, 64)
	return err == nil && status >= FailingStatus
}

// Work returns what was asked for, such as "GET /orders", or "".
func (f *Facts) Work() string {
	if f[Operation] != "" || f[Method] == "" || f[Path] == "" {
		return f[Operation]
	}
	path, _, _ := strings.Cut(f[Path], "?")
	return f[Method] + " " + path
}

// Outcome returns the status of HTTP or of gRPC, or "".
func (f *Facts) Outcome() string { return cmp.Or(f[GRPCStatus], f[Status]) }

// Explain says in one line what went wrong in r, whose message alone may be as
// bare as "request failed".
func (f *Facts) Explain(r *record.Record) string {
	text := r.Message
	if f[Kind] != "" { // in text, the message goes on with the fields
		text, _, _ = strings.Cut(text, " hop_kind=")
	}
	text = firstLine(text)
	if cause := firstLine(cmp.Or(f[Panic], f[Error])); !strings.Contains(text, cause) {
		text = strings.TrimPrefix(text+": "+cause, ": ")
	}
	if f[Kind] == "" && text != "" && (r.Failed() || strings.Contains(text, f.Outcome())) {
		return text
	}
	if about := strings.TrimSpace(f.Work() + " " + f.Outcome()); about != "" {
		text = strings.TrimSpace(text + " (" + about + ")")
	}
	return text
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return strings.TrimSpace(line)
}

// A Lead ranks a record's claim to say what its request was for. The lowest wins.
type Lead uint8

// The ranks. A hop that nothing caused leads even if its clock is behind the others.
const (
	RootHop Lead = iota
	CausedHop
	OtherRecord
	OutboundCall
	NoLead
)

// Lead returns the rank of [Facts.Work].
func (f *Facts) Lead() Lead {
	switch {
	case f[Operation] == "" && (f[Method] == "" || f[Path] == ""):
		return NoLead
	case f[Kind] == "":
		return OtherRecord
	case f.IsCall():
		return OutboundCall
	case f[CauseID] != "":
		return CausedHop
	default:
		return RootHop
	}
}
