package transports_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connecthttp"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	health "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	"github.com/corrid/corrid/connectmw"
	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/internal/hoptest"
)

// Package connectmw's own tests use connect-go v1.
func TestConnectV2(t *testing.T) {
	// The handler answers each request, and fails at one that names no service.
	handle := func(ctx context.Context, spec connect.Spec, stream connect.ServerStream) error {
		for {
			var request health.HealthCheckRequest
			if err := stream.Receive(&request); errors.Is(err, io.EOF) {
				return nil
			} else if request.GetService() == "" {
				return connect.NewError(connect.CodeDataLoss, "lost "+correlation.FromContext(ctx))
			}
			if err := stream.Send(new(health.HealthCheckResponse)); err != nil || spec.StreamType == connect.StreamTypeUnary {
				return err
			}
		}
	}
	unary := connect.Spec{Procedure: health.Health_Check_FullMethodName}
	bidi := connect.Spec{Procedure: health.Health_Watch_FullMethodName, StreamType: connect.StreamTypeBidi}
	service, mux := connect.NewServer(), http.NewServeMux()
	service.Register(connect.Method{Spec: unary, Handler: handle}, connect.Method{Spec: bidi, Handler: handle})
	connecthttp.Mount(mux, service)

	serverLog, clientLog := hoptest.New(), hoptest.New()
	transport := &http.Transport{Protocols: new(http.Protocols)}
	transport.Protocols.SetUnencryptedHTTP2(true)
	server := httptest.NewUnstartedServer(connectmw.Handler(mux, connectmw.WithPropagator(must(correlation.New(serverLog.Option())))))
	server.Config.Protocols = transport.Protocols
	server.Start()
	defer server.Close()
	httpClient := &http.Client{Transport: connectmw.Transport(transport, connectmw.WithPropagator(must(correlation.New(clientLog.Option()))))}
	expect := func(want ...string) {
		t.Helper()
		serverLog.Expect(t, want...)
		clientLog.Expect(t, want...)
	}

	for _, opts := range [][]connecthttp.Option{nil, {connecthttp.WithGRPC()}, {connecthttp.WithGRPCWeb()}} {
		client, ctx, answer := connect.NewClient(connecthttp.NewTransport(httpClient, server.URL, opts...)), withID(t, "order-1"), new(health.HealthCheckResponse)
		check(t, client.CallUnary(ctx, unary, &health.HealthCheckRequest{Service: "orders"}, answer))
		expect("level", "INFO", "grpc_status", "OK", "operation", unary.Procedure, "correlation_id", "order-1", "stream", "")
		equal(t, "the code", connect.CodeOf(client.CallUnary(ctx, unary, new(health.HealthCheckRequest), answer)), connect.CodeDataLoss)
		expect("level", "ERROR", "grpc_status", "DataLoss", "error", "lost order-1")

		stream := must(client.CallClientStream(ctx, bidi))
		check(t, stream.Send(&health.HealthCheckRequest{Service: "orders"}))
		check(t, stream.Receive(answer))
		if err := errors.Join(stream.Send(new(health.HealthCheckRequest)), stream.CloseSend()); !errors.Is(err, io.EOF) {
			check(t, err) // EOF says that the server has answered already
		}
		equal(t, "the stream's code", connect.CodeOf(stream.Receive(answer)), connect.CodeDataLoss)
		_ = stream.Close()
		expect("level", "ERROR", "grpc_status", "DataLoss", "error", "lost order-1", "stream", "true", "status", "")
	}

	conn := must(grpc.NewClient(server.Listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials())))
	defer conn.Close()
	_, err := health.NewHealthClient(conn).Check(t.Context(), new(health.HealthCheckRequest))
	serverLog.Expect(t, "level", "ERROR", "grpc_status", status.Code(err).String())
}
