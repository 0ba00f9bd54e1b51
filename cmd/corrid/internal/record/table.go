package record

import (
	"cmp"
	"encoding/csv"
	"errors"
	"math"
	"strconv"
	"strings"
	"time"
)

// A Table is how a CSV or TSV export is laid out.
type Table struct {
	separator byte
	// bareCR means that a CR alone ends a row, as on old Macs.
	bareCR  bool
	columns []string
}

// maxTitleLines is how many lines may come before a table's header.
const maxTitleLines = 30

// FindTable reports whether head is the start of a table. Its rows start at
// head[start], after any title and the header.
func FindTable(head string, keys Keys) (table *Table, start int) {
	bestScore, bareCR := 0, false
	at := len(head) - len(strings.TrimPrefix(head, "\ufeff"))
	for n := 0; n < maxTitleLines && at < len(head); n++ {
		line := head[at:]
		if isJSON(line) || isBatch(line) {
			break
		}
		if end := strings.IndexAny(line, "\r\n"); end >= 0 {
			line = line[:end]
		}
		// "Time | Level | Message" starts as a line from Docker Compose does.
		if isLogLine(line) && !isPostgresRow(firstRow(head[at:])) && headerScore(strings.Split(line, " | "), keys) < 3 {
			break
		}
		next := at + len(line) + len(lineEnd(head[at+len(line):]))
		if lineEnd(head[at+len(line):]) == "\r" {
			head, bareCR = strings.ReplaceAll(head, "\r", "\n"), true
		}
		for _, separator := range []byte(",;\t|") {
			if strings.IndexByte(line, separator) < 0 {
				continue
			}
			t := &Table{separator: separator, bareCR: bareCR}
			cells, _ := t.cut(head[at:], true)
			if isPostgresRow(cells) && table == nil {
				t.columns = postgresColumns
				return t, at
			}
			if score := headerScore(cells, keys); score > bestScore && t.fits(cells, head[next:], score) {
				t.columns, table, start, bestScore = cells, t, next, score
			}
		}
		if n == 0 && isOnlyColumn(line, head[next:], keys) {
			return &Table{separator: ',', bareCR: bareCR, columns: []string{strings.Trim(line, `"`)}}, next
		}
		if names, ok := strings.CutPrefix(line, "#Fields: "); ok { // the W3C's format, of IIS and CloudFront
			t := &Table{separator: ' ', bareCR: bareCR, columns: strings.Fields(names)}
			if strings.Contains(head[next:], "\t") {
				t.separator = '\t'
			}
			return t, next
		}
		if table != nil && start <= at && strings.ContainsAny(line, "0123456789") {
			break // the rows have begun
		}
		at = next
	}
	return table, start
}

// isOnlyColumn reports whether line heads an export of messages alone, which are in rest.
func isOnlyColumn(line, rest string, keys Keys) bool {
	part := keys.rule(strings.Trim(line, `"`)).meaning
	return (part == KeyMessage || part == KeyPayload) && strings.HasPrefix(rest, `"`)
}

// isRule reports whether row is blank, or a line that is drawn between rows.
func (t *Table) isRule(row string) bool {
	return strings.Trim(row, string(t.separator)+" \t\r\n\"`-+") == ""
}

// isLogLine reports whether line has a logger's header or a stream's prefix.
func isLogLine(line string) bool {
	_, _, timed := cutHeader(line)
	return timed && hasLevel(line) || Unwrap(line).Stream != ""
}

func firstRow(text string) []string {
	cells, _ := (&Table{separator: ','}).cut(text, true)
	return cells
}

func lineEnd(text string) string {
	if strings.HasPrefix(text, "\r\n") {
		return text[:2]
	}
	return text[:min(1, len(text))]
}

// headerScore returns how many parts of a record cells name, if they can be a
// header: all are names, and one is for the time or the message.
func headerScore(cells []string, keys Keys) (score int) {
	const longestName, mostWords = 100, 5
	var has shape
	for _, name := range cells {
		if name != "" && (len(name) > longestName || isDigit(name[0]) || strings.ContainsAny(name, "{=\n") || strings.Count(name, " ") >= mostWords) {
			return 0
		}
		part := keys.rule(name).meaning
		if part == NoMeaning && namedLikeATime(name) && len(cells) > 2 {
			part = KeyTime
		}
		if part != NoMeaning && !has[part] {
			has[part] = true
			score++
		}
	}
	if len(cells) < 2 || !has[KeyTime] && !has[KeyMessage] && !has[KeyPayload] {
		return 0
	}
	return score
}

// fits reports whether the first row in rest has a cell under each name, or under
// two if the names leave little doubt.
func (t *Table) fits(names []string, rest string, score int) bool {
	const maxBlank = 5
	for range maxBlank {
		cells, length := t.cut(rest, true)
		if !t.isRule(rest[:length]) {
			return score > 1 && len(cells) > 1 || len(cells) == len(names) && !isLogLine(rest[:length])
		}
		rest = rest[length:]
	}
	return score > 1
}

