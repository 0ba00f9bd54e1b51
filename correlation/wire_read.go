package correlation

import (
	"errors"
	"slices"
	"strings"

	"go.opentelemetry.io/otel/baggage"

	"github.com/corrid/corrid/internal/foreign"
	"github.com/corrid/corrid/internal/idtext"
	"github.com/corrid/corrid/internal/logattr"
	"github.com/corrid/corrid/internal/w3c"
)

var errPlaceholder = errors.New("the ID is a placeholder, such as null, which strangers would share")

// checkID returns nil if a context may hold id. The error does not quote id.
func checkID(id string) error {
	if id != "" && idtext.IsPlaceholder(id) {
		return errPlaceholder
	}
	return idtext.Check(id)
}

// inbound is what a sender supplied, checked. Its strings are copies, since a
// carrier's may be part of a long header, or of a buffer that is reused.
type inbound struct {
	id     string
	source Source
	header string // that the ID came in

	traceparent w3c.Traceparent
	tracestate  string
	clientID    string // the ID that an untrusted caller sent
	causationID string
	hopID       string // the one that a tracer chose, if it read the headers first
	baggage     baggage.Baggage
	badBaggage  bool
	debug       bool
	b3          *b3Values // nil if there are none to forward

	// Of repeated values a call's first counts, since proxies append theirs,
	// and a message's last, since retries append theirs.
	isCall bool
	faults []Event
}

// read fills in from c, taking the ID from the first valid source.
func (p *Propagator) read(in *inbound, c Carrier) {
	p.readNamedID(in, c)
	if p.baggage || p.idInBaggage {
		in.readBaggage(c)
	}
	if p.idInBaggage {
		if member := in.baggage.Member(logattr.IDKey); member.Key() != "" {
			in.offer(member.Value(), SourceBaggage, w3c.BaggageHeader)
		}
	}
	in.readTrace(c)
	for _, name := range p.fallbacks {
		p.readID(in, c, name, SourceFallback)
	}
	if !in.isCall {
		if f, ok := c.(interface{ FallbackID() string }); ok && f.FallbackID() != "" {
			in.offer(foreign.MessageID(f.FallbackID()), SourceFallback, "")
		}
	}
	if p.causality {
		in.readCausation(c)
	}
	if p.debugHeader {
		in.readDebug(c)
	}
	if p.forwardsB3 {
		in.readB3(c)
	}
	if p.participates {
		in.readB3Decision(c)
	}
}

// readNamedID tries the ID header and its aliases.
func (p *Propagator) readNamedID(in *inbound, c Carrier) {
	p.readID(in, c, p.header, SourceHeader)
	for _, name := range p.aliases {
		if !p.commonHeaders || name != replyHeader || !in.isTracedRequest(c) {
			p.readID(in, c, name, SourceHeader)
		}
	}
}

func (p *Propagator) readID(in *inbound, c Carrier, name string, source Source) {
	if in.id != "" {
		return
	}
	values := c.Values(name)
	if len(values) == 0 {
		return
	}
	if d := p.decoderFor(name); d != nil {
		if id, ok := in.decode(d, values); ok {
			in.offer(id, source, name)
		} else if value := in.text(in.pick(values)); name != b3Header || value == "" || foreign.B3Decision(value) != value {
			in.reject(source, name, ReasonMalformed) // "b3: 0" has no ID, but is valid
		}
	} else if id := in.choose(values); in.isCall && checkID(id) == nil { // as nearly always, so there is nothing to split or trim
		in.id, in.source, in.header = strings.Clone(id), source, name
	} else {
		in.offer(in.pickID(values), source, name)
	}
}

// offer takes id if it is valid and no earlier source gave one.
func (in *inbound) offer(id string, source Source, header string) {
	if in.id != "" {
		return
	}
	id = strings.Trim(id, " ")
	if err := checkID(id); err != nil {
		in.reject(source, header, reasonFor(err))
		return
	}
	in.id, in.source, in.header = strings.Clone(id), source, header
}

// prefer takes id if it is valid, whatever the headers gave.
func (in *inbound) prefer(id string, source Source) {
	var first inbound
	first.offer(id, source, "")
	if in.faults = append(first.faults, in.faults...); first.id != "" {
		in.id, in.source, in.header = first.id, source, ""
	}
}

// choose returns the one of repeated values that counts.
func (in *inbound) choose(values []string) string {
	if in.isCall {
		return values[0]
	}
	return values[len(values)-1]
}

// pick chooses among repeated and comma-joined values, and trims the result.
// A binary value stays whole, since a comma or space in it is only a byte.
func (in *inbound) pick(values []string) string {
	value := in.choose(values)
	switch {
	case in.isCall:
		value, _, _ = strings.Cut(value, ",")
	case foreign.IsText(value):
		value = value[strings.LastIndexByte(value, ',')+1:]
	default:
		return value
	}
	return strings.Trim(value, " ")
}

// pickID is pick for an ID, which in a message may be quoted or binary.
func (in *inbound) pickID(values []string) string {
	if in.isCall {
		return in.pick(values)
	}
	return foreign.MessageID(in.pick(values))
}

// text returns a header's value, which in a message may be quoted.
func (in *inbound) text(value string) string {
	if in.isCall {
		return value
	}
	return foreign.Unquote(value)
}

// texts returns the text of each of a header's values.
func (in *inbound) texts(c Carrier, name string) []string {
	values := c.Values(name)
	if !slices.ContainsFunc(values, func(value string) bool { return in.text(value) != value }) {
		return values
	}
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = in.text(value)
	}
	return texts
}

func (in *inbound) readTrace(c Carrier) {
	values := c.Values(w3c.TraceparentHeader)
	if len(values) == 0 {
		return
	}
	parent, ok := w3c.ParseTraceparent(in.text(values[len(values)-1]))
	if !ok || in.isCall && len(values) > 1 {
		in.reject(SourceTraceparent, w3c.TraceparentHeader, ReasonMalformed)
		return
	}
	in.traceparent = w3c.Traceparent(strings.Clone(string(parent)))
	in.offer(parent.TraceID(), SourceTraceparent, w3c.TraceparentHeader)
	list, ok := w3c.ParseTracestate(in.texts(c, w3c.TracestateHeader))
	if in.tracestate = strings.Clone(list); !ok {
		in.drop(w3c.TracestateHeader, ReasonMalformed)
	}
}

func (in *inbound) readBaggage(c Carrier) {
	var ok bool
	if in.baggage, ok = w3c.ParseBaggage(in.texts(c, w3c.BaggageHeader)); !ok {
		in.badBaggage = true
		in.drop(w3c.BaggageHeader, ReasonMalformed)
	}
}

func (in *inbound) readCausation(c Carrier) {
	values := c.Values(causationHeader)
	if len(values) == 0 {
		return
	}
	id := in.pickID(values)
	if err := checkID(id); err != nil {
		in.drop(causationHeader, reasonFor(err))
		return
	}
	in.causationID = strings.Clone(id)
}

func (in *inbound) reject(source Source, header string, reason Reason) {
	in.faults = append(in.faults, Event{Kind: EventRejected, Source: source, Header: header, Reason: reason})
}

func (in *inbound) drop(header string, reason Reason) {
	in.faults = append(in.faults, Event{Kind: EventDropped, Header: header, Reason: reason})
}
