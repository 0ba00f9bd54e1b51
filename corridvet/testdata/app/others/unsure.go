package others

import (
	"log/slog"
	"net/http"
)

func Compare(earlier, r *http.Request) {
	slog.Info("a") // want `no fix, because the function is given two requests`
}

func authenticate(*http.Request) (*http.Request, error) { return nil, http.ErrNoCookie }

func Failing(w http.ResponseWriter, r *http.Request) {
	defer func() { slog.Info("a") }() // want `no fix, because an assignment may have set`
	r, err := authenticate(r)
	slog.Info("a", "err", err) // want `no fix, because an assignment may have set`
}

func Released(w http.ResponseWriter, r *http.Request) {
	defer func() { slog.Info("a") }() // want `no fix, because an assignment may have set`
	r = nil
	slog.Info("a") // want `no fix, because an assignment may have set`
}

func Replaced(w http.ResponseWriter, r *http.Request, next []*http.Request) {
	for range 2 {
		slog.Info("a") // want `no fix, because an assignment may have set`
		r = next[0]
	}
}
