// Command grpc carries an ID over a unary and a streaming gRPC call, and back in the trailer.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"log/slog"
	"net"
	"os"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	pb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"

	"github.com/corrid/corrid"
	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/grpcmw"
)

// service stands for yours. It is the health service, whose generated code comes with gRPC.
type service struct {
	pb.UnimplementedHealthServer
}

func (service) Check(ctx context.Context, _ *pb.HealthCheckRequest) (*pb.HealthCheckResponse, error) {
	slog.InfoContext(ctx, "unary call")
	return &pb.HealthCheckResponse{}, nil
}

func (service) Watch(_ *pb.HealthCheckRequest, stream pb.Health_WatchServer) error {
	slog.InfoContext(stream.Context(), "streaming call")
	return stream.Send(&pb.HealthCheckResponse{})
}

func main() {
	if err := corrid.Setup(slog.NewTextHandler(os.Stdout, nil)); err != nil {
		log.Fatal(err)
	}

	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	server := grpc.NewServer(grpcmw.ServerOptions()...)
	pb.RegisterHealthServer(server, service{})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	go func() { _ = server.Serve(listener) }()
	defer server.GracefulStop()

	conn, err := grpc.NewClient(listener.Addr().String(),
		append(grpcmw.DialOptions(), grpc.WithTransportCredentials(insecure.NewCredentials()))...)
	if err != nil {
		return err
	}
	defer conn.Close()
	client := pb.NewHealthClient(conn)

	ctx := correlation.Start(context.Background())
	slog.InfoContext(ctx, "calling")
	var trailer metadata.MD
	if _, err := client.Check(ctx, &pb.HealthCheckRequest{}, grpc.Trailer(&trailer)); err != nil {
		return err
	}
	fmt.Println("trailer has correlation-id:", trailer.Get("correlation-id"))

	stream, err := client.Watch(ctx, &pb.HealthCheckRequest{})
	if err != nil {
		return err
	}
	for err == nil {
		_, err = stream.Recv()
	}
	if !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}
