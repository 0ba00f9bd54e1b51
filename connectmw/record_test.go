package connectmw_test

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"connectrpc.com/connect"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/corrid/corrid/connectmw"
	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/correlationtest"
	"github.com/corrid/corrid/httpmw"
	"github.com/corrid/corrid/internal/hoptest"
)

// init registers the service, as generated code does.
func init() {
	const types = `input_type: ".google.protobuf.StringValue" output_type: ".google.protobuf.StringValue"`
	var source descriptorpb.FileDescriptorProto
	err := prototext.Unmarshal([]byte(`name: "shop.proto" package: "shop.v1" dependency: "google/protobuf/wrappers.proto"
		service { name: "Orders" method { name: "Get" `+types+` } method { name: "Watch" server_streaming: true `+types+` } }`), &source)
	file, fileErr := protodesc.NewFile(&source, protoregistry.GlobalFiles)
	if err := errors.Join(err, fileErr, protoregistry.GlobalFiles.RegisterFile(file)); err != nil {
		panic(err)
	}
}

func logging() (hoptest.Log, *correlation.Propagator) {
	log := hoptest.New()
	p, _ := correlation.New(log.Option())
	return log, p
}

// patient sends a short timeout and then waits for the answer, however slow the machine is.
type patient struct{ context.Context }

func (patient) Deadline() (time.Time, bool) { return time.Now().Add(200 * time.Millisecond), true }

func TestBothRecordsSayWhatTheClientSaw(t *testing.T) {
	var long strings.Builder
	for range 200 {
		long.WriteString(rand.Text())
	}
	type handle = func(ctx context.Context, hangUp func()) (*text, error)
	fails := func(err error) handle { return func(context.Context, func()) (*text, error) { return nil, err } }
	answers := func(value string) handle {
		return func(context.Context, func()) (*text, error) { return wrapperspb.String(value), nil }
	}
	for scenario, tc := range map[string]struct {
		handle            handle
		request           string
		deadline          bool
		code, level, text string // no code: the connection breaks
	}{
		"success":            {handle: answers("ok"), code: "OK", level: "INFO"},
		"the client's fault": {handle: fails(connect.NewError(connect.CodeNotFound, errors.New("100% gone"))), code: "NotFound", level: "INFO", text: "100% gone"},
		"a plain error":      {handle: fails(errors.New("no stock")), code: "Unknown", level: "ERROR", text: "no stock"},
		"a large request":    {handle: answers("ok"), request: long.String(), code: "ResourceExhausted", level: "INFO"},
		"a large reply":      {handle: answers(long.String()), code: "ResourceExhausted", level: "INFO"},
		"a panic":            {handle: func(context.Context, func()) (*text, error) { panic("boom") }, level: "ERROR"},
		"the client leaves": {handle: func(ctx context.Context, hangUp func()) (*text, error) {
			hangUp()
			<-ctx.Done()
			return nil, errors.New("interrupted")
		}, code: "Canceled", level: "INFO"},
		"a deadline": {handle: func(ctx context.Context, _ func()) (*text, error) {
			<-ctx.Done()
			return nil, ctx.Err()
		}, deadline: true, code: "DeadlineExceeded", level: "ERROR"},
	} {
		for name, protocol := range protocols {
			for kind, stream := range map[string]bool{"": false, "true": true} {
				t.Run(scenario+"/"+name+"/stream="+kind, func(t *testing.T) {
					t.Parallel()
					ctx, hangUp := context.WithTimeout(correlationtest.Context(t, "order-1"), time.Minute)
					defer hangUp()
					if tc.deadline {
						ctx = patient{ctx}
					}
					serverLog, serverP := logging()
					clientLog, clientP := logging()
					h := handlerOf(stream, func(ctx context.Context, _ *connect.Request[text]) (*text, error) { return tc.handle(ctx, hangUp) },
						connect.WithReadMaxBytes(1000), connect.WithSendMaxBytes(1000))
					url, httpClient := serve(t, context.Background(), connectmw.Handler(h, connectmw.WithPropagator(serverP)), clientP)

					client := connect.NewClient[text, text](httpClient, url+procedureOf(stream), protocol)
					_, err := call(ctx, client, stream, connect.NewRequest(wrapperspb.String(tc.request)))
					saw := "OK"
					if err != nil {
						saw = strings.ReplaceAll(connect.CodeOf(err).String(), "_", "")
					}
					want := []string{"correlation_id", "order-1", "operation", procedureOf(stream), "level", tc.level, "status", "", "stream", kind}
					if tc.code != "" {
						want = append(want, "grpc_status", tc.code)
					}
					if !strings.EqualFold(saw, cmp.Or(tc.code, "Internal")) {
						t.Errorf("the client saw %v, want %s", err, tc.code)
					}
					for _, log := range []hoptest.Log{serverLog, clientLog} {
						if got := log.Expect(t, want...)["error"]; !strings.Contains(got, tc.text) || (got == "") != (err == nil) {
							t.Errorf("the client saw %v, and a record has the error %q", err, got)
						}
						log.ExpectNone(t)
					}
				})
			}
		}
	}
}

