package unpack

import (
	"io"
	"sync"
)

const (
	aheadBuffers    = 4
	aheadBufferSize = 256 << 10
)

// readAhead reads r in a goroutine of its own, so that decompressing a stream
// and searching it each have a processor. Stopping it ends that goroutine, once the
// read that it is in returns.
func readAhead(r io.Reader) *ahead {
	a := &ahead{filled: make(chan filled, aheadBuffers), free: make(chan *aheadBuffer, aheadBuffers)}
	for range aheadBuffers {
		a.free <- nil // made when it is first needed, as most streams are short
	}
	go func() {
		for buffer := range a.free {
			if buffer == nil {
				buffer, _ = aheadPool.Get().(*aheadBuffer)
			}
			f := filled{buffer: buffer}
			n := 0
			for n < len(buffer) && f.err == nil {
				var more int
				more, f.err = r.Read(buffer[n:])
				n += more
			}
			f.rest = buffer[:n]
			if a.filled <- f; f.err != nil {
				return
			}
		}
	}()
	return a
}

type aheadBuffer [aheadBufferSize]byte

var aheadPool = sync.Pool{New: func() any { return new(aheadBuffer) }}

// filled is a buffer with what is still to read in it, and the error after that.
type filled struct {
	buffer *aheadBuffer
	rest   []byte
	err    error
}

type ahead struct {
	filled  chan filled
	free    chan *aheadBuffer
	current filled
}

func (a *ahead) Read(p []byte) (int, error) {
	for len(a.current.rest) == 0 {
		if a.current.err != nil {
			return 0, a.current.err
		}
		if a.current.buffer != nil {
			a.free <- a.current.buffer
		}
		a.current = <-a.filled
	}
	n := copy(p, a.current.rest)
	a.current.rest = a.current.rest[n:]
	return n, nil
}

func (a *ahead) stop() {
	close(a.free)
	if a.current.buffer != nil {
		aheadPool.Put(a.current.buffer)
	}
}
