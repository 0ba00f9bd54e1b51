package servers

import (
	"context"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/corrid/corrid/internal/testenv"
)

// kafkaSettings make one node both controller and broker, with few threads and
// small buffers. A killed broker may register again only once its old session
// has timed out.
const kafkaSettings = `
process.roles=broker,controller
node.id=1
listeners=PLAINTEXT://%[1]s,CONTROLLER://%[2]s
advertised.listeners=PLAINTEXT://%[1]s
controller.listener.names=CONTROLLER
controller.quorum.voters=1@%[2]s
log.dirs=data
auto.create.topics.enable=false

broker.heartbeat.interval.ms=500
broker.session.timeout.ms=6000
group.initial.rebalance.delay.ms=0

offsets.topic.num.partitions=1
offsets.topic.replication.factor=1
transaction.state.log.num.partitions=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1

num.network.threads=1
num.io.threads=2
background.threads=2
log.cleaner.dedupe.buffer.size=2097152
log.index.size.max.bytes=1048576
`

func lacksKafka() error { return lacksPeer("jdk/bin/java", "kafka/pom.xml") }

// fallsBack reports whether kfake has to stand in for Apache Kafka.
func fallsBack(tb testing.TB) bool {
	tb.Helper()
	testenv.NotQuick(tb)
	err := lacksKafka()
	if err == nil {
		return false
	}
	if os.Getenv("CI") == "true" {
		testenv.Missing(tb, "%v", err)
	}
	tb.Logf("kfake stands in for Apache Kafka: %v", err)
	return true
}

// apacheKafka formats the storage of one KRaft node and starts it.
func apacheKafka(tb testing.TB) *Server {
	tb.Helper()
	s := newServer(tb, "kafka")
	settings := s.write("server.properties", fmt.Sprintf(kafkaSettings, s.Addr, loopback(reservePort(tb))))
	java := append(s.java(peerPath("kafka/*")), "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn")
	const clusterID = "Y29ycmlkLXRlc3Qta2Fmaw" // any 16 bytes, in base64
	s.prepare(slices.Concat(java, []string{"kafka.tools.StorageTool", "format", "--cluster-id", clusterID, "--config", settings})...)
	return s.start(daemon{argv: slices.Concat(java, []string{"kafka.Kafka", settings}), ready: coordinates(s.Addr)})
}

// coordinates returns a probe that wants the broker to be the coordinator of
// groups and of transactions. Asking makes it create their topics.
func coordinates(addr string) func(context.Context) error {
	return func(ctx context.Context) error {
		client, err := kgo.NewClient(kgo.SeedBrokers(addr), kgo.RequestRetries(0))
		if err != nil {
			return err
		}
		defer client.Close()
		const group, transaction = 0, 1
		for _, kind := range []int8{group, transaction} {
			find := kmsg.NewPtrFindCoordinatorRequest()
			find.CoordinatorType, find.CoordinatorKey = kind, "probe"
			resp, err := find.RequestWith(ctx, client)
			if err == nil {
				err = kerr.ErrorForCode(resp.ErrorCode)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
}
