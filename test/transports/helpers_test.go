package transports_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"reflect"
	"testing"
	"time"

	"github.com/oklog/ulid/v2"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	health "google.golang.org/grpc/health/grpc_health_v1"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/logctx"
)

const (
	idHeader    = "Correlation-Id"
	traceID     = "4bf92f3577b34da6a3ce929d0e0e4736"
	parentID    = "00f067aa0ba902b7"
	traceparent = "00-" + traceID + "-" + parentID + "-01"

	patience = time.Minute
)

// Each test server, as it closes, closes the default transport's idle connections.
// That can fail another test's call, whose answer with no body has only just come.
func init() { http.DefaultTransport.(*http.Transport).DisableKeepAlives = true }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}

func isULID(t *testing.T, id string) ulid.ULID {
	t.Helper()
	bits, err := ulid.ParseStrict(id)
	if err != nil {
		t.Errorf("the ID %q is not a ULID: %v", id, err)
	}
	return bits
}

func next[T any](t *testing.T, c <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-c:
	case <-time.After(patience):
		t.Fatal("nothing arrived")
	}
	return value
}

func withID(t *testing.T, id string) context.Context {
	return must(correlation.WithID(t.Context(), id))
}

// logged returns a record logged in ctx.
func logged(t *testing.T, ctx context.Context, args ...any) (record map[string]any) {
	var out bytes.Buffer
	slog.New(logctx.NewHandler(slog.NewJSONHandler(&out, nil))).InfoContext(ctx, "handled", args...)
	check(t, json.Unmarshal(out.Bytes(), &record))
	return record
}

func serveHTTP(t *testing.T, h http.Handler) *httptest.Server {
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	return server
}

// get returns the response's status and header. Handlers may call it.
func get(t *testing.T, ctx context.Context, via http.RoundTripper, url string, header http.Header) (int, http.Header) {
	req := must(http.NewRequestWithContext(ctx, http.MethodGet, url, nil))
	if header != nil {
		req.Header = header
	}
	resp, err := (&http.Client{Transport: via}).Do(req)
	if err != nil {
		t.Error(err)
		return 0, nil
	}
	defer resp.Body.Close()
	_, _ = io.Copy(io.Discard, resp.Body)
	return resp.StatusCode, resp.Header
}

type healthServer struct {
	health.UnimplementedHealthServer
	handle func(ctx context.Context, service string) error
}

func (s healthServer) Check(ctx context.Context, req *health.HealthCheckRequest) (*health.HealthCheckResponse, error) {
	return new(health.HealthCheckResponse), s.handle(ctx, req.GetService())
}

func (s healthServer) Watch(req *health.HealthCheckRequest, stream health.Health_WatchServer) error {
	return s.handle(stream.Context(), req.GetService())
}

// serveGRPC returns a client of a new server, whose every method calls handle.
func serveGRPC(t *testing.T, handle func(context.Context, string) error, serving []grpc.ServerOption, dialing ...grpc.DialOption) health.HealthClient {
	server, listener := grpc.NewServer(serving...), must(net.Listen("tcp", "127.0.0.1:0"))
	health.RegisterHealthServer(server, healthServer{handle: handle})
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	conn := must(grpc.NewClient(listener.Addr().String(), append(dialing, grpc.WithTransportCredentials(insecure.NewCredentials()))...))
	t.Cleanup(func() { _ = conn.Close() })
	return health.NewHealthClient(conn)
}
