// Package correlation keeps a request's correlation ID in a [context.Context]
// and holds the rules for carrying it between services.
//
// Most services only call [FromContext], [WithFields] and [Detach], and leave
// the rest to an adapter such as httpmw, grpcmw, kafka or amqp. Jobs begin
// with [Start]. To change a setting, build one [Propagator] with [New] and
// give it to every adapter.
//
// # Valid IDs
//
// An ID is 1 to 255 bytes of ASCII letters, digits and - _ . : / + = @ | ~ { }
// and travels byte for byte. A context never holds any other.
//
// # Other transports
//
// Implement [Carrier] over the transport's headers, then call
// [Propagator.Inject] when sending and [Propagator.Extract] when receiving.
package correlation
