package transports_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"testing"

	"go.opentelemetry.io/contrib/instrumentation/google.golang.org/grpc/otelgrpc"
	"go.opentelemetry.io/contrib/instrumentation/net/http/otelhttp"
	"go.opentelemetry.io/otel/propagation"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"google.golang.org/grpc"
	health "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/grpcmw"
	"github.com/corrid/corrid/httpmw"
	"github.com/corrid/corrid/otelbridge"
)

// A layout says where OpenTelemetry's instrumentation stands in a service.
type layout string

// otelgrpc offers only stats handlers, which gRPC runs outside a server's
// interceptors and inside a client's, so on gRPC the first two are the same.
const (
	outside layout = "Outside" // of corrid's middleware
	inside  layout = "Inside"
	alone   layout = "Alone" // without corrid's middleware
)

// bridge says which parts of otelbridge are in use.
type bridge struct{ propagator, processor, generator bool }

// A fleet is services that share one tracer provider and one setup.
type fleet struct {
	t          *testing.T
	layout     layout
	p          *correlation.Propagator
	untrusting bool

	spans      *tracetest.SpanRecorder
	metrics    *sdkmetric.ManualReader
	meters     *sdkmetric.MeterProvider
	provider   *sdktrace.TracerProvider
	propagator propagation.TextMapPropagator
}

func newFleet(t *testing.T, l layout, b bridge, root sdktrace.Sampler, opts ...correlation.Option) fleet {
	f := fleet{t: t, layout: l, p: must(correlation.New(opts...)), spans: tracetest.NewSpanRecorder()}
	f.metrics = sdkmetric.NewManualReader()
	f.meters = sdkmetric.NewMeterProvider(sdkmetric.WithReader(f.metrics))
	propagators := []propagation.TextMapPropagator{propagation.TraceContext{}, propagation.Baggage{}}
	settings := []sdktrace.TracerProviderOption{sdktrace.WithSampler(sdktrace.ParentBased(root)), sdktrace.WithSpanProcessor(f.spans)}
	if b.propagator {
		propagators = append(propagators, otelbridge.TextMapPropagator(f.p))
	}
	if b.processor {
		settings = append(settings, sdktrace.WithSpanProcessor(otelbridge.SpanProcessor()))
	}
	if b.generator {
		settings = append(settings, sdktrace.WithIDGenerator(otelbridge.IDGenerator()))
	}
	f.provider, f.propagator = sdktrace.NewTracerProvider(settings...), propagation.NewCompositeTextMapPropagator(propagators...)
	return f
}

// A visit is what a service's handler saw.
type visit struct {
	ctx    context.Context
	header map[string][]string
}

// A service is called by an instrumented client, or by a plain one that sends
// the given header and returns the IDs in the answer.
type service struct {
	call  func(context.Context)
	plain func(http.Header) []string
}

type protocol func(fleet, func(visit)) service

var protocols = map[string]protocol{"HTTP": fleet.http, "Unary": fleet.unary, "Stream": fleet.stream}

func (f fleet) http(handle func(visit)) service {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /orders/{id}", func(_ http.ResponseWriter, r *http.Request) { handle(visit{r.Context(), r.Header}) })
	settings := []otelhttp.Option{otelhttp.WithTracerProvider(f.provider), otelhttp.WithMeterProvider(f.meters), otelhttp.WithPropagators(f.propagator)}
	theirs := otelhttp.NewMiddleware("serve", settings...)
	with := httpmw.WithPropagator(f.p)
	ours := httpmw.Middleware(with, httpmw.WithTrust(func(*http.Request) bool { return !f.untrusting }))

	var handler http.Handler
	var client http.RoundTripper
	switch f.layout {
	case outside:
		handler, client = theirs(ours(mux)), otelhttp.NewTransport(httpmw.Transport(nil, with), settings...)
	case inside:
		handler, client = ours(theirs(mux)), httpmw.Transport(otelhttp.NewTransport(nil, settings...), with)
	case alone:
		handler, client = theirs(mux), otelhttp.NewTransport(nil, settings...)
	}
	// With no body and no flush, the response leaves only after the span has ended.
	url := serveHTTP(f.t, handler).URL + "/orders/7"
	return service{
		call: func(ctx context.Context) { get(f.t, ctx, client, url, nil) },
		plain: func(h http.Header) []string {
			_, answer := get(f.t, f.t.Context(), nil, url, h)
			return answer.Values(idHeader)
		},
	}
}

func (f fleet) unary(handle func(visit)) service {
	return f.grpc(handle, func(ctx context.Context, client health.HealthClient) (trailer metadata.MD, err error) {
		_, err = client.Check(ctx, new(health.HealthCheckRequest), grpc.Trailer(&trailer))
		return trailer, err
	})
}

func (f fleet) stream(handle func(visit)) service {
	return f.grpc(handle, func(ctx context.Context, client health.HealthClient) (metadata.MD, error) {
		stream, err := client.Watch(ctx, new(health.HealthCheckRequest))
		if err != nil {
			return nil, err
		}
		if _, err := stream.Recv(); !errors.Is(err, io.EOF) {
			return nil, err
		}
		return stream.Trailer(), nil
	})
}

func (f fleet) grpc(handle func(visit), invoke func(context.Context, health.HealthClient) (metadata.MD, error)) service {
	settings := []otelgrpc.Option{otelgrpc.WithTracerProvider(f.provider), otelgrpc.WithPropagators(f.propagator)}
	serving := []grpc.ServerOption{grpc.StatsHandler(otelgrpc.NewServerHandler(settings...))}
	dialing := []grpc.DialOption{grpc.WithStatsHandler(otelgrpc.NewClientHandler(settings...))}
	if f.layout != alone {
		with, trust := grpcmw.WithPropagator(f.p), grpcmw.WithTrust(func(context.Context, string) bool { return !f.untrusting })
		serving = append(serving,
			grpc.UnaryInterceptor(grpcmw.UnaryServerInterceptor(with, trust)), grpc.StreamInterceptor(grpcmw.StreamServerInterceptor(with, trust)))
		dialing = append(dialing,
			grpc.WithUnaryInterceptor(grpcmw.UnaryClientInterceptor(with)), grpc.WithStreamInterceptor(grpcmw.StreamClientInterceptor(with)))
	}
	call := func(ctx context.Context, dialing ...grpc.DialOption) []string {
		trailer, err := invoke(ctx, serveGRPC(f.t, func(ctx context.Context, _ string) error {
			md, _ := metadata.FromIncomingContext(ctx)
			handle(visit{ctx, md})
			return nil
		}, serving, dialing...))
		if err != nil {
			f.t.Error(err)
		}
		return trailer.Get(idHeader)
	}
	return service{
		call: func(ctx context.Context) { call(ctx, dialing...) },
		plain: func(h http.Header) []string {
			md := metadata.MD{}
			for name, values := range h {
				md.Set(name, values...)
			}
			return call(metadata.NewOutgoingContext(f.t.Context(), md))
		},
	}
}

// chain sends header to a service of front, which calls one of back. It
// returns what each saw, and the IDs that the caller was answered with.
func chain(over protocol, front, back fleet, header http.Header) (first, second visit, answer []string) {
	visits := make(chan visit, 2)
	last := over(back, func(v visit) { visits <- v })
	answer = over(front, func(v visit) {
		visits <- v
		last.call(v.ctx)
	}).plain(header)
	if len(visits) != 2 {
		front.t.Fatalf("%d of the two services ran", len(visits))
	}
	return <-visits, <-visits, answer
}
