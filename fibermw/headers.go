package fibermw

import (
	"iter"

	"github.com/gofiber/fiber/v3"

	"github.com/corrid/corrid/internal/headers"
)

// carrier is a correlation.Carrier over a request's header or a response's.
type carrier struct {
	header interface {
		All() iter.Seq2[[]byte, []byte]
		PeekAll(name string) [][]byte
		Set(name, value string)
		Del(name string)
	}
	anyCase bool // names are stored as they were spelled: Fiber's DisableHeaderNormalizing
}

func headerOf(c fiber.Ctx) carrier {
	return carrier{&c.Request().Header, c.App().Server().DisableHeaderNamesNormalizing}
}

func (h carrier) Values(name string) (values []string) {
	if h.anyCase {
		_, values = h.search(name)
		return values
	}
	for _, value := range h.header.PeekAll(name) {
		values = append(values, string(value))
	}
	return values
}

func (h carrier) Set(name, value string) {
	h.Del(name) // fasthttp's Set replaces only the first of several
	h.header.Set(name, value)
}

func (h carrier) Del(name string) {
	spellings := []string{name}
	if h.anyCase {
		spellings, _ = h.search(name)
	}
	for _, spelling := range spellings {
		h.header.Del(spelling)
	}
}

// search returns every header called name, in any letter case.
func (h carrier) search(name string) (spellings, values []string) {
	for spelling, value := range h.header.All() {
		if headers.Same(string(spelling), name) {
			spellings, values = append(spellings, string(spelling)), append(values, string(value))
		}
	}
	return spellings, values
}
