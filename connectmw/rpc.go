package connectmw

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/corrid/corrid/internal/httprule"
)

// A protocol says where a response has its status.
type protocol uint8

const (
	connectUnary  protocol = iota // in the HTTP status, and an error's JSON body
	connectStream                 // in the last frame, as JSON
	grpc                          // in the HTTP trailer
	grpcWeb                       // in the last frame, as a trailer's text
)

// An rpc is what a request says about its call.
type rpc struct {
	protocol  protocol
	procedure string
	stream    bool
}

// rpcOf describes r, and reports whether it is an RPC.
func rpcOf(r *http.Request) (rpc, bool) {
	var c rpc
	if r.URL == nil {
		return c, false
	}
	method := methodAt(r.URL.Path)
	media, _, _ := strings.Cut(strings.ToLower(r.Header.Get("Content-Type")), ";")
	switch media, _, _ = strings.Cut(media, "+"); {
	case media == "application/connect":
		c.protocol, c.stream = connectStream, true
	case media == "application/grpc":
		c.protocol = grpc
	case media == "application/grpc-web":
		c.protocol = grpcWeb
	case media == "application/grpc-web-text": // which Connect does not speak
		return c, false
	case r.Header.Get("Connect-Protocol-Version") != "":
	case r.Method == http.MethodGet && strings.Contains("&"+r.URL.RawQuery, "&connect=v1"):
	case r.Method == http.MethodPost && method != nil: // as curl sends it
	default:
		return c, false
	}
	if method == nil { // the path may be anything, so its secrets are hidden
		_, c.procedure, _ = strings.Cut(httprule.Operation(http.MethodPost, r.URL.EscapedPath()), " ")
		return c, true
	}
	c.procedure = "/" + string(method.Parent().FullName()) + "/" + string(method.Name())
	c.stream = method.IsStreamingClient() || method.IsStreamingServer()
	return c, true
}

// methodAt returns the method that a path ends in, if its generated code is in this
// program. A gRPC request does not itself say whether it is a stream.
func methodAt(path string) protoreflect.MethodDescriptor {
	slash := strings.LastIndexByte(path, '/')
	if slash < 1 {
		return nil
	}
	service := path[strings.LastIndexByte(path[:slash], '/')+1 : slash]
	found, _ := protoregistry.GlobalFiles.FindDescriptorByName(protoreflect.FullName(service))
	if service, ok := found.(protoreflect.ServiceDescriptor); ok {
		return service.Methods().ByName(protoreflect.Name(path[slash+1:]))
	}
	return nil
}

var timeoutUnits = map[byte]time.Duration{
	'H': time.Hour, 'M': time.Minute, 'S': time.Second, 'm': time.Millisecond, 'u': time.Microsecond, 'n': time.Nanosecond,
}

// timeoutOf returns how long the client of a request will wait, or 0 for no limit.
func timeoutOf(h http.Header) time.Duration {
	digits, unit := h.Get("Connect-Timeout-Ms"), time.Millisecond
	if text := h.Get("Grpc-Timeout"); text != "" {
		digits, unit = text[:len(text)-1], timeoutUnits[text[len(text)-1]]
	}
	n, err := strconv.ParseUint(digits, 10, 32)
	if err != nil || float64(n)*float64(unit) >= 1<<62 {
		return 0
	}
	return time.Duration(n) * unit
}
