package correlation

import "github.com/corrid/corrid/internal/headers"

// A Carrier is the headers of one request or message. All its methods must
// match keys without regard to case.
type Carrier interface {
	// Values returns every value of key, in the order sent.
	Values(key string) []string
	// Set makes value the only value of key.
	Set(key, value string)
	// Del removes every value of key.
	Del(key string)
}

// A FallbackCarrier is a [Carrier] whose transport has a field of its own for
// a correlation ID, as AMQP has. That field ranks below the fallback headers.
type FallbackCarrier interface {
	Carrier
	// FallbackID returns the field, or "" if it is not to be read.
	FallbackID() string
}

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
