package cleartext

import (
	"net/http"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/h2c"
)

func Direct(mux http.Handler) error {
	return http.ListenAndServe(":0", h2c.NewHandler(mux, &http2.Server{})) // want `does not read the ID`
}

func Held(mux http.Handler) error {
	handler := h2c.NewHandler(mux, &http2.Server{})
	return http.ListenAndServe(":0", handler) // want `no fix, because the program uses h2c.NewHandler`
}
