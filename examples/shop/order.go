package main

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"

	"github.com/corrid/corrid/correlation"
)

// An order is the body of every call and message. It has no field for the
// correlation ID, which travels in headers.
type order struct {
	Number   string `json:"order"`
	Item     string `json:"item"`
	Quantity int    `json:"quantity"`
	Card     string `json:"card,omitempty"`
	Coupon   string `json:"coupon,omitempty"`
	Attempt  int    `json:"attempt,omitempty"` // set by orders
	Paid     bool   `json:"paid,omitempty"`    // set by billing
}

// These make trouble for an order.
const (
	uncachedItem = "vase"    // orders logs an error, and carries on
	lockedItem   = "lamp"    // inventory fails the first time, and orders tries again
	heavyItem    = "piano"   // inventory takes longer than slowAfter
	busyCard     = "busy"    // billing fails the first time, and tries again
	expiredCard  = "expired" // billing fails for good, after the gateway has answered
)

// maxAttempts is how often a service tries work that may succeed later.
const maxAttempts = 3

func (o order) validate() error {
	if o.Number == "" || o.Item == "" || o.Quantity < 1 || o.Quantity > 100 {
		return errors.New(`an order needs "order", "item" and a "quantity" from 1 to 100`)
	}
	return nil
}

// withOrder puts the order's number in this hop's record, and in every record
// logged under the result. Both stay in their service, so each service calls it.
func withOrder(ctx context.Context, o order) context.Context {
	number := slog.String("order", o.Number)
	correlation.Annotate(ctx, number)
	return correlation.WithFields(ctx, number)
}

// mail names the one that the customer gets for a billed order.
func (o order) mail() string {
	if o.Paid {
		return "receipt"
	}
	return "payment-failed"
}

func (o order) encode() []byte {
	body, _ := json.Marshal(o) // strings and numbers cannot fail
	return body
}
