// Package flake holds the bit layouts of the integer schemes, for the packages
// that mint them and for the one that inspects them.
package flake

import "time"

// Layout converts to and from snowflake.Layout, which documents the fields.
type Layout struct {
	Epoch         time.Time
	Tick          time.Duration
	TimeBits      int
	WorkerBits    int
	SequenceBits  int
	SequenceFirst bool
}

// The published layouts.
var (
	Twitter   = Layout{Epoch: utc(1288834974657), Tick: time.Millisecond, TimeBits: 41, WorkerBits: 10, SequenceBits: 12}
	Discord   = Layout{Epoch: utc(1420070400000), Tick: time.Millisecond, TimeBits: 42, WorkerBits: 10, SequenceBits: 12}
	Instagram = Layout{Epoch: utc(1314220021721), Tick: time.Millisecond, TimeBits: 41, WorkerBits: 13, SequenceBits: 10}
	Sonyflake = Layout{Epoch: utc(1409529600000), Tick: 10 * time.Millisecond, TimeBits: 39, WorkerBits: 16, SequenceBits: 8, SequenceFirst: true}
	Baidu     = Layout{Epoch: utc(1463673600000), Tick: time.Second, TimeBits: 28, WorkerBits: 22, SequenceBits: 13}
	BaiduLong = Layout{Epoch: utc(1474300800000), Tick: time.Second, TimeBits: 29, WorkerBits: 21, SequenceBits: 13}
)

// A Mist ID is a zero bit, a counter and two random salts.
const (
	MistCounterBits = 47
	MistSaltBits    = 8
)

func utc(unixMilli int64) time.Time { return time.UnixMilli(unixMilli).UTC() }

// Bits is the width of an ID.
func (l *Layout) Bits() int { return l.TimeBits + l.WorkerBits + l.SequenceBits }

// Ticks is the number of ticks that the layout lasts.
func (l *Layout) Ticks() int64 { return 1 << l.TimeBits }

// TickAt returns the tick that t falls in, or -1 for any time before the epoch.
func (l *Layout) TickAt(t time.Time) int64 {
	ms := t.UnixMilli() - l.Epoch.UnixMilli()
	if ms < 0 {
		return -1
	}
	return ms / l.Tick.Milliseconds()
}

// TimeOf returns the start of a tick.
func (l *Layout) TimeOf(tick int64) time.Time {
	return utc(l.Epoch.UnixMilli() + tick*l.Tick.Milliseconds())
}

// Join makes an ID of values that fit their fields.
func (l *Layout) Join(tick, worker, sequence int64) uint64 {
	low := worker<<l.SequenceBits | sequence
	if l.SequenceFirst {
		low = sequence<<l.WorkerBits | worker
	}
	return uint64(tick)<<(l.WorkerBits+l.SequenceBits) | uint64(low)
}

// Split undoes Join. It reports false if id is too wide for the layout.
func (l *Layout) Split(id uint64) (tick, worker, sequence int64, ok bool) {
	lowBits := l.WorkerBits + l.SequenceBits
	low := int64(id & (1<<lowBits - 1))
	worker, sequence = low>>l.SequenceBits, low&(1<<l.SequenceBits-1)
	if l.SequenceFirst {
		sequence, worker = low>>l.WorkerBits, low&(1<<l.WorkerBits-1)
	}
	return int64(id >> lowBits), worker, sequence, id>>l.Bits() == 0
}
