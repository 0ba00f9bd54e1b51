package correlation

import (
	"context"
	"slices"
	"strings"

	"go.opentelemetry.io/otel/baggage"

	"github.com/corrid/corrid/internal/foreign"
	"github.com/corrid/corrid/internal/headers"
	"github.com/corrid/corrid/internal/idtext"
	"github.com/corrid/corrid/internal/logattr"
	"github.com/corrid/corrid/internal/w3c"
)

// Inject writes the ID in ctx to c, replacing any that is there, with the
// trace, hop and baggage that go with it. The ID is set first, for a carrier
// with room for only so many. If ctx has no ID, c is not touched.
func (p *Propagator) Inject(ctx context.Context, c Carrier) {
	if s, values := stateOf(ctx); s.id != "" {
		p.orDefault().inject(values, s, c)
	}
}

func (p *Propagator) inject(ctx context.Context, s *state, c Carrier) {
	p.writeID(c, s.id)
	writeCausation(c, s.lineage.hopID)
	p.writeTrace(c, s, spanContextOf(spanOf(ctx)))
	if p.forwardsB3 {
		writeB3(c, s.lineage.b3)
	}
	if p.debugHeader {
		writeDebug(c, s.debug)
	}
	if p.baggage || p.idInBaggage {
		p.writeBaggage(ctx, c, s.id)
	}
}

func (p *Propagator) writeID(c Carrier, id string) {
	p.writeIDAs(c, p.header, id)
	for _, name := range p.extraHeaders {
		p.writeIDAs(c, name, id)
	}
}

func (p *Propagator) writeIDAs(c Carrier, name, id string) {
	if headers.Same(name, replyHeader) && len(c.Values(name)) > 0 {
		return
	}
	if slices.ContainsFunc(p.uuidHeaders, func(other string) bool { return headers.Same(name, other) }) {
		id = foreign.UUID(id)
	}
	c.Set(name, id)
}

// writeCausation names this hop as the cause. A service without causality
// lets a valid header pass, which keeps the tree whole across a proxy.
func writeCausation(c Carrier, hopID string) {
	if hopID != "" {
		c.Set(causationHeader, hopID)
		return
	}
	// Plain text only: what a message may hold, HTTP and gRPC may refuse to send.
	var copied inbound
	if values := c.Values(causationHeader); len(values) > 0 && idtext.Check(copied.pick(values)) != nil {
		c.Del(causationHeader)
	}
}

// writeBaggage adds the context's members to those that c has of its own.
func (p *Propagator) writeBaggage(ctx context.Context, c Carrier, id string) {
	present := c.Values(w3c.BaggageHeader)
	var bag baggage.Baggage
	if p.baggage {
		bag = baggage.FromContext(ctx)
	}
	if p.idInBaggage {
		bag = bag.DeleteMember(logattr.IDKey)
	}
	list := w3c.AddBaggage(present, bag)
	if p.idInBaggage { // apart, so that if it does not fit it is the one left out
		member, _ := baggage.NewMemberRaw(logattr.IDKey, id) // a valid ID is a valid value
		bag, _ = baggage.New(member)
		list = w3c.AddBaggage([]string{list}, bag)
	}
	// Repeated headers are joined only to add to them, since the caller may have signed them.
	if len(present) < 2 || list != strings.Join(present, ",") {
		replace(c, w3c.BaggageHeader, list)
	}
}

// replace makes value the only value of key, or removes key if value is empty.
func replace(c Carrier, key, value string) {
	if value == "" {
		remove(c, key)
	} else {
		c.Set(key, value)
	}
}

// remove spares a carrier that copies on write the copy, when there is nothing to remove.
func remove(c Carrier, key string) {
	if len(c.Values(key)) > 0 {
		c.Del(key)
	}
}
