// Command zap writes the ID, fields and scope of a context into zap's records.
package main

import (
	"context"
	"log"
	"log/slog"
	"os"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/corrid/corrid"
	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/logctx/zapctx"
)

func main() {
	core := zapcore.NewCore(zapcore.NewJSONEncoder(zap.NewProductionEncoderConfig()), os.Stdout, zap.InfoLevel)
	base := zap.New(zapctx.NewCore(core))
	if err := corrid.Setup(nil, zapctx.WithHopLog(base)); err != nil {
		log.Fatal(err)
	}

	ctx := correlation.Start(context.Background()) // in a service, the request's context
	ctx = correlation.WithFields(ctx, slog.String("order", "A-1"))
	ctx = correlation.WithScope(ctx, "checkout")
	logger := zapctx.Logger(ctx, base)
	logger.Info("started")

	// zap's methods take no context, so a new context needs a new logger.
	zapctx.Logger(correlation.WithScope(ctx, "payment"), base).Info("charged", zap.Int("cents", 1950))
	logger.Info("finished")
}
