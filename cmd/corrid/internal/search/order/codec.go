package order

import (
	"encoding/binary"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
)

// The encoding lives only as long as the process, so decoding checks nothing.

func appendRecord(b []byte, r *record.Record) []byte {
	b = appendTime(appendTime(b, r.Time), r.NeighbourTime)
	flags := int(r.Assumed) << 3
	if r.Cut {
		flags += 4
	}
	if r.AtStart {
		flags += 2
	}
	if r.Context {
		flags++
	}
	for _, n := range [...]int{flags, r.Line, r.Part, len(r.Fields), len(r.Detail)} {
		b = binary.AppendUvarint(b, uint64(n))
	}
	b = binary.AppendUvarint(b, uint64(r.Offset))
	b = binary.AppendUvarint(b, uint64(r.Precision))
	for _, text := range [...]string{r.Source, r.Service, r.Level, r.Raw, r.Message} {
		b = appendText(b, text)
	}
	for _, f := range r.Fields {
		b = appendText(appendText(b, f.Key), f.Value)
	}
	for _, line := range r.Detail {
		b = appendText(b, line)
	}
	return b
}

func appendTime(b []byte, t time.Time) []byte {
	if t.IsZero() {
		return append(b, 0)
	}
	return binary.AppendUvarint(binary.AppendUvarint(b, uint64(t.Nanosecond())+1), uint64(t.Unix()))
}

func appendText(b []byte, text string) []byte {
	return append(binary.AppendUvarint(b, uint64(len(text))), text...)
}

// An encoded is records one after another. What is read from it shares its memory.
type encoded string

func (e *encoded) record() record.Record {
	r := record.Record{Time: e.time(), NeighbourTime: e.time()}
	flags := e.number()
	r.Assumed, r.Cut, r.AtStart, r.Context = record.Assumption(flags>>3), flags&4 != 0, flags&2 != 0, flags&1 != 0
	r.Line, r.Part = int(e.number()), int(e.number())
	fields, details := e.number(), e.number()
	r.Offset, r.Precision = int64(e.number()), time.Duration(e.number())
	r.Source, r.Service, r.Level, r.Raw, r.Message = e.text(), e.text(), e.text(), e.text(), e.text()
	if fields > 0 {
		r.Fields = make(record.Fields, fields)
	}
	for i := range r.Fields {
		r.Fields[i] = record.Field{Key: e.text(), Value: e.text()}
	}
	for range details {
		r.Detail = append(r.Detail, e.text())
	}
	return r
}

func (e *encoded) number() (n uint64) {
	for i, shift := 0, 0; ; i, shift = i+1, shift+7 {
		b := (*e)[i]
		if n |= uint64(b&0x7f) << shift; b < 0x80 {
			*e = (*e)[i+1:]
			return n
		}
	}
}

func (e *encoded) time() time.Time {
	nanos := e.number()
	if nanos == 0 {
		return time.Time{}
	}
	return time.Unix(int64(e.number()), int64(nanos-1)).UTC()
}

func (e *encoded) text() string {
	n := e.number()
	text := (*e)[:n]
	*e = (*e)[n:]
	return string(text)
}
