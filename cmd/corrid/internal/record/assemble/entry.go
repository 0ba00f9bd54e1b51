package assemble

import (
	"strings"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
)

const (
	// maxInterleaved is how many lines of other streams may lie between two
	// lines of a record. Between two fragments there may be many more.
	maxInterleaved         = 1000
	maxInterleavedFragment = 100 * maxInterleaved
	// maxPause is how long after a record its stack trace may be written.
	maxPause = 5 * time.Second
)

// An entry is a line as the program wrote it: one line of the text, or all the
// fragments that a container runtime split it into.
type entry struct {
	record.Line
	first, last *line
	// tooLong means that the entry lacks the fragments past record.MaxLine.
	tooLong bool

	// What has been worked out so far: the entry's role, and the time of the
	// record that it starts.
	role             record.Role
	time             time.Time
	hasRole, hasTime bool
	// before and after say where a limit has cut the record that the entry starts.
	before, after string
	// members, for the brace that opens an event in a pretty-printed export, is
	// what the export gives beside its list, as an object.
	members string
}

func (e *entry) blank() bool { return strings.TrimSpace(e.Text) == "" }

// inStream returns the nearest line of stream from l, in the direction of step.
func inStream(l *line, stream string, step func(*line) *line, limit int) *line {
	for other := step(l); other != nil && limit >= 0; other, limit = step(other), limit-1 {
		if other.Stream == stream {
			return other
		}
	}
	return nil
}

// entryOf returns the entry that l is part of, or nil if l is nil.
func (t *text) entryOf(l *line) *entry {
	if l == nil {
		return nil
	}
	if l.entry != nil {
		return l.entry
	}
	e := &entry{first: l}
	for l.Splittable() {
		previous := inStream(e.first, e.first.Stream, t.before, maxInterleaved)
		if previous == nil || !previous.Fragment {
			break
		}
		e.first = previous
	}
	if e.first == l && !l.Fragment {
		e.Line, e.last, l.entry = l.Line, l, e
		return e
	}
	var fragments []record.Line
	size := 0
	for next := e.first; next != nil; next = inStream(next, next.Stream, t.after, maxInterleavedFragment) {
		e.last, next.entry = next, e
		if e.tooLong = size > record.MaxLine; !e.tooLong {
			fragments = append(fragments, next.Line)
			size += len(next.Text)
		}
		if !next.Fragment {
			break
		}
	}
	e.Line = record.Join(fragments)
	return e
}

// previous returns the entry that e would continue. A line that names no
// stream can only continue the line right before it.
func (t *text) previous(e *entry) *entry {
	if e.Stream == "" {
		return t.entryOf(t.before(e.first))
	}
	return t.entryOf(inStream(e.first, e.first.Stream, t.before, maxInterleaved))
}

// next returns the entry that could continue e, which is in a record of stream.
func (t *text) next(e *entry, stream string) *entry {
	following := t.after(e.last)
	switch {
	case following == nil:
		return nil
	case following.Stream == stream:
		return t.entryOf(following)
	case stream == "":
		return nil
	case following.Stream == "" && t.roleOf(t.entryOf(following)) == record.Continuation:
		return t.entryOf(following)
	default:
		return t.entryOf(inStream(e.last, stream, t.after, maxInterleaved))
	}
}

// roleOf is record.RoleOf, corrected for what the entries around e show.
func (t *text) roleOf(e *entry) record.Role {
	if e.hasRole {
		return e.role
	}
	e.hasRole = true
	e.role = record.RoleOf(e.Text, func() string {
		if previous := t.previous(e); previous != nil {
			return previous.Text
		}
		return ""
	})
	switch {
	case e.role != record.Keyed && t.pattern.Starts(e.Text):
		e.role = record.Header
	case strings.TrimSpace(e.Text) == "{" && t.opensRecordObject(e):
		e.role = record.Keyed
	case e.role == record.Continuation && indent(e.Text) == "" && !e.blank() && (t.followsPause(e) || t.followsAnotherRequest(e)):
		e.role = record.Plain
	}
	return e.role
}

// followsPause reports whether e's stream was long silent before it. A crash
// that comes so late has nothing to do with the last record.
func (t *text) followsPause(e *entry) bool {
	if e.Time().IsZero() {
		return false
	}
	previous := t.previous(e)
	return previous != nil && !previous.Time().IsZero() && e.Time().Sub(previous.Time()) > maxPause
}

// followsAnotherRequest reports whether e, the start of a stack trace, says that
// it is not from the request that logged the line before.
func (t *text) followsAnotherRequest(e *entry) bool {
	previous := t.previous(e)
	return previous != nil && record.NameDifferentRequests(previous.Text, e.Text)
}
