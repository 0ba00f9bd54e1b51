package peers_test

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/httpmw"
	"github.com/corrid/corrid/kafka/franzmw"
	"github.com/corrid/corrid/logctx"
	"github.com/corrid/corrid/test/servers"
)

const (
	patience = 2 * time.Minute

	// The headers of spring-kafka's request and reply.
	tokenHeader, replyTopicHeader = "kafka_correlationId", "kafka_replyTopic"
)

// A fleet is three services in Go and three peers, which call each other so:
//
//	front -HTTP-> billing (Spring) -Kafka and back-> stock
//	                               -HTTP-> ledger
//	      -Kafka and back-> billing
//	      -HTTP-> fraud (asgi-correlation-id) -HTTP-> ledger
//	      -HTTP-> mail (django-guid) -HTTP-> ledger
type fleet struct {
	t      *testing.T
	corrid string // the program
	logs   string // a folder with a file for each service
	ids    *correlation.Propagator
	kafka  *servers.Cluster

	front                string // its URL
	billing, fraud, mail *servers.Server

	tokens sync.Map // the tokenHeader of Spring's request to stock, by order
}

func startFleet(t *testing.T) *fleet {
	f := &fleet{t: t, corrid: servers.Build(t, "cmd/corrid"), logs: t.TempDir()}
	// Brave looks for the name in lower case, and on Kafka that matters.
	f.ids = propagator(t, correlation.WithCommonHeaders(), correlation.WithHeader("correlation-id"))
	ledger := f.startLedger()
	f.fraud = f.peer("fraud", servers.Uvicorn(t, "python", "fraud", "LEDGER_URL="+ledger, "TZ=UTC"))
	f.mail = f.peer("mail", servers.Uvicorn(t, "python", "mail", "LEDGER_URL="+ledger, "TZ=UTC"))
	f.kafka = servers.SharedKafka(t, "stock.requests", "invoice.requests", "invoice.replies")
	f.kafka.CreateTopic("stock.replies", 8)
	f.billing = f.peer("billing", servers.SpringBoot(t, "spring", "Billing", "ledger.url="+ledger, "spring.kafka.bootstrap-servers="+f.kafka.Addr))
	f.startStock()
	f.front = f.startFront()
	return f
}

// peer puts a peer's log, as it is, among the others.
func (f *fleet) peer(name string, s *servers.Server) *servers.Server {
	check(f.t, os.Link(filepath.Join(s.Dir, "server.log"), filepath.Join(f.logs, name+".log")))
	return s
}

// logger returns how a Go service logs a step of an order.
func (f *fleet) logger(service string) func(ctx context.Context, step, order string) {
	file, err := os.Create(filepath.Join(f.logs, service+".log"))
	check(f.t, err)
	f.t.Cleanup(func() { _ = file.Close() })
	log := slog.New(logctx.NewHandler(slog.NewJSONHandler(file, nil)))
	return func(ctx context.Context, step, order string) {
		log.InfoContext(ctx, step+" "+order)
		time.Sleep(2 * time.Millisecond) // the peers' times have only milliseconds
	}
}

func (f *fleet) serve(handle http.HandlerFunc) string {
	server := httptest.NewServer(httpmw.Handler(handle, httpmw.WithPropagator(f.ids)))
	f.t.Cleanup(server.Close)
	return server.URL
}

func (f *fleet) startLedger() string {
	log := f.logger("ledger")
	return f.serve(func(_ http.ResponseWriter, r *http.Request) { log(r.Context(), r.URL.Path[1:], r.FormValue("order")) })
}

func (f *fleet) kafkaClient(consume string) (*kgo.Client, error) {
	return kgo.NewClient(kgo.SeedBrokers(f.kafka.Brokers...), kgo.ConsumeTopics(consume),
		kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.WithHooks(franzmw.Hook(franzmw.WithPropagator(f.ids))))
}

