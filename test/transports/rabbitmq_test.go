package transports_test

import (
	"context"
	"testing"

	"github.com/rabbitmq/amqp091-go"

	"github.com/corrid/corrid/amqp"
	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/test/servers"
)

func TestRabbitMQ(t *testing.T) {
	t.Parallel()
	conn := must(amqp091.Dial(servers.RabbitMQ(t).URL))
	t.Cleanup(func() { _ = conn.Close() })
	for name, test := range map[string]func(*testing.T, channel){
		"PropertyWritten": propertyWritten, "PropertyRead": propertyRead, "HeaderTypes": headerTypes,
		"RPC": twoRPCs, "DeadLetter": deadLetter,
	} {
		t.Run(name, func(t *testing.T) {
			ch := channel{must(conn.Channel()), t}
			defer ch.Close()
			test(t, ch)
		})
	}
}

type channel struct {
	*amqp091.Channel
	t *testing.T
}

func (ch channel) queue(args amqp091.Table) (string, <-chan amqp091.Delivery) {
	q := must(ch.QueueDeclare("", false, true, true, false, args))
	return q.Name, must(ch.Consume(q.Name, "", false, true, false, false, nil))
}

func (ch channel) publish(queue string, msg amqp091.Publishing) {
	check(ch.t, ch.PublishWithContext(ch.t.Context(), "", queue, false, false, msg))
}

func (ch channel) roundTrip(msg amqp091.Publishing) amqp091.Delivery {
	queue, deliveries := ch.queue(nil)
	ch.publish(queue, msg)
	return next(ch.t, deliveries)
}

func idOf(d amqp091.Delivery, opts ...amqp.Option) string {
	return correlation.FromContext(amqp.Extract(context.Background(), d, opts...))
}

func propertyWritten(t *testing.T, ch channel) {
	for name, c := range map[string]struct {
		msg  amqp091.Publishing // with a nil table
		opt  amqp.Option
		want string
	}{
		"empty":        {want: "order-1"},
		"taken":        {msg: amqp091.Publishing{CorrelationId: "own"}, want: "own"},
		"with ReplyTo": {msg: amqp091.Publishing{ReplyTo: "replies"}},
		"left alone":   {opt: amqp.WithoutProperty()},
	} {
		d := ch.roundTrip(amqp.Inject(withID(t, "order-1"), c.msg, c.opt))
		equal(t, name+": the property", d.CorrelationId, c.want)
		equal(t, name+": the table", d.Headers, amqp091.Table{idHeader: "order-1"})
		equal(t, name+": the ID", idOf(d), "order-1")
	}
}

func propertyRead(t *testing.T, ch channel) {
	fallback := amqp.WithPropagator(must(correlation.New(correlation.WithFallbacks("X-Request-Id"))))
	for name, c := range map[string]struct {
		table   amqp091.Table
		replyTo string
		opt     amqp.Option
		want    string // "" for a minted one
	}{
		"alone":                   {want: "property"},
		"after an invalid header": {table: amqp091.Table{idHeader: "a\nb"}, want: "property"},
		"below the header":        {table: amqp091.Table{idHeader: "header"}, want: "header"},
		"below traceparent":       {table: amqp091.Table{"traceparent": traceparent}, want: traceID},
		"below a fallback":        {table: amqp091.Table{"X-Request-Id": "proxy"}, opt: fallback, want: "proxy"},
		"with ReplyTo":            {replyTo: "replies"},
		"left alone":              {opt: amqp.WithoutProperty()},
	} {
		id := idOf(ch.roundTrip(amqp091.Publishing{Headers: c.table, ReplyTo: c.replyTo, CorrelationId: "property"}), c.opt)
		if c.want == "" {
			isULID(t, id)
		} else {
			equal(t, name, id, c.want)
		}
	}
	isULID(t, idOf(ch.roundTrip(amqp091.Publishing{CorrelationId: "binary\x00\xff"})))
	isULID(t, idOf(ch.roundTrip(amqp091.Publishing{})))
}

func headerTypes(t *testing.T, ch channel) {
	own := amqp091.Table{"attempt": int32(2), "tags": []any{"a", true}}
	for _, c := range []struct {
		value any
		want  string // "" for a minted one
	}{
		{"42", "42"}, {[]byte("42"), "42"}, {42, "42"}, {int8(42), "42"}, {int16(42), "42"}, {int64(-42), "-42"},
		{uint8(42), "42"}, {uint16(42), "42"}, {uint32(42), "42"},
		{value: nil}, {value: true}, {value: 4.2}, {value: []any{"42"}}, {value: amqp091.Table{"id": "42"}},
	} {
		d := ch.roundTrip(amqp091.Publishing{Headers: amqp091.Table{idHeader: c.value, "own": own}})
		ctx := amqp.Extract(t.Context(), d)
		id := correlation.FromContext(ctx)
		if c.want == "" {
			isULID(t, id)
		} else {
			equal(t, "the ID", id, c.want)
		}
		onward := ch.roundTrip(amqp.Inject(ctx, amqp091.Publishing{Headers: d.Headers}))
		equal(t, "the table sent on", onward.Headers, amqp091.Table{idHeader: id, "own": own})
	}
}

func twoRPCs(t *testing.T, ch channel) {
	server, requests := ch.queue(nil)
	caller, replies := ch.queue(nil)
	for _, call := range []string{"first", "second"} {
		ch.publish(server, amqp.Inject(withID(t, "order-1"), amqp091.Publishing{CorrelationId: call, ReplyTo: caller, Body: []byte(call)}))
	}
	first, second := next(t, requests), next(t, requests)
	for _, d := range []amqp091.Delivery{second, first} {
		ctx := amqp.Extract(t.Context(), d)
		ch.publish(d.ReplyTo, amqp.Inject(ctx, amqp091.Publishing{CorrelationId: d.CorrelationId, Body: d.Body}))
	}
	for _, call := range []string{"second", "first"} {
		reply := next(t, replies)
		equal(t, "the reply's property and body", []string{reply.CorrelationId, string(reply.Body)}, []string{call, call})
		equal(t, "the reply's ID", idOf(reply), "order-1")
	}
}

// deadLetter has the broker dead-letter a message four times, and the consumer
// publish it again in between.
func deadLetter(t *testing.T, ch channel) {
	dead, letters := ch.queue(nil)
	work, deliveries := ch.queue(amqp091.Table{"x-dead-letter-exchange": "", "x-dead-letter-routing-key": dead})
	ctx, _ := must(correlation.New()).Extract(t.Context(), correlation.MapCarrier{idHeader: "order-1", "traceparent": traceparent})
	msg := amqp.Inject(ctx, amqp091.Publishing{Headers: amqp091.Table{"tenant": "acme"}})
	for range 4 {
		ch.publish(work, msg)
		check(t, next(t, deliveries).Reject(false))
		d := next(t, letters)
		check(t, d.Ack(false))
		if d.Headers["x-death"] == nil {
			t.Fatalf("no x-death in %v", d.Headers)
		}
		equal(t, "the dead letter's ID and property", []string{idOf(d), d.CorrelationId}, []string{"order-1", "order-1"})
		equal(t, "its other headers", []any{d.Headers["traceparent"], d.Headers["tenant"]}, []any{traceparent, "acme"})
		msg = amqp.Inject(amqp.Extract(t.Context(), d), amqp091.Publishing{Headers: d.Headers})
		equal(t, "the table to send again", msg.Headers, d.Headers)
	}
}
