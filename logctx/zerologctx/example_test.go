package zerologctx_test

import (
	"context"
	"os"

	"github.com/rs/zerolog"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/logctx/zerologctx"
)

func Example() {
	logger := zerolog.New(os.Stdout).Hook(zerologctx.Hook())

	ctx, _ := correlation.WithID(context.Background(), "order-1042")
	logger.Info().Ctx(ctx).Int("cents", 1250).Msg("paid")
	// Output: {"level":"info","cents":1250,"correlation_id":"order-1042","message":"paid"}
}
