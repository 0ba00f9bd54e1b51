// Package masstransit carries correlation IDs in MassTransit's JSON envelope.
package masstransit

import (
	"context"
	"encoding/json"

	"github.com/corrid/corrid/correlation"
)

// Headers returns the headers member for an envelope that is sent from ctx.
func Headers(ctx context.Context) map[string]string {
	headers := correlation.MapCarrier{}
	correlation.Default().Inject(ctx, headers)
	if trace := headers["traceparent"]; trace != "" {
		delete(headers, "traceparent") // MassTransit would copy it on, out of date
		headers["MT-Activity-Id"] = trace
	}
	return headers
}

// Extract returns the context in which to handle the envelope in body.
func Extract(ctx context.Context, body []byte) context.Context {
	var e envelope
	_ = json.Unmarshal(body, &e) // a bad envelope gets a new ID
	ctx, _ = correlation.Default().Extract(ctx, e)
	return ctx
}

// An envelope is a correlation.Carrier. It reads the headers that are strings.
type envelope struct {
	correlation.MapCarrier `json:"headers"`

	ConversationID string `json:"conversationId"`
}

func (e envelope) Values(key string) []string {
	if key == "traceparent" {
		key = "MT-Activity-Id"
	}
	return e.MapCarrier.Values(key)
}

// FallbackID is the ID if the headers have neither an ID nor a trace.
func (e envelope) FallbackID() string { return e.ConversationID }
