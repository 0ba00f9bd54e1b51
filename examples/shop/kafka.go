package main

import (
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/corrid/corrid/kafka/franzmw"
)

const reservedTopic = "orders.reserved"

// startKafka starts kfake, which serves Kafka's wire protocol from this process.
func (s *shop) startKafka() (*kfake.Cluster, error) {
	kafka, err := kfake.NewCluster(kfake.NumBrokers(1))
	if err != nil {
		return nil, err
	}
	s.onClose(kafka.Close)
	// Records live in memory, and are freed a segment at a time.
	return kafka, kafka.CreateTopic(reservedTopic, 1, map[string]string{"segment.bytes": "65536"})
}

// kafkaClient returns a client that writes the ID into the records it
// produces, and gives each record it fetches a Context with that record's ID.
func (s *shop) kafkaClient(kafka *kfake.Cluster, role kgo.Opt) (*kgo.Client, error) {
	client, err := kgo.NewClient(role,
		kgo.SeedBrokers(kafka.ListenAddrs()...),
		kgo.WithHooks(franzmw.Hook(franzmw.WithPropagator(s.ids))))
	if err == nil {
		s.onClose(client.Close)
	}
	return client, err
}
