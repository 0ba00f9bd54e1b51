package conformance_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/IBM/sarama"
	confluent "github.com/confluentinc/confluent-kafka-go/v2/kafka"
	kafkago "github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/kafka"
	"github.com/corrid/corrid/kafka/franzmw"
	"github.com/corrid/corrid/kafka/kafkagomw"
	"github.com/corrid/corrid/kafka/saramamw"
)

func newFranz(t *testing.T, on topic, opts ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(append(opts,
		kgo.SeedBrokers(on.Brokers...), kgo.DefaultProduceTopic(on.name), kgo.ProducerLinger(0))...)
	check(t, err)
	t.Cleanup(client.Close)
	return client
}

func pollOne(t *testing.T, ctx context.Context, client *kgo.Client) *kgo.Record {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	fetches := client.PollRecords(ctx, 1)
	check(t, fetches.Err())
	return fetches.Records()[0]
}

// asFetched keeps each record's headers as they came, since corrid's hook adds an ID that it mints.
type asFetched struct{ sync.Map }

func (f *asFetched) OnFetchRecordBuffered(r *kgo.Record) { f.Store(r, r.Headers) }

func franzHooks(_ *testing.T, on topic) kafkaClient {
	var offset int64
	return kafkaClient{
		producer: func(t *testing.T, p *correlation.Propagator) composer {
			client := newFranz(t, on, kgo.WithHooks(franzmw.Hook(franzmw.WithPropagator(p))))
			return composeKafka(func(ctx context.Context, list []kgo.RecordHeader, body []byte) error {
				return client.ProduceSync(ctx, &kgo.Record{Headers: list, Value: body}).FirstErr()
			})
		},
		consumer: func(t *testing.T, p *correlation.Propagator, base decorator) func() arrival {
			fetched := new(asFetched)
			client := newFranz(t, on, kgo.WithHooks(fetched, franzmw.Hook(franzmw.WithPropagator(p))), kgo.WithContext(base(context.Background())),
				kgo.ConsumePartitions(map[string]map[int32]kgo.Offset{on.name: {0: kgo.NewOffset().At(offset)}}))
			return func() arrival {
				r := pollOne(t, base(t.Context()), client)
				offset = r.Offset + 1
				headers, _ := fetched.LoadAndDelete(r)
				return arrivalOf(r.Context, string(r.Value), fromKafka(headers.([]kgo.RecordHeader)))
			}
		},
	}
}

func franzGeneric(t *testing.T, on topic) kafkaClient {
	client := newFranz(t, on, kgo.ConsumeTopics(on.name))
	return kafkaClient{
		injecting(func(ctx context.Context, list []kgo.RecordHeader, body []byte) error {
			return client.ProduceSync(ctx, &kgo.Record{Headers: list, Value: body}).FirstErr()
		}),
		extracting(func(t *testing.T) ([]kgo.RecordHeader, []byte) {
			r := pollOne(t, t.Context(), client)
			return r.Headers, r.Value
		}),
	}
}

func kafkaGoWriter(t *testing.T, on topic) kafkaClient {
	transport := new(kafkago.Transport)
	writer := &kafkago.Writer{Addr: kafkago.TCP(on.Brokers...), Topic: on.name, BatchSize: 1, RequiredAcks: kafkago.RequireAll, Transport: transport}
	reader := kafkago.NewReader(kafkago.ReaderConfig{Brokers: on.Brokers, Topic: on.name, MaxWait: 500 * time.Millisecond})
	t.Cleanup(func() {
		_, _ = writer.Close(), reader.Close()
		transport.CloseIdleConnections()
	})
	return kafkaClient{
		func(_ *testing.T, p *correlation.Propagator) composer {
			wrapped := kafkagomw.NewWriter(writer, kafkagomw.WithPropagator(p))
			return composeKafka(func(ctx context.Context, list []kafkago.Header, body []byte) error {
				return wrapped.WriteMessages(ctx, kafkago.Message{Headers: list, Value: body})
			})
		},
		extracting(func(t *testing.T) ([]kafkago.Header, []byte) {
			ctx, cancel := context.WithTimeout(t.Context(), patience)
			defer cancel()
			m, err := reader.ReadMessage(ctx)
			check(t, err)
			return m.Headers, m.Value
		}),
	}
}

