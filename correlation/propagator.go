package correlation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/corrid/corrid/idgen"
	"github.com/corrid/corrid/internal/headers"
	"github.com/corrid/corrid/internal/w3c"
)

const (
	defaultHeader   = "Correlation-Id"
	causationHeader = "Causation-Id"

	defaultGeneratorTimeout = 50 * time.Millisecond
)

// A Propagator holds the settings that all transports share. They never change
// after [New], and it is safe for concurrent use. A nil or zero Propagator stands
// for the [Default] one.
type Propagator struct {
	header       string
	aliases      []string
	fallbacks    []string
	extraHeaders []string
	uuidHeaders  []string // written as a UUID
	names        []string // see HeaderNames
	decoders     []decoder

	commonHeaders bool
	forwardsB3    bool

	generator        idgen.Generator
	generatorTimeout time.Duration
	generatorBlocks  bool
	mintsULIDs       bool
	generatorPause   *pause

	baggage       bool
	loggedBaggage []string
	idInBaggage   bool
	participates  bool
	sampleRatio   float64
	causality     bool
	debugHeader   bool

	logsHops     bool
	hopLogger    *slog.Logger // nil: the default one
	hopLevels    []func(HopSummary) slog.Level
	hopFilters   []func(HopSummary) bool
	unidentified *callSites

	holdsDebug    bool
	slowThreshold time.Duration // 0: none

	observers []func(context.Context, Event)
}

var (
	builtIn, _ = New()
	chosen     atomic.Pointer[Propagator]
)

// SetDefault makes p the propagator of every adapter and function that is given
// none, even one that was made earlier. Nil restores the built-in settings. It is
// safe to call while requests run: each keeps the one that it began with.
func SetDefault(p *Propagator) {
	if p != nil && p.header == "" {
		p = nil
	}
	chosen.Store(p)
}

// Default returns the propagator given to [SetDefault], or else one with the
// built-in settings.
func Default() *Propagator { return cmp.Or(chosen.Load(), builtIn) }

// New returns a Propagator, or an error that names every wrong setting.
func New(opts ...Option) (*Propagator, error) {
	p := &Propagator{header: defaultHeader, generator: idgen.ULID(), generatorTimeout: defaultGeneratorTimeout}
	var faults []error
	for _, opt := range opts {
		if opt != nil {
			faults = append(faults, opt.apply(p))
		}
	}
	if err := errors.Join(faults...); err != nil {
		return nil, fmt.Errorf("correlation: %w", err)
	}
	p.generatorBlocks = idgen.CanBlock(p.generator)
	p.generatorPause, p.unidentified = new(pause), &callSites{sites: map[callSite]*siteCount{}}
	p.mintsULIDs = p.generator == idgen.ULID()

	p.aliases = distinct(p.aliases, p.header)
	p.fallbacks = distinct(p.fallbacks, slices.Concat(p.aliases, []string{p.header})...)
	p.extraHeaders = distinct(p.extraHeaders, p.header)

	p.names = []string{p.header, w3c.TraceparentHeader, w3c.TracestateHeader, w3c.BaggageHeader, causationHeader}
	if p.debugHeader {
		p.names = append(p.names, DebugHeader)
	}
	var b3 []string
	if p.forwardsB3 || p.commonHeaders { // all of them, so that no part of a trace crosses a boundary
		b3 = append(b3Headers[:], requestIDHeader)
	}
	for _, name := range slices.Concat(p.aliases, p.fallbacks, p.extraHeaders, b3) {
		if !slices.Contains(p.names, name) {
			p.names = append(p.names, name)
		}
	}
	return p, nil
}

// distinct returns names without repeats or any of taken, so that no header is
// read, reported or written twice.
func distinct(names []string, taken ...string) []string {
	n := len(taken)
	for _, name := range names {
		if !slices.ContainsFunc(taken, func(other string) bool { return headers.Same(name, other) }) {
			taken = append(taken, name)
		}
	}
	return taken[n:]
}

func (p *Propagator) orDefault() *Propagator {
	if p == nil || p.header == "" {
		return Default()
	}
	return p
}

// IDHeader returns the name of the header that carries the ID.
func (p *Propagator) IDHeader() string { return p.orDefault().header }

// HeaderNames returns the name of every header that p may read or write: those
// for the ID, Causation-Id, traceparent, tracestate and baggage, and those
// that its options add.
func (p *Propagator) HeaderNames() []string { return slices.Clone(p.orDefault().names) }
