package grpcmw_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	pb "google.golang.org/grpc/interop/grpc_testing"
	"google.golang.org/grpc/status"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/grpcmw"
	"github.com/corrid/corrid/httpmw"
	"github.com/corrid/corrid/internal/hoptest"
)

func loggingTo(t *testing.T, log hoptest.Log) grpcmw.SharedOption {
	p, err := correlation.New(log.Option())
	if err != nil {
		t.Fatal(err)
	}
	return grpcmw.WithPropagator(p)
}

// connectLogged is connect with hop records on both sides.
func connectLogged(t *testing.T, handle func(func() context.Context) error) (conn *grpc.ClientConn, server, client hoptest.Log) {
	server, client = hoptest.New(), hoptest.New()
	conn = dial(t, "passthrough:///"+serve(t, service{handle: handle}, loggingTo(t, server)), grpcmw.DialOptions(loggingTo(t, client))...)
	return conn, server, client
}

func TestEachSideWritesOneRecord(t *testing.T) {
	eachKind(t, func(t *testing.T, call call) {
		for _, tc := range []struct {
			err         error
			code, level string
		}{
			{status.Error(codes.NotFound, "gone"), "NotFound", "INFO"},
			{status.Error(codes.Internal, "gone"), "Internal", "ERROR"},
			{errors.New("gone"), "Unknown", "ERROR"},
		} {
			conn, server, client := connectLogged(t, func(func() context.Context) error { return tc.err })
			call(withIDA(t), conn)
			served := server.Expect(t, "hop_kind", "server", "grpc_status", tc.code, "level", tc.level, "correlation_id", "A")
			made := client.Expect(t, "hop_kind", "client", "grpc_status", tc.code, "level", tc.level, "correlation_id", "A",
				"operation", served["operation"], "peer", strings.TrimPrefix(conn.Target(), "passthrough:///"))
			if !strings.HasPrefix(served["operation"], "/grpc.testing.") || !strings.HasSuffix(served["error"], "gone") || !strings.HasSuffix(made["error"], "gone") {
				t.Errorf("logged %v and %v", served, made)
			}
			server.ExpectNone(t)
			client.ExpectNone(t)
		}
	})
}

func TestACallWithNoIDNamesItsCaller(t *testing.T) {
	conn, server, client := connectLogged(t, func(func() context.Context) error { return nil })
	_, _ = pb.NewTestServiceClient(conn).EmptyCall(t.Context(), &pb.Empty{})
	server.Expect(t, "grpc_status", "OK", "level", "INFO", "error", "")
	if got := client.Expect(t, "level", "WARN", "grpc_status", "OK")["caller"]; !strings.Contains(got, "record_test.go:") {
		t.Errorf("the caller of a unary call is %q", got)
	}
	callStream(t.Context(), conn, pb.TestService_FullDuplexCall_FullMethodName)
	if got := client.Expect(t, "level", "WARN", "grpc_status", "OK")["caller"]; !strings.Contains(got, "helpers_test.go:") {
		t.Errorf("the caller of a stream is %q", got)
	}
}

func TestAPanicIsRecordedAndGoesOn(t *testing.T) {
	log := hoptest.New()
	defer func() {
		if value := recover(); value != "oops" || log.Expect(t, "level", "ERROR", "panic", "oops", "operation", "/a/B")["stack"] == "" {
			t.Errorf("recovered %v, or there is no stack", value)
		}
	}()
	_, _ = grpcmw.UnaryServerInterceptor(loggingTo(t, log))(t.Context(), nil, &grpc.UnaryServerInfo{FullMethod: "/a/B"},
		func(context.Context, any) (any, error) { panic("oops") })
}

func TestOptionsMadeEarlierFollowTheDefault(t *testing.T) {
	conn := connect(t, service{sends: true, handle: func(func() context.Context) error { return nil }})
	log := hoptest.New()
	p, err := correlation.New(log.Option(), correlation.WithHeader("X-Order"))
	if err != nil {
		t.Fatal(err)
	}
	correlation.SetDefault(p)
	defer correlation.SetDefault(nil)
	eachKind(t, func(t *testing.T, call call) {
		if got := call(withIDA(t), conn); strings.Join(got.header["x-order"], ",") != "A" || got.header[key] != nil {
			t.Errorf("the header is %v", got.header)
		}
		if first, second := log.Expect(t, "correlation_id", "A"), log.Expect(t, "correlation_id", "A"); first["hop_kind"] == second["hop_kind"] {
			t.Errorf("logged %v and %v", first, second)
		}
	})
}

func TestUnderHTTPMiddlewareThereIsOneRecord(t *testing.T) {
	log := hoptest.New()
	p, err := correlation.New(log.Option())
	if err != nil {
		t.Fatal(err)
	}
	server := grpc.NewServer(grpcmw.ServerOptions(grpcmw.WithPropagator(p))...)
	pb.RegisterTestServiceServer(server, service{sends: true, handle: func(func() context.Context) error { return errors.New("gone") }})
	front := httptest.NewUnstartedServer(httpmw.Handler(server, httpmw.WithPropagator(p)))
	front.Config.Protocols = new(http.Protocols)
	front.Config.Protocols.SetUnencryptedHTTP2(true)
	front.Start()
	t.Cleanup(front.Close)
	conn := dial(t, front.Listener.Addr().String())
	eachKind(t, func(t *testing.T, call call) {
		got := call(t.Context(), conn)
		id := []string{log.Expect(t, "level", "ERROR", "grpc_status", "Unknown", "error", "gone")["correlation_id"]}
		got.check(t, codes.Unknown, id, id)
		log.ExpectNone(t)
	})
}
