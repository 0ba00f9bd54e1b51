// Command zerolog writes the ID, fields and scope of a context into zerolog's records.
package main

import (
	"context"
	"log"
	"log/slog"
	"os"
	"time"

	"github.com/rs/zerolog"

	"github.com/corrid/corrid"
	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/logctx/zerologctx"
)

func main() {
	zerolog.TimeFieldFormat = time.RFC3339Nano // whole seconds cannot order a timeline
	logger := zerolog.New(os.Stdout).With().Timestamp().Logger().Hook(zerologctx.Hook())
	if err := corrid.Setup(nil, zerologctx.WithHopLog(logger)); err != nil {
		log.Fatal(err)
	}

	ctx := correlation.Start(context.Background()) // in a service, the request's context
	ctx = correlation.WithFields(ctx, slog.String("order", "A-1"))
	ctx = correlation.WithScope(ctx, "checkout")
	logger.Info().Ctx(ctx).Msg("started")
	logger.Info().Ctx(correlation.WithScope(ctx, "payment")).Int("cents", 1950).Msg("charged")

	// For code that takes a logger but no context.
	bound := zerologctx.Logger(ctx, logger)
	bound.Info().Msg("finished")
}
