package indirect

import (
	"log/slog"
	"net/http"
	"time"
)

// A timer that arms itself again through a second function.

func (s *shop) Schedule(w http.ResponseWriter, r *http.Request) { s.arm() }

func (s *shop) arm() { time.AfterFunc(time.Hour, func() { s.tick() }) }

func (s *shop) tick() {
	slog.Info("a")
	s.arm()
}
