package indirect

import (
	"log/slog"
	"net/http"
	"time"
)

// Later runs are not the request's, so this gets no parameter, and no advice to add one.

func (s *shop) Arm(w http.ResponseWriter, r *http.Request) {
	s.sweep()
}

func (s *shop) sweep() {
	slog.Info("a")
	time.AfterFunc(time.Hour, func() {
		s.sweep()
	})
}
