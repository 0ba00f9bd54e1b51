package calls

import (
	"context"

	"go.opentelemetry.io/otel"
)

func OwnTrace(ctx context.Context) {
	otel.Tracer("a").Start(context.Background(), "a") // want `no fix, because the span would join the request's trace`
}
