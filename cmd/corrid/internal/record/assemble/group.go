package assemble

import (
	"fmt"
	"slices"
	"strings"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
)

const (
	// maxPlain is how many lines of plain text a message may run to. More than
	// that is a program that prints with no logger.
	maxPlain = 200
	// maxEntries is how many lines a record may have in all.
	maxEntries = 50_000
)

// These say which limit has cut a record.
var (
	cutLong        = fmt.Sprintf("the record has over %d lines", maxEntries)
	cutPlain       = fmt.Sprintf("the record has over %d lines of plain text", maxPlain)
	cutInterleaved = fmt.Sprintf("its stream is silent for the %d lines before", maxInterleaved)
)

// A group is the entries of one record, in order.
//
// It starts with any entry but a continuation, and takes the continuations that
// follow in its stream. One that starts with a header also takes plain lines,
// up to the first that it does not accept.
type group []*entry

// accepts reports whether plain is more of the message that head starts.
func (t *text) accepts(head, plain *entry) bool {
	stamped := head.Stream == "" && !head.Time().IsZero() && t.roleOf(head) == record.Plain
	return (t.roleOf(head) == record.Header || stamped) &&
		plain.Stream == head.Stream &&
		plain.Time().IsZero() &&
		!record.NameDifferentIDs(head.Text, plain.Text) && !record.NameDifferentRequests(head.Text, plain.Text)
}

// headOf returns the entry that starts the record that e is part of.
func (t *text) headOf(e *entry) *entry {
	var plain []*entry // nearest first
	earliest := e
	for at, n := e, 0; at != nil && len(plain) <= maxPlain; at, n = t.previous(at), n+1 {
		if n == maxEntries { // a record that started this far back would end at e, and so would the next hit's
			earliest, e.before = e, cutLong
			break
		}
		switch role := t.roleOf(at); {
		case role == record.Continuation:
			if !at.blank() {
				earliest = at
			}
		case role == record.Plain && at.Time().IsZero():
			plain = append(plain, at)
		case slices.ContainsFunc(plain, func(p *entry) bool { return !t.accepts(at, p) }):
			return plain[0]
		default:
			return at
		}
	}
	if len(plain) > 0 {
		return plain[0]
	}
	return earliest
}

// groupFrom returns the record that head starts.
func (t *text) groupFrom(head *entry) group {
	g, plain := group{head}, 0
	if strings.TrimSpace(head.Text) == "{" {
		t.roleOf(head) // which finds out whether it opens an event
	}
	if head.Stream != "" && head.first.number > maxInterleaved && t.roleOf(head) == record.Continuation && t.previous(head) == nil {
		head.before = cutInterleaved
	}
	for e := t.next(head, head.Stream); e != nil; e = t.next(e, head.Stream) {
		if role := t.roleOf(e); role == record.Plain && t.accepts(head, e) {
			plain++
		} else if role != record.Continuation {
			break
		}
		if plain > maxPlain {
			head.after = cutPlain
			break
		}
		if len(g) == maxEntries {
			head.after = cutLong
			break
		}
		if g = append(g, e); closes(head, e) {
			break
		}
	}
	for len(g) > 1 && g.last().blank() {
		g = g[:len(g)-1]
	}
	return g
}

// groupOf returns the record that e is part of. Should the limits make that
// end before e, e starts a record instead, so that no line is ever lost.
func (t *text) groupOf(e *entry) group {
	if g := t.groupFrom(t.headOf(e)); g.has(e) {
		return g
	}
	return t.groupFrom(e)
}

// startsRecord reports whether l is the first line of a record.
func (t *text) startsRecord(l *line) bool {
	e := t.entryOf(l)
	if e.first.number != l.number || e.blank() {
		return false
	}
	if t.roleOf(e) == record.Continuation {
		return t.previous(e) == nil
	}
	return t.headOf(e).first.number == l.number
}

// noteCuts makes r, which was read from g, say where a limit has cut it.
func (g group) noteCuts(r *record.Record) {
	if why := g[0].before; why != "" {
		r.Cut, r.Detail = true, append(r.Detail, "[the start of this record is cut off: "+why+"]")
	}
	if why := g[0].after; why != "" {
		r.Cut, r.Detail = true, append(r.Detail, fmt.Sprintf("[cut after line %d: %s]", g.last().last.number, why))
	}
}

func (g group) last() *entry { return g[len(g)-1] }

func (g group) has(e *entry) bool {
	return slices.ContainsFunc(g, func(member *entry) bool { return member.first.number == e.first.number })
}

func (g group) lines() []record.Line {
	lines := make([]record.Line, len(g))
	for i, e := range g {
		lines[i] = e.Line
	}
	return lines
}
