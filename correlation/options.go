package correlation

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/corrid/corrid/idgen"
	"github.com/corrid/corrid/internal/logattr"
	"github.com/corrid/corrid/internal/w3c"
)

// An Option is a setting for [New]. A nil Option changes nothing.
type Option interface{ apply(*Propagator) error }

type option func(*Propagator) error

func (f option) apply(p *Propagator) error { return f(p) }

// WithGenerator sets the scheme of minted IDs. The default is [idgen.ULID].
// When g fails, or returns an invalid ID, a ULID is used and observers are told.
func WithGenerator(g idgen.Generator) Option {
	return option(func(p *Propagator) error {
		if f, isFunc := g.(idgen.Func); g == nil || isFunc && f == nil {
			return errors.New("WithGenerator: the generator is nil")
		}
		p.generator = g
		return nil
	})
}

// WithGeneratorTimeout sets how long a request waits for a generator that can
// block (see [idgen.CanBlock]). The default is 50 ms. After a wait that fails,
// requests get ULIDs at once for as long again, and twice as long after each
// further failure, up to 20 times d.
func WithGeneratorTimeout(d time.Duration) Option {
	return option(func(p *Propagator) error {
		if d <= 0 {
			return fmt.Errorf("WithGeneratorTimeout: %v is not positive", d)
		}
		p.generatorTimeout = d
		return nil
	})
}

// WithHeader renames the header that is read, written and answered with. The
// default is Correlation-Id.
func WithHeader(name string) Option {
	return option(func(p *Propagator) error {
		p.header = name
		return checkHeaders("WithHeader", name)
	})
}

// WithAliases adds inbound headers, ranked in order below the ID header and
// above traceparent.
func WithAliases(headers ...string) Option {
	return option(func(p *Propagator) error {
		p.aliases = append(p.aliases, headers...)
		return checkHeaders("WithAliases", headers...)
	})
}

// WithFallbacks adds inbound headers, ranked in order below traceparent. Use
// it for one that a proxy fills in anew on every hop, such as X-Request-Id.
func WithFallbacks(headers ...string) Option {
	return option(func(p *Propagator) error {
		p.fallbacks = append(p.fallbacks, headers...)
		return checkHeaders("WithFallbacks", headers...)
	})
}

// WithExtraHeaders writes the ID under more names on outbound calls and
// messages, for services that know only those.
func WithExtraHeaders(headers ...string) Option {
	return option(func(p *Propagator) error {
		p.extraHeaders = append(p.extraHeaders, headers...)
		return checkHeaders("WithExtraHeaders", headers...)
	})
}

// WithBaggage carries W3C baggage, as OpenTelemetry's baggage in the context,
// and logs the members with the given keys. Baggage that is malformed, or over
// 64 members or 8192 bytes, is dropped whole. By default baggage is left alone.
func WithBaggage(loggedKeys ...string) Option {
	return option(func(p *Propagator) error {
		p.baggage = true
		p.loggedBaggage = append(p.loggedBaggage, loggedKeys...)
		taken := []string{logattr.IDKey, logattr.TraceKey, logattr.HopKey, logattr.CausationKey, logattr.ClientKey, "time", "ts", "level", "msg", "message"}
		for _, key := range loggedKeys {
			if bag, _ := w3c.ParseBaggage([]string{key + "=v"}); bag.Member(key).Value() == "" {
				return fmt.Errorf("WithBaggage: %q is not a baggage key", key)
			}
			if slices.Contains(taken, key) {
				return fmt.Errorf("WithBaggage: %q is a key of every log record, which a caller must not set", key)
			}
		}
		return nil
	})
}

// WithIDInBaggage also carries the ID as the baggage member correlation_id,
// which gets it through services that forward only W3C headers. Inbound, the
// member ranks after the aliases. Other members need [WithBaggage].
func WithIDInBaggage() Option {
	return option(func(p *Propagator) error {
		p.idInBaggage = true
		return nil
	})
}

// WithTraceParticipation makes the service a W3C Trace Context participant
// without a tracer: each outbound call gets a new parent ID, and work that has
// no trace starts one, sampled at sampleRatio (0 to 1). By default traces are
// only forwarded.
func WithTraceParticipation(sampleRatio float64) Option {
	return option(func(p *Propagator) error {
		p.participates, p.sampleRatio = true, sampleRatio
		if sampleRatio >= 0 && sampleRatio <= 1 {
			return nil
		}
		return fmt.Errorf("WithTraceParticipation: the ratio %v is not from 0 to 1", sampleRatio)
	})
}

// WithCausality gives each request, message and job a hop_id, sends it on as
// Causation-Id, and logs the one received as causation_id. From those two,
// corrid grep --tree draws who called whom.
func WithCausality() Option {
	return option(func(p *Propagator) error {
		p.causality = true
		return nil
	})
}

// WithObserver adds a function that is told of each [Event], with the context
// that the work will run in. It is called on the request's goroutine, so it
// must be quick and safe for concurrent use.
func WithObserver(observe func(context.Context, Event)) Option {
	return option(func(p *Propagator) error {
		if observe == nil {
			return errors.New("WithObserver: the function is nil")
		}
		p.observers = append(p.observers, observe)
		return nil
	})
}

// checkHeaders admits the names that are legal and free on every transport.
// gRPC has the narrowest alphabet, and AMQP the shortest length.
func checkHeaders(option string, names ...string) error {
	legal := regexp.MustCompile(`\A[A-Za-z0-9_.-]{1,255}\z`)
	taken := []string{
		w3c.TraceparentHeader, w3c.TracestateHeader, w3c.BaggageHeader, strings.ToLower(causationHeader),
		"authorization", "connection", "content-encoding", "content-length", "content-type", "cookie", "expect", "host",
		"keep-alive", "proxy-authorization", "set-cookie", "te", "trailer", "transfer-encoding", "upgrade", "user-agent",
	}
	var faults []error
	for _, name := range names {
		switch lower := strings.ToLower(name); {
		case !legal.MatchString(name):
			faults = append(faults, fmt.Errorf("%s: %q is not 1 to 255 ASCII letters, digits, dashes, dots and underscores", option, name))
		case slices.Contains(taken, lower), strings.HasPrefix(lower, "grpc-"), strings.HasSuffix(lower, "-bin"):
			faults = append(faults, fmt.Errorf("%s: the header %q has another meaning", option, name))
		}
	}
	return errors.Join(faults...)
}
