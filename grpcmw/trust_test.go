package grpcmw_test

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"testing"

	"google.golang.org/grpc"
	pb "google.golang.org/grpc/interop/grpc_testing"
	"google.golang.org/grpc/metadata"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/grpcmw"
	"github.com/corrid/corrid/internal/hoptest"
)

func propagator(t *testing.T, opts ...correlation.Option) *correlation.Propagator {
	t.Helper()
	p, err := correlation.New(opts...)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// arrivals serves calls, and sends each one's context to the channel.
func arrivals(t *testing.T, opts ...grpcmw.Option) (addr string, contexts chan context.Context) {
	t.Helper()
	contexts = make(chan context.Context, 1)
	return serve(t, service{handle: func(ctx func() context.Context) error { contexts <- ctx(); return nil }}, opts...), contexts
}

func TestACallerBehindAProxy(t *testing.T) {
	with := grpcmw.WithPropagator(propagator(t, correlation.WithDebugHeader()))
	inside := grpcmw.WithTrust(grpcmw.FromNetworks(netip.MustParsePrefix("127.0.0.0/8"), netip.MustParsePrefix("10.0.0.0/8")))
	eachKind(t, func(t *testing.T, call call) {
		for _, c := range []struct {
			trust          grpcmw.Option
			name, value    string
			adopts, debugs bool
		}{
			{nil, "own", "1", true, true},
			{nil, "x-forwarded-for", "10.1.2.3", true, true},
			{nil, "x-forwarded-for", "10.1.2.3, 203.0.113.9", true, false},
			{nil, "forwarded", "for=203.0.113.9", true, false},
			{inside, "x-forwarded-for", "10.1.2.3", true, true},
			{inside, "x-forwarded-for", "203.0.113.9", false, false},
		} {
			addr, contexts := arrivals(t, with, c.trust)
			call(metadata.AppendToOutgoingContext(t.Context(), key, "A", correlation.DebugHeader, "1", c.name, c.value), dial(t, addr))
			ctx := <-contexts
			sent := metadata.ValueFromIncomingContext(ctx, correlation.DebugHeader) != nil
			if (correlation.FromContext(ctx) == "A") != c.adopts || correlation.DebugEnabled(ctx) != c.debugs || sent != c.debugs {
				t.Errorf("%+v: the ID is %s, and debug is %v", c, correlation.FromContext(ctx), correlation.DebugEnabled(ctx))
			}
		}
	})
}

func TestWhatGoesToWhichHost(t *testing.T) {
	log := hoptest.New()
	p := propagator(t, correlation.WithDebugHeader(), correlation.WithBaggage(), log.Option())
	ctx, _ := p.Extract(t.Context(), correlation.MapCarrier{key: "A", "baggage": "k=v", correlation.DebugHeader: "1"})
	served := metadata.Pairs("baggage", "k=v", correlation.DebugHeader, "1")
	proxied := metadata.NewOutgoingContext(metadata.NewIncomingContext(ctx, served), served)
	addr, contexts := arrivals(t)
	loopback := grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { // whatever the name
		return new(net.Dialer).DialContext(ctx, "tcp", addr)
	})

	const all, onlyID = "[A] [k=v] [1]", "[A] [] []"
	for _, c := range []struct {
		ctx        context.Context
		peer, want string
		allowed    grpcmw.ClientOption
	}{
		{ctx, "stock:9000", all, nil},
		{ctx, "stock.shop.svc", all, nil},
		{ctx, "10.1.2.3:9000", all, nil},
		{ctx, "pay.example.com:443", onlyID, nil},
		{proxied, "pay.example.com:443", onlyID, nil},
		{metadata.AppendToOutgoingContext(ctx, "baggage", "own=1"), "pay.example.com:443", "[A] [own=1] []", nil},
		{ctx, "pay.example.com", all, grpcmw.WithAllowedHosts("*.example.com:443")},
		{metadata.AppendToOutgoingContext(proxied, key, "A"), "stock:9000", "[] [] []", grpcmw.WithAllowedHosts("*.example.com")},
	} {
		conn := dial(t, "passthrough:///"+c.peer, append(grpcmw.DialOptions(grpcmw.WithPropagator(p), c.allowed), loopback)...)
		if _, err := pb.NewTestServiceClient(conn).EmptyCall(c.ctx, &pb.Empty{}); err != nil {
			t.Fatal(err)
		}
		md, _ := metadata.FromIncomingContext(<-contexts)
		if got := fmt.Sprint(md[key], md["baggage"], md.Get(correlation.DebugHeader)); got != c.want {
			t.Errorf("%s got %s, want %s", c.peer, got, c.want)
		}
		log.Expect(t, "peer", c.peer)
	}
}
