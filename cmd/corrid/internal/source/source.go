// Package source says what the rest of the program needs of a set of logs: named
// streams of text. Packages files and opensearch are sources.
package source

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"math"
	"sync/atomic"
	"time"
)

// A Source is a set of logs.
type Source interface {
	// Read passes every stream to use, from several goroutines at once. A stream
	// is valid until use returns, and an error from use is that stream's problem.
	// Once ctx is done Read returns early, even if a call of use has not.
	Read(ctx context.Context, want Want, use func(*Stream) error) Report
	// Progress says how far Read has come. It may be called at any time.
	Progress() Progress
	// Close lets go of what was kept for [Want.Again].
	Close()
}

// A Database is a Source that leaves out records for their time, and can look
// up many IDs at once.
type Database interface {
	Source
	// ReadOutside is Read for the records from before since or after until that
	// have one of ids in a field whose name isKey accepts. It may give others too.
	ReadOutside(ctx context.Context, since, until time.Time, ids []string, isKey func(string) bool, use func(*Stream) error) Report
}

// A Want says what a search needs. A source may give more, but never less.
type Want struct {
	// Phrases, if there are any, are texts of which a record must hold one.
	Phrases []string
	// Whole means that a phrase counts only where no letter or digit follows it.
	Whole bool
	// Since and Until, unless zero, bound the records' times.
	Since, Until time.Time
	// Earliest, unless zero, is a time before which the search expects nothing.
	// A source that takes it for Since says so in [Report.Since].
	Earliest time.Time
	// Again means that Read may be called once more.
	Again bool
}

// Progress is how much of a source has been read. Total is 0 if it is not known.
type Progress struct {
	Done, Total int64
	// Documents means that the two count documents, and not bytes.
	Documents bool
}

// A Report says what a source assumed, passed over and failed at.
type Report struct {
	// Place names a source that is not made of files. Since and Until, unless
	// zero, bound the times in which it looked.
	Place        string
	Since, Until time.Time
	// Special lists the pipes, sockets and devices inside directories. Reading
	// one may never end, so it is searched only when it is named.
	Special []string
	// Unopened counts the streams that an index ruled out, and UnopenedBytes their text.
	Unopened      int
	UnopenedBytes int64
	// Warnings are what went wrong without leaving the result incomplete.
	Warnings []error
	Problems []Problem
}

// A Problem is something that could not be searched, or not to its end.
type Problem struct {
	Path string
	Err  error
}

func (p Problem) Error() string {
	var pathErr *fs.PathError
	if errors.As(p.Err, &pathErr) && pathErr.Path == p.Path {
		return p.Path + ": " + pathErr.Err.Error()
	}
	return p.Path + ": " + p.Err.Error()
}

func (p Problem) Unwrap() error { return p.Err }

var (
	// ErrInterrupted is the problem of a stream that was being read when the context ended.
	ErrInterrupted = errors.New("interrupted before its end")
	// ErrRewritten is the problem of a file that was truncated while it was read.
	ErrRewritten = errors.New("it was truncated or rewritten during the search; search again")
)

const (
	// Stdin is the path that means standard input.
	Stdin = "-"
	// Unknown is the size of a stream that has to be read to find its end.
	Unknown = math.MaxInt64
	// Lookback is how much of an archive or a pipe is kept behind its reader, for
	// the start of a record and the context before it.
	Lookback = 4 << 20
)

// A Stream is one text.
type Stream struct {
	// Name is what the user is shown, such as bundle.tar.gz/billing.log.
	Name string
	// Label is the name that suggests the service, if Name is not.
	Label string
	// Written is when the text was last written to. Zero means now.
	Written time.Time

	// Text reads any range, from any number of goroutines, unless the stream
	// is [Stream.InOrder]. Then it reads from [Lookback] before [Stream.Passed] on.
	Text io.ReaderAt
	Size int64
	// Window is what Text reads from, if the stream is in order.
	Window *Window
	// Reread, unless nil, passes to use all the streams of the packed file that
	// this one is in, each from its start.
	Reread func(use func(*Stream) error)
	// UTF16 means that Text was converted from that encoding.
	UTF16 bool

	// Late marks a file that appeared, or was replaced, after reading began. Rotation
	// may have made it of text that an earlier stream gave.
	Late bool
	// From is how much of a late stream an earlier one seems to have given, going
	// by how the two start and end.
	From int64
	// Gaps, which are in order, hold none of [Want.Phrases]. If the stream is
	// [Stream.InOrder], there is at most one, at its end.
	Gaps []Gap

	// Document means that the text is one JSON record, with no line number. It
	// is filed under the time in TimeKey.
	Document bool
	TimeKey  string

	// Meter, unless nil, is where [Stream.Passed] counts bytes.
	Meter  *atomic.Int64
	passed int64
}

// A Gap is a range of a stream that need not be read.
type Gap struct {
	From, To int64
	// Line is the line that To is in, and LineStart is where that starts.
	Line      int
	LineStart int64
}

// InOrder reports whether Text serves only one goroutine, and only near what
// it has read so far.
func (s *Stream) InOrder() bool { return s.Window != nil }

// Passed says that the reader has dealt with the text before offset.
func (s *Stream) Passed(offset int64) {
	if s.Window != nil {
		s.Window.Release(offset - Lookback)
	}
	if offset = min(offset, s.Size); s.Meter != nil && offset > s.passed {
		s.Meter.Add(offset - s.passed)
		s.passed = offset
	}
}
