// Package watermill carries correlation IDs in the metadata of Watermill's messages.
package watermill

import (
	"context"

	"github.com/ThreeDotsLabs/watermill/message"

	"github.com/corrid/corrid/correlation"
)

// Inject returns a copy of msg with the ID in ctx, to publish.
func Inject(ctx context.Context, msg *message.Message) *message.Message {
	msg = msg.CopyWithContext()
	correlation.Default().Inject(ctx, correlation.MapCarrier(msg.Metadata))
	return msg
}

// Middleware puts each message's ID in msg.Context(), and in the messages that
// its handler returns. Add it first with Router.AddMiddleware.
func Middleware() message.HandlerMiddleware {
	return func(next message.HandlerFunc) message.HandlerFunc {
		return func(msg *message.Message) (out []*message.Message, err error) {
			ctx, _ := correlation.Default().Extract(msg.Context(), correlation.MapCarrier(msg.Metadata))
			err = correlation.Run(ctx, message.HandlerNameFromCtx(ctx), func(ctx context.Context) error {
				msg.SetContext(ctx)
				produced, err := next(msg)
				for _, m := range produced {
					out = append(out, Inject(ctx, m))
				}
				return err
			})
			return out, err
		}
	}
}
