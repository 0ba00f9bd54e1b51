package httpmw

import (
	"net/http"
	"strings"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/internal/headers"
	"github.com/corrid/corrid/internal/peernet"
	"github.com/corrid/corrid/internal/w3c"
)

// outbound is a copy of a request, as a carrier. Unlike a server's, a client's
// header map may hold names in any case.
type outbound struct {
	*http.Request
	hosts *peernet.Hosts
}

func (o *outbound) Values(key string) []string {
	return correlation.HeaderCarrier(o.Header).Values(key)
}

func (o *outbound) Set(key, value string) {
	if o.signs(key) || key == w3c.BaggageHeader && !o.hosts.Confides(o.URL.Hostname()) {
		return
	}
	headers.Delete(o.Header, key)
	if key == correlation.DebugHeader && !o.hosts.Confides(o.URL.Hostname()) { // a tracer further out may have set it
		return
	}
	o.Header[headers.Canonical(key)] = []string{value}
	if key == w3c.BaggageHeader {
		o.Request = o.WithContext(w3c.KeepBaggage(o.Context(), value))
	}
}

func (o *outbound) Del(key string) {
	if !o.signs(key) {
		headers.Delete(o.Header, key)
	}
}

// dropProxiedSecrets keeps from an outside host the baggage and debug header that
// a reverse proxy has copied from its own request, which it knows by RequestURI.
func (o *outbound) dropProxiedSecrets() {
	if o.RequestURI != "" && !o.hosts.Confides(o.URL.Hostname()) {
		o.Del(w3c.BaggageHeader)
		o.Del(correlation.DebugHeader)
	}
}

// signs reports whether the request has a signature that names the header.
func (o *outbound) signs(name string) bool {
	lists := func(text, after, until string) bool {
		_, list, _ := strings.Cut(text, after)
		list, _, _ = strings.Cut(list, until)
		for listed := range strings.FieldsFuncSeq(list, func(r rune) bool { return strings.ContainsRune(` ;"(),=`, r) }) {
			if headers.Same(listed, name) {
				return true
			}
		}
		return false
	}
	for key, values := range o.Header {
		for _, value := range values {
			switch {
			case headers.Same(key, "Signature-Input") && lists(value, "(", "\n"): // RFC 9421
				return true
			case !headers.Same(key, "Authorization") && !headers.Same(key, "Signature"):
			case lists(value, "SignedHeaders=", ","), lists(value, `headers="`, `"`): // SigV4 and its kin; RFC 9421's drafts
				return true
			}
		}
	}
	const presigned = "SignedHeaders="
	return strings.Contains(o.URL.RawQuery, presigned) && lists(strings.ReplaceAll(o.URL.RawQuery, "%3B", ";"), presigned, "&")
}
