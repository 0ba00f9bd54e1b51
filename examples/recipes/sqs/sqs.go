// Package sqs carries correlation IDs in the attributes of Amazon SQS messages.
package sqs

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"

	"github.com/corrid/corrid/correlation"
)

// Inject returns a copy of own with the ID in ctx, for a message's MessageAttributes.
func Inject(ctx context.Context, own Attributes) Attributes {
	attributes := Attributes{}
	maps.Copy(attributes, own)
	correlation.Default().Inject(ctx, attributes)
	return attributes
}

// Handle calls handle in the message's own context. Receive the message with
// MessageAttributeNames: []string{"All"}, or SQS leaves the attributes out.
func Handle(ctx context.Context, queue string, msg types.Message, handle func(context.Context) error) error {
	ctx, _ = correlation.Default().Extract(ctx, Attributes(msg.MessageAttributes))
	return correlation.Run(ctx, queue, handle)
}

// SQS refuses a message with more attributes than this.
const maxAttributes = 10

// Attributes is a correlation.Carrier over a message's attributes.
type Attributes map[string]types.MessageAttributeValue

// Set does nothing if the message is full. corrid writes the ID first, so that
// gets the last free place.
func (a Attributes) Set(key, value string) {
	if a.Del(key); len(a) < maxAttributes {
		a[key] = types.MessageAttributeValue{DataType: aws.String("String"), StringValue: &value}
	}
}

// Values implements correlation.Carrier.
func (a Attributes) Values(key string) (values []string) {
	for _, name := range slices.Sorted(maps.Keys(a)) {
		if strings.EqualFold(name, key) {
			values = append(values, aws.ToString(a[name].StringValue))
		}
	}
	return values
}

// Del implements correlation.Carrier.
func (a Attributes) Del(key string) {
	maps.DeleteFunc(a, func(name string, _ types.MessageAttributeValue) bool { return strings.EqualFold(name, key) })
}