// startStock answers Spring's ReplyingKafkaTemplate.
func (f *fleet) startStock() {
	log := f.logger("stock")
	client, err := f.kafkaClient("stock.requests")
	check(f.t, err)
	var running sync.WaitGroup
	f.t.Cleanup(func() { client.Close(); running.Wait() })
	running.Go(func() {
		for fetches := client.PollFetches(context.Background()); !fetches.IsClientClosed(); fetches = client.PollFetches(context.Background()) {
			for request := range fetches.RecordsAll() {
				order, token := string(request.Value), header(request, tokenHeader)
				log(request.Context, "reserving", order)
				f.tokens.Store(order, string(token))
				_ = reply(client, request, request.Value) // Spring reports a reply that does not come
			}
		}
	})
}

// docs/other-stacks.md gives this function to users.
func reply(client *kgo.Client, request *kgo.Record, body []byte) error {
	answer := &kgo.Record{Value: body}
	for _, h := range request.Headers {
		switch {
		case h.Key == "kafka_replyTopic":
			answer.Topic = string(h.Value)
		case h.Key == "kafka_replyPartition" && len(h.Value) == 4:
			answer.Partition = int32(binary.BigEndian.Uint32(h.Value))
		case h.Key == "kafka_correlationId":
			answer.Headers = append(answer.Headers, h)
		}
	}
	return client.ProduceSync(request.Context, answer).FirstErr()
}

func (f *fleet) startFront() string {
	log := f.logger("front")
	forASGI := propagator(f.t, correlation.WithUUIDHeaders("X-Request-Id"))
	forDjango := propagator(f.t, correlation.WithUUIDHeaders("Correlation-Id"))
	return f.serve(func(w http.ResponseWriter, r *http.Request) {
		ctx, order := r.Context(), r.FormValue("order")
		log(ctx, "received", order)
		_, charge := get(ctx, f.ids, f.billing.URL+"/charge?order="+order)
		replied, invoice := f.askInvoice(ctx, order)
		log(replied, "invoiced", order)
		_, score := get(ctx, forASGI, f.fraud.URL+"/score?order="+order)
		log(ctx, "scored", order)
		_, send := get(ctx, forDjango, f.mail.URL+"/send?order="+order)
		log(ctx, "done", order)
		if err := errors.Join(charge, invoice, score, send); err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
		}
	})
}

// askInvoice asks Spring's @KafkaListener, and returns the context that the reply itself brings.
func (f *fleet) askInvoice(ctx context.Context, order string) (context.Context, error) {
	client, err := f.kafkaClient("invoice.replies")
	if err != nil {
		return ctx, err
	}
	defer client.Close()
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	token := "token-" + order
	err = client.ProduceSync(ctx, &kgo.Record{Topic: "invoice.requests", Value: []byte(order), Headers: []kgo.RecordHeader{
		{Key: tokenHeader, Value: []byte(token)}, {Key: replyTopicHeader, Value: []byte("invoice.replies")},
	}}).FirstErr()
	for err == nil {
		fetches := client.PollFetches(ctx)
		for answer := range fetches.RecordsAll() {
			if string(header(answer, tokenHeader)) == token {
				return answer.Context, nil
			}
		}
		err = fetches.Err()
	}
	return ctx, fmt.Errorf("asking for an invoice: %w", err)
}

func header(r *kgo.Record, key string) []byte {
	for _, h := range r.Headers {
		if h.Key == key {
			return h.Value
		}
	}
	return nil
}

// get makes a call with p's settings, and returns the response's header.
func get(ctx context.Context, p *correlation.Propagator, url string) (http.Header, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	request.Close = true // or uvicorn might close an idle connection as it is reused
	client := http.Client{Transport: httpmw.Transport(nil, httpmw.WithPropagator(p)), Timeout: patience}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s answered %s: %s", url, response.Status, body)
	}
	return response.Header, err
}

func propagator(t *testing.T, opts ...correlation.Option) *correlation.Propagator {
	p, err := correlation.New(opts...)
	check(t, err)
	return p
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
