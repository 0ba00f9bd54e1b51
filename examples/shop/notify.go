package main

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/rabbitmq/amqp091-go"

	"github.com/corrid/corrid/amqp"
	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/echomw"
	"github.com/corrid/corrid/logctx"
)

// A noticeSender gets a billed order to notify.
type noticeSender func(context.Context, order) error

// A noticeRoute returns a sender for the service whose settings are ids.
type noticeRoute func(ids *correlation.Propagator) noticeSender

// notify tells the customer: Echo or a RabbitMQ consumer, with slog's JSON.
type notify struct {
	log      *slog.Logger
	ids      *correlation.Propagator
	notified func(order)
}

func (s *shop) startNotify(amqpURL string, notified func(order)) (noticeRoute, error) {
	format := &slog.HandlerOptions{Level: s.level(), ReplaceAttr: clockAhead}
	log := slog.New(logctx.NewHandler(slog.NewJSONHandler(s.logs["notify"], format))).With("service", "notify")
	ids, err := s.newPropagator(correlation.WithHopLog(log))
	if err != nil {
		return nil, err
	}
	n := notify{log, ids, notified}
	if amqpURL != "" {
		return s.notifyByAMQP(n, amqpURL)
	}
	return s.notifyByHTTP(n)
}

func (s *shop) notifyByHTTP(n notify) (noticeRoute, error) {
	e := echo.New()
	e.Use(echomw.Middleware(echomw.WithPropagator(n.ids)))
	e.POST("/notices", func(c echo.Context) error {
		var o order
		if err := c.Bind(&o); err != nil {
			return err
		}
		n.tell(c.Request().Context(), o)
		return c.NoContent(http.StatusAccepted)
	})
	url, err := s.serveHTTP(e)
	return func(ids *correlation.Propagator) noticeSender {
		client := s.client(ids)
		return func(ctx context.Context, o order) error { return post(ctx, client, url+"/notices", o) }
	}, err
}

func (s *shop) notifyByAMQP(n notify, url string) (noticeRoute, error) {
	queue, err := s.openQueue(url)
	if err != nil {
		return nil, err
	}
	s.background(func(running context.Context) {
		queue.consume(running, n.log, func(d amqp091.Delivery) {
			ctx := amqp.Extract(running, d, amqp.WithPropagator(n.ids))
			_ = n.ids.Run(ctx, "notify", func(ctx context.Context) error { // Run logs the error
				var o order
				err := json.Unmarshal(d.Body, &o)
				if err == nil {
					n.tell(ctx, o)
				}
				return err
			})
		})
	})
	return func(ids *correlation.Propagator) noticeSender {
		return func(ctx context.Context, o order) error {
			msg := amqp091.Publishing{DeliveryMode: amqp091.Persistent, Body: o.encode()}
			return queue.publish(ctx, amqp.Inject(ctx, msg, amqp.WithPropagator(ids)))
		}
	}, nil
}

func (n notify) tell(ctx context.Context, o order) {
	ctx = withOrder(ctx, o)
	n.log.DebugContext(ctx, "mail rendered", "template", o.mail(), "language", "en")
	n.log.InfoContext(ctx, "customer notified", "template", o.mail())
	n.notified(o)
}

// clockAhead makes notify log as a machine would whose clock is wrong.
func clockAhead(_ []string, a slog.Attr) slog.Attr {
	if a.Value.Kind() == slog.KindTime {
		return slog.Time(a.Key, a.Value.Time().Add(3*time.Second))
	}
	return a
}
