// Package recipetest holds what the recipes' tests share. No recipe needs it.
package recipetest

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"reflect"
	"testing"
	"time"

	"github.com/corrid/corrid"
	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/correlationtest"
)

// A Record is the part of a hop record that is the same in every run.
type Record struct {
	Level, Operation, Error, Panic string

	ID     string `json:"correlation_id"`
	Kind   string `json:"hop_kind"`
	Status int
}

// A HopLog receives each hop record.
type HopLog chan Record

func (l HopLog) Write(line []byte) (int, error) {
	var r Record
	err := json.Unmarshal(line, &r)
	l <- r
	return len(line), err
}

// Setup calls corrid.Setup for one test, and returns the log of its hop records.
func Setup(t *testing.T, opts ...correlation.Option) HopLog {
	log := make(HopLog, 64)
	Check(t, corrid.Setup(slog.DiscardHandler, append(opts, correlation.WithHopLog(slog.New(slog.NewJSONHandler(log, nil))))...))
	t.Cleanup(func() { correlation.SetDefault(nil) })
	return log
}

// Use makes p the default propagator for one test.
func Use(t *testing.T, p *correlation.Propagator) {
	correlation.SetDefault(p)
	t.Cleanup(func() { correlation.SetDefault(nil) })
}

// WithID returns the test's context, with id.
func WithID(t *testing.T, id string) context.Context {
	ctx, err := correlation.WithID(t.Context(), id)
	Check(t, err)
	return ctx
}

// Arrivals takes what a handler saw to the conformance suite.
type Arrivals chan correlationtest.Arrival

// NewArrivals has room for all that the suite sends at once.
func NewArrivals() Arrivals { return make(Arrivals, 32) }

// Link joins a sender to a. The suite checks that send leaves what compose returned alone.
func Link[M any](t *testing.T, a Arrivals, compose func(correlationtest.Headers) M, send func(ctx context.Context, own M, body string) ([]string, error)) correlationtest.Link {
	return correlationtest.Link{
		Compose: func(headers correlationtest.Headers) correlationtest.Message {
			own := compose(headers)
			return correlationtest.Message{
				Send:     func(ctx context.Context, body string) ([]string, error) { return send(ctx, own, body) },
				Snapshot: func() string { return fmt.Sprint(own) },
			}
		},
		Receive: func() correlationtest.Arrival { return Next(t, a) },
	}
}

// Headers lists the headers of a transport that has one value for each.
func Headers(m map[string]string) (list correlationtest.Headers) {
	for name, value := range m {
		list = append(list, correlationtest.Header{Name: name, Value: value})
	}
	return list
}

// Next waits for a value from c.
func Next[T any](t *testing.T, c <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-c:
	case <-time.After(2 * time.Minute):
		t.Fatal("nothing arrived")
	}
	return value
}

// Check ends the test on an error.
func Check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Equal fails the test unless got is want.
func Equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}
