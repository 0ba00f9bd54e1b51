package grpcmw_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/tap"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/grpcmw"
)

const (
	maxMessage = 1 << 10
	maxHeader  = 4 << 10
)

// A kind is a kind of call, and the name of its method.
type kind string

const unary, upload, download, duplex kind = "Unary", "Upload", "Download", "Duplex"

var kinds = []kind{unary, upload, download, duplex}

func (k kind) desc() grpc.StreamDesc {
	return grpc.StreamDesc{StreamName: string(k), ClientStreams: k == upload || k == duplex, ServerStreams: k == download || k == duplex}
}

// A wiring is one way to put corrid on a server.
type wiring struct {
	name     string
	hasStats bool
	options  func(...grpcmw.Option) []grpc.ServerOption
}

func interceptors(opts ...grpcmw.Option) []grpc.ServerOption {
	return []grpc.ServerOption{
		grpc.ChainUnaryInterceptor(grpcmw.UnaryServerInterceptor(opts...)), grpc.ChainStreamInterceptor(grpcmw.StreamServerInterceptor(opts...)),
	}
}

var wirings = []wiring{
	{"ServerOptions", true, grpcmw.ServerOptions},
	{"interceptors", false, interceptors},
	{"both, and twice", true, func(opts ...grpcmw.Option) []grpc.ServerOption {
		return slices.Concat(interceptors(opts...), grpcmw.ServerOptions(opts...), grpcmw.ServerOptions(opts...))
	}},
}

// rawCodec sends bytes as they are, but for two messages that it refuses.
type rawCodec struct{}

var malformed, unencodable = []byte("malformed"), []byte("unencodable")

func (rawCodec) Name() string { return "raw" }

func (rawCodec) Marshal(v any) ([]byte, error) {
	if message := *v.(*[]byte); !bytes.Equal(message, unencodable) {
		return message, nil
	}
	return nil, errors.New("refused")
}

func (rawCodec) Unmarshal(message []byte, _ any) error {
	if bytes.Equal(message, malformed) {
		return errors.New("refused")
	}
	return nil
}

// A rig is a server and a client on a socket. It finds each call's script, and
// sorts the hop records, by the correlation ID.
type rig struct {
	wiring
	server *grpc.Server
	conn   *grpc.ClientConn
	rpcs   sync.Map
	count  atomic.Int64
}

func newRig(t *testing.T, w wiring) *rig {
	g := &rig{wiring: w}
	p, err := correlation.New(correlation.WithHopLog(slog.New(slog.NewJSONHandler(g, nil))))
	if err != nil {
		t.Fatal(err)
	}
	with := grpcmw.WithPropagator(p)
	g.server = grpc.NewServer(append(w.options(with), grpc.UnaryInterceptor(g.outerUnary), grpc.StreamInterceptor(g.outerStream),
		grpc.InTapHandle(g.arrives), grpc.ForceServerCodec(rawCodec{}), grpc.MaxRecvMsgSize(maxMessage), grpc.MaxSendMsgSize(maxMessage))...)
	service := &grpc.ServiceDesc{ServiceName: "rig", Methods: []grpc.MethodDesc{{MethodName: string(unary), Handler: g.serveUnary}}}
	for _, k := range kinds[1:] {
		desc := k.desc()
		desc.Handler = g.serveStream
		service.Streams = append(service.Streams, desc)
	}
	g.server.RegisterService(service, nil)
	g.conn = dial(t, listen(t, g.server), slices.Concat(grpcmw.DialOptions(with), grpcmw.DialOptions(with),
		[]grpc.DialOption{grpc.WithMaxHeaderListSize(maxHeader), grpc.WithDisableRetry()})...)
	t.Cleanup(func() {
		for _, r := range g.rpcs.Range {
			for _, records := range r.(*rpc).records {
				if len(records) > 0 && !r.(*rpc).void {
					t.Errorf("one record too many: %.300v", <-records)
				}
			}
		}
	})
	return g
}

func (g *rig) find(id string) *rpc {
	r, _ := g.rpcs.Load(id)
	return r.(*rpc)
}

func (g *rig) Write(line []byte) (int, error) {
	var fields map[string]any
	err := json.Unmarshal(line, &fields)
	record := map[string]string{}
	for key, value := range fields {
		record[key] = fmt.Sprint(value)
	}
	g.find(record["correlation_id"]).records[record["hop_kind"]] <- record
	return len(line), err
}

// outer is the server's own interceptor, which runs before corrid's.
func (g *rig) outer(ctx context.Context, next func(context.Context) error) (err error) {
	defer func() {
		if recover() != nil {
			err = status.Error(codes.Aborted, "recovered")
		}
	}()
	if r := g.find(metadata.ValueFromIncomingContext(ctx, key)[0]); r.outer != nil {
		return r.outer(ctx, next)
	}
	return next(ctx)
}

