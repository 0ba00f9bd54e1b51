package indirect

import (
	"log/slog"
	"net/http"
	"time"
)

// Only the first run belongs to the request.

func (s *shop) Arm(w http.ResponseWriter, r *http.Request) {
	s.sweep() // want `sweep needs a context: pass r.Context`
}

func (s *shop) sweep() { // want `sweep needs a request's context`
	slog.Info("a") // want `slog's Info`
	time.AfterFunc(time.Hour, func() {
		s.sweep() // want `pass context.TODO`
	})
}
