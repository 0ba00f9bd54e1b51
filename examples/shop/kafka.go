package main

import (
	"os"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/corrid/corrid/kafka/franzmw"
)

const reservedTopic = "orders.reserved"

// startKafka starts kfake, which serves Kafka's wire protocol from this process.
func (s *shop) startKafka() (*kfake.Cluster, error) {
	// In memory, kfake would hold on to its largest backlog even once that is deleted.
	dir, err := os.MkdirTemp("", "corrid-kafka-")
	if err != nil {
		return nil, err
	}
	s.onClose(func() { os.RemoveAll(dir) })
	kafka, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.DataDir(dir), kfake.SeedTopics(1, reservedTopic))
	if err == nil {
		s.onClose(kafka.Close)
	}
	return kafka, err
}

// kafkaClient returns a client that writes the ID into the records it
// produces, and gives each record it fetches a Context with that record's ID.
func (s *shop) kafkaClient(kafka *kfake.Cluster, role kgo.Opt) (*kgo.Client, error) {
	client, err := kgo.NewClient(role,
		kgo.SeedBrokers(kafka.ListenAddrs()...),
		kgo.FetchMaxPartitionBytes(64<<10), // kfake keeps a buffer as large as its largest answer
		kgo.WithHooks(franzmw.Hook(franzmw.WithPropagator(s.ids))))
	if err == nil {
		s.onClose(client.Close)
	}
	return client, err
}