func (g *rig) outerUnary(ctx context.Context, req any, _ *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (reply any, err error) {
	err = g.outer(ctx, func(ctx context.Context) (err error) {
		reply, err = handler(ctx, req)
		return err
	})
	return reply, err
}

type streamIn struct {
	grpc.ServerStream
	ctx context.Context
}

func (s streamIn) Context() context.Context { return s.ctx }

func (g *rig) outerStream(srv any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, handler grpc.StreamHandler) error {
	return g.outer(stream.Context(), func(ctx context.Context) error { return handler(srv, streamIn{stream, ctx}) })
}

func (g *rig) serveUnary(_ any, ctx context.Context, decode func(any) error, intercept grpc.UnaryServerInterceptor) (any, error) { //nolint:revive // gRPC's order
	if err := decode(new([]byte)); err != nil {
		return nil, err
	}
	return intercept(ctx, nil, &grpc.UnaryServerInfo{FullMethod: "/rig/Unary"}, func(ctx context.Context, _ any) (any, error) {
		r := g.find(correlation.FromContext(ctx))
		r.served = ctx
		r.handled.Store(true)
		return &r.reply, r.handle(r)
	})
}

// serveStream ignores a failure to receive or send, as a careless handler does.
func (g *rig) serveStream(_ any, stream grpc.ServerStream) error {
	r := g.find(correlation.FromContext(stream.Context()))
	r.served, r.stream = stream.Context(), stream
	r.handled.Store(true)
	_ = stream.RecvMsg(new([]byte))
	err := r.handle(r)
	if err == nil && r.reply != nil {
		_ = stream.SendMsg(&r.reply)
	}
	return err
}

// An rpc is one call: what both sides are to do, and what came of it.
type rpc struct {
	rig            *rig
	kind           kind
	method         string
	request, reply []byte // nil: none is sent
	timeout        time.Duration
	options        []grpc.CallOption
	outer          func(ctx context.Context, next func(context.Context) error) error
	handle         func(*rpc) error

	ctx             context.Context // the client's
	cancel          context.CancelCauseFunc
	arrived         atomic.Bool
	handled         atomic.Bool
	void            bool // it was made again
	finished        chan struct{}
	served          context.Context
	stream          grpc.ServerStream
	header, trailer metadata.MD
	records         map[string]chan map[string]string // by hop_kind
}

func (g *rig) newRPC(t *testing.T, k kind, handle func(*rpc) error) *rpc {
	if handle == nil {
		handle = returns(nil)
	}
	r := &rpc{rig: g, kind: k, method: "/rig/" + string(k), request: []byte("ping"), reply: []byte("pong"), handle: handle}
	r.options = []grpc.CallOption{grpc.ForceCodec(rawCodec{})}
	r.finished = make(chan struct{})
	r.records = map[string]chan map[string]string{}
	for _, side := range []string{"server", "client", ""} {
		r.records[side] = make(chan map[string]string, 8)
	}
	id := fmt.Sprint("call-", g.count.Add(1))
	ctx, _ := correlation.WithID(t.Context(), id)
	r.ctx, r.cancel = context.WithCancelCause(ctx)
	g.rpcs.Store(id, r)
	return r
}

func (r *rpc) hangUp()        { r.cancel(context.Canceled) }
func (r *rpc) expire()        { r.cancel(context.DeadlineExceeded) }
func (r *rpc) asStream() bool { return r.kind != unary || r.request == nil }

// abandon hangs up once the server has written its record, since no answer will come.
func (r *rpc) abandon() {
	go func() {
		r.records["server"] <- <-r.records["server"]
		r.hangUp()
	}()
}

// soon is a timeout that runs out.
const soon = 400 * time.Millisecond

// dueContext has a deadline that starts to run when the call arrives. So on a busy
// machine a call does not expire before the server has seen it.
type dueContext struct {
	context.Context
	r *rpc
}

func (g *rig) arrives(ctx context.Context, info *tap.Info) (context.Context, error) {
	if r := g.find(info.Header[key][0]); r.timeout == soon {
		r.arrived.Store(true)
		context.AfterFunc(ctx, r.expire)
	}
	return ctx, nil
}

func (c dueContext) Deadline() (time.Time, bool) {
	if c.r.arrived.Load() {
		return time.Now(), true
	}
	return time.Now().Add(c.r.timeout), c.r.timeout > 0
}

func (c dueContext) Err() error { return context.Cause(c.Context) }

// Value keeps package context from going round Err to the context inside.
func (c dueContext) Value(key any) any {
	if _, isCancelKey := key.(*int); isCancelKey {
		return nil
	}
	return c.Context.Value(key)
}

func (r *rpc) call() error {
	defer close(r.finished)
	if !r.asStream() {
		return r.rig.conn.Invoke(dueContext{r.ctx, r}, r.method, &r.request, new([]byte), append(r.options, grpc.Header(&r.header), grpc.Trailer(&r.trailer))...)
	}
	desc := r.kind.desc()
	desc.ClientStreams = desc.ClientStreams || r.request == nil
	stream, err := r.rig.conn.NewStream(dueContext{r.ctx, r}, &desc, r.method, r.options...)
	if err != nil {
		return err
	}
	if r.request != nil {
		_ = stream.SendMsg(&r.request) // RecvMsg reports any failure
	}
	_ = stream.CloseSend()
	for err = stream.RecvMsg(new([]byte)); err == nil && desc.ServerStreams; {
		err = stream.RecvMsg(new([]byte))
	}
	r.header, _ = stream.Header()
	if r.trailer = stream.Trailer(); desc.ServerStreams && errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (r *rpc) record(t *testing.T, side string) map[string]string {
	select {
	case record := <-r.records[side]:
		return record
	case <-time.After(time.Minute):
		t.Errorf("%s: the %s wrote no record", r.method, side)
		return nil
	}
}
