package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/httpmw"
)

// A shop is the five services, and the plumbing that starts and stops them.
type shop struct {
	config
	pool       *http.Transport
	logDir     string
	logs       map[string]io.Writer // by service
	gatewayURL string
	failed     chan error // the first server that stopped by itself
	closers    []func()
}

// A config is what the flags say.
type config struct {
	kafka, amqpURL string // real brokers; the shop needs neither
	logging        string
}

// The values of -log.
const (
	onlyInfo       = "info"
	allDebug       = "debug"
	debugOnFailure = "debug-on-failure"
)

// slowAfter is how long a hop may run before it logs "still running".
const slowAfter = time.Second

func (c config) level() slog.Level {
	if c.logging == allDebug {
		return slog.LevelDebug
	}
	return slog.LevelInfo
}

// options returns the settings that all the services have.
func (c config) options() []correlation.Option {
	options := []correlation.Option{
		correlation.WithSlowThreshold(slowAfter),
		correlation.WithHopFilter(func(h correlation.HopSummary) bool { return !strings.HasPrefix(h.Operation, "GET /debug/") }),
	}
	if c.logging == debugOnFailure {
		options = append(options, correlation.WithDebugOnFailure())
	}
	return options
}

// newPropagator stands in for corrid.Setup, which sets up a whole process. Here
// five services share one, so only the gateway calls Setup. The others give their
// adapters a propagator of their own, with their own hopLog.
func (c config) newPropagator(hopLog correlation.Option) (*correlation.Propagator, error) {
	return correlation.New(append(c.options(), hopLog, correlation.WithCausality())...)
}

// openShop starts the services. It calls notified for each order that reaches the last.
func openShop(c config, notified func(order)) (*shop, error) {
	logDir, err := os.MkdirTemp("", "corrid-shop-")
	if err != nil {
		return nil, fmt.Errorf("making a folder for the logs: %w", err)
	}
	s := &shop{
		config: c,
		pool:   &http.Transport{MaxIdleConnsPerHost: 256, IdleConnTimeout: 2 * time.Second},
		logDir: logDir,
		logs:   map[string]io.Writer{},
		failed: make(chan error, 1),
	}
	if err := s.start(notified); err != nil {
		s.close()
		return nil, errors.Join(err, os.RemoveAll(logDir))
	}
	return s, nil
}

// start goes from the last service to the first, as each needs the next one's address.
func (s *shop) start(notified func(order)) error {
	for _, service := range []string{"gateway", "orders", "inventory", "billing", "notify"} {
		file, err := os.Create(filepath.Join(s.logDir, service+".log"))
		if err != nil {
			return err
		}
		s.logs[service] = file
		s.onClose(func() { file.Close() })
	}
	notices, err := s.startNotify(s.amqpURL, notified)
	if err != nil {
		return err
	}
	reserved, err := s.openTopic(s.kafka)
	if err != nil {
		return err
	}
	if err := s.startBilling(reserved, notices); err != nil {
		return err
	}
	inventoryAddr, err := s.startInventory(reserved)
	if err != nil {
		return err
	}
	ordersURL, err := s.startOrders(inventoryAddr)
	if err != nil {
		return err
	}
	s.gatewayURL, err = s.startGateway(ordersURL)
	return err
}

func (s *shop) onClose(f func()) { s.closers = append(s.closers, f) }

// close stops the services, the gateway first. Each finishes the work in hand.
func (s *shop) close() {
	for _, f := range slices.Backward(s.closers) {
		f()
	}
}

// background runs work until the shop closes, which cancels ctx and waits for it.
func (s *shop) background(work func(ctx context.Context)) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() { work(ctx); close(done) }()
	s.onClose(func() { cancel(); <-done })
}

// listen runs a server on a free loopback port, and returns its address.
func (s *shop) listen(serve func(net.Listener) error) (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	go func() {
		if err := serve(listener); err != nil && !errors.Is(err, http.ErrServerClosed) {
			select {
			case s.failed <- err:
			default:
			}
		}
	}()
	return listener.Addr().String(), nil
}

// serveHTTP returns the URL at which it serves handler.
func (s *shop) serveHTTP(handler http.Handler) (string, error) {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}
	s.onClose(func() {
		s.pool.CloseIdleConnections() // Shutdown would wait for any that was never used
		ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		defer cancel()
		if server.Shutdown(ctx) != nil {
			server.Close()
		}
	})
	addr, err := s.listen(server.Serve)
	return "http://" + addr, err
}

// client returns a client that sends the ID in each request's context.
func (s *shop) client(ids *correlation.Propagator) *http.Client {
	return &http.Client{Transport: httpmw.Transport(s.pool, httpmw.WithPropagator(ids)), Timeout: time.Minute}
}

// post sends o to url, and wants it accepted.
func post(ctx context.Context, client *http.Client, url string, o order) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(o.encode()))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusAccepted {
		err = fmt.Errorf("%s answered %s: %s", url, response.Status, bytes.TrimSpace(body))
	}
	return err
}
