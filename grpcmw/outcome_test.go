package grpcmw_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	pb "google.golang.org/grpc/interop/grpc_testing"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/stats"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/tap"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/grpcmw"
	"github.com/corrid/corrid/internal/hoptest"
)

// An ending is one way in which a call can end.
type ending struct {
	name   string
	kinds  []kind            // nil: all
	client func(*rpc)        // changes the call before it is made
	handle func(*rpc) error  // nil: it succeeds
	saw    codes.Code        // by the client
	level  string            // of the server's record
	cause  string            // a part of the record's error
	silent bool              // the server cannot know the code, so its record has none
	stats  func(k kind) bool // whether only ServerOptions can see it
	alone  bool              // it ends other calls too
	or     codes.Code        // what some versions of gRPC give the client instead
}

func always(kind) bool                   { return true }
func ifUnary(k kind) bool                { return k == unary }
func returns(err error) func(*rpc) error { return func(*rpc) error { return err } }

// then lets act end the call, and returns err once the handler has noticed.
func then(act func(*rpc), err error) func(*rpc) error {
	return func(r *rpc) error {
		act(r)
		<-r.served.Done()
		return err
	}
}

func hangUp(r *rpc)  { r.hangUp() }
func soonDue(r *rpc) { r.timeout = soon }
func outlast(r *rpc) { <-r.finished }
func wait(*rpc)      {}

var (
	errInterrupted = status.Error(codes.Internal, "the query was interrupted")
	tooLarge       = make([]byte, 2*maxMessage)
)

