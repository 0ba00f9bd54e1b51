package request

import (
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"strings"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
)

// A kind is what an event tells of.
type kind uint8

const (
	// These end a hop. The last is an access record, and the others are hop records.
	served kind = iota
	consumed
	ranJob
	accessed

	called
	published

	// Of these a request keeps only the first and the last for each hop.
	erred
	remarked // a record that has an error, at a level that says it is none

	// Of these it keeps only the first.
	stillRunning
	asked   // says what the request was for
	began   // any record, to learn which service came first
	grouped // has a value of the field that requests are grouped by
	touched // is of a service that the row has no bit for

	ordinary // is only counted
)

func (k kind) endsHop() bool { return k <= accessed }

// isQueued reports whether nobody need have waited for the hop.
func (k kind) isQueued() bool { return k == consumed || k == ranJob }

func kindOf(f *record.Facts) kind {
	switch {
	case f.Running:
		return stillRunning
	case f.Kind == "producer":
		return published
	case f.IsCall(), f.Outbound, f.Kind == "" && f.Failed && f.HopID != "" && f.Peer != "": // the last is a call whose body failed
		return called
	case f.Kind == "consumer":
		return consumed
	case f.Kind == "job":
		return ranJob
	case f.IsHop():
		return served
	case f.Access:
		return accessed
	case f.Failed:
		return erred
	case f.Error != "":
		return remarked
	default:
		return ordinary
	}
}

// An event is what is kept of a record that can change a verdict.
type event struct {
	place
	words
}

// A place is the part of an event that differs from one request to the next.
type place struct {
	to   instant
	took time.Duration
	// hop and parent are hashes of IDs, or 0. They need differ only within a request.
	hop, parent uint32
	line        uint32
	// index is the record's number, for those who hold the records.
	index int32
}

// The words of an event are much the same in many requests, so a table stores them once.
type words struct {
	kind  kind
	flags flags

	service, work, status, reason, message string
}

type flags uint8

const (
	failed    flags = 1 << iota
	timed           // took is known
	explained       // reason is an error, and not only a message
	stream
	coarse  // the time is in whole seconds
	bySpan  // hop and parent are spans, of which most have no record
	noLevel // the record has none, as most proxies' do not
	fatal   // the process died
)

func (w *words) is(f flags) bool { return w.flags&f != 0 }

func flagIf(on bool, f flags) flags {
	if on {
		return f
	}
	return 0
}

func hashOf(id string) uint32 {
	if id == "" {
		return 0
	}
	return max(1, crc32.ChecksumIEEE([]byte(id)))
}

// placeOf returns the place of a record whose work ended at to.
func placeOf(r *record.Record, to time.Time, index int) place {
	if to.IsZero() {
		to = r.SortTime()
	}
	return place{to: instantOf(to), line: uint32(r.Line + r.Part), index: int32(index)}
}

func newEvent(k kind, at place, r *record.Record, f *record.Facts) event {
	e := event{at, words{kind: k, service: r.Service, work: cut(f.Work(), longestName), status: f.Status}}
	e.flags = flagIf(f.Failed, failed) | flagIf(f.Explains(), explained) | flagIf(f.Stream, stream) |
		flagIf(r.Precision >= time.Second, coarse) | flagIf(r.Level == "", noLevel)
	if e.hop, e.parent = hashOf(f.HopID), hashOf(f.CauseID); e.hop == 0 && e.parent == 0 {
		e.hop, e.parent, e.flags = hashOf(f.SpanID), hashOf(f.ParentSpanID), e.flags|bySpan
	}
	if f.Timed && k != erred && k != remarked {
		e.took, e.flags = f.Duration, e.flags|timed
	}
	if f.Failed || f.Error != "" {
		e.reason = cut(Reason(r, f), longestMessage)
	}
	if f.Failed {
		e.message, e.flags = cut(r.Message, longestMessage), e.flags|flagIf(r.Level == record.Fatal, fatal)
	}
	return e
}

