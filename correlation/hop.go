package correlation

import (
	"hash/maphash"
	"sync/atomic"

	"github.com/corrid/corrid/internal/w3c"
)

// A hop is one service's handling of one request, message or job. It is the one
// thing in a context that changes.
type hop struct {
	record *record // nil unless the hop will end and has to be watched

	// These let a second middleware know the same request again. They are set
	// before a context holds the hop.
	p           *Propagator
	middleware  any    // the one that began the hop
	brought     uint32 // the fingerprint of the ID in the request's headers
	request     uint32 // the fingerprint of its method and target
	untrusted   bool
	provisional bool

	role   role
	marks  atomic.Uint32
	joined atomic.Pointer[joiner]   // the last inner middleware
	trace  atomic.Pointer[ownTrace] // nil until needed
}

// A hop's marks say what has become of it. None is ever removed.
const (
	ended     uint32 = 1 << iota
	streaming        // see Call.MarkStream
	taken            // a Run or a middleware has taken up this waiting hop
)

// mark adds a mark, and reports whether it is new.
func (h *hop) mark(mark uint32) bool { return h.marks.Or(mark)&mark == 0 }
func (h *hop) is(mark uint32) bool   { return h.marks.Load()&mark != 0 }

// A role says how a hop began.
type role uint8

const (
	served  role = iota // by BeginCall
	run                 // by Run
	message             // by Extract or a tracer, and waiting for a Run
	job                 // by Start or WithID, and waiting for a Run
)

// ownTrace is what is known of a trace that starts in this process. Hops that go
// on with the same work share it.
type ownTrace struct {
	idClaimed atomic.Bool // see ClaimTraceID
	started   atomic.Pointer[w3c.Traceparent]
}

func (h *hop) ownTrace() *ownTrace {
	if h.trace.Load() == nil {
		h.trace.CompareAndSwap(nil, new(ownTrace))
	}
	return h.trace.Load()
}

// continues makes h go on with the work of an earlier hop, under the same trace.
func (h *hop) continues(earlier *hop) { h.trace.Store(earlier.ownTrace()) }

type joiner struct {
	middleware any
	earlier    *joiner
}

// join reports whether middleware is meeting the hop's request for the first
// time. If it has met it already, this is another request that looks the same.
func (h *hop) join(middleware any) bool {
	for middleware != nil {
		last := h.joined.Load()
		for j := (&joiner{h.middleware, last}); j != nil; j = j.earlier {
			if j.middleware == middleware {
				return false
			}
		}
		if h.joined.CompareAndSwap(last, &joiner{middleware, last}) {
			break
		}
	}
	return true
}

var seed = maphash.MakeSeed()

// fingerprint stands for a text that must not be kept, since it may be long,
// secret, or part of a buffer that is used again. It is 0 for "".
func fingerprint(text string) uint32 {
	if text == "" {
		return 0
	}
	return uint32(maphash.String(seed, text)) | 1
}

// requestPrint is the fingerprint of a request line.
func requestPrint(method, target string) uint32 {
	sum := fingerprint(target)
	for i := range len(method) {
		sum = 31*sum + uint32(method[i])
	}
	return sum
}

// newHopID returns 48 random bits in hex: a hop need only differ from the
// others under the same correlation ID.
func newHopID() string { return w3c.NewSpanID().String()[:12] }