// Cut returns the length of the row that text starts with, line end included, or
// 0 if more text is needed to tell. With atEnd there is no more.
func (t *Table) Cut(text string, atEnd bool) int {
	_, length := t.cut(text, atEnd)
	return length
}

// EndLines returns text with the line ends that the other methods expect.
func (t *Table) EndLines(text string) string {
	if t.bareCR {
		return strings.ReplaceAll(text, "\r", "\n")
	}
	return text
}

// cut reads a row as RFC 4180 has it. One with a stray quote is only its first
// line, so that it costs no other row.
func (t *Table) cut(text string, atEnd bool) (cells []string, length int) {
	line, _, ended := strings.Cut(text, "\n")
	length = min(len(line)+1, len(text))
	if strings.IndexByte(line, '"') >= 0 {
		rows := t.reader(text)
		var err error
		cells, err = rows.Read()
		switch read := int(rows.InputOffset()); {
		case read == len(text) && !atEnd && (err != nil || text[read-1] != '\n'):
			return nil, 0
		case err == nil:
			length = read
		case errors.Is(err, csv.ErrBareQuote):
			rows = t.reader(line)
			rows.LazyQuotes = true
			cells, _ = rows.Read() // a lazy reader takes anything
		default:
			cells = nil
		}
	} else if !ended && !atEnd {
		return nil, 0
	}
	if cells == nil {
		cells = strings.Split(line, string(t.separator))
	}
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	return cells, length
}

func (t *Table) reader(text string) *csv.Reader {
	rows := csv.NewReader(strings.NewReader(text))
	rows.Comma, rows.TrimLeadingSpace = rune(t.separator), t.separator > ' '
	return rows
}

// Skips reports whether a row is blank, or a further header, as when exports
// were joined. If so, next is the table that the rows after it are in.
func (t *Table) Skips(row string, keys Keys) (next *Table, skips bool) {
	if t.isRule(row) {
		return t, true
	}
	if strings.ContainsAny(row, "0123456789") {
		return t, false
	}
	if cells, _ := t.cut(strings.TrimPrefix(row, "\ufeff"), true); headerScore(cells, keys) > 1 {
		return &Table{t.separator, t.bareCR, cells}, true
	}
	return t, false
}

// Row reads a row of t. One that is no row, such as a title, is read as a line.
func (p *Parser) Row(t *Table, row string) (r Record) {
	var cells []string
	if isObject := isJSON(row) && strings.HasSuffix(row, "}"); t != nil && !isObject {
		cells, _ = t.cut(row, true)
	}
	if len(cells) == 0 || len(cells) == 1 && len(t.columns) > 1 || len(t.columns) == 1 && !strings.HasPrefix(row, `"`) {
		r = p.parseInner(row, maxLayers)
	} else {
		p.tabular = true
		p.fromKeyed(&r, p.cellFields(t, cells), maxLayers)
		p.tabular = false
	}
	r.Source, r.Raw, r.Service = p.Source, row, cmp.Or(r.Service, p.Service)
	return r
}

func (p *Parser) cellFields(t *Table, cells []string) Fields {
	fields := make(Fields, 0, len(cells))
	for i, cell := range cells {
		name := ""
		if i < len(t.columns) {
			name = t.columns[i]
		}
		if name == "" {
			name = "column" + strconv.Itoa(i+1)
		}
		if cell = plainText(strings.TrimRight(cell, "\x00")); cell == "" {
			continue
		}
		if date, ok := serialDate(cell); ok && (p.Keys.rule(name).meaning == KeyTime || namedLikeATime(name)) {
			cell = date
		}
		// Some consoles write a JSON string into each cell.
		if len(cell) > 1 && cell[0] == '"' && cell[len(cell)-1] == '"' {
			if inner, end := scanString(cell, 0); end == len(cell) {
				cell = inner
			}
		}
		if nested, end := scanObject(fields, name+".", cell, 0, maxNesting); end == len(cell) && p.Keys.rule(name).meaning == NoMeaning {
			fields = nested
		} else {
			fields = append(fields, Field{name, cell})
		}
	}
	return fields
}

// serialDate reads a time as spreadsheets keep it: days since 30 December 1899.
func serialDate(cell string) (string, bool) {
	const year2000, year2100 = 36526, 73051
	if len(cell) < 7 || cell[5] != '.' && cell[5] != ',' {
		return "", false
	}
	days, err := strconv.ParseFloat(cell[:5]+"."+cell[6:], 64)
	if err != nil || !(year2000 <= days && days < year2100) {
		return "", false
	}
	// Eight decimals of a day are under a millisecond. Fewer tell only the second.
	layout, unit := time.DateTime+".000", time.Millisecond
	if len(cell)-len("46082.") < 8 {
		layout, unit = time.DateTime, time.Second
	}
	since := time.Duration(math.Round(days*float64(24*time.Hour/unit))) * unit
	return time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC).Add(since).Format(layout), true
}
