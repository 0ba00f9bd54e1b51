package view

import (
	"fmt"
	"io"
	"strconv"

	"github.com/corrid/corrid/cmd/corrid/internal/request"
)

// How many of a service's calls and messages with no ID are shown to people.
const (
	shownCalls    = 10
	shownMessages = 3
)

// Share writes the percentage of records that have an ID. It rounds down, so that
// 100% means all.
func Share(c request.Counts) string {
	return strconv.FormatFloat(float64(1000*int64(c.WithID)/int64(max(1, c.Records)))/10, 'f', -1, 64) + "%"
}

// Audit shows a table of services, and then where each loses the ID. It marks
// those in which less than least percent of the records have one.
func Audit(w io.Writer, style Style, fleet *request.Fleet, least float64) error {
	p := newPrinter(w, Options{Style: style})
	p.writeTable([]column{
		{title: "SERVICE", least: 12}, {title: "RECORDS", right: true}, {title: "WITH ID", right: true},
		{title: "CALLS WITH NO ID", right: true}, {below: true},
	}, func(yield func(spans) bool) {
		for _, s := range fleet.Services {
			share, calls, verdict := span{Share(s.Counts), plain}, span{strconv.Itoa(total(s.Calls)), faint}, span{}
			if s.Below(least) {
				share.colour, verdict = boldRed, span{fmt.Sprintf("✗ below %v%%", least), boldRed}
			}
			if len(s.Calls) > 0 {
				calls.colour = yellow
			}
			if !yield(spans{{Safe(s.Name), bold}, {strconv.Itoa(s.Records), plain}, share, calls, verdict}) {
				return
			}
		}
	})
	for _, s := range fleet.Services {
		p.writeFindings(s)
		p.writeCounts(s.Name, "calls made with no ID, by caller", s.Calls, shownCalls)
		p.writeCounts(s.Name, "commonest messages with no ID", s.Messages, shownMessages)
	}
	return p.out.Flush()
}

// writeFindings says what is wrong with the IDs that a service does log.
func (p *printer) writeFindings(s *request.Service) {
	var findings []string
	for _, b := range s.Breaks {
		example := b.Example
		if b.Inside != "" {
			example += " inside " + b.Inside
		}
		findings = append(findings, fmt.Sprintf("broken chain: it minted its own ID in %s from %s, such as %s", Plural(b.Requests, "request"), b.Caller, example))
	}
	if s.TraceOnly > 0 {
		findings = append(findings, Plural(s.TraceOnly, "record")+" with only a trace ID")
	}
	if s.Placeholders > 0 {
		findings = append(findings, fmt.Sprintf("%s with a placeholder such as %q for an ID, from at least %s",
			Plural(s.Placeholders, "record"), s.Placeholder, Plural(max(1, s.PlaceholderRequests), "request")))
	}
	for _, text := range findings {
		p.write("\n")
		p.writeLines(p.wrap(nil, spans{blank(2)}, spans{{Safe(s.Name), bold}, {": " + Safe(text), yellow}}))
	}
}

func total(counts []request.Count) (times int) {
	for _, c := range counts {
		times += c.Times
	}
	return times
}

func (p *printer) writeCounts(subject, title string, counts []request.Count, most int) {
	if len(counts) == 0 {
		return
	}
	p.write("\n")
	p.writeLines(p.wrap(nil, nil, spans{{Safe(subject), bold}, {": " + title, plain}}))
	const indent = 9
	line := func(times int, text span) {
		p.writeLines(p.wrap(spans{{fmt.Sprintf("%*d  ", indent-2, times), text.colour}}, spans{blank(indent)}, spans{text}))
	}
	for _, c := range counts[:min(most, len(counts))] {
		if c.Service != "" {
			c.Text = c.Service + ": " + c.Text
		}
		line(c.Times, span{Safe(c.Text), plain})
	}
	if len(counts) > most {
		line(total(counts[most:]), span{"(others)", faint})
	}
}

// AuditJSON shows one object for each service.
func AuditJSON(w io.Writer, fleet *request.Fleet) error {
	out := newJSONWriter(w)
	for _, s := range fleet.Services {
		out.begin()
		out.text("service", s.Name)
		out.number("records", s.Records)
		out.number("with_id", s.WithID)
		out.literal("unidentified_calls", "[")
		for _, call := range s.Calls {
			out.begin()
			out.text("caller", call.Text)
			out.number("count", call.Times)
			out.close('}')
		}
		out.close(']')
		out.number("trace_only", s.TraceOnly)
		out.number("placeholders", s.Placeholders)
		out.number("placeholder_requests", s.PlaceholderRequests)
		out.literal("broken_chains", "[")
		for _, b := range s.Breaks {
			out.begin()
			out.text("caller", b.Caller)
			out.number("count", b.Requests)
			out.text("example", b.Example)
			out.text("inside", b.Inside)
			out.close('}')
		}
		out.close(']')
		if out.end() != nil {
			break
		}
	}
	return out.Flush()
}
