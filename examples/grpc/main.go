// Command grpc carries an ID over a unary and a streaming gRPC call, and back in the trailer.
package main

import (
	"context"
	"fmt"
	"log"
	"log/slog"
	"net"
	"os"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	pb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/grpcmw"
	"github.com/corrid/corrid/logctx"
)

// service stands for yours. It is the health service, whose generated code comes with gRPC.
type service struct {
	pb.UnimplementedHealthServer
	logger *slog.Logger
}

func (s service) Check(ctx context.Context, _ *pb.HealthCheckRequest) (*pb.HealthCheckResponse, error) {
	s.logger.InfoContext(ctx, "unary call")
	return &pb.HealthCheckResponse{}, nil
}

func (s service) Watch(_ *pb.HealthCheckRequest, stream pb.Health_WatchServer) error {
	s.logger.InfoContext(stream.Context(), "streaming call")
	return stream.Send(&pb.HealthCheckResponse{})
}

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	logger := slog.New(logctx.NewHandler(slog.NewTextHandler(os.Stdout, nil)))

	server := grpc.NewServer(
		grpc.ChainUnaryInterceptor(grpcmw.UnaryServerInterceptor()),
		grpc.ChainStreamInterceptor(grpcmw.StreamServerInterceptor()))
	pb.RegisterHealthServer(server, service{logger: logger})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	go func() { _ = server.Serve(listener) }()
	defer server.Stop()

	conn, err := grpc.NewClient(listener.Addr().String(),
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithChainUnaryInterceptor(grpcmw.UnaryClientInterceptor()),
		grpc.WithChainStreamInterceptor(grpcmw.StreamClientInterceptor()))
	if err != nil {
		return err
	}
	defer conn.Close()
	client := pb.NewHealthClient(conn)

	ctx := correlation.Start(context.Background())
	logger.InfoContext(ctx, "calling")
	var trailer metadata.MD
	if _, err := client.Check(ctx, &pb.HealthCheckRequest{}, grpc.Trailer(&trailer)); err != nil {
		return err
	}
	fmt.Println("trailer has correlation-id:", trailer.Get("correlation-id"))

	stream, err := client.Watch(ctx, &pb.HealthCheckRequest{})
	if err != nil {
		return err
	}
	_, err = stream.Recv()
	return err
}
