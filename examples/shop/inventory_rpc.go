package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/wrapperspb"
)

// This file stands in for what protoc would generate, and has nothing of corrid's.
// A request is an order's JSON.
//
//	service Inventory {
//	  rpc Locate(google.protobuf.BytesValue) returns (stream google.protobuf.StringValue);
//	  rpc Reserve(google.protobuf.BytesValue) returns (google.protobuf.Empty);
//	}

const (
	locateMethod  = "/shop.Inventory/Locate"
	reserveMethod = "/shop.Inventory/Reserve"
)

var inventoryService = grpc.ServiceDesc{
	ServiceName: "shop.Inventory",
	HandlerType: (*any)(nil),
	Streams:     []grpc.StreamDesc{{StreamName: "Locate", Handler: handleLocate, ServerStreams: true}},
	Methods:     []grpc.MethodDesc{{MethodName: "Reserve", Handler: handleReserve}},
}

func receiveOrder(receive func(any) error) (o order, err error) {
	var request wrapperspb.BytesValue
	if err = receive(&request); err == nil {
		err = json.Unmarshal(request.GetValue(), &o)
	}
	return o, err
}

func handleLocate(server any, stream grpc.ServerStream) error {
	o, err := receiveOrder(stream.RecvMsg)
	if err != nil {
		return err
	}
	return server.(*inventory).locate(stream.Context(), o, func(warehouse string) error {
		return stream.SendMsg(wrapperspb.String(warehouse))
	})
}

func handleReserve(server any, ctx context.Context, receive func(any) error, intercept grpc.UnaryServerInterceptor) (any, error) { //nolint:revive // gRPC fixes the order of the parameters
	o, err := receiveOrder(receive)
	if err != nil {
		return nil, err
	}
	info := &grpc.UnaryServerInfo{Server: server, FullMethod: reserveMethod}
	return intercept(ctx, o, info, func(ctx context.Context, _ any) (any, error) {
		return &emptypb.Empty{}, server.(*inventory).reserve(ctx, o)
	})
}

type inventoryClient struct{ conn *grpc.ClientConn }

func (c inventoryClient) locate(ctx context.Context, o order) (warehouses []string, err error) {
	stream, err := c.conn.NewStream(ctx, &inventoryService.Streams[0], locateMethod)
	if err != nil {
		return nil, err
	}
	if err := stream.SendMsg(wrapperspb.Bytes(o.encode())); err != nil {
		return nil, err
	}
	for {
		var warehouse wrapperspb.StringValue
		if err := stream.RecvMsg(&warehouse); errors.Is(err, io.EOF) {
			return warehouses, nil
		} else if err != nil {
			return nil, err
		}
		warehouses = append(warehouses, warehouse.GetValue())
	}
}

func (c inventoryClient) reserve(ctx context.Context, o order) error {
	return c.conn.Invoke(ctx, reserveMethod, wrapperspb.Bytes(o.encode()), &emptypb.Empty{})
}