func saramaClient(t *testing.T, on topic) kafkaClient {
	config := sarama.NewConfig()
	config.Producer.Return.Successes = true
	check(t, saramamw.Check(config))
	producer, err := sarama.NewSyncProducer(on.Brokers, config)
	check(t, err)
	consumer, err := sarama.NewConsumer(on.Brokers, config)
	check(t, err)
	partition, err := consumer.ConsumePartition(on.name, 0, sarama.OffsetOldest)
	check(t, err)
	t.Cleanup(func() { _, _, _ = producer.Close(), partition.Close(), consumer.Close() })
	return kafkaClient{
		func(_ *testing.T, p *correlation.Propagator) composer {
			return func(own headers) message {
				list := make([]sarama.RecordHeader, 0, len(own)+spareCapacity)
				for _, h := range own {
					list = append(list, sarama.RecordHeader{Key: []byte(h.Name), Value: []byte(h.Value)})
				}
				return message{Snapshot: printer(list[:cap(list)]), Send: func(ctx context.Context, body string) ([]string, error) {
					msg := &sarama.ProducerMessage{Topic: on.name, Headers: list, Value: sarama.StringEncoder(body)}
					_, _, err := producer.SendMessage(saramamw.Inject(ctx, msg, saramamw.WithPropagator(p)))
					return nil, err
				}}
			}
		},
		func(t *testing.T, p *correlation.Propagator, base decorator) func() arrival {
			return func() arrival {
				m := next(t, partition.Messages())
				a := arrival{Context: saramamw.Extract(base(t.Context()), m, saramamw.WithPropagator(p)), Body: string(m.Value)}
				for _, h := range m.Headers {
					a.Headers = append(a.Headers, header{Name: string(h.Key), Value: string(h.Value)})
				}
				return a
			}
		},
	}
}

func confluentClient(t *testing.T, on topic) kafkaClient {
	producer, err := confluent.NewProducer(&confluent.ConfigMap{"bootstrap.servers": on.Addr, "linger.ms": 0, "log_level": 4})
	check(t, err)
	t.Cleanup(producer.Close)
	consumer, err := confluent.NewConsumer(&confluent.ConfigMap{
		"bootstrap.servers": on.Addr, "group.id": on.name, "enable.auto.commit": false, "log_level": 4,
	})
	check(t, err)
	t.Cleanup(func() { _ = consumer.Close() })
	partition := confluent.TopicPartition{Topic: &on.name}
	check(t, consumer.Assign([]confluent.TopicPartition{partition}))
	return kafkaClient{
		injecting(func(_ context.Context, list []confluent.Header, body []byte) error {
			report := make(chan confluent.Event, 1)
			if err := producer.Produce(&confluent.Message{TopicPartition: partition, Headers: list, Value: body}, report); err != nil {
				return err
			}
			return (<-report).(*confluent.Message).TopicPartition.Error
		}),
		extracting(func(t *testing.T) ([]confluent.Header, []byte) {
			m, err := consumer.ReadMessage(patience)
			check(t, err)
			return m.Headers, m.Value
		}),
	}
}

// injecting is a producer that calls kafka.Inject for each record.
func injecting[H kafka.Header](produce producer[H]) func(*testing.T, *correlation.Propagator) composer {
	return func(_ *testing.T, p *correlation.Propagator) composer {
		return composeKafka(func(ctx context.Context, list []H, body []byte) error {
			return produce(ctx, kafka.Inject(ctx, list, kafka.WithPropagator(p)), body)
		})
	}
}

// extracting is a consumer that calls kafka.Extract for each record.
func extracting[H kafka.Header](poll func(*testing.T) ([]H, []byte)) func(*testing.T, *correlation.Propagator, decorator) func() arrival {
	return func(t *testing.T, p *correlation.Propagator, base decorator) func() arrival {
		return func() arrival {
			list, body := poll(t)
			return arrivalOf(kafka.Extract(base(t.Context()), list, kafka.WithPropagator(p)), string(body), fromKafka(list))
		}
	}
}