func TestOtherRequestsAndAnOuterMiddleware(t *testing.T) {
	log, p := logging()
	fail := func(context.Context, *connect.Request[text]) (*text, error) { return nil, errors.New("no stock") }
	mux := http.NewServeMux()
	mux.Handle(procedureOf(false), handlerOf(false, fail))
	mux.Handle(procedureOf(true), handlerOf(true, fail))
	mux.HandleFunc("POST /orders/{id}", func(http.ResponseWriter, *http.Request) {})
	url, client := serve(t, t.Context(), httpmw.Handler(connectmw.Handler(mux, connectmw.WithPropagator(p)), httpmw.WithPropagator(p)), nil)
	for path, want := range map[string][]string{
		"/orders/7":        {"operation", "POST /orders/{id}", "status", "200", "grpc_status", ""},
		procedureOf(false): {"operation", procedureOf(false), "grpc_status", "Unknown", "error", "no stock"}, // as from curl
	} {
		response, err := client.Post(url+path, "application/json", strings.NewReader(`"7"`))
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		log.Expect(t, want...)
	}
	_, _ = call(t.Context(), connect.NewClient[text, text](client, url+procedureOf(true)), true, connect.NewRequest(new(text)))
	log.Expect(t, "level", "ERROR", "grpc_status", "Unknown", "stream", "true")
	log.ExpectNone(t)
}

// trickle hands on a response one byte at a time.
type trickle struct{ http.RoundTripper }

func (t trickle) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := t.RoundTripper.RoundTrip(r)
	if err == nil {
		response.Body = struct {
			io.Reader
			io.Closer
		}{iotest.OneByteReader(response.Body), response.Body}
	}
	return response, err
}

func TestAnOddAnswerIsNeverTakenForSuccess(t *testing.T) {
	for _, tc := range []struct {
		status int
		body   string
		want   []string
	}{
		{200, "\x00\x00\x00\x00\x00\x02\x00\x00\x00\x02{}", []string{"grpc_status", "OK"}},
		{200, "\x02\x00\x00\x00\x16" + `{"error":{"code":"?"}}`, []string{"grpc_status", "Unknown", "level", "ERROR"}},
		{200, "\x00\x00\x00\x00\x00", []string{"grpc_status", "", "level", "ERROR", "error", "the response ended without a status"}},
		{200, "\x02\xff\xff\xff\xff{", []string{"grpc_status", "", "level", "ERROR"}},
		{200, "\x03\x00\x00\x00\x02{}", []string{"grpc_status", "", "level", "INFO"}},
		{502, "<html>", []string{"grpc_status", "", "status", "502", "level", "ERROR"}},
	} {
		log, p := logging()
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/connect+proto")
			w.WriteHeader(tc.status)
			_, _ = io.WriteString(w, tc.body)
		}))
		httpClient := &http.Client{Transport: connectmw.Transport(trickle{server.Client().Transport}, connectmw.WithPropagator(p))}
		client := connect.NewClient[text, text](httpClient, server.URL+procedureOf(true), connect.WithReadMaxBytes(1000))
		ctx := correlationtest.Context(t, "order-1")
		_, _ = call(ctx, client, true, connect.NewRequest(new(text)))
		log.Expect(t, tc.want...)

		server.Close()
		_, _ = call(ctx, client, true, connect.NewRequest(new(text)))
		log.Expect(t, "grpc_status", "Unavailable", "level", "ERROR")
	}
}

// A site's fallback page answers 200 to a call with a wrong path.
func TestAPageIsNoAnswerToAUnaryCall(t *testing.T) {
	serverLog, serverP := logging()
	clientLog, clientP := logging()
	page := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>") })
	url, client := serve(t, t.Context(), connectmw.Handler(page, connectmw.WithPropagator(serverP)), clientP)
	ctx := correlationtest.Context(t, "order-1")
	if _, err := call(ctx, connect.NewClient[text, text](client, url+procedureOf(false)), false, connect.NewRequest(new(text))); err == nil {
		t.Fatal("the client took the page")
	}
	serverLog.Expect(t, "grpc_status", "", "level", "ERROR")
	clientLog.Expect(t, "grpc_status", "", "level", "ERROR")

	// Connect does not speak this protocol, whose status is in base64.
	response, err := client.Post(url+procedureOf(false), "application/grpc-web-text", nil)
	if err != nil {
		t.Fatal(err)
	}
	response.Body.Close()
	serverLog.Expect(t, "grpc_status", "", "status", "200")
}

func TestAClientsOwnDeadline(t *testing.T) {
	log, p := logging()
	hang := http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	url, client := serve(t, t.Context(), hang, p)
	client.Timeout = 20 * time.Millisecond
	for _, stream := range []bool{false, true} {
		_, _ = call(correlationtest.Context(t, "order-1"), connect.NewClient[text, text](client, url+procedureOf(stream)), stream, connect.NewRequest(new(text)))
		log.Expect(t, "grpc_status", "DeadlineExceeded", "level", "ERROR")
	}
}

func TestAClientThatLeavesJustBeforeOurDeadlineRanOut(t *testing.T) {
	log, p := logging()
	ctx, hangUp := context.WithCancel(t.Context())
	url, client := serve(t, t.Context(), connectmw.Handler(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		time.Sleep(310 * time.Millisecond)
		hangUp()
		<-r.Context().Done()
	}), connectmw.WithPropagator(p)), nil)
	r, _ := http.NewRequestWithContext(ctx, http.MethodPost, url+procedureOf(false), nil)
	r.Header.Set("Connect-Timeout-Ms", "400")
	if response, err := client.Do(r); err == nil {
		response.Body.Close()
	}
	log.Expect(t, "grpc_status", "DeadlineExceeded", "level", "ERROR")
}
