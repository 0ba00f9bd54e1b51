package saramamw_test

import (
	"reflect"
	"testing"

	"github.com/IBM/sarama"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/kafka/saramamw"
)

func TestInjectCopiesTheMessage(t *testing.T) {
	ctx, _ := correlation.WithID(t.Context(), "order-1")
	msg := &sarama.ProducerMessage{
		Topic: "orders", Partition: 3, Key: sarama.StringEncoder("k"), Value: sarama.StringEncoder("v"), Metadata: 7,
		Headers: []sarama.RecordHeader{{Key: []byte("null")}},
	}
	want := *msg
	want.Headers = []sarama.RecordHeader{{Key: []byte("null")}, {Key: []byte("Correlation-Id"), Value: []byte("order-1")}}
	if got := saramamw.Inject(ctx, msg); !reflect.DeepEqual(*got, want) || len(msg.Headers) != 1 {
		t.Errorf("got %+v and left %+v", got, msg)
	}
}

// Below Kafka 0.11 sarama refuses even an empty list of headers.
func TestInjectWithoutIDKeepsNil(t *testing.T) {
	if got := saramamw.Inject(t.Context(), new(sarama.ProducerMessage)); got.Headers != nil {
		t.Errorf("got %#v", got.Headers)
	}
}

func TestNils(t *testing.T) {
	if err := saramamw.Check(nil); err != nil {
		t.Error(err)
	}
	if got := saramamw.Inject(correlation.Start(t.Context()), nil); got != nil {
		t.Errorf("got %+v", got)
	}
	for _, msg := range []*sarama.ConsumerMessage{nil, {}, {Headers: []*sarama.RecordHeader{nil}}} {
		if correlation.FromContext(saramamw.Extract(t.Context(), msg)) == "" {
			t.Errorf("%+v got no ID", msg)
		}
	}
}
