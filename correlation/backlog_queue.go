package correlation

import (
	"sync"
	"sync/atomic"

	"github.com/corrid/corrid/internal/logattr"
)

const maxHeldInProcess = 32 << 20

// A queue is the records that a [Backlog] has now. Most are never written, so
// queues are used again.
type queue struct {
	records []sizedRecord
	size    int
	trimmed bool // records is only the end of its array

	// These are under queues.mu.
	owner        *Backlog
	older, newer *queue
}

type sizedRecord struct {
	HeldRecord
	size int
}

var spareQueues = sync.Pool{New: func() any { return new(queue) }}

// queues bounds what the process holds. Its lock comes after a Backlog's.
var queues struct {
	size atomic.Int64 // includes records that wait for a slow logger
	mu   sync.Mutex
	ring queue // stands between the newest queue and the oldest, and has no owner
}

func init() { queues.ring.older, queues.ring.newer = &queues.ring, &queues.ring }

// shrinkBacklogs drops the oldest records until the process is within its bound.
func shrinkBacklogs() {
	for queues.size.Load() > maxHeldInProcess {
		queues.mu.Lock()
		b := queues.ring.newer.owner
		queues.mu.Unlock()
		if b == nil {
			return
		}
		b.mu.Lock()
		b.dropOldest()
		b.mu.Unlock()
	}
}

// empty gives each record of a queue that was taken to last, in order.
func (q *queue) empty(last func(HeldRecord)) {
	if q == nil {
		return
	}
	defer queues.size.Add(-int64(q.size))
	for _, r := range q.records {
		last(r.HeldRecord)
	}
	if !q.trimmed && cap(q.records) <= 32 { // a large one would take the room of many
		clear(q.records)
		*q = queue{records: q.records[:0]}
		spareQueues.Put(q)
	}
}

// The methods below need b.mu.

func (b *Backlog) add(record HeldRecord, size int) {
	for b.queue != nil && b.queue.size+size > logattr.MaxHeld {
		b.dropOldest()
	}
	q := b.queue
	if q == nil {
		q = spareQueues.Get().(*queue)
		b.queue = q
		queues.mu.Lock()
		q.owner, q.older, q.newer = b, queues.ring.older, &queues.ring
		q.older.newer, q.newer.older = q, q
		queues.mu.Unlock()
	}
	q.records, q.size = append(q.records, sizedRecord{record, size}), q.size+size
	queues.size.Add(int64(size))
}

func (b *Backlog) dropOldest() {
	q := b.queue
	if q == nil {
		return
	}
	if b.dropped++; len(q.records) == 1 {
		b.take().empty(HeldRecord.Discard)
		return
	}
	oldest := q.records[0]
	oldest.Discard()
	q.records[0] = sizedRecord{}
	q.records, q.size, q.trimmed = q.records[1:], q.size-oldest.size, true
	queues.size.Add(-int64(oldest.size))
}

// take removes b's queue, which may be nil. Its records count until it is emptied.
func (b *Backlog) take() *queue {
	q := b.queue
	if q != nil {
		b.queue = nil
		queues.mu.Lock()
		q.older.newer, q.newer.older = q.newer, q.older
		queues.mu.Unlock()
	}
	return q
}
