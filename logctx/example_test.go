package logctx_test

import (
	"context"
	"errors"
	"fmt"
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

// Only the job that fails writes its DEBUG record.
func Example_debugOnFailure() {
	logger := slog.New(logctx.NewHandler(slog.NewTextHandler(os.Stdout, &slog.HandlerOptions{
		ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
			if a.Key == slog.TimeKey {
				return slog.Attr{}
			}
			return a
		},
	})))
	p, _ := correlation.New(correlation.WithDebugOnFailure()) // or give the option to corrid.Setup

	for order, result := range []error{nil, errors.New("card declined")} {
		ctx, _ := correlation.WithID(context.Background(), fmt.Sprint("order-", order))
		_ = p.Run(ctx, "charge", func(ctx context.Context) error {
			logger.DebugContext(ctx, "asking the bank")
			return result
		})
	}
	// Output: level=DEBUG msg="asking the bank" correlation_id=order-1
}
