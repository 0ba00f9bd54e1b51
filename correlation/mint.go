package correlation

import (
	"context"
	"fmt"
	"time"

	"github.com/corrid/corrid/idgen"
)

// settleID makes s the state of other work than before, under the inbound ID or
// a newly minted one.
func (p *Propagator) settleID(s *state, in *inbound) {
	s.id, s.lineage, s.randomULID = in.id, &noLineage, false
	if in.id != "" {
		return
	}
	id, err := p.generate(s.Context)
	if err != nil {
		in.faults = append(in.faults, Event{Kind: EventFellBack, Source: SourceMinted, Err: err})
		id, _ = idgen.ULID().NewID(s.Context) // never fails
	}
	s.id, s.randomULID, in.source = id, p.mintsULIDs || err != nil, SourceMinted
}

func (p *Propagator) generate(ctx context.Context) (string, error) {
	if !p.generatorBlocks {
		return p.generator.NewID(ctx)
	}
	if err := p.generatorPause.check(); err != nil {
		return "", err
	}
	limited, cancel := context.WithTimeout(ctx, p.generatorTimeout)
	defer cancel()
	start := time.Now()
	id, err := p.generator.NewID(limited)
	switch {
	case err != nil && ctx.Err() != nil: // the caller gave up, which says nothing of the generator
	case err != nil && time.Since(start) >= p.generatorTimeout/2:
		p.generatorPause.extend(p.generatorTimeout, err)
	default:
		p.generatorPause.end()
	}
	if err != nil {
		return "", err
	}
	if err := checkID(id); err != nil {
		return "", fmt.Errorf("correlation: from the generator: %w", err)
	}
	return id, nil
}
