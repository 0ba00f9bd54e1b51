package tuner

import (
	"net/http"

	"example.com/app/wiring/copied"
)

func Tune() {
	transport := copied.Client.Transport
	transport.(*http.Transport).MaxIdleConns = 1
}
