// Package view is the last stage of the pipeline. It shows records to people as a
// timeline, a call tree, a page or Markdown, and to programs as JSON or as they
// were logged. It also shows the sums that package request makes.
package view

import (
	"bufio"
	"io"
	"iter"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/search/match"
)

// A View is one way to show records.
type View interface {
	// Show writes records, which are in time order and may be ranged over more
	// than once. Each is valid until the next, but a copy of it stays valid.
	// While following, Show is called again for each batch.
	Show(records iter.Seq[*record.Record]) error
}

// A Style says what the output is going to.
type Style struct {
	// Width is the terminal's width in columns, or 0 for a file or a pipe. Only
	// for a terminal is text wrapped, shortened or left out.
	Width  int
	Colour bool
	// Zone is the zone to show times in. Nil means UTC.
	Zone *time.Location
}

// StyleFor returns the style that suits w.
func StyleFor(w io.Writer) Style {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return Style{}
	}
	width, _, err := term.GetSize(int(file.Fd()))
	if err != nil || width <= 0 {
		width = 80
	}
	return Style{
		Width:  max(width, minWidth),
		Colour: os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && enableColour(file),
	}
}

// Options say what a view shows, and how.
type Options struct {
	Style
	// IDs are those that were searched for, and Matcher finds them.
	IDs     []string
	Matcher *match.Matcher
	Format  record.Options
	// Selection, unless nil, leaves records out, and counts them.
	Selection *Selection
	Censor    Censor
	// Gaps say what the search could not read, for the views that outlive the terminal.
	Gaps []string
}

// A Selection leaves records out of a view. A tree keeps the hops of records
// below the level, and draws each to its full length.
type Selection struct {
	// Level is the lowest to show, or "". Max is how many records to show, or 0 for all.
	Level string
	Max   int
	// Shown and Omitted count the records so far.
	Shown, Omitted int
}

// Full reports whether no more records will be shown.
func (s *Selection) Full() bool { return s != nil && s.Max > 0 && s.Shown >= s.Max }

// String says how many records were left out.
func (s *Selection) String() string {
	return Plural(s.Omitted, "record") + " not shown (--level, --max)"
}

// admit reports whether to show r. It must be called once for each record, in order.
func (s *Selection) admit(r *record.Record) bool {
	switch {
	case s == nil:
	case s.Full() || s.Level != "" && !r.AtLeast(s.Level):
		s.Omitted++
		return false
	default:
		s.Shown++
	}
	return true
}

// A printer is what the views for people share.
type printer struct {
	Options
	out      *bufio.Writer // keeps the first error until Flush
	reader   *record.Reader
	meanings map[string]record.Meaning // by key

	// What is carried from one call of Show to the next.
	heading    string
	levelWidth int
	colours    map[string]colour // by service
}

func newPrinter(w io.Writer, options Options) *printer {
	if options.Zone == nil {
		options.Zone = time.UTC
	}
	options.Censor.sought = options.IDs
	if options.Matcher == nil {
		options.Matcher = match.New(match.Options{})
	}
	return &printer{
		Options: options, out: bufio.NewWriterSize(w, bufferSize),
		reader: &record.Reader{Options: options.Format}, meanings: make(map[string]record.Meaning), colours: make(map[string]colour),
	}
}

func (p *printer) facts(r *record.Record) *record.Facts {
	facts := new(record.Facts)
	p.reader.Read(r, facts)
	return facts
}

// colourOf gives each service the next colour when it is first seen.
func (p *printer) colourOf(service string) colour {
	c, ok := p.colours[service]
	if !ok {
		c = serviceColours[len(p.colours)%len(serviceColours)]
		p.colours[strings.Clone(service)] = c
	}
	return c
}

const bufferSize = 64 << 10

// failed reports whether a write has failed, after which more would be in vain.
func (p *printer) failed() bool {
	_, err := p.out.Write(nil)
	return err != nil
}

func (p *printer) terminal() bool { return p.Width > 0 }

func (p *printer) write(text string) { _, _ = p.out.WriteString(text) }
