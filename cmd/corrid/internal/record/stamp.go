package record

import (
	"strings"
	"time"
)

// A stamp is a time as it was logged.
type stamp struct {
	time    time.Time
	assumed Assumption
	// precision is what the last digit counts.
	precision time.Duration
	atStart   bool
}

func (r *Record) stamp() stamp { return stamp{r.Time, r.Assumed, r.Precision, r.AtStart} }

func (r *Record) setStamp(s stamp) {
	r.Time, r.Assumed, r.Precision, r.AtStart = s.time, s.assumed, s.precision, s.atStart
}

// precisionOf returns the precision of seconds with so many decimals.
func precisionOf(decimals int) time.Duration {
	return precisions[max(0, min(decimals, len(precisions)-1))]
}

var precisions = [...]time.Duration{1e9, 1e8, 1e7, 1e6, 1e5, 1e4, 1e3, 100, 10, 1}

// refines reports whether s agrees with coarse as far as that goes, and goes further.
func (s stamp) refines(coarse stamp) bool {
	after := s.time.Sub(coarse.time)
	return !s.time.IsZero() && s.precision < coarse.precision && 0 <= after && after < coarse.precision
}

// better chooses between the times of a record and of its envelope. The outer
// one stands unless the inner says more, since one clock stamped all envelopes.
func better(inner, outer stamp) stamp {
	switch {
	case inner.time.IsZero() && outer.time.IsZero():
		return stamp{assumed: inner.assumed | outer.assumed}
	case inner.time.IsZero():
		return outer
	case outer.time.IsZero(), inner.refines(outer), inner.atStart && inner.assumed == 0:
		return inner
	case outer.assumed&NoYear == 0 || inner.assumed&NoYear != 0:
		return outer
	}
	if dated := outer.inYearOf(inner.time); dated.refines(inner) {
		return dated
	}
	return inner
}

// inYearOf returns s, which has no year, in the one that brings it nearest to t.
func (s stamp) inYearOf(t time.Time) stamp {
	const year = 365 * 24 * time.Hour
	s.time = s.time.AddDate(int(t.Sub(s.time).Round(year)/year), 0, 0)
	s.assumed &^= NoYear | YearBack
	return s
}

// timeWithin returns a time near the start of message that tells more about the
// same moment than outer does. One in brackets need only be close, as when a
// proxy gives the start of a request.
func (c Calendar) timeWithin(message string, outer stamp) stamp {
	const reach, near = 100, 15 * time.Hour // a zone away, at most
	if outer.time.IsZero() || outer.precision < time.Second && outer.assumed&NoYear == 0 || !mayHoldTime(message[:min(len(message), reach+longestTime)]) {
		return stamp{}
	}
	for i := range min(len(message), reach) {
		if !isDigit(message[i]) || i > 0 && !strings.ContainsRune(` ["=(`, rune(message[i-1])) {
			continue
		}
		parts, length := cutTime(message[i:])
		if length == 0 {
			continue
		}
		inner, dated := c.resolve(parts), outer
		if inner.time.IsZero() || inner.assumed&NoYear != 0 {
			continue
		}
		if outer.assumed&NoYear != 0 {
			dated = outer.inYearOf(inner.time)
		}
		apart := inner.time.Sub(dated.time).Abs()
		if apart < time.Second || i > 0 && message[i-1] == '[' && apart < near {
			return inner
		}
	}
	return stamp{}
}
