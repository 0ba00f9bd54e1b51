package servers

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// A Cluster is a Kafka cluster. On a real one, its methods skip the test.
type Cluster struct {
	Brokers []string // each host:port
	Addr    string   // the brokers joined by commas, as kcat and librdkafka take them

	tb      testing.TB
	options []kfake.Opt // nil for a real cluster
	fake    *kfake.Cluster
	resume  chan struct{} // not nil while paused
}

// Kafka starts kfake, which serves Kafka's wire protocol from this process, as
// one broker with the given topics of one partition each.
//
// If KAFKA_BROKERS lists brokers, separated by commas, it uses that cluster
// instead: it creates the topics there and deletes them when the test ends. It
// never takes over a topic that exists, but waits for it to go.
func Kafka(tb testing.TB, topics ...string) *Cluster {
	tb.Helper()
	if addr := os.Getenv("KAFKA_BROKERS"); addr != "" {
		c := &Cluster{tb: tb, Addr: addr, Brokers: strings.Split(addr, ",")}
		c.createTopics(topics)
		return c
	}
	port := reservePort(tb)
	c := &Cluster{tb: tb, Addr: loopback(port), Brokers: []string{loopback(port)}}
	c.options = []kfake.Opt{kfake.Ports(port), kfake.DefaultNumPartitions(1), kfake.DataDir(tb.TempDir())}
	tb.Cleanup(c.Kill)
	c.Restart()
	c.createTopics(topics)
	return c
}

// Kill closes the broker and its connections. Its port, records and committed
// offsets are kept for [Cluster.Restart].
func (c *Cluster) Kill() {
	c.tb.Helper()
	c.Resume()
	if c.fake != nil {
		c.fake.Close()
		c.fake = nil
	}
}

// Restart kills the broker if it is running, and starts it on the same port
// with the same data.
func (c *Cluster) Restart() {
	c.tb.Helper()
	c.Kill()
	c.check(poll(func(context.Context) (err error) {
		c.fake, err = kfake.NewCluster(c.options...)
		return err
	}, nil))
}

// Pause holds every further request until [Cluster.Resume].
func (c *Cluster) Pause() {
	c.tb.Helper()
	c.Resume()
	if c.fake == nil {
		return
	}
	resume := make(chan struct{})
	c.resume = resume
	c.fake.Control(func(kmsg.Request) (kmsg.Response, error, bool) {
		<-resume
		return nil, nil, false
	})
}

// Resume lets a paused broker go on.
func (c *Cluster) Resume() {
	c.tb.Helper()
	if c.options == nil {
		c.tb.Skip("this test stops the broker, and KAFKA_BROKERS names a real cluster")
	}
	if c.resume != nil {
		close(c.resume)
		c.resume = nil
	}
}

func (c *Cluster) createTopics(topics []string) {
	c.tb.Helper()
	for _, topic := range topics {
		create := kmsg.NewPtrCreateTopicsRequest()
		create.Topics = []kmsg.CreateTopicsRequestTopic{{Topic: topic, NumPartitions: 1, ReplicationFactor: -1}}
		c.admin(func(ctx context.Context, client *kgo.Client) error {
			resp, err := create.RequestWith(ctx, client)
			if err != nil {
				return err
			}
			return topicError(topic, resp.Topics[0].ErrorCode)
		})
		if c.options == nil {
			c.tb.Cleanup(func() { c.deleteTopic(topic) })
		}
	}
}

func (c *Cluster) deleteTopic(topic string) {
	c.tb.Helper()
	remove := kmsg.NewPtrDeleteTopicsRequest()
	remove.TopicNames = []string{topic} // before version 6 of the request
	remove.Topics = []kmsg.DeleteTopicsRequestTopic{{Topic: &topic}}
	c.admin(func(ctx context.Context, client *kgo.Client) error {
		resp, err := remove.RequestWith(ctx, client)
		if err != nil {
			return err
		}
		return topicError(topic, resp.Topics[0].ErrorCode)
	})
}

// admin repeats a request until it succeeds or is refused for good.
func (c *Cluster) admin(request func(context.Context, *kgo.Client) error) {
	c.tb.Helper()
	client, err := kgo.NewClient(kgo.SeedBrokers(c.Brokers...))
	c.check(err)
	defer client.Close()
	c.check(poll(func(ctx context.Context) error {
		err = request(ctx, client)
		if refusal, ok := errors.AsType[*kerr.Error](err); ok && !refusal.Retriable && refusal != kerr.TopicAlreadyExists {
			return nil
		}
		return err
	}, nil))
	c.check(err)
}

func topicError(topic string, code int16) error {
	if err := kerr.ErrorForCode(code); err != nil {
		return fmt.Errorf("topic %q: %w", topic, err)
	}
	return nil
}

func (c *Cluster) check(err error) {
	c.tb.Helper()
	if err != nil {
		c.tb.Fatalf("kafka on %s: %v", c.Addr, err)
	}
}
