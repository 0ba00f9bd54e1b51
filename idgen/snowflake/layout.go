package snowflake

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/corrid/corrid/internal/flake"
)

// A Layout divides an ID into a time, a worker number and a sequence, from the
// high bits down. The widths add up to at most 64; with at most 63, every ID
// fits an int64.
//
// IDs of different layouts can collide, so keep the one that you start with.
// To begin with a full span of time, take a published layout and set its Epoch.
type Layout struct {
	// Epoch is the start of tick zero, on a whole millisecond.
	Epoch time.Time
	// Tick is the unit of time, a whole number of milliseconds.
	Tick time.Duration
	// TimeBits is the width of the count of ticks.
	TimeBits int
	// WorkerBits is the width of the worker number.
	WorkerBits int
	// SequenceBits is the width of the count of a worker's IDs in one tick.
	SequenceBits int
	// SequenceFirst puts the sequence above the worker number.
	SequenceFirst bool
}

// Twitter is the layout of Twitter and of Meituan's Leaf: 4,096 IDs a
// millisecond for each of 1,024 workers, until 2080. Its worker number is
// datacenter*32 + worker.
func Twitter() Layout { return Layout(flake.Twitter) }

// Discord is [Twitter] with a later epoch and all 64 bits, lasting until 2154.
// Its worker number is worker*32 + process.
func Discord() Layout { return Layout(flake.Discord) }

// Instagram has 1,024 IDs a millisecond for each of 8,192 shards, in all 64
// bits, until 2081.
func Instagram() Layout { return Layout(flake.Instagram) }

// Sonyflake has 256 IDs every 10 ms for each of 65,536 machines, until 2188.
func Sonyflake() Layout { return Layout(flake.Sonyflake) }

// Baidu is the default of Baidu's UidGenerator: 8,192 IDs a second for each of
// 4 million workers. It ran out on 2024-11-20, so it can only decode, unless
// you give it a later Epoch.
func Baidu() Layout { return Layout(flake.Baidu) }

// BaiduLong is the layout of Baidu's sample configuration: 8,192 IDs a second
// for each of 2 million workers, until 2033.
func BaiduLong() Layout { return Layout(flake.BaiduLong) }

// End returns the moment at which a valid layout runs out.
func (l Layout) End() time.Time {
	bits := flake.Layout(l)
	return bits.TimeOf(bits.Ticks())
}

// Parts are the fields of an ID.
type Parts struct {
	Time     time.Time // the start of the ID's tick, in UTC
	Worker   int64
	Sequence int64
}

// Decode splits an ID into its fields.
func (l Layout) Decode(id uint64) (Parts, error) {
	if err := l.check(); err != nil {
		return Parts{}, wrap(err)
	}
	bits := flake.Layout(l)
	tick, worker, sequence, ok := bits.Split(id)
	if !ok {
		return Parts{}, fmt.Errorf("snowflake: %d does not fit the layout's %d bits", id, bits.Bits())
	}
	return Parts{Time: bits.TimeOf(tick), Worker: worker, Sequence: sequence}, nil
}

func (l Layout) check() error {
	widths := [...]int{l.TimeBits, l.WorkerBits, l.SequenceBits}
	switch {
	case l.Epoch.IsZero() || l.Epoch.Nanosecond()%1e6 != 0:
		return errors.New("the layout needs an epoch, on a whole millisecond")
	case l.Tick <= 0 || l.Tick%time.Millisecond != 0:
		return fmt.Errorf("the layout's tick must be one or more whole milliseconds, not %v", l.Tick)
	case l.TimeBits < 1 || slices.Min(widths[:]) < 0 || slices.Max(widths[:]) > 62 || (*flake.Layout)(&l).Bits() > 64:
		return fmt.Errorf("the layout's widths %v must each be 0 to 62 bits, with some for time and at most 64 in all", widths)
	case l.Tick.Milliseconds() > math.MaxInt64>>(l.TimeBits+1):
		return errors.New("the layout lasts longer than a time can express; give it fewer bits of time")
	}
	return nil
}
