package request

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
)

// A judgement is a verdict, and what it rests on.
type judgement struct {
	Verdict
	outline
	// lead gave the operation, and cause the cause. Each of these may be nil.
	lead, cause, firstError *event
}

// judge decides what became of a request. The result refers to d's events.
func judge(d *digest) judgement {
	j := judgement{outline: outlineOf(d.events)}
	for i := range d.events {
		if e := &d.events[i]; e.is(failed) {
			j.firstError = e
			break
		}
	}
	answer := j.answer()
	beyond := errorBeyond(d, answer)
	if beyond != nil {
		answer = nil
	}
	j.describe(d, answer)
	j.measure(d, answer)

	failure := j.failure(answer)
	if failure == nil && beyond == nil {
		beyond = j.errorAfter(d, answer)
	}
	unsaid := answer == nil || answer.kind == accessed && answer.status == ""
	j.Failed = failure != nil || beyond != nil || unsaid && j.firstError != nil && !j.onlyQueued()
	j.Recovered = !j.Failed && j.firstError != nil
	j.Refused = answer != nil && answer.refused()
	if j.Failed && answer == nil {
		j.Status = j.statusOfError(d)
	}
	j.Succeeded = answer != nil && answer.succeeded() && !j.Failed && !j.Refused
	j.Unfinished = slices.ContainsFunc(j.nodes, func(n *node) bool { return n.running != nil && !n.ended() })
	if j.Failed && failure == nil && slices.ContainsFunc(j.nodes, (*node).ended) {
		failure = j.outermost
	}
	switch {
	case beyond != nil:
		j.cause = beyond
	case failure != nil:
		for below := failure; below != nil; below = below.failedChild() {
			failure = below
		}
		j.cause = failure.causeOfFailure()
	case j.Refused:
		j.cause = answer.refusal()
	}
	if j.cause = cmp.Or(j.cause, j.firstError); j.cause != nil {
		j.Cause, j.CauseIn = j.cause.reason, j.cause.service
	}
	return j
}

// errorBeyond returns an error which shows that answer is only a call's success: the service
// that began the request, before answer began, logged it after answer ended. It may return nil.
func errorBeyond(d *digest, answer *node) *event {
	if answer == nil || answer.kind != accessed || !answer.is(timed) || answer.is(failed) || answer.refused() || answer.to == never {
		return nil
	}
	for i := range d.events {
		switch e := &d.events[i]; {
		case e.kind == asked && e.to < answer.from() && (answer.work == "" || fitsRoute(e.work, answer.work)):
			return nil // a framework may log the request before it starts its timer
		case e.kind == erred && e.to != never && e.to > answer.to+answer.slack(e) && d.from < answer.from()-answer.slack(e) && hashOf(e.service) == d.opener:
			return e
		}
	}
	return nil
}

// errorAfter returns the failure of work that a successful answer left behind, and that
// has no record of its end: a crash, or a late error that nothing followed. It may return nil.
func (o *outline) errorAfter(d *digest, answer *node) *event {
	if answer == nil || !answer.succeeded() || answer.refused() {
		return nil
	}
	// Go's own report of a crash has no time.
	if e := answer.lastError; e != nil && e.is(fatal) && e.compare(answer.event) > 0 && (e.to != never || e.line > answer.line) {
		return e
	}
	if slices.ContainsFunc(answer.calls, func(call *event) bool { return call.is(failed) }) {
		return nil // another service's error may be that of a call which was retried or given up
	}
	for _, n := range o.nodes {
		// The answer's time may be that of its start.
		if e := n.lastError; e != nil && !n.ended() && (e.is(fatal) || e.to == d.to && e.to > answer.to+instant(answer.took)+answer.slack(e)) {
			return e
		}
	}
	return nil
}

// statusOfError returns the status in an error that tells of the request itself, and not
// of a call: it repeats the operation, or says that the request failed. It may return "".
func (j *judgement) statusOfError(d *digest) string {
	for _, e := range slices.Backward(d.events) {
		if e.kind != erred || e.status == "" || e.work != "" && e.work != j.Operation {
			continue
		}
		if e.work != "" && j.lead.to < e.to || record.SaysRequestFailed(e.message) && hashOf(e.service) == d.opener {
			return e.status
		}
	}
	return ""
}

// onlyQueued reports whether every error is in a consumer or a job that ended,
// which then decides by itself.
func (j *judgement) onlyQueued() bool {
	return !slices.ContainsFunc(j.nodes, func(n *node) bool {
		return !n.kind.isQueued() && (n.failed() || n.lastError != nil) && (n.up == nil || !n.up.kind.isQueued())
	})
}

