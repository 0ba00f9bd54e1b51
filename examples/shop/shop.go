package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/httpmw"
)

// A shop is the five services, and the plumbing that starts and stops them.
type shop struct {
	ids        *correlation.Propagator // the settings that every adapter shares
	client     *http.Client            // sends the ID in each request's context
	pool       *http.Transport
	logDir     string
	logs       map[string]io.Writer // by service
	gatewayURL string
	failed     chan error // the first server that stopped by itself
	closers    []func()
}

// openShop starts the services. It calls notified for each order that reaches the last.
func openShop(amqpURL string, notified func(order)) (*shop, error) {
	ids, err := correlation.New(correlation.WithCausality())
	if err != nil {
		return nil, err
	}
	logDir, err := os.MkdirTemp("", "corrid-shop-")
	if err != nil {
		return nil, fmt.Errorf("making a folder for the logs: %w", err)
	}
	pool := &http.Transport{MaxIdleConnsPerHost: 256, IdleConnTimeout: 2 * time.Second}
	s := &shop{
		ids:    ids,
		client: &http.Client{Transport: httpmw.Transport(pool, httpmw.WithPropagator(ids)), Timeout: time.Minute},
		pool:   pool,
		logDir: logDir,
		logs:   map[string]io.Writer{},
		failed: make(chan error, 1),
	}
	if err := s.start(amqpURL, notified); err != nil {
		s.close()
		return nil, errors.Join(err, os.RemoveAll(logDir))
	}
	return s, nil
}

// start goes from the last service to the first, as each needs the next one's address.
func (s *shop) start(amqpURL string, notified func(order)) error {
	for _, service := range []string{"gateway", "orders", "inventory", "billing", "notify"} {
		file, err := os.Create(filepath.Join(s.logDir, service+".log"))
		if err != nil {
			return err
		}
		s.logs[service] = file
		s.onClose(func() { file.Close() })
	}
	sendNotice, err := s.startNotify(amqpURL, notified)
	if err != nil {
		return err
	}
	kafka, err := s.startKafka()
	if err != nil {
		return err
	}
	if err := s.startBilling(kafka, sendNotice); err != nil {
		return err
	}
	inventoryAddr, err := s.startInventory(kafka)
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

// post sends o to url, and returns the header of the response.
func (s *shop) post(ctx context.Context, url string, o order) (http.Header, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(o.encode()))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := s.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusAccepted {
		err = fmt.Errorf("%s answered %s: %s", url, response.Status, bytes.TrimSpace(body))
	}
	return response.Header, err
}
