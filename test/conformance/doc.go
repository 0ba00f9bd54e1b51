// Package conformance holds the one suite that every transport must pass, and
// runs it over real sockets, clients and brokers. To add a transport, add a
// row to the table in conformance_test.go.
package conformance
