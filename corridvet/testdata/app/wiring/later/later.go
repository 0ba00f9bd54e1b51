package later

import (
	"net/http"
	"time"

	"golang.org/x/net/context/ctxhttp"
)

func Set(server *http.Server) {
	client := &http.Client{ // want `this http.Client`
		Timeout: time.Second,
	}
	client.Transport = &http.Transport{} // want `this http.Client`
	server.Handler = http.NewServeMux()  // want `this HTTP server`
	_ = &http.Server{}

	lent := &http.Client{} // want `no fix, because it leaves this package`
	ctxhttp.Do(nil, lent, nil)
}

func PassedOn() {
	lend(&http.Client{}) // want `no fix, because it leaves this package`
}

func lend(client *http.Client) { ctxhttp.Do(nil, client, nil) }
