package transports_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	health "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/grpcmw"
	"github.com/corrid/corrid/httpmw"
	"github.com/corrid/corrid/internal/hoptest"
	"github.com/corrid/corrid/test/servers"
)

func TestBehindNginx(t *testing.T) {
	t.Parallel()
	ids := make(chan string, 1)
	p := must(correlation.New(correlation.WithFallbacks("X-Request-Id")))
	service := serveHTTP(t, httpmw.Handler(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		ids <- correlation.FromContext(r.Context())
	}), httpmw.WithPropagator(p)))
	nginx := servers.Nginx(t, fmt.Sprintf("location / { proxy_set_header X-Request-Id $request_id; proxy_pass %s; }", service.URL))

	for name, c := range map[string]struct {
		header http.Header
		want   string // "" for nginx's
	}{
		"Plain":        {},
		"OwnRequestID": {header: http.Header{"X-Request-Id": {"replaced"}}},
		"InvalidID":    {header: http.Header{idHeader: {"not valid"}}},
		"OwnID":        {http.Header{idHeader: {"order-1"}}, "order-1"},
		"Traced":       {http.Header{"Traceparent": {traceparent}}, traceID},
	} {
		t.Run(name, func(t *testing.T) {
			_, answer := get(t, t.Context(), nil, nginx.URL+"/"+name, c.header)
			if c.want == "" {
				c.want = accessLogID(t, nginx, "/"+name)
			}
			equal(t, "the service's ID", next(t, ids), c.want)
			equal(t, "the response's ID", answer.Values(idHeader), []string{c.want})
		})
	}
}

// accessLogID waits for the request's line, which nginx writes after the response.
func accessLogID(t *testing.T, nginx *servers.Server, path string) string {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		for line := range strings.Lines(string(must(os.ReadFile(filepath.Join(nginx.Dir, "access.log"))))) {
			if request, id, _ := strings.Cut(line, "request_id="); strings.Contains(request, " "+path+" ") {
				return strings.TrimSpace(id)
			}
		}
	}
	t.Fatalf("the access log has no line for %s", path)
	return ""
}

func TestThroughGRPCGateway(t *testing.T) {
	t.Parallel()
	calls := make(chan context.Context, 1)
	client := serveGRPC(t, func(ctx context.Context, service string) error {
		calls <- ctx
		if service == "missing" {
			return status.Error(codes.NotFound, "no such service")
		}
		return nil
	}, grpcmw.ServerOptions(), grpcmw.DialOptions()...)

	// The recipe in docs/grpc.md.
	mux := runtime.NewServeMux(runtime.WithMetadata(func(ctx context.Context, r *http.Request) metadata.MD {
		route, _ := runtime.HTTPPathPattern(ctx)
		correlation.SetOperation(ctx, r.Method+" "+route)
		return nil
	}))
	// The steps of a handler that protoc-gen-grpc-gateway generates.
	check(t, mux.HandlePath(http.MethodGet, "/{service}", func(w http.ResponseWriter, r *http.Request, params map[string]string) {
		_, marshaler := runtime.MarshalerForRequest(mux, r)
		ctx := must(runtime.AnnotateContext(r.Context(), mux, r, health.Health_Check_FullMethodName, runtime.WithHTTPPathPattern("/{service}")))
		var md runtime.ServerMetadata
		resp, err := client.Check(ctx, &health.HealthCheckRequest{Service: params["service"]}, grpc.Header(&md.HeaderMD), grpc.Trailer(&md.TrailerMD))
		if ctx = runtime.NewServerMetadataContext(ctx, md); err != nil {
			runtime.HTTPError(ctx, mux, marshaler, w, r, err)
			return
		}
		runtime.ForwardResponseMessage(ctx, mux, marshaler, w, r, resp)
	}))
	log := hoptest.New()
	gateway := serveHTTP(t, httpmw.Handler(mux, httpmw.WithPropagator(must(correlation.New(log.Option())))))

	for service, wantStatus := range map[string]int{"orders": http.StatusOK, "missing": http.StatusNotFound} {
		for name, header := range map[string]http.Header{
			"Minted":   {},
			"Adopted":  {idHeader: {"order-1"}},
			"Prefixed": {idHeader: {"order-1"}, "Grpc-Metadata-Correlation-Id": {"other"}},
		} {
			t.Run(service+name, func(t *testing.T) {
				code, answer := get(t, t.Context(), nil, gateway.URL+"/"+service, header)
				ctx := next(t, calls)
				id := correlation.FromContext(ctx)
				if sent := header.Get(idHeader); sent != "" {
					equal(t, "the ID", id, sent)
				}
				equal(t, "the status", code, wantStatus)
				equal(t, "the metadata", metadata.ValueFromIncomingContext(ctx, idHeader), []string{id})
				equal(t, "the response's ID", answer.Values(idHeader), []string{id})
				log.Expect(t, "operation", "GET /{service}", "status", fmt.Sprint(code), "correlation_id", id)
			})
		}
	}
}

// nginx answers 400 to a header line of over 8 kB, its name included. So tracestate is
// trimmed. Baggage may not be, and the manual gives the most that gets through.
func TestLongTraceHeadersGetThroughNginx(t *testing.T) {
	t.Parallel()
	nginx := servers.Nginx(t, "location / { return 204; }")
	p := must(correlation.New(correlation.WithBaggage()))
	var state []string
	for i := range 32 {
		state = append(state, fmt.Sprintf("vendor%02d=%s", i, strings.Repeat("v", 256)))
	}
	for size, want := range map[int]int{8181: http.StatusNoContent, 8182: http.StatusBadRequest} {
		ctx, _ := p.Extract(t.Context(), correlation.MapCarrier{
			"traceparent": traceparent, "tracestate": strings.Join(state, ","),
			"baggage": "a=" + strings.Repeat("v", 4094) + ",b=" + strings.Repeat("v", size-4099),
		})
		code, _ := get(t, ctx, httpmw.Transport(nil, httpmw.WithPropagator(p)), nginx.URL, nil)
		equal(t, fmt.Sprint("the status with baggage of ", size), code, want)
	}
}
