// Command nethttp carries an ID from one net/http service to the next, and back in the response.
package main

import (
	"fmt"
	"log"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"

	"github.com/corrid/corrid"
	"github.com/corrid/corrid/httpmw"
)

func main() {
	if err := corrid.Setup(slog.NewTextHandler(os.Stdout, nil)); err != nil {
		log.Fatal(err)
	}

	back := httptest.NewServer(httpmw.Handler(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		slog.InfoContext(r.Context(), "back called")
	})))
	defer back.Close()

	front := httptest.NewServer(httpmw.Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		slog.InfoContext(r.Context(), "front called")
		// Setup has made the default client send the ID in the request's context.
		request, _ := http.NewRequestWithContext(r.Context(), http.MethodGet, back.URL, nil)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
			return
		}
		response.Body.Close()
	})))
	defer front.Close()

	// This caller sends no ID, so the front service mints one.
	response, err := front.Client().Get(front.URL)
	if err != nil {
		log.Panic(err)
	}
	defer response.Body.Close()
	fmt.Println("response has Correlation-Id:", response.Header.Get("Correlation-Id"))
}
