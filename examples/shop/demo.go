package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"sync"
	"time"
)

const (
	demoOrders  = 36
	declined    = 17 // the order that is paid with an expired card
	panics      = 29 // the order with an unknown coupon
	demoTimeout = time.Minute
)

// demoVisits returns the orders, and last a customer who watches the prices.
func demoVisits() []visit {
	visits := make([]visit, demoOrders+1)
	items := []string{"kettle", "teapot", "toaster"}
	for i := range demoOrders {
		visits[i].Order = order{Number: fmt.Sprintf("A-%d", 1000+i), Item: items[i%len(items)], Quantity: 1 + i%4}
	}
	visits[3].Order.Item = lockedItem
	visits[8].Order.Item = uncachedItem
	visits[12].Order.Card = busyCard
	visits[21].Order.Item = heavyItem
	visits[25].Order.Quantity = 1000 // which the gateway refuses
	visits[declined].Order.Card = expiredCard
	visits[panics].Order.Coupon = "SPRING"
	return visits
}

func demo(ctx context.Context, c config) error {
	visits, mailboxes := demoVisits(), map[string]chan string{}
	for _, v := range visits {
		mailboxes[v.Order.Number] = make(chan string, 1)
	}
	s, err := openShop(c, func(o order) {
		select {
		case mailboxes[o.Number] <- o.mail():
		default: // a broker may deliver a notice twice
		}
	})
	if err != nil {
		return err
	}
	err = s.visitAll(ctx, visits, mailboxes)
	s.close() // now the logs are complete
	if err == nil {
		err = report(ctx, s.logDir, visits)
	}
	if err != nil {
		return fmt.Errorf("%w (logs are in %s)", err, s.logDir)
	}
	return nil
}

// visitAll makes the visits at once. A customer whose order is accepted waits for a mail.
func (s *shop) visitAll(ctx context.Context, visits []visit, mailboxes map[string]chan string) error {
	ctx, cancel := context.WithTimeout(ctx, demoTimeout)
	defer cancel()
	errs := make([]error, len(visits))
	var customers sync.WaitGroup
	for i := range visits {
		customers.Go(func() {
			v := &visits[i]
			if errs[i] = v.send(ctx, s); v.Status != http.StatusAccepted {
				return
			}
			select {
			case v.Mail = <-mailboxes[v.Order.Number]:
			case errs[i] = <-s.failed:
				cancel()
			case <-ctx.Done():
				errs[i] = fmt.Errorf("order %s got no mail: %w", v.Order.Number, context.Cause(ctx))
			}
		})
	}
	customers.Wait()
	return errors.Join(errs...)
}

// report says what the customers saw, and then what corrid finds in the logs.
func report(ctx context.Context, logDir string, visits []visit) error {
	seen, err := json.MarshalIndent(visits, "", "  ")
	if err != nil {
		return err
	}
	notes := logDir + ".json" // beside the logs, where no search finds it
	if err := os.WriteFile(notes, seen, 0o600); err != nil {
		return err
	}
	fmt.Printf("Placed %d orders at once. Two failed.\n", demoOrders)
	for _, v := range []visit{visits[declined], visits[panics]} {
		fmt.Printf("Order %s was answered with Correlation-Id: %s\n", v.Order.Number, v.ID)
	}
	fmt.Printf("What each customer saw is in %s\n", notes)
	if err := tellStories(ctx, logDir, visits[declined].ID, visits[panics].ID); err != nil {
		return err
	}
	fmt.Printf("\nTo search the logs yourself, from the root of the repository:\n\n  %s\n", grepCommand(visits[declined].ID, logDir))
	return nil
}

// tellStories goes from the symptom to the two stories, as a person on call would.
func tellStories(ctx context.Context, logDir, declinedID, panickedID string) error {
	dir, err := os.MkdirTemp("", "corrid-cli-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	corrid, err := buildCLI(ctx, dir, logDir)
	if err != nil {
		return err
	}
	return errors.Join(
		corrid.show(ctx, "Which requests failed", "list", "--failed"),
		corrid.show(ctx, "Which service is slow", "list", "--by", "service"),
		corrid.show(ctx, "The order that panicked", "grep", "--tree", panickedID),
		corrid.show(ctx, "The declined card", "grep", "--tree", declinedID),
		corrid.writePage(ctx, declinedID))
}
