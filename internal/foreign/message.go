package foreign

import (
	"encoding/binary"
	"encoding/json"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/google/uuid"
	"github.com/oklog/ulid/v2"

	"github.com/corrid/corrid/internal/idtext"
)

// IsText reports whether value is printable ASCII and tabs throughout.
func IsText(value string) bool {
	return !strings.ContainsFunc(value, func(r rune) bool { return (r < ' ' || r > '~') && r != '\t' })
}

// The AMQP 1.0 type codes of a string with a length of one byte, and of four.
const (
	amqpString8  = 0xa1
	amqpString32 = 0xb1
)

// Unquote returns the text of a message header that is a JSON string, as Spring
// and Kafka Connect write, or an AMQP 1.0 string, as Event Hubs gives to Kafka
// clients. It returns any other value as it is.
func Unquote(value string) string {
	switch {
	case len(value) < 2:
	case value[0] == '"':
		var text string
		if json.Unmarshal([]byte(value), &text) == nil {
			return text
		}
	case value[0] == amqpString8 && int(value[1]) == len(value)-2:
		return value[2:]
	case value[0] == amqpString32 && len(value) >= 5 && uint64(binary.BigEndian.Uint32([]byte(value[1:5]))) == uint64(len(value)-5):
		return value[5:]
	}
	return value
}

// MessageID returns the ID in a message header that is quoted, or is the 16
// bytes of a UUID. It returns any other value as it is.
func MessageID(value string) string {
	text := Unquote(value)
	if idtext.Check(text) == nil {
		return text
	}
	if len(value) != 16 {
		return value
	}
	// A standard UUID is taken even if it happens to read as text. The nil UUID means none.
	bits := uuid.UUID([]byte(value))
	standard := bits.Variant() == uuid.RFC4122 && 1 <= bits.Version() && bits.Version() <= 8
	if standard || bits != uuid.Nil && strings.ContainsFunc(text, isBinary) {
		return bits.String()
	}
	return value
}

func isBinary(r rune) bool { return r == utf8.RuneError || !unicode.IsPrint(r) && !unicode.IsSpace(r) }

// TrimURN returns the UUID in urn:uuid:UUID. It returns any other ID as it is.
func TrimURN(id string) string {
	const prefix = "urn:uuid:"
	if len(id) == len(prefix)+36 && uuid.Validate(id) == nil {
		return id[len(prefix):]
	}
	return id
}

// UUID returns the 128 bits of a ULID, trace ID or UUID as a dashed UUID. It
// returns any other ID as it is.
func UUID(id string) string {
	if bits, err := ulid.ParseStrict(id); err == nil {
		return uuid.UUID(bits).String()
	}
	if bits, err := uuid.Parse(id); err == nil && (len(id) == 32 || len(id) == 36) {
		return bits.String()
	}
	return id
}
