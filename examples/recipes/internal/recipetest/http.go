package recipetest

import (
	"net/http"
	"net/http/httptest"
)

// Get has h answer a request that brings id.
func Get(h http.Handler, target, id string) *httptest.ResponseRecorder {
	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, target, nil)
	r.Header.Set("Correlation-Id", id)
	h.ServeHTTP(w, r)
	return w
}
