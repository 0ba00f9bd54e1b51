package logctx_test

import (
	"context"
	"log/slog"
	"os"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/logctx"
)

func Example() {
	noTime := func(_ []string, a slog.Attr) slog.Attr {
		if a.Key == slog.TimeKey {
			return slog.Attr{}
		}
		return a
	}
	logger := slog.New(logctx.NewHandler(slog.NewTextHandler(os.Stdout, &slog.HandlerOptions{ReplaceAttr: noTime})))

	ctx, _ := correlation.WithID(context.Background(), "order-1042")
	ctx = correlation.WithScope(correlation.WithFields(ctx, slog.String("user", "u7")), "checkout")
	logger.WithGroup("card").InfoContext(ctx, "paid", "cents", 1250)
	// Output: level=INFO msg=paid card.cents=1250 correlation_id=order-1042 scope=checkout user=u7
}
