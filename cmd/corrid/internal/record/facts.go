package record

import (
	"cmp"
	"strings"
	"time"
)

// Facts are what one record says about its request. Their strings share the
// record's memory.
type Facts struct {
	// ID is the best name for the request, and IDFrom says what kind of name it is.
	// It is the trace ID if there is no other, or the other is one server's own.
	ID     string
	IDFrom Meaning
	// Process is set if ID is a counter, such as req-1. Records with such an ID
	// are of one request only if they have the same Process.
	Process string
	// Placeholder is what a field held in place of an ID, such as "undefined", if
	// the record has no name but its trace's.
	Placeholder string

	TraceID, SpanID, ParentSpanID string

	// HopID and CauseID are corrid's hop_id and causation_id.
	HopID, CauseID string
	// Kind is a hop record's hop_kind: server, consumer, job, client or producer.
	Kind         string
	Peer, Caller string
	// Stream means that the work was a stream, whose length is no slowness.
	Stream bool
	// Running means that the record is a hop's "still running". It is not the
	// hop's end, so it has no Kind, and Duration is the hop's age.
	Running bool

	// Access means that the record is a server's or a proxy's line about a whole
	// request that it answered. Outbound means that it is a client's about a
	// call. Neither is set for a hop record.
	Access, Outbound bool
	// Operation is a hop's, or an RPC's name. Path has no host or query. See [Facts.Work].
	Operation, Method, Path string
	// Status is an HTTP status in digits, the name of a gRPC code, or "".
	Status string
	// Failed is decided by a hop record's level, and by an access record's
	// status. Any other record failed if it is an error or has a failing status.
	Failed bool

	// Duration is the record's own figure, if Timed. That of a record that is no
	// hop, call or access record may be for any part of the work.
	Duration time.Duration
	Timed    bool
	// Unitless is the key of a duration that is unknown for want of a unit.
	Unitless string

	// Error is one line: the error field, or an exception's type and message.
	Error string
	// Ending is the field in which an access record says that the server's side
	// broke off, such as "response_flags=UT", or "".
	Ending string
	// Panic means that the record tells of a panic, and Crash that the process died of it.
	Panic, Crash bool
}

// IsCall reports whether the record is the hop record of an outbound call or a publish.
func (f *Facts) IsCall() bool { return f.Kind == "client" || f.Kind == "producer" }

// IsHop reports whether the record is the one that a hop writes about itself when it ends.
func (f *Facts) IsHop() bool { return f.Kind != "" && !f.IsCall() }

// Refused reports whether the status blames the client, as a 4xx does.
func (f *Facts) Refused() bool {
	return f.Status != "" && f.Status != "OK" && (f.Status[0] == '4' || !isDigit(f.Status[0]) && !StatusFails(f.Status))
}

// Explains reports whether Error says more than an access record's status does.
func (f *Facts) Explains() bool {
	if f.Error == "" || !f.Access || statusText(f.Status) == "" {
		return f.Error != ""
	}
	return !strings.HasSuffix(f.Error, "status code "+f.Status) && !strings.HasSuffix(f.Error, statusText(f.Status))
}

// During returns the time that r covers, which is zero if r has no time. A hop,
// call or access record covers its work, and any other only a moment.
func (f *Facts) During(r *Record) (from, to time.Time) {
	switch {
	case r.Time.IsZero() || f.Kind == "" && !f.Access && !f.Outbound && !f.Running:
		return r.Time, r.Time
	case r.AtStart:
		return r.Time, r.Time.Add(f.Duration)
	default:
		return r.Time.Add(-f.Duration), r.Time
	}
}

// Work returns what was asked for, such as "GET /orders", or "".
func (f *Facts) Work() string {
	if f.Operation != "" || !f.HasWork() {
		return f.Operation
	}
	return f.Method + " " + f.Path
}

// HasWork reports whether [Facts.Work] would return anything, and allocates nothing.
func (f *Facts) HasWork() bool { return f.Operation != "" || f.Method != "" && f.Path != "" }

// Cause returns the error in r, or else the first line of its message.
func (f *Facts) Cause(r *Record) string { return cmp.Or(f.Error, f.message(r)) }

// Explain says in one line what went wrong in r, whose message alone may be as
// bare as "request failed".
func (f *Facts) Explain(r *Record) string {
	text := f.message(r)
	if f.Access && (len(text) > longestSummary || r.Level == "" && strings.Contains(text, " HTTP/")) { // a row of columns
		text = ""
	}
	if !strings.Contains(text, f.Error) {
		text = strings.TrimPrefix(strings.TrimSuffix(text, ":")+": "+f.Error, ": ")
	}
	if f.Kind == "" && f.Ending == "" && text != "" && (f.Status == "" || strings.Contains(text, f.Status) || r.Failed() && !f.Access) {
		return text
	}
	about := strings.Join(strings.Fields(f.Work()+" "+f.Status+" "+f.Ending), " ")
	if text == "" || about == "" {
		return text + about
	}
	return text + " (" + about + ")"
}

// longestSummary is more than a logger's sentence about a request takes.
const longestSummary = 120

// message returns the first line of r's, less what is the same for every request's.
func (f *Facts) message(r *Record) string {
	text := r.Message
	if f.Kind != "" { // in text, the message goes on with the fields
		text, _, _ = strings.Cut(text, " hop_kind=")
	}
	if tag, rest, ok := strings.Cut(text, "]"); ok && f.ID != "" && tag != "" && tag[0] == '[' && strings.Contains(tag, f.ID) {
		text = rest
	} else if rest, ok := strings.CutPrefix(text, f.ID); ok && (strings.HasPrefix(rest, "\t") || strings.HasPrefix(rest, " ")) {
		text = rest
	}
	return firstLine(text)
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return strings.TrimSpace(line)
}
