package assemble

import (
	"errors"
	"io"
	"iter"
	"strings"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/source"
)

// rows is the Decoder for a table. A cell may hold line breaks, so only reading
// from the start tells where a row does.
type rows struct {
	stream *source.Stream
	parser *record.Parser
	table  *record.Table
	// start is where the rows start. The lines before it are the title and the header.
	start int64

	cursor Position
	// ahead is text from the cursor on, and atEnd means that there is no more.
	ahead          string
	atEnd, growing bool
	err            error
}

func (d *rows) Cursor() int64 { return d.cursor.Offset }

func (d *rows) Neighbour(*Passage) time.Time { return time.Time{} }

func (d *rows) Grown() { d.atEnd, d.growing, d.parser.Written = false, true, d.stream.Written }

func (d *rows) Trouble() error {
	err := d.err
	d.err = nil
	return err
}

func (d *rows) Next(limit int64) *Passage {
	for d.cursor.Offset < limit {
		text := d.cutRow()
		if text == "" {
			return nil
		}
		p := &Passage{Position: d.cursor, Text: strings.ReplaceAll(strings.TrimRight(text, "\r\n"), "\r\n", "\n")}
		p.Text = strings.TrimPrefix(p.Text, "\ufeff")
		d.cursor = Position{p.Offset + int64(len(text)), p.Line + max(1, strings.Count(text, "\n"))}
		p.LastLine = d.cursor.Line - 1
		next, skips := d.table.Skips(p.Text, d.parser.Keys)
		if p.Offset >= d.start {
			d.table, p.table = next, next
		}
		if !skips {
			return p
		}
	}
	return nil
}

// cutRow takes the next row from ahead, reading on as far as it must.
func (d *rows) cutRow() string {
	for {
		full := len(d.ahead) > record.MaxLine
		length := d.table.Cut(d.ahead, d.atEnd && !d.growing || full)
		if title := d.start - d.cursor.Offset; title > 0 {
			length = min(length, int(title))
		}
		if length > 0 || d.atEnd {
			row := d.ahead[:length]
			d.ahead = d.ahead[length:]
			return row
		}
		more := make([]byte, max(4*blockSize, min(len(d.ahead), record.MaxLine+1-len(d.ahead))))
		n, err := d.stream.Text.ReadAt(more, d.cursor.Offset+int64(len(d.ahead)))
		d.ahead, d.atEnd = d.ahead+d.table.EndLines(string(more[:n])), err != nil
		if err != nil && !errors.Is(err, io.EOF) {
			d.err = err
		}
	}
}

func (d *rows) Records(p *Passage) iter.Seq[*record.Record] {
	return func(yield func(*record.Record) bool) {
		d.parser.Source = d.stream.Name
		r := d.parser.Row(p.table, p.Text)
		r.Line, r.Offset = p.Line, p.Offset
		yield(&r)
	}
}

func (d *rows) Each(limit int64, use func(*record.Record)) {
	for p := d.Next(limit); p != nil; p = d.Next(limit) {
		if p.Offset < d.start {
			continue
		}
		for r := range d.Records(p) {
			use(r)
		}
	}
}
