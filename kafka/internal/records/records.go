// Package records holds what package kafka shares with those below it.
package records

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/internal/foreign"
	"github.com/corrid/corrid/internal/headers"
	"github.com/corrid/corrid/internal/w3c"
)

// An Option chooses a propagator.
type Option interface {
	chosen() *correlation.Propagator
}

// WithPropagator is an [Option].
type WithPropagator struct{ Propagator *correlation.Propagator }

func (o WithPropagator) chosen() *correlation.Propagator { return o.Propagator }

// Propagator returns the one that opts choose, or else the default as it is now.
func Propagator[O Option](opts []O) (p *correlation.Propagator) {
	for _, opt := range opts {
		if Option(opt) != nil {
			p = opt.chosen()
		}
	}
	return cmp.Or(p, correlation.Default())
}

type header = struct {
	Key   string
	Value []byte
}

// A Carrier is a record's headers. It copies the list before its first change,
// since concurrent sends may share it, spare capacity included.
type Carrier[H ~header] struct {
	List   []H
	copied bool
}

// Values implements [correlation.Carrier].
func (c *Carrier[H]) Values(key string) (values []string) {
	for _, h := range c.List {
		if h := header(h); headers.Same(h.Key, key) {
			values = append(values, string(h.Value))
		}
	}
	return values
}

// Set implements [correlation.Carrier].
func (c *Carrier[H]) Set(key, value string) {
	c.Del(key)
	c.List = append(c.List, H(header{key, []byte(value)}))
}

// Del implements [correlation.Carrier]. A record that is changed is on its way out, so it also loses mintedHeader.
func (c *Carrier[H]) Del(key string) {
	if !c.copied {
		const usuallyAdded = 2 // the ID, and a hop or trace
		c.List, c.copied = append(make([]H, 0, len(c.List)+usuallyAdded), c.List...), true
	}
	c.List = slices.DeleteFunc(c.List, func(h H) bool { return headers.Same(header(h).Key, key) || header(h).Key == mintedHeader })
}

// mintedHeader holds the ID that a consumer minted for a record whose identity it does
// not read. In the ID header it would outrank that identity once the record is sent on.
const mintedHeader = "Correlation-Minted-Id"

// FallbackID returns what [Carrier.Remember] kept out of the ID header. See [correlation.Carrier].
func (c *Carrier[H]) FallbackID() string {
	for _, h := range c.List {
		if h := header(h); h.Key == mintedHeader {
			return string(h.Value)
		}
	}
	return ""
}

// Remember adds a consumer's ID to a record that lacks the header idHeader, so that
// the next Extract finds the same. A relay still sends the record as whose it was.
func (c *Carrier[H]) Remember(idHeader, id string) {
	if len(c.List) > 0 {
		ctx, _ := correlation.WithID(context.Background(), id) // it comes from a context, so it is valid
		relayed := &Carrier[H]{List: c.List}
		if commonReader.InjectIfAbsent(ctx, relayed); !slices.Contains(relayed.Values(commonReader.IDHeader()), id) {
			idHeader = mintedHeader
		}
	}
	c.Set(idHeader, id)
}

// BeginPublish begins the hop record for a message whose headers are final. That
// of a relayed message belongs to the message's request, and not to the relay's.
func BeginPublish(ctx context.Context, p *correlation.Propagator, topic string, c correlation.Carrier) correlation.Call {
	id, sent := correlation.FromContext(ctx), c.Values(p.IDHeader())
	if !slices.Contains(sent, id) && !slices.Contains(sent, foreign.UUID(id)) {
		reader := p
		if sent == nil && c.Values(w3c.TraceparentHeader) == nil {
			reader = commonReader
		}
		if relayed, source := reader.Extract(ctx, c); source != correlation.SourceMinted {
			ctx = relayed
		}
	}
	return p.BeginPublish(ctx, topic)
}

// commonReader finds the identity of a message from a stack that the user's propagator was not told of.
var commonReader, _ = correlation.New(correlation.WithCommonHeaders())

// Outcome describes a publish that ended in err. A broker's refusal is an ERROR
// even if the request that sent the message has ended meanwhile.
func Outcome(err error) correlation.Outcome {
	if errors.Is(err, context.Canceled) {
		return correlation.Outcome{Err: err, Canceled: true}
	}
	return correlation.Outcome{Broken: err}
}