// Reason returns what r gives as the [Verdict.Cause], if it is the record that decides that.
func Reason(r *record.Record, f *record.Facts) string {
	if f.Error == "" && kindOf(f) != erred { // its message is as bare as "request failed"
		return f.Explain(r)
	}
	return f.Cause(r)
}

// How many bytes are kept of an operation or a field's value, and of an error or a message.
const (
	longestName    = 500
	longestMessage = 2000
)

func cut(text string, most int) string {
	if len(text) > most {
		return strings.ToValidUTF8(text[:most], "") + "…"
	}
	return text
}

func (e *event) from() instant {
	if e.to == never {
		return never
	}
	return e.to - instant(e.took)
}

// compare orders events by their ends, in the same way whatever order they were read in.
func (e *event) compare(other *event) int {
	if order := cmp.Or(cmp.Compare(e.to, other.to), cmp.Compare(e.line, other.line)); order != 0 {
		return order
	}
	return cmp.Or(strings.Compare(e.service, other.service), cmp.Compare(e.kind, other.kind), cmp.Compare(e.took, other.took), cmp.Compare(e.hop, other.hop),
		strings.Compare(e.reason, other.reason), strings.Compare(e.work, other.work), strings.Compare(e.status, other.status))
}

// slack returns how far apart the times of two events may be when they are really the same.
func (e *event) slack(other *event) instant {
	if e.is(coarse) || other.is(coarse) {
		return instant(time.Second)
	}
	return instant(2 * time.Millisecond)
}

func (e *event) holds(inner *event) bool {
	slack := e.slack(inner)
	return inner.from() >= e.from()-slack && inner.to <= e.to+slack
}

func (e *event) overlaps(other *event) bool { return e.from() <= other.to && other.from() <= e.to }

// repeats reports whether e ends the same hop as other does: a line was shipped twice, or a
// server logged a failure in two logs. Successes that name no hop may be calls that ran at once.
func (e *event) repeats(other *event) bool {
	return e.took == other.took && e.hop == other.hop && e.kind == other.kind && e.is(failed) == other.is(failed) && (e.hop != 0 || e.is(failed)) &&
		e.to-other.to <= instant(time.Millisecond) && e.service == other.service && e.work == other.work && e.status == other.status
}

// succeeded is more than not to fail: work that was cancelled did neither.
func (e *event) succeeded() bool {
	return !e.is(failed) && !isCanceled(e.status) && !record.StatusFails(e.status) && (e.status != "" || e.kind != accessed && !e.is(explained))
}

func (e *event) refused() bool { return !e.is(failed) && (&record.Facts{Status: e.status}).Refused() }

// timedOut reports whether the status says that the hop did not wait for its calls to end.
func (e *event) timedOut() bool {
	return e.status == "504" || e.status == "DeadlineExceeded" || isCanceled(e.status)
}

// blamesUpstream reports whether the status says that another service failed.
func (e *event) blamesUpstream() bool {
	return e.status == "502" || e.status == "503" || e.status == "504" || e.status == "Unavailable"
}

func (w *words) texts() [5]*string {
	return [...]*string{&w.service, &w.work, &w.status, &w.reason, &w.message}
}

func (w *words) appendTo(packed []byte) []byte {
	packed = append(packed, byte(w.kind), byte(w.flags))
	for _, text := range w.texts() {
		packed = appendText(packed, *text)
	}
	return packed
}

func (w *words) unpack(packed string) {
	w.kind, w.flags, packed = kind(packed[0]), flags(packed[1]), packed[2:]
	for _, text := range w.texts() {
		*text, packed = cutText(packed)
	}
}

func appendText(packed []byte, text string) []byte {
	text = text[:min(len(text), 1<<16-1)]
	return append(binary.BigEndian.AppendUint16(packed, uint16(len(text))), text...)
}

func cutText(packed string) (text, rest string) {
	end := 2 + int(packed[0])<<8 + int(packed[1])
	return packed[2:end], packed[end:]
}
