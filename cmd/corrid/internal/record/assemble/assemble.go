// Package assemble turns a stream into records. It finds where each record
// starts and ends, and package record reads it.
package assemble

import (
	"cmp"
	"fmt"
	"iter"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/source"
)

// A Position is a byte of a text, and the line that it is in.
type Position struct {
	Offset int64
	Line   int
}

// A Passage is the text of one record, or of a batch of them, not yet parsed.
type Passage struct {
	// Position is where the first line starts.
	Position
	LastLine int
	// Text is what to look for an ID in.
	Text string
	// Open means that more text could add to the passage.
	Open bool
	// Unfinished means that the text ends before the last fragment of a line.
	Unfinished bool

	// Withheld says what the tool that wrote the log left out of the passage.
	Withheld error

	// decoded is how much of Text follows what was logged.
	decoded int
	group   group
	simple  bool          // see text.simpleLine
	table   *record.Table // for a row
}

// Logged returns the passage as it was logged.
func (p *Passage) Logged() string { return p.Text[:len(p.Text)-p.decoded] }

// A Decoder reads the records of one stream in order. It is for one goroutine.
type Decoder interface {
	// Next returns the next passage, or nil if no more start before limit.
	Next(limit int64) *Passage
	// Each passes to use the records of all the passages that Next would give.
	Each(limit int64, use func(*record.Record))
	// Cursor returns the offset that Next has come to.
	Cursor() int64
	// Records parses a passage. Each record is valid until the next is yielded.
	Records(*Passage) iter.Seq[*record.Record]
	// Neighbour returns the time of a record near the passage, or else zero.
	Neighbour(*Passage) time.Time
	// Trouble returns what went wrong in reading since it was last called.
	Trouble() error
	// Grown says that the text may be longer than it was.
	Grown()
}

// A Seeker is a Decoder that keeps no state, and so can start anywhere.
type Seeker interface {
	Decoder
	// Seek makes Next go on with the passages that start at or after a position.
	Seek(Position)
	// At returns the passage that holds a position, or nil if it cannot be read.
	At(Position) *Passage
	// StreamAt returns the [record.Line.Stream] of the line at a position.
	StreamAt(Position) (stream string, ok bool)
	// Back returns the start of the passage that is n before p, but nothing
	// before the offset floor.
	Back(p *Passage, n int, floor int64) Position
}

// New returns the Decoder that suits a stream.
func New(stream *source.Stream, options record.Options) Decoder {
	parser := &record.Parser{
		Calendar: record.Calendar{Zone: options.Zone, IsLocal: options.IsLocal, Order: options.DateOrder, Written: stream.Written},
		Keys:     options.Keys, Pattern: options.Pattern, Service: record.ServiceOf(cmp.Or(stream.Label, stream.Name)),
	}
	lines := newLines(stream, parser)
	head, _ := lines.text.blockOf(0)
	if table, start := record.FindTable(head, options.Keys); table != nil && options.Pattern == nil {
		return &rows{stream: stream, parser: parser, table: table, start: int64(start), cursor: Position{Line: 1}}
	}
	return lines
}

// TooLong is the error for a line, given by number, that is longer than [record.MaxLine].
type TooLong int

func (line TooLong) Error() string {
	return fmt.Sprintf("line %d is longer than %d MiB", int(line), record.MaxLine>>20)
}
