// Package ordered gives the default client a transport before and after Setup wraps it.
package ordered

import (
	"net/http"

	"github.com/corrid/corrid"
)

func SetUp() {
	http.DefaultClient.Transport = &http.Transport{}
	corrid.Setup(nil)
	http.DefaultClient.Transport = &http.Transport{} // want `this http.Client`
}
