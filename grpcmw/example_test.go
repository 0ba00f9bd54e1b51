package grpcmw_test

import (
	"context"
	"fmt"
	"log"
	"net"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/grpcmw"
)

func Example() {
	server := grpc.NewServer(grpcmw.ServerOptions()...)
	grpc_health_v1.RegisterHealthServer(server, health.NewServer())
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	go func() { _ = server.Serve(listener) }()

	conn, err := grpc.NewClient(listener.Addr().String(),
		append(grpcmw.DialOptions(), grpc.WithTransportCredentials(insecure.NewCredentials()))...)
	if err != nil {
		log.Fatal(err)
	}
	defer server.Stop()
	defer conn.Close()

	ctx, _ := correlation.WithID(context.Background(), "order-1042")
	var trailer metadata.MD
	_, err = grpc_health_v1.NewHealthClient(conn).Check(ctx, nil, grpc.Trailer(&trailer))
	fmt.Println(trailer.Get("correlation-id"), err)
	// Output: [order-1042] <nil>
}
