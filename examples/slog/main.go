// Command slog writes the ID, fields and scope of a context into log/slog's records.
package main

import (
	"context"
	"log"
	"log/slog"
	"os"

	"github.com/corrid/corrid"
	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/logctx"
)

func main() {
	if err := corrid.Setup(slog.NewJSONHandler(os.Stdout, nil)); err != nil {
		log.Fatal(err)
	}

	ctx := correlation.Start(context.Background()) // in a service, the request's context
	ctx = correlation.WithFields(ctx, slog.String("order", "A-1"))
	ctx = correlation.WithScope(ctx, "checkout")
	slog.InfoContext(ctx, "started")

	// The keys stay at the top level, whatever groups are open.
	slog.Default().WithGroup("card").InfoContext(correlation.WithScope(ctx, "payment"), "charged", "cents", 1950)

	// For code that takes a logger but no context.
	logctx.Logger(ctx, slog.Default()).Info("finished")
}
