package grpcmw_test

import (
	"context"
	"errors"
	"io"
	"net"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	pb "google.golang.org/grpc/interop/grpc_testing"
	"google.golang.org/grpc/metadata"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/grpcmw"
)

const key = "correlation-id"

// service runs handle for every kind of call. A stream first sends a message
// if sends is set.
type service struct {
	pb.UnimplementedTestServiceServer
	handle func(ctx func() context.Context) error
	sends  bool
}

func (s service) EmptyCall(ctx context.Context, _ *pb.Empty) (*pb.Empty, error) {
	return &pb.Empty{}, s.handle(func() context.Context { return ctx })
}

func (s service) stream(stream grpc.ServerStream) error {
	if s.sends {
		if err := stream.SendMsg(&pb.Empty{}); err != nil {
			return err
		}
	}
	return s.handle(stream.Context)
}

func (s service) StreamingOutputCall(_ *pb.StreamingOutputCallRequest, stream pb.TestService_StreamingOutputCallServer) error {
	return s.stream(stream)
}
func (s service) StreamingInputCall(stream pb.TestService_StreamingInputCallServer) error {
	return s.stream(stream)
}
func (s service) FullDuplexCall(stream pb.TestService_FullDuplexCallServer) error {
	return s.stream(stream)
}

func listen(t *testing.T, server *grpc.Server) (addr string) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	return listener.Addr().String()
}

func dial(t *testing.T, target string, opts ...grpc.DialOption) *grpc.ClientConn {
	t.Helper()
	conn, err := grpc.NewClient(target, append(opts, grpc.WithTransportCredentials(insecure.NewCredentials()))...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

// serve serves s behind corrid applied three times, which must make no difference.
func serve(t *testing.T, s pb.TestServiceServer, opts ...grpcmw.Option) (addr string) {
	t.Helper()
	server := grpc.NewServer(wirings[2].options(opts...)...)
	pb.RegisterTestServiceServer(server, s)
	return listen(t, server)
}

func connect(t *testing.T, s pb.TestServiceServer, opts ...grpcmw.Option) *grpc.ClientConn {
	t.Helper()
	const retries = `{"methodConfig": [{"name": [{}], "retryPolicy": {"maxAttempts": 4, "initialBackoff": "0.001s",
		"maxBackoff": "0.001s", "backoffMultiplier": 1, "retryableStatusCodes": ["UNAVAILABLE"]}}]}`
	return dial(t, serve(t, s, opts...), append(grpcmw.DialOptions(grpcmw.WithPropagator(nil)), grpc.WithDefaultServiceConfig(retries))...)
}

type answer struct {
	header, trailer metadata.MD
	err             error
}

type call func(ctx context.Context, conn *grpc.ClientConn) answer

// eachKind runs test for unary calls and the three kinds of stream.
func eachKind(t *testing.T, test func(*testing.T, call)) {
	const prefix = "/grpc.testing.TestService/"
	t.Run("EmptyCall", func(t *testing.T) {
		test(t, func(ctx context.Context, conn *grpc.ClientConn) (a answer) {
			a.err = conn.Invoke(ctx, prefix+"EmptyCall", &pb.Empty{}, &pb.Empty{}, grpc.Header(&a.header), grpc.Trailer(&a.trailer))
			return a
		})
	})
	for _, method := range []string{"StreamingOutputCall", "StreamingInputCall", "FullDuplexCall"} {
		t.Run(method, func(t *testing.T) {
			test(t, func(ctx context.Context, conn *grpc.ClientConn) answer { return callStream(ctx, conn, prefix+method) })
		})
	}
}

func callStream(ctx context.Context, conn *grpc.ClientConn, method string) (a answer) {
	stream, err := conn.NewStream(ctx, &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, method)
	if err != nil {
		return answer{err: err}
	}
	_ = stream.SendMsg(&pb.Empty{}) // RecvMsg reports any failure
	_ = stream.CloseSend()
	for a.err == nil {
		a.err = stream.RecvMsg(&pb.Empty{})
	}
	if errors.Is(a.err, io.EOF) {
		a.err = nil
	}
	a.header, _ = stream.Header()
	a.trailer = stream.Trailer()
	return a
}

func withIDA(t *testing.T) context.Context {
	t.Helper()
	ctx, err := correlation.WithID(t.Context(), "A")
	if err != nil {
		t.Fatal(err)
	}
	return ctx
}
