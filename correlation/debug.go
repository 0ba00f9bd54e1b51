package correlation

import "context"

// DebugHeader asks for one request's DEBUG records, with the value 1; see
// [WithDebugHeader]. It is always removed from an untrusted request.
const DebugHeader = "Correlation-Debug"

// WithDebugHeader lets a trusted caller turn on DEBUG records for one request or
// message, by sending [DebugHeader], and sends that header on. Every service on
// the way needs the option.
//
// A server with no trust option heeds the header only from a private or loopback
// address, and a client sends it only to hosts that are plainly inside.
func WithDebugHeader() Option {
	return option(func(p *Propagator) error {
		p.debugHeader = true
		return nil
	})
}

// EnableDebug returns a context whose DEBUG records are logged whatever the
// logger's level. With [WithDebugHeader], so are those of the services it calls.
func EnableDebug(ctx context.Context) context.Context {
	s, _ := derive(ctx)
	s.debug = true
	return s
}

// DebugEnabled reports whether the DEBUG records of ctx are to be logged
// whatever the logger's level. Package logctx and those below it ask this.
func DebugEnabled(ctx context.Context) bool {
	s, _ := stateOf(ctx)
	if b := s.backlog(); s.inLogger && b != nil && b.failed.Load() {
		return true // a held record is on its way to a handler that may check the level again
	}
	return s.debug
}

func (in *inbound) readDebug(c Carrier) {
	values := c.Values(DebugHeader)
	in.debug = len(values) > 0 && in.pickID(values) == "1"
}

func writeDebug(c Carrier, debug bool) {
	if debug {
		c.Set(DebugHeader, "1")
	} else {
		remove(c, DebugHeader)
	}
}