var endings = []ending{
	{name: "OK", saw: codes.OK, level: "INFO"},
	{name: "the client's fault", handle: returns(status.Error(codes.NotFound, "gone")), saw: codes.NotFound, level: "INFO", cause: "gone"},
	{name: "the server's fault", handle: returns(errInterrupted), saw: codes.Internal, level: "ERROR", cause: "interrupted"},
	{name: "a wrapped status", handle: returns(fmt.Errorf("stock: %w", errInterrupted)), saw: codes.Internal, level: "ERROR", cause: "stock"},
	{name: "a plain error", handle: returns(errors.New("no database")), saw: codes.Unknown, level: "ERROR", cause: "no database"},
	{name: "io.EOF", handle: returns(io.EOF), saw: codes.Unknown, level: "ERROR", cause: "EOF"},
	{name: "the handler's own timeout", handle: returns(context.DeadlineExceeded), saw: codes.DeadlineExceeded, level: "ERROR", cause: "deadline"},
	{name: "the server cancels its own work", handle: returns(context.Canceled), saw: codes.Canceled, level: "ERROR", cause: "not the client"},
	{name: "SetError", saw: codes.Internal, level: "ERROR", cause: "disk full", handle: func(r *rpc) error {
		correlation.SetError(r.served, errors.New("disk full"))
		return status.Error(codes.Internal, "sorry")
	}},

	{name: "a deadline, then OK", client: soonDue, handle: then(outlast, nil), saw: codes.DeadlineExceeded, level: "ERROR", cause: "deadline"},
	{name: "a deadline, then Canceled", client: soonDue, handle: then(outlast, context.Canceled), saw: codes.DeadlineExceeded, level: "ERROR", cause: "deadline"},
	{name: "the client's deadline comes first", client: soonDue, saw: codes.DeadlineExceeded, level: "ERROR", cause: "deadline",
		handle: then(func(r *rpc) {
			deadline, _ := r.served.Deadline()
			time.Sleep(time.Until(deadline) * 39 / 40) // 10 ms early, or less if the call began late
			r.expire()
			outlast(r)
		}, context.Canceled)},
	{name: "an outer interceptor's timeout", client: func(r *rpc) { r.outer = outerTimeout }, handle: then(wait, status.Error(codes.Aborted, "slow")),
		saw: codes.Aborted, level: "INFO", cause: "slow"},

	{name: "the client cancels, then OK", handle: then(hangUp, nil), saw: codes.Canceled, level: "INFO", cause: "cancel"},
	{name: "the client cancels, then an error", handle: then(hangUp, errInterrupted), saw: codes.Canceled, level: "INFO", cause: "interrupted"},
	{name: "the client cancels long before its deadline", client: func(r *rpc) { r.timeout = time.Hour }, handle: then(hangUp, nil),
		saw: codes.Canceled, level: "INFO", cause: "cancel"},
	{name: "the client closes its connection", handle: then(func(r *rpc) { _ = r.rig.conn.Close() }, nil), alone: true,
		saw: codes.Canceled, silent: true, level: "INFO", cause: "the client left",
		or: codes.Unavailable},
	{name: "the server stops", handle: then(func(r *rpc) { go r.rig.server.Stop() }, context.Canceled), alone: true,
		saw: codes.Unavailable, level: "ERROR", cause: "the server stopped"},
	{name: "the server stops gracefully", handle: func(r *rpc) error { go r.rig.server.GracefulStop(); return nil }, alone: true, saw: codes.OK, level: "INFO"},

	{name: "a request that is too large", client: func(r *rpc) { r.request = tooLarge }, stats: ifUnary,
		saw: codes.ResourceExhausted, level: "INFO", cause: "larger than max"},
	{name: "a malformed request", client: func(r *rpc) { r.request = malformed }, stats: ifUnary, saw: codes.Internal, level: "ERROR", cause: "unmarshal"},
	{name: "no request", client: func(r *rpc) { r.request = nil }, kinds: []kind{unary}, stats: always, saw: codes.Internal, level: "ERROR", cause: "no request",
		or: codes.Unknown},
	{name: "an unknown method", client: func(r *rpc) { r.method += "2" }, kinds: []kind{unary}, stats: always,
		saw: codes.Unimplemented, level: "ERROR", cause: "no such method"},
	{name: "a reply that is too large", client: func(r *rpc) { r.reply = tooLarge }, stats: ifUnary,
		saw: codes.ResourceExhausted, level: "ERROR", cause: "larger than max"},
	{name: "a reply that cannot be encoded", client: func(r *rpc) { r.reply = unencodable }, stats: ifUnary, saw: codes.Internal, level: "ERROR", cause: "marshal"},
	{name: "another goroutine's send fails", kinds: []kind{download, duplex}, saw: codes.ResourceExhausted, level: "ERROR", cause: "larger than max",
		handle: then(func(r *rpc) { go func() { _ = r.stream.SendMsg(&tooLarge) }() }, context.Canceled)},
	{name: "no reply", client: func(r *rpc) { r.reply = nil }, kinds: []kind{upload}, stats: always, saw: codes.Internal, silent: true, level: "ERROR", cause: "no reply",
		or: codes.Unknown},
	{name: "a status over the client's limit", handle: returns(status.Error(codes.NotFound, strings.Repeat("x ", maxHeader))), stats: always,
		saw: codes.Internal, silent: true, level: "ERROR"},
	{name: "a trailer over the client's limit", stats: always, saw: codes.Internal, silent: true, level: "ERROR", cause: "limit",
		handle: func(r *rpc) error {
			return grpc.SetTrailer(r.served, metadata.Pairs("big", strings.Repeat("x", 2*maxHeader)))
		}},
	{name: "a line break in a header", stats: always, saw: codes.Internal, silent: true, level: "ERROR", cause: "control character",
		handle: func(r *rpc) error { return grpc.SetHeader(r.served, metadata.Pairs("why", "a\nb")) }},
	{name: "an upper-case key in the trailer", stats: always, saw: codes.Internal, silent: true, level: "ERROR", cause: "upper-case",
		handle: func(r *rpc) error { return grpc.SetTrailer(r.served, metadata.MD{"Why": {"a"}}) }},
	{name: "binary metadata", saw: codes.OK, level: "INFO",
		handle: func(r *rpc) error { return grpc.SetTrailer(r.served, metadata.Pairs("why-bin", "a\nb", "why", "é")) }},

	{name: "an outer interceptor refuses", client: func(r *rpc) { r.outer = outerRefusal }, stats: always, saw: codes.Unauthenticated, level: "INFO", cause: "who"},
	{name: "an outer interceptor hides the error", client: func(r *rpc) { r.outer = outerMask }, handle: returns(status.Error(codes.NotFound, "gone")),
		stats: always, saw: codes.Internal, level: "ERROR", cause: "gone"},
	{name: "a panic", handle: func(*rpc) error { panic("oops") }, stats: always, saw: codes.Aborted, level: "ERROR"},
	{name: "runtime.Goexit", handle: func(r *rpc) error { r.abandon(); runtime.Goexit(); return nil },
		saw: codes.Canceled, silent: true, level: "ERROR", cause: "without an answer"},
}

func outerTimeout(ctx context.Context, next func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, time.Millisecond)
	defer cancel()
	return next(ctx)
}

func outerRefusal(context.Context, func(context.Context) error) error {
	return status.Error(codes.Unauthenticated, "who is this?")
}

func outerMask(ctx context.Context, next func(context.Context) error) error {
	_ = next(ctx)
	return status.Error(codes.Internal, "sorry")
}

func (e *ending) appliesTo(k kind, w wiring) bool {
	return (e.kinds == nil || slices.Contains(e.kinds, k)) && (w.hasStats || e.stats == nil || !e.stats(k))
}

