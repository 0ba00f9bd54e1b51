package correlation

import "github.com/corrid/corrid/internal/headers"

// A Carrier is the headers of one request or message. All its methods must
// match keys without regard to case. corrid copies the values that it keeps, so
// they may point into a buffer that is reused later.
//
// If the transport has a field of its own for a correlation ID, as AMQP has, give
// the carrier a method FallbackID() string. For a message, what that returns ranks
// below the fallback headers.
type Carrier interface {
	// Values returns every value of key, in the order sent.
	Values(key string) []string
	// Set makes value the only value of key.
	Set(key, value string)
	// Del removes every value of key.
	Del(key string)
}

// HeaderCarrier is a [Carrier] over http.Header, nats.Header, metadata.MD or any
// map of that shape. Names match in any case. Set spells a name as the
// propagator does, such as Correlation-Id or traceparent, unless the map already
// has it in another spelling. A nil map can be read but not written.
type HeaderCarrier map[string][]string

// Values implements [Carrier].
func (h HeaderCarrier) Values(key string) []string {
	names := headers.Names(h, key)
	if len(names) == 1 {
		return h[names[0]]
	}
	var values []string
	for _, name := range names {
		values = append(values, h[name]...)
	}
	return values
}

// Set implements [Carrier].
func (h HeaderCarrier) Set(key, value string) {
	if names := headers.Names(h, key); len(names) > 0 {
		h.Del(key)
		key = names[len(names)-1]
	}
	h[key] = []string{value}
}

// Del implements [Carrier].
func (h HeaderCarrier) Del(key string) { headers.Delete(h, key) }

// MapCarrier is a [Carrier] to store with an outbox row or a job's payload.
// A nil map can be read but not written.
type MapCarrier map[string]string

// Values implements [Carrier].
func (m MapCarrier) Values(key string) []string {
	return headers.Values(m, key, func(value string) string { return value })
}

// Set implements [Carrier].
func (m MapCarrier) Set(key, value string) {
	m.Del(key)
	m[key] = value
}

// Del implements [Carrier].
func (m MapCarrier) Del(key string) { headers.Delete(m, key) }
