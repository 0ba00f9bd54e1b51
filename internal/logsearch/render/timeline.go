// Package render shows log records.
package render

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/corrid/corrid/internal/logsearch/record"
)

// Timeline writes one line for each record.
func Timeline(w io.Writer, records []record.Record) error {
	for _, r := range records {
		words := []string{r.Time.UTC().Format("15:04:05.000"), fmt.Sprintf("%-10s %-5s", r.Service, r.Level), r.Message}
		for _, f := range r.Fields {
			words = append(words, f.Key+"="+f.Value)
		}
		line := fmt.Sprintf("%s  %s:%d", strings.Join(words, " "), r.Source, r.Line)
		if _, err := fmt.Fprintln(w, strings.Map(printable, line)); err != nil {
			return err
		}
	}
	return nil
}

func printable(r rune) rune {
	if unicode.IsControl(r) {
		return ' '
	}
	return r
}
