package main

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/ginmw"
	"github.com/corrid/corrid/grpcmw"
	"github.com/corrid/corrid/logctx"
)

// startOrders starts the service that asks inventory for the goods: Gin, with slog's text.
func (s *shop) startOrders(inventoryAddr string) (string, error) {
	text := slog.NewTextHandler(s.logs["orders"], &slog.HandlerOptions{Level: s.level(), ReplaceAttr: preciseTime})
	log := slog.New(logctx.NewHandler(text)).With("service", "orders")
	ids, err := s.newPropagator(correlation.WithHopLog(log))
	if err != nil {
		return "", err
	}

	conn, err := grpc.NewClient(inventoryAddr,
		append(grpcmw.DialOptions(grpcmw.WithPropagator(ids)), grpc.WithTransportCredentials(insecure.NewCredentials()))...)
	if err != nil {
		return "", err
	}
	s.onClose(func() { conn.Close() })
	inventory := inventoryClient{conn}

	checkout := func(ctx context.Context, o order) error {
		warehouses, err := inventory.locate(ctx, o)
		if err != nil {
			return err
		}
		log.InfoContext(correlation.WithScope(ctx, "stock"), "stock located", "warehouses", len(warehouses))
		for o.Attempt = 1; ; o.Attempt++ {
			log.DebugContext(ctx, "reserving", "warehouses", warehouses, "attempt", o.Attempt)
			if err := inventory.reserve(ctx, o); status.Code(err) != codes.Unavailable || o.Attempt == maxAttempts {
				return err
			}
		}
	}

	gin.SetMode(gin.ReleaseMode)
	engine := gin.New()
	// Recovery comes first, so that a panic passes through corrid and is recorded with its stack.
	engine.Use(gin.RecoveryWithWriter(io.Discard), ginmw.Middleware(ginmw.WithPropagator(ids)))
	engine.POST("/orders", func(c *gin.Context) {
		var o order
		if c.BindJSON(&o) != nil {
			return
		}
		ctx := correlation.WithScope(withOrder(c.Request.Context(), o), "checkout")
		log.InfoContext(ctx, "checkout started")
		if o.Item == uncachedItem {
			log.ErrorContext(ctx, "price cache failed, so the list price is used", "error", "cache: connection refused")
		}
		log.DebugContext(ctx, "basket priced", "item", o.Item, "cents", unitCents*o.Quantity)
		if o.Coupon != "" {
			log.DebugContext(ctx, "applying coupon", "coupon", o.Coupon)
			correlation.Annotate(ctx, slog.Int("discount", discount(o.Coupon)))
		}
		if err := checkout(ctx, o); err != nil {
			_ = c.AbortWithError(http.StatusBadGateway, err)
			return
		}
		c.Status(http.StatusAccepted)
	})
	return s.serveHTTP(engine)
}

const unitCents = 1950

var coupons = map[string]*struct{ percent int }{"WELCOME": {10}}

// discount has the shop's one bug: it panics for a coupon that it does not know.
func discount(coupon string) int { return coupons[coupon].percent }

// preciseTime undoes the text handler's rounding to milliseconds, which is too
// coarse to order the records of services on one machine.
func preciseTime(_ []string, a slog.Attr) slog.Attr {
	if a.Value.Kind() == slog.KindTime {
		return slog.String(a.Key, a.Value.Time().Format(time.RFC3339Nano))
	}
	return a
}
