package main

import (
	"context"
	"testing"

	labkit "gitlab.com/gitlab-org/labkit/correlation"
	labkitgrpc "gitlab.com/gitlab-org/labkit/correlation/grpc"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"

	"github.com/corrid/corrid/grpcmw"
)

func init() {
	register(comparison{
		name: "gRPC unary, client plus server", peer: "LabKit",
		setup: pair(
			intercept(withInboundID(), "correlation-id", grpcmw.UnaryClientInterceptor(), grpcmw.UnaryServerInterceptor()),
			intercept(labkit.ContextWithCorrelation(context.Background(), inboundID), "x-gitlab-correlation-id",
				labkitgrpc.UnaryClientCorrelationInterceptor(),
				labkitgrpc.UnaryServerCorrelationInterceptor(labkitgrpc.WithReversePropagation()))),
		must: limits{ratio(1)}, aim: limits{ratio(0.7)},
	})
}

// joiningStream does with response metadata what grpc-go's stream does: it
// copies it. So answering in the trailer as well as the header is paid for.
type joiningStream struct {
	grpc.ServerTransportStream
	header, trailer metadata.MD
}

func (s *joiningStream) SetHeader(md metadata.MD) error {
	s.header = metadata.Join(md)
	return nil
}

func (s *joiningStream) SetTrailer(md metadata.MD) error {
	s.trailer = metadata.Join(md)
	return nil
}

// intercept runs both interceptors of one call, without the network between them.
func intercept(caller context.Context, key string, client grpc.UnaryClientInterceptor, server grpc.UnaryServerInterceptor) func(*testing.B) {
	return func(b *testing.B) {
		stream := new(joiningStream)
		arrived := metadata.NewIncomingContext(grpc.NewContextWithServerTransportStream(context.Background(), stream),
			metadata.Pairs(":authority", "bench", "content-type", "application/grpc", "user-agent", "grpc-go", key, inboundID))
		info := &grpc.UnaryServerInfo{FullMethod: "/bench/Call"}
		handler := func(_ context.Context, request any) (any, error) { return request, nil }
		invoke := func(context.Context, string, any, any, *grpc.ClientConn, ...grpc.CallOption) error {
			_, err := server(arrived, nil, info, handler)
			return err
		}
		for b.Loop() {
			if err := client(caller, info.FullMethod, nil, nil, nil, invoke); err != nil {
				b.Fatal(err)
			}
		}
		if got := stream.header.Get(key); len(got) != 1 || got[0] != inboundID {
			b.Fatalf("the server answered %q", got)
		}
	}
}
