// Package transports tests corrid beside the systems that it must work with:
// Kafka, RabbitMQ, nginx, grpc-gateway and OpenTelemetry's instrumentation.
// What holds for every transport alike is in package conformance.
package transports
