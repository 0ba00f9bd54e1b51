package wiring

import (
	"context"
	"net/http"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/corrid/corrid/grpcmw"
	"github.com/corrid/corrid/httpmw"
)

var plain = &http.Client{Timeout: time.Second} // want `set its Transport to httpmw.Transport\(base\)`

func Clients(given http.RoundTripper) {
	var zero http.Client // want `this http.Client`
	_ = &zero
	_ = new(http.Client) // want `this http.Client`
	transport := &http.Transport{}
	_ = http.Client{Transport: transport}             // want `this http.Client`
	_ = http.Client{Transport: http.DefaultTransport} // want `this http.Client`

	_ = http.Client{Transport: httpmw.Transport(transport)}
	_ = http.Client{Transport: given}
	var wrapped http.RoundTripper = transport
	wrapped = httpmw.Transport(wrapped)
	_ = http.Client{Transport: wrapped}
	copied := &http.Client{}
	*copied = *http.DefaultClient
	later := &http.Client{}
	later.Transport = httpmw.Transport(nil)
	http.DefaultClient.Transport = httpmw.Transport(nil)
}

func logging(ctx context.Context, req any, _ *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
	return next(ctx, req)
}

func options() []grpc.ServerOption {
	return []grpc.ServerOption{grpc.ChainUnaryInterceptor(logging, grpcmw.UnaryServerInterceptor())}
}

func GRPC(given ...grpc.DialOption) {
	grpc.NewServer()                               // want `add grpcmw.ServerOptions\(\)`
	grpc.NewServer(grpc.UnaryInterceptor(logging)) // want `this gRPC server`
	opts := []grpc.DialOption{grpc.WithTransportCredentials(insecure.NewCredentials())}
	opts = append(opts, grpc.WithAuthority("a"))
	grpc.NewClient("a", opts...) // want `add grpcmw.DialOptions\(\)`
	grpc.NewClient("a")          // want `this gRPC client`

	grpc.NewServer(options()...)
	grpc.NewClient("a", given...)
	var wired []grpc.DialOption
	wired = append(wired, grpc.WithChainUnaryInterceptor(grpcmw.UnaryClientInterceptor()))
	grpc.NewClient("a", wired...)
}
