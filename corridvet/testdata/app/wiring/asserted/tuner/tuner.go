package tuner

import (
	"net/http"

	"example.com/app/wiring/asserted"
)

func init() { asserted.Client.Transport.(*http.Transport).MaxIdleConns = 1 }
