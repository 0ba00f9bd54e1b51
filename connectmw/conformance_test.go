package connectmw_test

import (
	"context"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"connectrpc.com/connect"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/corrid/corrid/connectmw"
	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/correlationtest"
)

type text = wrapperspb.StringValue

var protocols = map[string]connect.ClientOption{
	"Connect": connect.WithClientOptions(), "gRPC": connect.WithGRPC(), "gRPC-Web": connect.WithGRPCWeb(),
}

// serve serves h over HTTP/2, and returns its URL and a client.
func serve(t *testing.T, base context.Context, h http.Handler, p *correlation.Propagator) (string, *http.Client) {
	transport := &http.Transport{Protocols: new(http.Protocols)}
	transport.Protocols.SetUnencryptedHTTP2(true)
	server := httptest.NewUnstartedServer(h)
	server.Config.Protocols, server.Config.ErrorLog = transport.Protocols, log.New(io.Discard, "", 0)
	server.Config.BaseContext = func(net.Listener) context.Context { return base }
	server.Start()
	client := &http.Client{Transport: connectmw.Transport(transport, connectmw.WithPropagator(p))}
	t.Cleanup(func() {
		client.CloseIdleConnections()
		server.Close()
	})
	return server.URL, client
}

func TestConformance(t *testing.T) {
	for name, protocol := range protocols {
		for kind, stream := range map[string]bool{" unary": false, " stream": true} {
			t.Run(name+kind, func(t *testing.T) {
				correlationtest.TestTransport(t, correlationtest.Transport{
					Open: func(t *testing.T, p *correlation.Propagator, base func(context.Context) context.Context) correlationtest.Link {
						return open(t, base(context.Background()), p, protocol, stream)
					},
					Call: true, Answers: true,
					Refuses: func(value string) bool {
						return strings.ContainsFunc(value, func(c rune) bool { return c < ' ' && c != '\t' })
					},
				})
			})
		}
	}
}

func open(t *testing.T, base context.Context, p *correlation.Propagator, protocol connect.ClientOption, stream bool) correlationtest.Link {
	arrivals := make(chan correlationtest.Arrival, 32)
	h := handlerOf(stream, func(ctx context.Context, r *connect.Request[text]) (*text, error) {
		arrivals <- correlationtest.Arrival{Context: ctx, Body: r.Msg.GetValue(), Headers: correlationtest.HeadersFrom(r.Header())}
		return r.Msg, nil
	})
	url, httpClient := serve(t, base, connectmw.Handler(h, connectmw.WithPropagator(p)), p)
	client := connect.NewClient[text, text](httpClient, url+procedureOf(stream), protocol)
	compose := func(own correlationtest.Headers) correlationtest.Message {
		return correlationtest.Message{Send: func(ctx context.Context, body string) ([]string, error) {
			r := connect.NewRequest(wrapperspb.String(body))
			maps.Copy(r.Header(), own.Map())
			header, err := call(ctx, client, stream, r)
			return header.Values(p.IDHeader()), err
		}}
	}
	return correlationtest.Link{Compose: compose, Receive: func() correlationtest.Arrival { return <-arrivals }}
}

func procedureOf(stream bool) string {
	if stream {
		return "/shop.v1.Orders/Watch"
	}
	return "/shop.v1.Orders/Get"
}

// handlerOf answers with what handle returns. A stream sends a message before that.
func handlerOf(stream bool, handle func(context.Context, *connect.Request[text]) (*text, error), opts ...connect.HandlerOption) http.Handler {
	if stream {
		return connect.NewServerStreamHandler(procedureOf(true), func(ctx context.Context, r *connect.Request[text], s *connect.ServerStream[text]) error {
			_ = s.Send(wrapperspb.String("first"))
			answer, err := handle(ctx, r)
			if err != nil {
				return err
			}
			return s.Send(answer)
		}, opts...)
	}
	return connect.NewUnaryHandler(procedureOf(false), func(ctx context.Context, r *connect.Request[text]) (*connect.Response[text], error) {
		answer, err := handle(ctx, r)
		return connect.NewResponse(answer), err
	}, opts...)
}

func call(ctx context.Context, client *connect.Client[text, text], stream bool, r *connect.Request[text]) (http.Header, error) {
	if !stream {
		response, err := client.CallUnary(ctx, r)
		if err != nil {
			return nil, err
		}
		return response.Header(), nil
	}
	s, err := client.CallServerStream(ctx, r)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	for s.Receive() {
		continue
	}
	return s.ResponseHeader(), s.Err()
}
