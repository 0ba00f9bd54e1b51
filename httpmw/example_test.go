package httpmw_test

import (
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/httpmw"
)

func Example() {
	stock := httptest.NewServer(httpmw.Handler(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		fmt.Println("stock:", correlation.FromContext(r.Context()))
	})))
	defer stock.Close()

	client := &http.Client{Transport: httpmw.Transport(nil)}
	orders := httpmw.Handler(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		call, _ := http.NewRequestWithContext(r.Context(), http.MethodGet, stock.URL, nil)
		response, err := client.Do(call)
		if err != nil {
			log.Fatal(err)
		}
		response.Body.Close()
	}))

	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/orders", nil)
	r.Header.Set("Correlation-Id", "order-1042")
	orders.ServeHTTP(w, r)
	fmt.Println("response:", w.Header().Get("Correlation-Id"))
	// Output:
	// stock: order-1042
	// response: order-1042
}
