package indirect

import (
	"log/slog"
	"net/http"
)

// A worker that calls itself gets no parameter, and no advice to add one.

func (s *shop) Wake(w http.ResponseWriter, r *http.Request) { go s.again() }

func (s *shop) again() {
	slog.Info("a", "job", <-s.jobs)
	s.again()
}

func (s *shop) Bounce(w http.ResponseWriter, r *http.Request) { go s.ping() }

func (s *shop) ping() {
	slog.Info("a")
	s.pong()
}

func (s *shop) pong() { s.ping() }
