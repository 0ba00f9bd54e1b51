package grpcmw_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/encoding/gzip"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/grpcmw"
)

func TestTheAnswerHasTheIDOnce(t *testing.T) {
	backend := metadata.MD{key: {"the backend's"}, "own": {"1"}}
	gone := status.Error(codes.NotFound, "gone")
	for name, c := range map[string]struct {
		streamsOnly bool
		handle      func(*rpc) error
	}{
		"SendHeader":    {handle: func(r *rpc) error { return grpc.SendHeader(r.served, metadata.Pairs("own", "1")) }},
		"a proxy sends": {handle: func(r *rpc) error { return grpc.SendHeader(r.served, backend) }},
		"a proxy sets": {handle: func(r *rpc) error {
			return errors.Join(grpc.SetHeader(r.served, backend), grpc.SetTrailer(r.served, backend))
		}},
		"a header, then fail": {handle: func(r *rpc) error { _ = grpc.SetHeader(r.served, backend); return gone }},
		"a stream's proxy":    {true, func(r *rpc) error { r.stream.SetTrailer(backend); return r.stream.SendHeader(backend) }},
		"a stream's header":   {true, func(r *rpc) error { _ = r.stream.SetHeader(backend); return gone }},
		"a compressor": {handle: func(r *rpc) error {
			_, err := grpc.ClientSupportedCompressors(r.served)
			return errors.Join(err, grpc.SetSendCompressor(r.served, gzip.Name), grpc.SendHeader(r.served, backend))
		}},
	} {
		for _, w := range wirings {
			rig := newRig(t, w)
			for _, k := range kinds {
				if k == unary && c.streamsOnly {
					continue
				}
				r := rig.newRPC(t, k, c.handle)
				err, id := r.call(), []string{correlation.FromContext(r.ctx)}
				if err != nil && !errors.Is(err, gone) || !slices.Equal(r.header[key], id) || !slices.Equal(r.trailer[key], id) || len(r.header["own"]) != 1 {
					t.Errorf("%s, %s, %s: got %v, header %v, trailer %v", name, w.name, k, err, r.header, r.trailer)
				}
				r.record(t, "server")
				r.record(t, "client")
			}
		}
	}
	if len(backend) != 2 {
		t.Errorf("the handler's metadata became %v", backend)
	}
}

func TestErrorDetails(t *testing.T) {
	with := func(detail *errdetails.RequestInfo) error {
		s, _ := status.New(codes.NotFound, "gone").WithDetails(detail)
		return s.Err()
	}
	eachKind(t, func(t *testing.T, call call) {
		for _, c := range []struct {
			err  error
			code codes.Code
			ids  string
		}{
			{nil, codes.OK, ""},
			{errors.New("gone"), codes.Unknown, "A"},
			{context.DeadlineExceeded, codes.DeadlineExceeded, "A"},
			{fmt.Errorf("stock: %w", with(&errdetails.RequestInfo{RequestId: "own"})), codes.NotFound, "ownA"},
			{with(&errdetails.RequestInfo{RequestId: "A"}), codes.NotFound, "A"}, // a backend's
			{errors.New(strings.Repeat("x", 5000)), codes.Unknown, ""},
		} {
			conn := connect(t, service{handle: func(func() context.Context) error { return c.err }}, grpcmw.WithErrorDetails())
			got, ids := status.Convert(call(withIDA(t), conn).err), ""
			for _, detail := range got.Details() {
				ids += detail.(*errdetails.RequestInfo).GetRequestId()
			}
			if got.Code() != c.code || ids != c.ids || got.Message() != status.Convert(c.err).Message() {
				t.Errorf("for %.40v the client got %.40v with the IDs %q", c.err, got, ids)
			}
		}
	})
}
