package search

import (
	"fmt"

	"github.com/corrid/corrid/cmd/corrid/internal/search/scan"
	"github.com/corrid/corrid/cmd/corrid/internal/source"
)

// skipGap moves the scanner over the gap that it has come to, if it has. It
// returns how far to scan from there, or -1 if the rest need not even be unpacked.
func (s *selector) skipGap(scanner *scan.Scanner) (limit int64) {
	for len(s.stream.Gaps) > 0 {
		gap := s.stream.Gaps[0]
		if scanner.Offset() < gap.From {
			return gap.From
		}
		if s.stream.InOrder() && s.owed > 0 && scanner.Offset() < gap.To { // context comes only with the scan
			return gap.To
		}
		s.report.Skipped += gap.To - scanner.Offset()
		scanner.Skip(gap.To, gap.Line, gap.LineStart)
		if s.stream.Gaps = s.stream.Gaps[1:]; s.stream.InOrder() {
			return -1
		}
	}
	return s.stream.Size
}

// skipGap is the same for spans.
func (s *spans) skipGap() (limit int64) {
	for ; len(s.stream.Gaps) > 0 && !s.stream.InOrder(); s.stream.Gaps = s.stream.Gaps[1:] {
		gap := s.stream.Gaps[0]
		if s.next.Offset < gap.From {
			return gap.From
		}
		s.skipped += gap.To - gap.From
		s.next.Offset, s.next.Line = gap.To, gap.Line
	}
	return s.stream.Size
}

// skippedNote says how much an index spared.
func (r *Report) skippedNote() string {
	return fmt.Sprintf("the index skipped %s (%d%%)", source.ByteSize(r.Skipped), 100*r.Skipped/max(r.Bytes, r.Skipped))
}