// answer returns the outermost hop whose end counts, or nil if none ended. Of
// several that is the last to fail for good, or else the last attempt.
func (o *outline) answer() *node {
	if o.outermost == nil || !o.outermost.ended() {
		return nil
	}
	var last *node
	for _, n := range slices.Backward(o.attempts) {
		if n.is(failed) && !n.retried {
			return n
		}
		if last == nil && n.work == o.outermost.work {
			last = n
		}
	}
	return last
}

// failure returns the hop whose failure is the request's, or nil.
func (o *outline) failure(answer *node) *node {
	if answer != nil && answer.is(failed) && !answer.kind.isQueued() {
		return answer
	}
	var last *node // the last attempt at the first work to fail
	for _, n := range o.nodes {
		if n.kind.isQueued() && n.is(failed) && !n.retried && (last == nil || n.service == last.service && n.work == last.work) {
			last = n
		}
	}
	return last
}

// describe sets the operation and the status.
func (j *judgement) describe(d *digest, answer *node) {
	if answer != nil {
		j.Status, j.Stream = answer.status, answer.is(stream)
		if answer.work != "" {
			j.lead = answer.event
		}
	} else if j.outermost != nil {
		j.lead = j.outermost.running
	}
	for _, k := range []kind{asked, served, accessed, consumed, ranJob, called} {
		for i := 0; j.lead == nil && i < len(d.events); i++ {
			if e := &d.events[i]; e.kind == k && e.work != "" {
				j.lead = e
			}
		}
	}
	if j.lead != nil {
		j.Operation = j.lead.work
	}
}

// measure sets the start and the duration.
func (j *judgement) measure(d *digest, answer *node) {
	if answer != nil && !answer.is(timed) { // a proxy may give no figure where the hop behind it does
		if i := slices.IndexFunc(answer.children, func(n *node) bool { return n.kind == served && n.is(timed) && n.parent == 0 }); i >= 0 {
			answer = answer.children[i]
			j.Stream = answer.is(stream)
		}
	}
	start := d.from
	switch {
	case answer != nil && answer.is(timed):
		j.Took, j.Timed = answer.took, true
		if start != never {
			start = answer.from()
		}
	case start != never:
		// One record alone says nothing of how long its request took, unless it gives the age.
		took := time.Duration(d.to - start)
		if j.Timed = (d.records > 1 || took > 0) && (!d.coarse || took >= 2*time.Second); j.Timed {
			j.Took = took
		}
	}
	j.Start = start.time()
}

// failedChild returns the hop below n whose failure made n fail, or nil.
func (n *node) failedChild() *node {
	call := n.failedCall()
	var likely *node
	for _, child := range slices.Backward(n.children) {
		switch {
		case !child.failed(), child.kind == consumed, child.kind == ranJob && n.ended() && !n.holds(child.event):
		case child.guessed && !child.ended() && (n.hasOwnError() && !n.blamesUpstream() || n.ended() && child.to > n.to+n.slack(child.event)):
			// Another service's error, with nothing to tie it to this failure, may be harmless or its result.
		case call != nil && child.answers(call):
			return child
		case likely != nil, child.retried:
		case call == nil, !child.ended(), child.overlaps(call), child.status != "" && child.status == call.status, child.kind == ranJob && child.to > call.to:
			likely = child
		}
	}
	return likely
}

func (n *node) hasOwnError() bool { return n.is(explained) || n.lastError != nil }

// answers reports whether n may be the other side of a call. A call logs its path, and a server its route.
func (n *node) answers(call *event) bool { return fitsRoute(call.work, n.work) }

func fitsRoute(path, route string) bool {
	for path != "" && route != "" {
		var part, pattern string
		part, path, _ = strings.Cut(path, "/")
		pattern, route, _ = strings.Cut(route, "/")
		if part != pattern && (pattern == "" || strings.IndexByte("{:*", pattern[0]) < 0) {
			return false
		}
		if route == "" && (path == "" || strings.HasPrefix(pattern, "*") || strings.HasSuffix(pattern, "...}")) {
			return true
		}
	}
	return false
}

// causeOfFailure returns the hop's error, or else the last that it logged. It is nil only if the hop has no end.
func (n *node) causeOfFailure() *event {
	if n.ended() && n.is(explained) {
		return n.event
	}
	last := n.lastError
	if call := n.failedCall(); call != nil && (last == nil || call.compare(last) > 0) {
		last = call
	}
	if n.ended() {
		return cmp.Or(last, n.remark, n.event)
	}
	return last
}

// refusal returns the reason of the deepest hop that refused the request and said why, or nil.
func (n *node) refusal() *event {
	for _, child := range slices.Backward(n.children) {
		if child.ended() && child.refused() {
			if why := child.refusal(); why != nil {
				return why
			}
			break
		}
	}
	if n.is(explained) {
		return n.event
	}
	return cmp.Or(n.remark, n.lastError)
}
