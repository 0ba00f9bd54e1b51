package connectmw

import (
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/internal/httpcall"
)

// client is the base of httpmw's transport, and ends the calls that are RPCs.
type client struct{ http.RoundTripper }

var _ httpcall.Protocol = (*client)(nil)

func (c *client) CloseIdleConnections() {
	(&http.Client{Transport: c.RoundTripper}).CloseIdleConnections()
}

func (*client) EndCall(call correlation.Call, r *http.Request, response *http.Response, err error) bool {
	c, ok := rpcOf(r)
	if !ok || err == nil && (response == nil || response.Body == nil) {
		return false
	}
	if c.stream {
		call.MarkStream()
	}
	b := &body{reply: reply{rpc: c}, ctx: r.Context(), call: call, response: response}
	if err != nil {
		o := b.failure(err)
		if o.GRPCStatus == "" {
			o.GRPCStatus = codeNames[codeUnavailable]
		}
		b.end(o)
		return true
	}
	b.ReadCloser, b.httpStatus = response.Body, response.StatusCode
	if b.isPage(response.Header) || c.protocol != connectUnary && (b.httpStatus != http.StatusOK || response.Header.Get("Grpc-Status") != "") {
		b.end(b.outcome(response.Header, nil)) // the client need not read the body
		return true
	}
	response.Body = b
	b.stop = context.AfterFunc(b.ctx, func() { b.end(b.failure(b.ctx.Err())) }) // a stream may be left unclosed
	return true
}

// body ends the call when the response ends.
type body struct {
	io.ReadCloser
	reply
	ctx      context.Context
	call     correlation.Call
	response *http.Response
	stop     func() bool
}

func (b *body) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	switch b.saw(p[:n]); {
	case (b.ended || err == io.EOF) && b.stop():
		b.end(b.outcome(b.response.Header, b.response.Trailer))
	case err != nil && b.stop():
		b.end(b.failure(err))
	}
	return n, err
}

func (b *body) Close() error {
	if b.stop() {
		if b.httpStatus == http.StatusOK {
			b.end(withCode(codeCanceled, "the client closed the response before its end"))
		} else {
			b.end(correlation.Outcome{Status: b.httpStatus})
		}
	}
	return b.ReadCloser.Close()
}

// failure describes a call that err cut short.
func (b *body) failure(err error) correlation.Outcome {
	switch deadline, ok := b.ctx.Deadline(); {
	case ok && !time.Now().Before(deadline), errors.Is(err, context.DeadlineExceeded):
		return withCode(codeDeadlineExceeded, context.DeadlineExceeded.Error())
	case b.ctx.Err() != nil:
		return withCode(codeCanceled, context.Canceled.Error())
	default:
		return correlation.Outcome{Broken: err}
	}
}

func (b *body) end(o correlation.Outcome) {
	o.Operation = b.procedure
	b.call.End(o)
}
