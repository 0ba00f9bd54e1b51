package correlation

import (
	"context"

	"go.opentelemetry.io/otel/baggage"

	"github.com/corrid/corrid/internal/hop"
	"github.com/corrid/corrid/internal/w3c"
)

// Inject writes the ID in ctx to c, replacing any that is there, with the
// trace, hop and baggage that go with it. If ctx has no ID, c is not touched.
func (p *Propagator) Inject(ctx context.Context, c Carrier) {
	if view := hop.Look(ctx); view.ID() != "" {
		p.orDefaults().inject(view, c)
	}
}

// InjectIfAbsent is [Propagator.Inject] for code that sends other requests'
// messages, such as an outbox relay or a client hook. A message that has a
// valid ID of its own keeps it, and gets nothing from ctx.
func (p *Propagator) InjectIfAbsent(ctx context.Context, c Carrier) {
	view := hop.Look(ctx)
	if view.ID() == "" {
		return
	}
	p = p.orDefaults()
	var own inbound
	if p.readNamedID(&own, c); own.id == "" || own.id == view.ID() {
		p.inject(view, c)
	} else {
		p.writeID(c, own.id)
	}
}

func (p *Propagator) inject(view hop.View, c Carrier) {
	p.writeID(c, view.ID())
	writeCausation(c, view.Found.Hop.Extra().HopID)
	p.writeTrace(c, view)
	if p.baggage || p.idInBaggage {
		p.writeBaggage(c, view)
	}
}

func (p *Propagator) writeID(c Carrier, id string) {
	c.Set(p.header, id)
	for _, name := range p.extraHeaders {
		c.Set(name, id)
	}
}

// writeCausation names this hop as the cause. A service without causality
// lets a valid header pass, which keeps the tree whole across a proxy.
func writeCausation(c Carrier, hopID string) {
	if hopID != "" {
		c.Set(causationHeader, hopID)
		return
	}
	var copied inbound
	if copied.readCausation(c); len(copied.faults) > 0 {
		c.Del(causationHeader)
	}
}

// writeBaggage adds the context's members to those that c has of its own.
func (p *Propagator) writeBaggage(c Carrier, view hop.View) {
	bag, _ := w3c.ParseBaggage(c.Values(w3c.BaggageHeader))
	if p.baggage {
		bag = w3c.MergeBaggage(bag, view.Baggage())
	}
	list := ""
	if p.idInBaggage {
		member, _ := baggage.NewMemberRaw(hop.IDKey, view.ID()) // a valid ID is a valid value
		bag, _ = bag.SetMember(member)
		// If the ID's member does not fit, it is the one to go.
		list, bag = w3c.FormatBaggage(bag), bag.DeleteMember(hop.IDKey)
	}
	if list == "" {
		list = w3c.FormatBaggage(bag)
	}
	replace(c, w3c.BaggageHeader, list)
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
