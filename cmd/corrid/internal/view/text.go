package view

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/search/match"
)

// minWidth is the narrowest terminal that the views are laid out for.
const minWidth = 40

// A colour is the parameter of a terminal's SGR code.
type colour string

const (
	plain   colour = ""
	bold    colour = "1"
	faint   colour = "2"
	red     colour = "31"
	boldRed colour = "1;31"
	yellow  colour = "33"
	found   colour = "1;4"
)

// serviceColours leave out red and yellow, which mean trouble.
var serviceColours = []colour{"36", "35", "32", "34", "96", "95", "92", "94"}

// A span is text of one colour that is safe to print.
type span struct {
	text   string
	colour colour
}

// spans make up a line, or a paragraph that is yet to be wrapped.
type spans []span

func (line spans) width() int {
	total := 0
	for _, s := range line {
		total += width(s.text)
	}
	return total
}

func width(text string) int {
	if isPrintableASCII(text) {
		return len(text)
	}
	return runewidth.StringWidth(text)
}

func isPrintableASCII(text string) bool {
	for i := range len(text) {
		if text[i]-' ' > '~'-' ' {
			return false
		}
	}
	return true
}

func blank(columns int) span { return span{text: strings.Repeat(" ", max(0, columns))} }

// Safe returns text with colour codes removed, and with everything else that a
// terminal would act on written as an escape.
func Safe(text string) string {
	if isPrintableASCII(text) {
		return text
	}
	text = strings.ReplaceAll(record.StripColours(text), "\t", "    ")
	return escape(text, func(r rune) string { return strings.Trim(strconv.QuoteRuneToASCII(r), "'") })
}

// escape spells out control characters with spell, and bytes that are not UTF-8 in hex.
func escape(text string, spell func(rune) string) string {
	var out strings.Builder
	copied := 0
	for i, r := range text {
		switch {
		case ' ' <= r && r <= '~':
		case r == utf8.RuneError && !strings.HasPrefix(text[i:], string(utf8.RuneError)):
			fmt.Fprintf(&out, `%s\x%02x`, text[copied:i], text[i])
			copied = i + 1
		case unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			out.WriteString(text[copied:i] + spell(r))
			copied = i + utf8.RuneLen(r)
		}
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

// highlight appends text to line, made safe and with the ID marked.
func (p *printer) highlight(line spans, text string, base colour) spans {
	if !p.Colour && !p.terminal() {
		return append(line, span{Safe(text), base})
	}
	at := 0
	for _, o := range p.occurrences(text) {
		line = append(line, span{Safe(text[at:o.Start]), base}, span{Safe(text[o.Start:o.End]), found})
		at = o.End
	}
	return append(line, span{Safe(text[at:]), base})
}

// occurrences returns where text holds the ID whole, without overlaps.
func (p *printer) occurrences(text string) []match.Occurrence {
	all := p.Matcher.FindIn(nil, text)
	whole := all[:0]
	for _, o := range all {
		if o.Kind == match.Whole && (len(whole) == 0 || whole[len(whole)-1].End <= o.Start) {
			whole = append(whole, o)
		}
	}
	return whole
}

// abridge keeps text that would fill a terminal to its start and the
// surroundings of the first ID after that.
func (p *printer) abridge(text string) string {
	const longest, start, around = 2000, 600, 200
	if !p.terminal() || len(text) <= longest {
		return text
	}
	omit := func(n int) string { return fmt.Sprintf(" [%d bytes more in --raw] ", n) }
	kept, rest := text[:start], len(text)-start
	for _, o := range p.occurrences(text) {
		if o.End > start {
			from, to := max(start, o.Start-around), min(len(text), o.End+around)
			if from > start {
				kept += omit(from - start)
			}
			kept, rest = kept+text[from:to], len(text)-to
			break
		}
	}
	if rest > 0 {
		kept += omit(rest)
	}
	return strings.ToValidUTF8(kept, "")
}

func (p *printer) writeLine(line spans) {
	for len(line) > 0 && strings.TrimSpace(line[len(line)-1].text) == "" {
		line = line[:len(line)-1]
	}
	current := plain
	for _, s := range line {
		if p.Colour && s.colour != current && s.text != "" {
			p.changeColour(current, s.colour)
			current = s.colour
		}
		p.write(s.text)
	}
	p.changeColour(current, plain)
	p.write("\n")
}

func (p *printer) changeColour(from, to colour) {
	if from != plain {
		p.write("\x1b[0m")
	}
	if to != plain {
		p.write("\x1b[" + string(to) + "m")
	}
}

func signed(d time.Duration) string {
	if d < 0 {
		return "-" + duration(d.Abs())
	}
	return "+" + duration(d)
}

// duration writes d in at most six columns, to about three digits.
func duration(d time.Duration) string {
	switch ms := d.Seconds() * 1000; {
	case d == 0:
		return "0"
	case d < time.Millisecond:
		return fmt.Sprintf("%dµs", d.Microseconds())
	case ms < 99.95:
		return fmt.Sprintf("%.1fms", ms)
	case d < time.Second:
		return fmt.Sprintf("%dms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%.2fs", d.Seconds())
	case d < time.Hour:
		return fmt.Sprintf("%dm%02ds", d/time.Minute, d%time.Minute/time.Second)
	case d < 48*time.Hour:
		return fmt.Sprintf("%dh%02dm", d/time.Hour, d%time.Hour/time.Minute)
	default:
		return fmt.Sprintf("%dd", d/(24*time.Hour))
	}
}

// Plural returns "1 record" or "2 records".
func Plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
