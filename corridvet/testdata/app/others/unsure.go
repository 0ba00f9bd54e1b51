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
	defer func() { slog.Info("a") }() // want `no fix, because a call that fails`
	r, err := authenticate(r)
	slog.Info("a", "err", err) // want `no fix, because a call that fails`
}
