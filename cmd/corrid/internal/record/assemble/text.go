package assemble

import (
	"errors"
	"io"
	"strings"
	"sync"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
)

const (
	blockSize = 16 << 10
	// cacheSize is roughly how many bytes the lines that were last read may take.
	cacheSize    = 2 << 20
	lineOverhead = 512
)

// A line is a line of the text, as the bytes between two line ends.
type line struct {
	record.Line
	number     int
	start, end int64  // end is past the line end
	ended      bool   // false for a last line that has no line end
	entry      *entry // nil until it is needed
}

// A text gives the lines around any offset. Where there is no line to give,
// because the text ends or the line is too long, its methods return nil.
type text struct {
	reader io.ReaderAt
	// pattern is the user's for the first line of a record, or nil.
	pattern *record.Pattern
	// err is the last error in reading.
	err error
	// sawEnd is set by asking for a line after the last.
	sawEnd bool

	// The last two blocks are kept, as a line may lie across them.
	block, other     string
	blockAt, otherAt int64

	byNumber map[int]*line
	cached   int
	// chargedAt is the last block that was counted in cached.
	chargedAt int64
}

func newText(reader io.ReaderAt, pattern *record.Pattern) *text {
	return &text{reader: reader, pattern: pattern, blockAt: -1, otherAt: -1, byNumber: make(map[int]*line)}
}

// lineAt returns the line that holds offset, given its number.
func (t *text) lineAt(offset int64, number int) *line {
	if l, ok := t.byNumber[number]; ok {
		return l
	}
	start, ok := t.startOfLine(offset)
	if !ok {
		return nil
	}
	raw, ok := t.readLine(start)
	if !ok {
		return nil
	}
	l := &line{Line: record.Unwrap(strings.TrimRight(raw, "\r\n")), number: number, start: start, end: start + int64(len(raw))}
	l.ended = strings.HasSuffix(raw, "\n")
	if t.cached > cacheSize {
		clear(t.byNumber)
		t.cached = 0
	}
	t.byNumber[number] = l
	t.cached += min(len(raw)+lineOverhead, cacheSize/4) // a huge line is the one least worth reading twice
	if t.chargedAt != t.blockAt {                       // a line keeps its whole block in memory
		t.chargedAt, t.cached = t.blockAt, t.cached+blockSize
	}
	return l
}

func (t *text) before(l *line) *line {
	if l.start == 0 {
		return nil
	}
	return t.lineAt(l.start-1, l.number-1)
}

func (t *text) after(l *line) *line {
	if block, i := t.blockOf(l.end); i >= len(block) {
		t.sawEnd = true
		return nil
	}
	return t.lineAt(l.end, l.number+1)
}

func (t *text) startOfLine(offset int64) (int64, bool) {
	for at := offset; at > 0; at = t.blockAt {
		block, i := t.blockOf(at - 1)
		if i >= len(block) || offset-at > record.MaxLine {
			return 0, false
		}
		if end := strings.LastIndexByte(block[:i+1], '\n'); end >= 0 {
			return t.blockAt + int64(end) + 1, true
		}
	}
	return 0, true
}

// readLine returns the line at start, with its line end. It finds the end
// first, so that a line that is too long takes no memory.
func (t *text) readLine(start int64) (string, bool) {
	length, ended := 0, false
	for !ended && length <= record.MaxLine {
		block, i := t.blockOf(start + int64(length))
		if i >= len(block) {
			break
		}
		var part string
		if part, _, ended = strings.Cut(block[i:], "\n"); ended && length == 0 {
			return block[i : i+len(part)+1], true
		}
		length += len(part)
	}
	if length > record.MaxLine {
		return "", false
	}
	if ended {
		length++
	}
	var raw strings.Builder
	raw.Grow(length)
	for raw.Len() < length {
		block, i := t.blockOf(start + int64(raw.Len()))
		if i >= len(block) { // the file has been truncated
			break
		}
		raw.WriteString(block[i:min(len(block), i+length-raw.Len())])
	}
	return raw.String(), raw.Len() > 0
}

// blockOf returns the block that offset falls in and its index there, which is
// out of range if the text has no such byte.
func (t *text) blockOf(offset int64) (block string, i int) {
	at := offset - offset%blockSize
	if at != t.blockAt {
		t.block, t.blockAt, t.other, t.otherAt = t.other, t.otherAt, t.block, t.blockAt
	}
	if at != t.blockAt {
		buffer, _ := blockBuffers.Get().(*[blockSize]byte)
		n, err := t.reader.ReadAt(buffer[:], at)
		if err != nil && !errors.Is(err, io.EOF) {
			t.err = err
		}
		t.block, t.blockAt = string(buffer[:n]), at
		blockBuffers.Put(buffer)
	}
	return t.block, int(offset - t.blockAt)
}

var blockBuffers = sync.Pool{New: func() any { return new([blockSize]byte) }}

// simpleLine returns the line at start, and its length with the line end, if it
// and the next one start as JSON objects do. Unless it has an envelope, such a line
// is a record by itself. The length is 0 for any other.
func (t *text) simpleLine(start int64) (text string, length int) {
	block, i := t.blockOf(start)
	if i >= len(block) || !strings.HasPrefix(block[i:], `{"`) {
		return "", 0
	}
	if length = strings.IndexByte(block[i:], '\n') + 1; length > 0 {
		text = block[i : i+length]
	} else if text, _ = t.readLine(start); !strings.HasSuffix(text, "\n") {
		return "", 0
	}
	if block, i = t.blockOf(start + int64(len(text))); i >= len(block) || !strings.HasPrefix(block[i:], `{"`) {
		return "", 0
	}
	return strings.TrimRight(text[:len(text)-1], "\r"), len(text)
}

// forget drops what was read, as it may have been the end of a text that has grown.
func (t *text) forget() {
	t.blockAt, t.otherAt, t.cached = -1, -1, 0
	clear(t.byNumber)
}

// align moves at on to the start of a line, unless it is at one. It reports
// whether there is such a line, and it starts before limit.
func (t *text) align(at *Position, limit int64) bool {
	for at.Offset > 0 && at.Offset < limit {
		block, i := t.blockOf(at.Offset - 1)
		if i >= len(block) {
			return false
		}
		if block[i] == '\n' {
			break
		}
		if block, i = t.blockOf(at.Offset); i >= len(block) {
			return false
		}
		if n := strings.IndexByte(block[i:], '\n'); n >= 0 {
			*at = Position{at.Offset + int64(n) + 1, at.Line + 1}
			break
		}
		at.Offset += int64(len(block) - i)
	}
	if at.Offset >= limit {
		return false
	}
	block, i := t.blockOf(at.Offset)
	return i < len(block)
}

// next returns where the text goes on after l.
func (l *line) next() Position {
	if l.ended {
		return Position{l.end, l.number + 1}
	}
	return Position{l.end, l.number}
}
