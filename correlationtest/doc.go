// Package correlationtest has tests to import, as testing/slogtest has.
//
// To check an application, give a [Recorder] to its logger and HTTP client. It
// then tells whether every log record and outbound call had the request's ID.
// [Context] gives a test a context with an ID of its choice.
//
// To check an adapter of your own, run the suite that corrid's own must pass:
//
//   - [TestCarrier], for a [correlation.Carrier] over a transport's headers
//   - [TestTransport], for a sender and a receiver over the real transport
//   - [TestLogger], for a hook that writes the ID into a logger's records
package correlationtest
