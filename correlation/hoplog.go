package correlation

import (
	"errors"
	"log/slog"
	"time"
)

// WithHopLog makes every adapter that uses the propagator write one record to
// logger when a request, an outbound call, or a [Run] ends. A nil logger means
// [slog.Default], as it is when the record is written.
//
// The record has corrid's usual keys, whether or not logger is wrapped by
// package logctx, and hop_kind, operation and duration_ms. It has status,
// grpc_status, response_bytes, stream, peer, error, panic and stack where they
// apply. Its level is ERROR for a failure that is the server's or the job's, and
// otherwise INFO. A logger that fails or panics is ignored.
//
// A call made with no ID is at least a WARN, and has caller, its place in your
// code. Each place logs at most once a minute for each level, with a count of the
// calls that the record stands for.
func WithHopLog(logger *slog.Logger) Option {
	return option(func(p *Propagator) error {
		p.logsHops, p.hopLogger = true, logger
		return nil
	})
}

// WithHopLevel lets level choose each hop record's level. The summary has the
// one that corrid chose. It runs before [WithHopFilter], which sees its result.
// It must be quick and safe for concurrent use.
func WithHopLevel(level func(HopSummary) slog.Level) Option {
	return option(func(p *Propagator) error {
		if level == nil {
			return errors.New("WithHopLevel: the function is nil")
		}
		p.hopLevels = append(p.hopLevels, level)
		return nil
	})
}

// WithHopFilter writes only the hop records that keep accepts. Use it to leave
// out health checks. It must be quick and safe for concurrent use.
func WithHopFilter(keep func(HopSummary) bool) Option {
	return option(func(p *Propagator) error {
		if keep == nil {
			return errors.New("WithHopFilter: the function is nil")
		}
		p.hopFilters = append(p.hopFilters, keep)
		return nil
	})
}

// LogsHops reports whether p needs to know how calls end. If not, an adapter
// need not describe them.
func (p *Propagator) LogsHops() bool {
	p = p.orDefault()
	return p.logsHops || p.holdsDebug || p.slowThreshold > 0
}

// HopKind says what kind of work a hop record is about.
type HopKind string

// The values of hop_kind.
const (
	HopServer   HopKind = "server"   // a request that was served
	HopClient   HopKind = "client"   // an outbound call
	HopProducer HopKind = "producer" // a message that was published
	HopConsumer HopKind = "consumer" // a message that was handled
	HopJob      HopKind = "job"      // any other [Run]
)

// HopSummary is what [WithHopLevel] and [WithHopFilter] are told of a record.
type HopSummary struct {
	Kind       HopKind
	Operation  string
	Level      slog.Level
	Duration   time.Duration
	ID         string // the correlation ID
	Status     int    // 0 if the record has none
	GRPCStatus string
	Peer       string
}
