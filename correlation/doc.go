// Package correlation keeps a request's correlation ID in a [context.Context]
// and holds the rules for carrying it between services.
//
// Most services only call [FromContext], [WithFields] and [Detach], and leave
// the rest to an adapter such as httpmw, grpcmw, kafka or amqp. Jobs begin
// with [Run]. Settings go to corrid.Setup, which makes the [Default] propagator
// that every adapter follows.
//
// A hop is one service's handling of one request, message or job.
//
// # Valid IDs
//
// An ID is 1 to 255 bytes of ASCII letters, digits and - _ . : / + = @ | ~ { }
// and travels byte for byte. A placeholder, such as null or a UUID of zeros, is
// not valid. A context never holds an invalid ID.
//
// # Other transports and loggers
//
// Put a [Carrier] over the transport's headers. [HeaderCarrier] and [MapCarrier]
// fit most. Then call:
//
//   - [Propagator.Inject] to send a request or a message
//   - [Propagator.BeginCall] and [Call.End] to serve a request
//   - [Propagator.Extract] to handle a message
//
// Do not use Extract for a request: if the request also passes another corrid
// middleware, it would get two IDs.
//
// A logger's hook calls [AppendAttrs]. Package correlationtest checks both kinds
// of adapter.
package correlation