// try makes the call, and compares both sides' records with what the client saw.
func (e *ending) try(t *testing.T, rig *rig, k kind) {
	r := rig.newRPC(t, k, e.handle)
	if e.client != nil {
		e.client(r)
	}
	saw := status.Code(r.call())
	// On a busy machine a call can expire so early that gRPC refuses it, and tells corrid nothing.
	if r.void = r.timeout == soon && !r.handled.Load(); r.void {
		e.try(t, rig, k)
		return
	}
	if saw != e.saw && (saw != e.or || saw == codes.OK) {
		t.Errorf("%s, %s: the client saw %v, want %v", e.name, k, saw, e.saw)
	}

	served, made, want := r.record(t, "server"), r.record(t, "client"), saw.String()
	if made["grpc_status"] != want || (made["stream"] == "true") != r.asStream() {
		t.Errorf("%s, %s: the client saw %v, and its record is %.300v", e.name, k, saw, made)
	}
	// An older gRPC cancels a stream before it marks it as reset, and the watch may look in between.
	if e.silent || saw == codes.Canceled && served["grpc_status"] == "" && grpc.Version < "1.86" {
		want = ""
	}
	if served["grpc_status"] != want || served["level"] != e.level || served["operation"] != r.method ||
		!strings.Contains(served["error"], e.cause) || (served["error"] == "") != (saw == codes.OK) ||
		(served["stream"] == "true") != (k != unary) || strings.Contains(served["stack"], "outcome_test.go") != (e.name == "a panic") {
		t.Errorf("%s, %s: the client saw %v; want %s, %q and %q in %.300v", e.name, k, saw, e.level, want, e.cause, served)
	}
	if rig.hasStats && saw == codes.OK && served["response_bytes"] != "9" { // "pong" and its prefix
		t.Errorf("%s, %s: the size is wrong in %v", e.name, k, served)
	}
}

func TestRecordsSayWhatTheClientSaw(t *testing.T) {
	for _, w := range wirings {
		t.Run(w.name, func(t *testing.T) {
			t.Parallel()
			var calls sync.WaitGroup
			defer calls.Wait()
			for _, e := range endings {
				for _, k := range kinds {
					if e.appliesTo(k, w) {
						rig := newRig(t, w)
						calls.Add(1)
						go func() { defer calls.Done(); e.try(t, rig, k) }()
					}
				}
			}
		})
	}
}

func TestMixedEndingsUnderLoad(t *testing.T) {
	rig := newRig(t, wirings[0])
	var clients sync.WaitGroup
	for seed := range uint64(48) {
		clients.Add(1)
		go func() {
			defer clients.Done()
			random := rand.New(rand.NewPCG(seed, 21))
			for range 20 {
				e, k := endings[random.IntN(len(endings))], kinds[random.IntN(len(kinds))]
				if e.appliesTo(k, rig.wiring) && !e.alone {
					e.try(t, rig, k)
				}
			}
		}()
	}
	clients.Wait()
}

func TestAReplyTooLargeForTheClientIsAnErrorThere(t *testing.T) {
	rig := newRig(t, wirings[0])
	for _, k := range kinds {
		r := rig.newRPC(t, k, nil)
		r.options = append(r.options, grpc.MaxCallRecvMsgSize(1))
		err := r.call()
		r.record(t, "server")
		if made := r.record(t, "client"); made["level"] != "ERROR" || made["grpc_status"] != "ResourceExhausted" {
			t.Errorf("%s: the client saw %v, and its record is %v", k, err, made)
		}
	}
}

// gRPC marks a stream as over a moment before it cancels the stream's context.
func TestAClientThatLeavesAsTheHandlerReturnsIsNoError(t *testing.T) {
	log := hoptest.New()
	server := grpc.NewServer(append(grpcmw.ServerOptions(loggingTo(t, log)),
		grpc.InTapHandle(func(ctx context.Context, _ *tap.Info) (context.Context, error) { // makes that moment last
			return context.WithoutCancel(ctx), nil
		}))...)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	pb.RegisterTestServiceServer(server, service{handle: func(served func() context.Context) error {
		for cancel(); grpc.SetTrailer(served(), metadata.Pairs("a", "")) == nil; {
			time.Sleep(10 * time.Millisecond)
		}
		return status.Error(codes.NotFound, "gone")
	}})
	_, _ = pb.NewTestServiceClient(dial(t, listen(t, server))).EmptyCall(ctx, &pb.Empty{})
	log.Expect(t, "level", "INFO", "grpc_status", "Canceled")
}

// waitsForCancel holds each call up until its client has left.
type waitsForCancel struct{ cancel func() }

func (h waitsForCancel) TagRPC(ctx context.Context, _ *stats.RPCTagInfo) context.Context {
	h.cancel()
	<-ctx.Done()
	return ctx
}

func (waitsForCancel) HandleRPC(context.Context, stats.RPCStats)                         {}
func (waitsForCancel) TagConn(ctx context.Context, _ *stats.ConnTagInfo) context.Context { return ctx }
func (waitsForCancel) HandleConn(context.Context, stats.ConnStats)                       {}

func TestACanceledCallToAnUnknownMethodEnds(t *testing.T) {
	t.Parallel()
	log := hoptest.New()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	server := grpc.NewServer(append(grpcmw.ServerOptions(loggingTo(t, log)), grpc.StatsHandler(waitsForCancel{cancel}))...)
	_ = dial(t, listen(t, server)).Invoke(ctx, "/no/Such", &pb.Empty{}, &pb.Empty{})
	if got := log.Expect(t, "operation", "/no/Such"); !strings.Contains(got["error"], "no such method") {
		t.Errorf("logged %v", got)
	}
}
