package calls

import (
	"context"
	"net/http"
	"time"

	"go.opentelemetry.io/otel/propagation"

	"github.com/corrid/corrid/correlation"
)

var background = context.Background()

func call(context.Context)                                   {}
func merge(values, deadline context.Context) context.Context { return values }

func Empty(ctx context.Context) {
	call(context.TODO())          // want `context.TODO\(\) has no ID: pass correlation.Detach\(ctx\)`
	go call(context.Background()) // want `context.Background\(\) has no ID.*no fix`
	call(background)              // want `background has no ID`

	short, cancel := context.WithTimeout(context.Background(), time.Second) // want `has no ID`
	defer cancel()
	call(short)
}

func Local(w http.ResponseWriter, r *http.Request) {
	ctx := context.Background() // want `pass correlation.Detach\(r.Context\(\)\)`
	call(ctx)
	defer func() { call(ctx) }()
}

func Routes(mux *http.ServeMux) {
	used, unused := context.Background(), context.Background()
	call(used)
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		call(used)   // want `used has no ID`
		call(unused) // want `unused has no ID`
	})
}

type worker struct {
	ctx    context.Context
	cancel context.CancelFunc
}

func (w *worker) Deliberate(ctx context.Context, p *correlation.Propagator) context.Context {
	call(correlation.Detach(ctx))
	call(context.WithoutCancel(ctx))
	call(correlation.Start(context.Background()))
	call(merge(ctx, context.Background()))
	message, _ := p.Extract(context.Background(), correlation.MapCarrier{})
	call(message)
	call(propagation.TraceContext{}.Extract(context.Background(), propagation.MapCarrier{}))

	// These outlive the request, and must not keep its ID.
	w.ctx, w.cancel = context.WithCancel(context.Background())
	loop, cancel := context.WithCancel(context.Background())
	w.cancel = cancel
	go call(loop)
	_ = worker{ctx: context.Background()}

	if ctx == context.Background() {
		return context.Background()
	}
	return ctx
}

func Defaults(ctx context.Context) {
	if ctx == nil {
		ctx = context.Background()
	}
	call(ctx)
}

func Optional(r *http.Request, use bool) {
	ctx := context.Background()
	if use {
		ctx = r.Context()
	}
	call(ctx)
}
