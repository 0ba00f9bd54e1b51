package grpcmw

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/status"

	"github.com/corrid/corrid/correlation"
)

// outcome describes a call that returned err, or else panicked.
func outcome(err error, panicked any) correlation.Outcome {
	if panicked != nil {
		return correlation.Outcome{Panic: panicked}
	}
	s, ok := status.FromError(err)
	if !ok {
		s = status.FromContextError(err) // as a gRPC server does
	}
	return correlation.Outcome{GRPCStatus: s.Code().String(), Err: err}
}

// endServed must be deferred. It recovers a panic only to record it.
func (s *settings) endServed(in *incoming, err *error) {
	var o correlation.Outcome
	if s.propagator.LogsHops() {
		o = outcome(*err, recover())
		o.Canceled = !in.broke.Load() && errors.Is(in.Err(), context.Canceled)
	}
	in.call.End(o)
}

func (s *settings) beginOutbound(ctx context.Context, method string, cc *grpc.ClientConn) correlation.Call {
	peer := ""
	if cc != nil {
		// A target is an address, or scheme://resolver/address.
		peer = cc.Target()
		if u, err := url.Parse(peer); err == nil && strings.Contains(peer, ":/") {
			peer = cmp.Or(strings.TrimPrefix(u.Path, "/"), u.Host)
		}
	}
	return s.propagator.BeginOutbound(ctx, method, peer)
}
