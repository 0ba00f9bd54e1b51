package search

import (
	"bytes"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
	"github.com/corrid/corrid/cmd/corrid/internal/record/assemble"
	"github.com/corrid/corrid/cmd/corrid/internal/source"
)

const (
	// writeDelay is how far a file's modification time may be from its last
	// record's. It is less than any zone is from UTC.
	writeDelay = 15 * time.Minute
	// furthestZone is how far from UTC a zone can be.
	furthestZone = 14 * time.Hour
	// endLen is how much of each end of a text is read to find its last record.
	endLen = 16 << 10
)

// allowForZone widens a period for a database, which takes times with no zone for UTC.
func allowForZone(want source.Want, zone *time.Location) source.Want {
	offset := func(t time.Time) time.Duration {
		if zone == nil || t.IsZero() {
			return 0
		}
		_, seconds := t.In(zone).Zone()
		return time.Duration(seconds) * time.Second
	}
	want.Since, want.Until = want.Since.Add(min(0, offset(want.Since))), want.Until.Add(max(0, offset(want.Until)))
	return want
}

// widened moves outwards those ends that the period has.
func widened(want source.Want, by time.Duration) source.Want {
	if !want.Since.IsZero() {
		want.Since = want.Since.Add(-by)
	}
	if !want.Until.IsZero() {
		want.Until = want.Until.Add(by)
	}
	return want
}

// MayHideByZone reports whether logs is a database that may have left records out
// of a period only because it takes their times, which name no zone, for UTC. It
// goes by the first [maxCandidates] documents near the period, which come from all shards.
func MayHideByZone(ctx context.Context, logs source.Source, since, until time.Time, format record.Options) bool {
	if _, narrows := logs.(source.Database); !narrows || since.IsZero() && until.IsZero() {
		return false
	}
	sampling, enough := context.WithCancel(ctx)
	defer enough()
	sample := &zoneSample{enough: enough}
	_, report, _ := Each(sampling, logs, widened(source.Want{Since: since, Until: until}, furthestZone), format, func() *zoneSample { return sample })
	return sample.noZone.Load() || len(report.Problems) > 0 || ctx.Err() != nil
}

type zoneSample struct {
	seen   atomic.Int64
	noZone atomic.Bool
	enough func()
}

func (z *zoneSample) Consume(r *record.Record) {
	if r.Assumed&record.NoZone != 0 {
		z.noZone.Store(true)
	}
	if z.seen.Add(1) >= maxCandidates || z.noZone.Load() {
		z.enough()
	}
}

// zones remembers, by name, which streams of packed files are in this machine's zone.
type zones struct{ local sync.Map }

// formatOf returns how to read a stream. Its times with no zone are in this
// machine's if that puts its last record at its modification time. That is
// found out only once such a time is met, since a packed file must be read again.
func (z *zones) formatOf(stream *source.Stream, format record.Options) record.Options {
	if _, offset := stream.Written.In(time.Local).Zone(); format.Zone != nil || offset == 0 || stream.Written.IsZero() {
		return format
	}
	plain := format
	format.IsLocal = sync.OnceValue(func() bool {
		if stream.Reread == nil {
			return stream.Size != source.Unknown && !stream.InOrder() && fitsLocalZone(stream, plain)
		}
		if _, known := z.local.Load(stream.Name); !known {
			stream.Reread(func(member *source.Stream) error {
				z.local.Store(member.Name, fitsLocalZone(member, plain))
				return nil
			})
		}
		local, _ := z.local.Load(stream.Name)
		return local == true
	})
	return format
}

func fitsLocalZone(stream *source.Stream, format record.Options) bool {
	text := bothEnds(stream)
	format.Zone = time.Local
	var last time.Time
	ends := &source.Stream{Name: stream.Name, Written: stream.Written, Text: bytes.NewReader(text), Size: int64(len(text))}
	assemble.New(ends, format).Each(ends.Size, func(r *record.Record) {
		if r.Assumed&record.NoZone != 0 {
			last = r.Time
		}
	})
	return last.Sub(stream.Written).Abs() <= writeDelay
}

// bothEnds returns the first lines of a text, which may have a table's header,
// and the last, which may be a long stack trace.
func bothEnds(stream *source.Stream) []byte {
	read := func(offset, length int64) []byte {
		text := make([]byte, min(length, stream.Size-offset))
		n, _ := stream.Text.ReadAt(text, offset) // the search meets the same error and reports it
		return text[:n]
	}
	head, size := read(0, endLen), stream.Size
	if size == source.Unknown {
		for size = 0; ; stream.Passed(size) {
			n := int64(len(read(size, endLen)))
			if size += n; n < endLen {
				break
			}
		}
	}
	from := max(int64(len(head)), size-4*endLen)
	tail := read(from, size-from)
	if from > int64(len(head)) {
		head, tail = head[:bytes.LastIndexByte(head, '\n')+1], tail[bytes.IndexByte(tail, '\n')+1:]
	}
	return append(head, tail...)
}
