package main

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/corrid/corrid/echomw"
	"github.com/corrid/corrid/logctx"
)

// A noticeSender gets a billed order to notify.
type noticeSender func(context.Context, order) error

// notify tells the customer: Echo or a RabbitMQ consumer, with slog's JSON.
type notify struct {
	log      *slog.Logger
	notified func(order)
}

func (s *shop) startNotify(amqpURL string, notified func(order)) (noticeSender, error) {
	log := slog.New(logctx.NewHandler(slog.NewJSONHandler(s.logs["notify"], nil))).With("service", "notify")
	n := notify{log, notified}
	if amqpURL != "" {
		return s.notifyByAMQP(n, amqpURL)
	}
	return s.notifyByHTTP(n)
}

func (s *shop) notifyByHTTP(n notify) (noticeSender, error) {
	e := echo.New()
	e.Use(echomw.Middleware(echomw.WithPropagator(s.ids)))
	e.POST("/notices", func(c echo.Context) error {
		var o order
		if err := c.Bind(&o); err != nil {
			return err
		}
		n.tell(c.Request().Context(), o)
		return c.NoContent(http.StatusAccepted)
	})
	url, err := s.serveHTTP(e)
	return func(ctx context.Context, o order) error {
		_, err := s.post(ctx, url+"/notices", o)
		return err
	}, err
}

func (s *shop) notifyByAMQP(n notify, url string) (noticeSender, error) {
	queue, err := s.openQueue(url)
	if err != nil {
		return nil, err
	}
	s.background(func(running context.Context) {
		queue.consume(running, n.log, func(ctx context.Context, body []byte) {
			var o order
			if err := json.Unmarshal(body, &o); err != nil {
				n.log.ErrorContext(ctx, "bad message", "error", err)
				return
			}
			n.tell(ctx, o)
		})
	})
	return func(ctx context.Context, o order) error { return queue.publish(ctx, o.encode()) }, nil
}

func (n notify) tell(ctx context.Context, o order) {
	template := "payment-failed"
	if o.Paid {
		template = "receipt"
	}
	n.log.InfoContext(withOrder(ctx, o), "customer notified", "template", template)
	n.notified(o)
}
