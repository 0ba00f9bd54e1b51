package view

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
)

// A jsonWriter writes one object a line, with its keys in the order given, and
// with nothing in it that a terminal would act on.
type jsonWriter struct {
	*bufio.Writer
	line    bytes.Buffer
	encoder *json.Encoder
}

func newJSONWriter(w io.Writer) *jsonWriter {
	j := &jsonWriter{Writer: bufio.NewWriterSize(w, bufferSize)}
	j.encoder = json.NewEncoder(&j.line)
	j.encoder.SetEscapeHTML(false)
	return j
}

// begin starts an object: a line's own, or one in an array.
func (j *jsonWriter) begin() {
	j.separate()
	j.line.WriteByte('{')
}

func (j *jsonWriter) close(bracket byte) { j.line.WriteByte(bracket) }

// end closes the line's object and writes it.
func (j *jsonWriter) end() error {
	j.close('}')
	// JSON itself lets DEL, the C1 controls and changes of direction through.
	_, _ = j.WriteString(escape(j.line.String(), func(r rune) string { return fmt.Sprintf(`\u%04x`, r) }))
	j.line.Reset()
	return j.WriteByte('\n')
}

func (j *jsonWriter) separate() {
	if n := j.line.Len(); n > 0 && j.line.Bytes()[n-1] != '{' && j.line.Bytes()[n-1] != '[' {
		j.line.WriteByte(',')
	}
}

func (j *jsonWriter) quote(text string) {
	if isPrintableASCII(text) && !strings.Contains(text, `"`) && !strings.Contains(text, `\`) { // most keys and values
		j.line.WriteByte('"')
		j.line.WriteString(text)
		j.line.WriteByte('"')
		return
	}
	_ = j.encoder.Encode(text) // a string into a buffer cannot fail
	j.line.Truncate(j.line.Len() - len("\n"))
}

// literal writes a value that is JSON already, or the bracket that opens one.
func (j *jsonWriter) literal(key, value string) {
	j.separate()
	j.quote(key)
	j.line.WriteByte(':')
	j.line.WriteString(value)
}

func (j *jsonWriter) text(key, value string) {
	j.literal(key, "")
	j.quote(value)
}

func (j *jsonWriter) texts(key string, values []string) {
	j.literal(key, "[")
	for _, value := range values {
		j.separate()
		j.quote(value)
	}
	j.close(']')
}

func (j *jsonWriter) number(key string, n int) { j.literal(key, strconv.Itoa(n)) }

func (j *jsonWriter) flag(key string, on bool) { j.literal(key, strconv.FormatBool(on)) }

// milliseconds writes null unless d is known.
func (j *jsonWriter) milliseconds(key string, d time.Duration, known bool) {
	if known {
		j.literal(key, strconv.FormatFloat(float64(d)/float64(time.Millisecond), 'f', -1, 64))
	} else {
		j.literal(key, "null")
	}
}

// status writes an HTTP status as a number, a gRPC code as its name, and none as null.
func (j *jsonWriter) status(key, status string) {
	if code, err := strconv.Atoi(status); err == nil {
		j.number(key, code)
	} else if status != "" {
		j.text(key, status)
	} else {
		j.literal(key, "null")
	}
}

// time writes null for the zero time.
func (j *jsonWriter) time(key string, t time.Time) {
	if t.IsZero() {
		j.literal(key, "null")
	} else {
		j.literal(key, `"`+t.UTC().Format(time.RFC3339Nano)+`"`)
	}
}
