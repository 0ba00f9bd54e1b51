package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/corrid/corrid/internal/logsearch"
)

const (
	demoOrders  = 36
	unlucky     = 17 // the order that is paid with an expired card
	demoTimeout = time.Minute
)

func demo(ctx context.Context, amqpURL string) error {
	// A broker may deliver a notice twice, so each order counts only once.
	var pending sync.WaitGroup
	notified := map[string]func(){}
	orders := make([]order, demoOrders)
	items := []string{"kettle", "teapot", "toaster"}
	for i := range orders {
		orders[i] = order{Number: fmt.Sprintf("A-%d", 1000+i), Item: items[i%len(items)], Quantity: 1 + i%4}
		pending.Add(1)
		notified[orders[i].Number] = sync.OnceFunc(pending.Done)
	}
	orders[unlucky].Card = expiredCard

	s, err := openShop(amqpURL, func(o order) {
		if done, ours := notified[o.Number]; ours {
			done()
		}
	})
	if err != nil {
		return err
	}
	ids, err := s.placeAll(ctx, orders, &pending)
	s.close() // now the logs are complete
	if err != nil {
		return fmt.Errorf("%w (logs are in %s)", err, s.logDir)
	}

	fmt.Printf("Placed %d orders at once. Order %s failed.\nIts response had Correlation-Id: %s\n\n",
		len(orders), orders[unlucky].Number, ids[unlucky])
	if err := printStory(ctx, ids[unlucky], s.logDir); err != nil {
		return err
	}
	fmt.Printf("\nTo see it again, from the root of the repository (add --tree for the tree):\n\n  %s\n", grepCommand(ids[unlucky], s.logDir))
	return nil
}

// placeAll places the orders at once, as customers who know nothing of corrid,
// and waits for pending. It returns the ID that each order was answered with.
func (s *shop) placeAll(ctx context.Context, orders []order, pending *sync.WaitGroup) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, demoTimeout)
	defer cancel()
	ids, errs := make([]string, len(orders)), make([]error, len(orders))
	var customers sync.WaitGroup
	for i, o := range orders {
		customers.Go(func() {
			header, err := s.post(ctx, s.gatewayURL+"/orders", o)
			ids[i], errs[i] = header.Get("Correlation-Id"), err
		})
	}
	customers.Wait()
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}

	done := make(chan struct{})
	go func() { pending.Wait(); close(done) }()
	select {
	case <-done:
		return ids, nil
	case err := <-s.failed:
		return nil, err
	case <-ctx.Done():
		return nil, fmt.Errorf("waiting for every order to reach notify: %w", context.Cause(ctx))
	}
}

// printStory does what corrid grep does, without and with --tree.
func printStory(ctx context.Context, id, logDir string) error {
	if err := logsearch.Print(ctx, os.Stdout, logsearch.Timeline, id, logDir); err != nil {
		return err
	}
	fmt.Print("\nWho called whom:\n\n")
	return logsearch.Print(ctx, os.Stdout, logsearch.Tree, id, logDir)
}

var plainPath = regexp.MustCompile(`^[\w./:-]+$`)

func grepCommand(id, logDir string) string {
	if !plainPath.MatchString(logDir) {
		logDir = "'" + strings.ReplaceAll(logDir, "'", `'\''`) + "'"
	}
	return "go run ./cmd/corrid grep " + id + " " + logDir
}
