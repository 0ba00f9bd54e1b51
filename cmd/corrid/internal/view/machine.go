package view

import (
	"io"
	"iter"
	"strings"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
)

// JSON shows one object for each record.
type JSON struct {
	Options
	out *jsonWriter
}

// NewJSON returns a JSON view that writes to w.
func NewJSON(w io.Writer, options Options) View { return &JSON{options, newJSONWriter(w)} }

// Show implements [View].
func (j *JSON) Show(records iter.Seq[*record.Record]) error {
	last := make(map[string]int) // of a repeated key, the last value counts
	for r := range records {
		if !j.Selection.admit(r) {
			continue
		}
		r = j.Censor.apply(r)
		j.out.begin()
		j.out.time("time", r.Time)
		j.out.text("source", r.Source)
		j.out.number("line", r.Line)
		j.out.text("service", r.Service)
		j.out.text("level", r.Level)
		j.out.text("message", r.Message)
		j.out.text("raw", r.Raw)
		if r.Context {
			j.out.literal("context", "true")
		}
		if r.Cut {
			j.out.literal("cut", "true")
		}
		j.out.literal("fields", "{")
		clear(last)
		for i, f := range r.Fields {
			last[f.Key] = i
		}
		for i, f := range r.Fields {
			if last[f.Key] == i {
				j.out.text(f.Key, f.Value)
			}
		}
		j.out.close('}')
		if j.out.end() != nil {
			break
		}
	}
	return j.out.Flush()
}

// Raw shows each record byte for byte, unless that would be on a terminal.
type Raw struct{ *printer }

// NewRaw returns a Raw view that writes to w.
func NewRaw(w io.Writer, options Options) View { return &Raw{newPrinter(w, options)} }

// Show implements [View].
func (p *Raw) Show(records iter.Seq[*record.Record]) error {
	for r := range records {
		if !p.Selection.admit(r) {
			continue
		}
		if p.terminal() || p.Colour {
			for line := range strings.SplitSeq(r.Raw, "\n") {
				p.writeLine(p.highlight(nil, line, plain))
			}
		} else {
			p.write(r.Raw)
			p.write("\n")
		}
		if p.failed() {
			break
		}
	}
	return p.out.Flush()
}
