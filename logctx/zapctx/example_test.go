package zapctx_test

import (
	"context"

	"go.uber.org/zap"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/logctx/zapctx"
)

func Example() {
	ctx, _ := correlation.WithID(context.Background(), "order-1042")
	zapctx.Logger(ctx, zap.NewExample()).Info("paid", zap.Int("cents", 1250))
	// Output: {"level":"info","msg":"paid","correlation_id":"order-1042","cents":1250}
}
