package page

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

// ID is the correlation ID of every [Line].
const ID = "01KJMMA2G0E8X7ZQ4T9V3B5N6R"

// Line returns a record that was logged ms after noon, in a hop with a cause. Either may be "".
func Line(ms int, level slog.Level, service, hop, cause, message string, attrs ...slog.Attr) string {
	r := slog.NewRecord(time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC).Add(time.Duration(ms)*time.Millisecond), level, message, 0)
	r.Add("service", service, "correlation_id", ID)
	if hop != "" {
		r.Add("hop_id", hop)
	}
	if cause != "" {
		r.Add("causation_id", cause)
	}
	r.AddAttrs(attrs...)
	var text strings.Builder
	_ = slog.NewJSONHandler(&text, nil).Handle(context.Background(), r) // to a string
	return text.String()
}

// Work returns the fields of a hop record. A status of 0 is left out.
func Work(kind, operation string, ms, status int) slog.Attr {
	fields := []slog.Attr{slog.String("hop_kind", kind), slog.String("operation", operation), slog.Int("duration_ms", ms)}
	if status != 0 {
		fields = append(fields, slog.Int("status", status))
	}
	return slog.Attr{Value: slog.GroupValue(fields...)}
}

// LargeLog returns 5,000 records in 500 hops. The last hop but one logs an error about item 4490.
func LargeLog() string {
	var log strings.Builder
	services := []string{"orders", "inventory", "billing", "notify", "recommendations-worker-europe-west"}
	for hop := range 500 {
		name, cause, start, took := strconv.Itoa(hop+1), strconv.Itoa(1+(hop-1)/5*5), 10*hop, 45
		switch {
		case hop == 0:
			cause, took = "", 5100
		case hop%5 == 0:
			cause, took = "1", 90
		}
		for step := range 9 {
			level := slog.LevelInfo
			if hop == 498 && step == 8 {
				level = slog.LevelError
			}
			log.WriteString(Line(start+step*5, level, services[hop%5], name, cause, "item checked", slog.Int("item", hop*9+step)))
		}
		log.WriteString(Line(start+took, slog.LevelInfo, services[hop%5], name, cause, "request served", Work("server", "GET /items/{id}", took, 200)))
	}
	return log.String()
}

// Write returns the URL of the page that the program corrid writes with args. Its standard input is log.
func Write(tb testing.TB, corrid, log string, args ...string) string {
	tb.Helper()
	cmd := exec.CommandContext(tb.Context(), corrid, append([]string{"grep", "--html"}, args...)...)
	cmd.Stdin = strings.NewReader(log)
	page, err := cmd.Output()
	if exit := new(exec.ExitError); errors.As(err, &exit) {
		tb.Fatalf("%v: %s", err, exit.Stderr)
	}
	path := filepath.Join(tb.TempDir(), "page.html")
	if err := errors.Join(err, os.WriteFile(path, page, 0o600)); err != nil {
		tb.Fatal(err)
	}
	return "file://" + path
}
