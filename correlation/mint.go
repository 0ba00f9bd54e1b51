package correlation

import (
	"context"
	"fmt"

	"github.com/corrid/corrid/idgen"
	"github.com/corrid/corrid/internal/hop"
	"github.com/corrid/corrid/internal/idtext"
	"github.com/corrid/corrid/internal/w3c"
)

// settleID gives h the inbound ID, or mints one if there is none.
func (p *Propagator) settleID(ctx context.Context, h *hop.Hop, in *inbound) {
	if in.id != "" {
		h.ID = in.id
		return
	}
	id, err := p.generate(ctx)
	if err != nil {
		in.faults = append(in.faults, Event{Kind: EventFellBack, Source: SourceMinted, Err: err})
		id, _ = idgen.ULID().NewID(ctx) // never fails
	}
	in.source = SourceMinted
	h.ID, h.Minted, h.RandomULID = id, true, p.mintsULIDs || err != nil
}

func (p *Propagator) generate(ctx context.Context) (string, error) {
	if !p.generatorBlocks {
		return p.generator.NewID(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, p.generatorTimeout)
	defer cancel()
	id, err := p.generator.NewID(ctx)
	if err != nil {
		return "", err
	}
	if err := idtext.Check(id); err != nil {
		return "", fmt.Errorf("correlation: from the generator: %w", err)
	}
	return id, nil
}

// newHopID returns 48 random bits in hex: a hop need only differ from the
// others under the same correlation ID.
func newHopID() string { return w3c.NewSpanID().String()[:12] }
