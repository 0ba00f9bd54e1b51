package conformance_test

import (
	"context"
	"testing"

	"github.com/corrid/corrid/correlation"
)

// A transport is one way to get from a sender's context to a receiver's.
type transport struct {
	name string
	// start starts what all cases share, such as a broker.
	start func(*testing.T) opener
	traits
}

// traits are the few points on which transports differ by design.
type traits struct {
	call      bool // of repeated values the first counts, and two traceparents are invalid
	answers   bool // the sender gets the ID back
	automatic bool // a message keeps a valid ID that it has already
	oneValue  bool // a key has one value, so repeated ones arrive joined by commas
	tracer    bool // spans in the receiver's context are left to a tracer
}

func TestConformance(t *testing.T) {
	rpc := traits{call: true, answers: true}
	for _, tr := range []transport{
		{"HTTP1", overHTTP(1, netHTTP), rpc},
		{"HTTP2", overHTTP(2, netHTTP), rpc},
		{"Gin", overHTTP(1, ginEngine), rpc},
		{"Echo", overHTTP(1, echoEngine), rpc},
		{"gRPCUnary", overGRPC(callUnary), rpc},
		{"gRPCStream", overGRPC(callStream), rpc},
		{"FranzHooks", overKafka(franzHooks), traits{automatic: true}},
		{"Franz", overKafka(franzGeneric), traits{}},
		{"KafkaGoWriter", overKafka(kafkaGoWriter), traits{automatic: true}},
		{"Sarama", overKafka(saramaClient), traits{}},
		{"Confluent", overKafka(confluentClient), traits{}},
		{"AMQP", overAMQP, traits{oneValue: true}},
		{"MapCarrier", overMapCarrier, traits{oneValue: true}},
		{"TextMapHeader", overTextMap(headerCarrier), traits{call: true, tracer: true}},
		{"TextMapMap", overTextMap(mapCarrier), traits{call: true, tracer: true, oneValue: true}},
	} {
		t.Run(tr.name, func(t *testing.T) {
			t.Parallel()
			s := suite{tr.traits, tr.start(t)}
			t.Run("RoundTrip", s.roundTrip)
			t.Run("Minting", s.minting)
			t.Run("NoIDWritesNothing", s.noIDWritesNothing)
			t.Run("InboundOrder", s.inboundOrder)
			t.Run("HeaderNames", s.headerNames)
			t.Run("Spelling", s.spelling)
			t.Run("InvalidIDs", s.invalidIDs)
			t.Run("BaseLendsNothing", s.baseLendsNothing)
			t.Run("OwnHeaders", s.ownHeaders)
			t.Run("Retries", s.retries)
			t.Run("Concurrent", s.concurrent)
			t.Run("TraceForwarded", s.traceForwarded)
			t.Run("OutboundTrace", s.outboundTrace)
			t.Run("InvalidTraceparent", s.invalidTraceparent)
			t.Run("Participation", s.participation)
			t.Run("Tracestate", s.tracestate)
			t.Run("BaggageOff", s.baggageOff)
			t.Run("Baggage", s.baggage)
			t.Run("IDInBaggage", s.idInBaggage)
			t.Run("Causality", s.causality)
			t.Run("MalformedValues", s.malformedValues)
		})
	}
}

// An opener joins a sender to a receiver until the test ends. Both use p. The
// receiver passes its base or poll context through base.
type opener func(t *testing.T, p *correlation.Propagator, base decorator) link

type decorator func(context.Context) context.Context

type link struct {
	compose composer
	receive func() arrival // waits for the next one
}

// A composer puts a caller's own headers in the transport's form.
type composer func(own headers) message

// A message may be sent many times, and concurrently.
type message struct {
	// send returns the IDs that the receiver answered with.
	send func(ctx context.Context, body string) ([]string, error)
	// own prints the caller's headers as they are now, spare capacity included.
	own func() string
}

// An arrival is what the receiver's handler saw.
type arrival struct {
	ctx     context.Context
	body    string
	headers headers
}
