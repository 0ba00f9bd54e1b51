package connectmw_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"

	"connectrpc.com/connect"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/corrid/corrid/connectmw"
	"github.com/corrid/corrid/correlation"
)

func Example() {
	const procedure = "/shop.v1.Orders/Ping"
	mux := http.NewServeMux()
	mux.Handle(procedure, connect.NewUnaryHandler(procedure,
		func(ctx context.Context, _ *connect.Request[emptypb.Empty]) (*connect.Response[emptypb.Empty], error) {
			fmt.Println(correlation.FromContext(ctx))
			return connect.NewResponse(new(emptypb.Empty)), nil
		}))
	server := httptest.NewServer(connectmw.Handler(mux))
	defer server.Close()

	httpClient := &http.Client{Transport: connectmw.Transport(nil)}
	client := connect.NewClient[emptypb.Empty, emptypb.Empty](httpClient, server.URL+procedure)
	ctx, _ := correlation.WithID(context.Background(), "order-1042")
	if _, err := client.CallUnary(ctx, connect.NewRequest(new(emptypb.Empty))); err != nil {
		fmt.Println(err)
	}
	// Output: order-1042
}
