// Package request says what a request's records say together: which records are
// its own, whether it failed and why, and how long it took.
//
// Every answer takes one road. Records go into a table, which keeps a row for each
// request and an event for each record that can change its verdict. The events
// are linked into an outline of who called whom, and the outline is judged.
// [Requests] and [Audit] do that for all of some logs without holding the records,
// and [Stories] does it for records that a view will show.
//
// A hop is one service's handling of one request, message or job.
package request

import (
	"math"
	"time"
)

// A Verdict is what became of a request.
type Verdict struct {
	// Operation is what was asked for, and Status the answer: an HTTP status, the
	// name of a gRPC code, or "" if no record gives the outermost one.
	Operation, Status string
	// Cause is why the request failed or was refused, or the first error that it
	// recovered from. CauseIn is the service that logged it.
	Cause, CauseIn string
	// Start is zero if no record has a time.
	Start time.Time
	// Took is the outermost hop's own figure, or else the time from the first
	// record to the last. It is unknown unless Timed.
	Took  time.Duration
	Timed bool
	// Failed means that the outermost hop failed, or a consumer or job failed on its
	// last attempt, or work with no such record failed after the answer. If no record
	// ends the outermost hop, any error is a failure.
	Failed bool
	// Recovered means that it did not fail, but has errors.
	Recovered bool
	// Refused means that the status blames the client, as a 4xx does.
	Refused bool
	// Succeeded means that the outermost hop's record says so, and nothing failed.
	Succeeded bool
	// Unfinished means that a hop logged "still running", and no end.
	Unfinished bool
	// Stream means that Took is the length of a stream, which is no slowness.
	Stream bool
}

// Outcome returns the verdict in a word: failed, unfinished, canceled, refused,
// recovered or ok. It is "" if no record says how the request ended.
func (v *Verdict) Outcome() string {
	switch {
	case v.Failed:
		return "failed"
	case v.Unfinished:
		return "unfinished"
	case isCanceled(v.Status):
		return "canceled"
	case v.Refused:
		return "refused"
	case v.Recovered:
		return "recovered"
	case v.Succeeded:
		return "ok"
	default:
		return ""
	}
}

// isCanceled reports whether the client left. AWS logs 460 for that, and other proxies 0.
func isCanceled(status string) bool {
	return status == "499" || status == "Canceled" || status == "460" || status == "0"
}

// FailedIn returns the service in which the failure began, or "" if there was none.
func (v *Verdict) FailedIn() string {
	if !v.Failed {
		return ""
	}
	return v.CauseIn
}

// An Interval runs from one time to another. It is zero if it has none.
type Interval struct{ From, To time.Time }

// Cover widens the interval to hold other.
func (in *Interval) Cover(other Interval) {
	if other.From.IsZero() {
		return
	}
	if in.From.IsZero() || other.From.Before(in.From) {
		in.From = other.From
	}
	if other.To.After(in.To) {
		in.To = other.To
	}
}

// Length returns how long the interval is.
func (in Interval) Length() time.Duration { return in.To.Sub(in.From) }

// An instant is a time in nanoseconds since 1970, with no pointer in it.
type instant int64

// never stands for no time. It sorts after all others, and leaves room for sums.
const never instant = math.MaxInt64 / 4 * 3

func instantOf(t time.Time) instant {
	if seconds := t.Unix(); seconds < 0 || seconds >= int64(never/1e9) {
		return never
	}
	return instant(t.UnixNano())
}

func (i instant) time() time.Time {
	if i == never {
		return time.Time{}
	}
	return time.Unix(0, int64(i)).UTC()
}
