package connectmw

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/corrid/corrid/correlation"
)

// codeNames are the codes by number, as gRPC spells them.
var codeNames = []string{
	"OK", "Canceled", "Unknown", "InvalidArgument", "DeadlineExceeded", "NotFound", "AlreadyExists", "PermissionDenied", "ResourceExhausted",
	"FailedPrecondition", "Aborted", "OutOfRange", "Unimplemented", "Internal", "Unavailable", "DataLoss", "Unauthenticated",
}

const (
	codeOK               = 0
	codeCanceled         = 1
	codeUnknown          = 2
	codeDeadlineExceeded = 4
	codeUnavailable      = 14

	flagCompressed = 0x01
	flagsLast      = 0x02 | 0x80 // Connect's, and gRPC-Web's

	maxStatus = 1 << 20 // bytes, with an error's details
)

var (
	errNoStatus   = errors.New("the response ended without a status")
	errNoAnswer   = errors.New("the response is not an RPC's answer: it has another Content-Type")
	errUnreadable = errors.New("the status could not be read: it is malformed, over 1 MiB, or compressed with something other than gzip")
)

// A reply follows the bytes of a response, and keeps only those of its status.
type reply struct {
	rpc
	httpStatus int

	prefix [5]byte // of the present frame: its flags and length
	filled int     // how much of the prefix has come
	left   int64   // how much of the frame has not
	text   []byte  // the last frame, or a unary error's body
	ended  bool    // the last frame is whole
}

func (r *reply) saw(p []byte) {
	switch {
	case r.protocol == connectUnary && r.httpStatus != http.StatusOK:
		r.keep(p)
	case r.httpStatus == http.StatusOK && (r.protocol == connectStream || r.protocol == grpcWeb):
		r.sawFrames(p)
	}
}

func (r *reply) sawFrames(p []byte) {
	for len(p) > 0 && !r.ended {
		if r.filled < len(r.prefix) {
			n := copy(r.prefix[r.filled:], p)
			if r.filled, p = r.filled+n, p[n:]; r.filled < len(r.prefix) {
				return
			}
			r.left = int64(binary.BigEndian.Uint32(r.prefix[1:]))
		}
		n, last := min(r.left, int64(len(p))), r.prefix[0]&flagsLast != 0
		if last {
			r.keep(p[:n])
		}
		if r.left, p = r.left-n, p[n:]; r.left == 0 {
			r.filled, r.ended = 0, last
		}
	}
}

func (r *reply) keep(p []byte) { r.text = append(r.text, p[:min(len(p), maxStatus-len(r.text))]...) }

// isPage reports whether the response is a 200 that no RPC's client would take,
// such as the page with which a site answers any unknown path.
func (r *reply) isPage(header http.Header) bool {
	return r.httpStatus == http.StatusOK && !strings.HasPrefix(strings.ToLower(header.Get("Content-Type")), "application/")
}

// outcome describes a response that has ended. One that has no code, such as a
// proxy's 502, keeps its HTTP status.
func (r *reply) outcome(header, trailer http.Header) correlation.Outcome {
	field := func(name string) string {
		return cmp.Or(trailer.Get(name), header.Get(name), header.Get(http.TrailerPrefix+name))
	}
	var answer struct {
		connectError
		Error *connectError // a stream's
	}
	switch {
	case r.isPage(header):
		return correlation.Outcome{Broken: errNoAnswer}
	case r.protocol == connectUnary && r.httpStatus == http.StatusOK:
		return withCode(codeOK, "")
	case r.protocol == connectUnary:
		if json.Unmarshal(r.unpacked(header.Get("Content-Encoding") == "gzip"), &answer) == nil && answer.number() > 0 {
			return withCode(answer.number(), answer.Message)
		}
		fallthrough
	case r.httpStatus != http.StatusOK:
		return correlation.Outcome{Status: r.httpStatus}
	case !r.ended && field("Grpc-Status") == "":
		return correlation.Outcome{Broken: errNoStatus}
	case !r.ended:
		return grpcOutcome(field("Grpc-Status"), field("Grpc-Message"))
	}
	text := r.unpacked(r.prefix[0]&flagCompressed != 0)
	switch {
	case r.protocol == grpcWeb:
		return grpcOutcome(webField(text, "grpc-status"), webField(text, "grpc-message"))
	case json.Unmarshal(text, &answer) != nil:
		return unreadable
	case answer.Error == nil:
		return withCode(codeOK, "")
	default:
		return withCode(cmp.Or(answer.Error.number(), codeUnknown), answer.Error.Message)
	}
}

// unreadable is the outcome that is not known. The HTTP status is true, and keeps
// the error from making an ERROR of a call that may have gone well.
var unreadable = correlation.Outcome{Status: http.StatusOK, Err: errUnreadable}

type connectError struct{ Code, Message string }

// number returns the number of a code such as not_found, or 0.
func (e connectError) number() int {
	code := strings.ReplaceAll(e.Code, "_", "")
	return max(0, slices.IndexFunc(codeNames, func(name string) bool { return strings.EqualFold(name, code) }))
}

func grpcOutcome(status, message string) correlation.Outcome {
	code, err := strconv.ParseUint(status, 10, 16)
	if err != nil {
		return unreadable
	}
	if decoded, err := url.PathUnescape(message); err == nil {
		message = decoded
	}
	return withCode(int(code), message)
}

func webField(trailer []byte, name string) string {
	for line := range strings.Lines(string(trailer)) {
		if key, value, _ := strings.Cut(line, ":"); strings.EqualFold(key, name) {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

func withCode(code int, message string) correlation.Outcome {
	if code >= len(codeNames) {
		code = codeUnknown
	}
	o := correlation.Outcome{GRPCStatus: codeNames[code]}
	if code != codeOK && message != "" {
		o.Err = errors.New(message)
	}
	return o
}

// A gzip reader takes 40 KiB, and by default every stream ends in a compressed frame.
var gzipReaders = sync.Pool{New: func() any { return new(gzip.Reader) }}

func (r *reply) unpacked(compressed bool) []byte {
	if !compressed {
		return r.text
	}
	z := gzipReaders.Get().(*gzip.Reader)
	defer gzipReaders.Put(z)
	if z.Reset(bytes.NewReader(r.text)) != nil {
		return nil
	}
	text, _ := io.ReadAll(io.LimitReader(z, maxStatus))
	return text
}
