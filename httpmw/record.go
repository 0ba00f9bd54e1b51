package httpmw

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/internal/httprule"
)

// endOutbound records a call whose response's header has come, or will not.
func endOutbound(ctx context.Context, call correlation.Call, response *http.Response, o correlation.Outcome) {
	if o.Err != nil {
		o.Err, o.Broken = nil, o.Err
		if timeout := timedOut(ctx, o.Broken); timeout != nil {
			o.Broken = timeout
		} else if ctx.Err() != nil { // the error may be the context's cause, which is another call's failure
			o.Err, o.Broken, o.Canceled = context.Canceled, nil, true
		}
	} else if response != nil {
		o.Status = response.StatusCode
		upgraded := o.Status == http.StatusSwitchingProtocols
		if upgraded || httprule.IsEventStream(response.Header["Content-Type"]) {
			call.MarkStream()
		}
		if !upgraded && response.Body != nil && response.Body != http.NoBody { // an upgrade's body is the connection
			response.Body = &body{ReadCloser: response.Body, ctx: ctx, call: call}
		}
	}
	call.End(o)
}

// timedOut names the timeout behind err, or returns nil. http.Client.Timeout both
// sets a deadline and cancels the request, and the error is that of whichever came first.
func timedOut(ctx context.Context, err error) error {
	deadline, ok := ctx.Deadline()
	if !ok || time.Now().Before(deadline) {
		return nil
	}
	if cause := context.Cause(ctx); !errors.Is(ctx.Err(), context.DeadlineExceeded) || cause == nil || !errors.Is(err, cause) {
		err = context.DeadlineExceeded
	}
	return fmt.Errorf("timeout: the client's Timeout or the context's deadline passed: %w", err)
}

// body adds a second record if the response fails after its header.
type body struct {
	io.ReadCloser
	ctx  context.Context
	call correlation.Call
	done atomic.Bool // the body has ended, or the caller has closed it
}

func (b *body) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if err != nil && !b.done.Swap(true) && err != io.EOF {
		if timeout := timedOut(b.ctx, err); timeout != nil || b.ctx.Err() == nil {
			if timeout == nil {
				timeout = err
			}
			b.call.End(correlation.Outcome{Broken: fmt.Errorf("reading the response's body: %w", timeout)})
		}
	}
	return n, err
}

func (b *body) Close() error {
	b.done.Store(true)
	return b.ReadCloser.Close()
}
