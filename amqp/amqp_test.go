package amqp_test

import (
	"reflect"
	"testing"

	"github.com/rabbitmq/amqp091-go"

	"github.com/corrid/corrid/amqp"
	"github.com/corrid/corrid/correlation"
)

// What needs a broker is tested in test/conformance and test/transports.

func TestInject(t *testing.T) {
	ctx, _ := correlation.WithID(t.Context(), "order-1")
	renamed, err := correlation.New(correlation.WithHeader("X-Flow"))
	if err != nil {
		t.Fatal(err)
	}
	msg := amqp091.Publishing{Headers: amqp091.Table{"CORRELATION-ID": int32(7)}, MessageId: "m"}
	for name, c := range map[string]struct {
		opts     []amqp.Option
		table    amqp091.Table
		property string
	}{
		"zero option": {[]amqp.Option{nil}, amqp091.Table{"Correlation-Id": "order-1"}, "order-1"},
		"both options": {
			[]amqp.Option{amqp.WithPropagator(renamed), amqp.WithoutProperty(), nil},
			amqp091.Table{"CORRELATION-ID": int32(7), "X-Flow": "order-1"}, "",
		},
		"back to the defaults": {
			[]amqp.Option{amqp.WithoutProperty(), amqp.WithPropagator(renamed), amqp.WithPropagator(nil)},
			amqp091.Table{"Correlation-Id": "order-1"}, "",
		},
	} {
		want := amqp091.Publishing{Headers: c.table, CorrelationId: c.property, MessageId: "m"}
		if got := amqp.Inject(ctx, msg, c.opts...); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}

func TestInjectWithoutIDChangesNothing(t *testing.T) {
	if got := amqp.Inject(t.Context(), amqp091.Publishing{}); !reflect.ValueOf(got).IsZero() {
		t.Errorf("got %+v", got)
	}
}

func TestThePropertyAsAUUID(t *testing.T) {
	const ulid, dashed = "01ARZ3NDEKTSV4RRFFQ69G5FAV", "01563e3a-b5d3-d676-4c61-efb99302bd5b"
	ctx, _ := correlation.WithID(t.Context(), ulid)
	if msg := amqp.Inject(ctx, amqp091.Publishing{}, amqp.WithUUIDProperty()); msg.CorrelationId != dashed || msg.Headers["Correlation-Id"] != ulid {
		t.Errorf("the property is %q and the headers are %v", msg.CorrelationId, msg.Headers)
	}
	raw := amqp091.Delivery{CorrelationId: "\x01\x56\x3e\x3a\xb5\xd3\xd6\x76\x4c\x61\xef\xb9\x93\x02\xbd\x5b"}
	if got := correlation.FromContext(amqp.Extract(t.Context(), raw)); got != dashed {
		t.Errorf("a binary property gave %q", got)
	}
}

func TestRabbitMQsPrefixIsNoPartOfTheID(t *testing.T) {
	const id = "58b867b0-8151-1f56-1bd4-73229807fd60"
	for property, want := range map[string]string{"urn:uuid:" + id: id, "URN:UUID:" + id: id, "urn:uuid:7": "urn:uuid:7"} {
		if got := correlation.FromContext(amqp.Extract(t.Context(), amqp091.Delivery{CorrelationId: property})); got != want {
			t.Errorf("%s gave %q, want %q", property, got, want)
		}
	}
}
