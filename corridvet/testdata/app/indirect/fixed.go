package indirect

import (
	"database/sql"
	"log/slog"
	"net/http"
)

type shop struct {
	db   *sql.DB
	jobs chan int
}

func (s *shop) Buy(w http.ResponseWriter, r *http.Request) {
	s.charge(1) // want `charge needs a context: pass r.Context\(\)`
	go s.work()
	asValue()
	inTest()
	s.inInterface()
	Exported()
}

func (s *shop) WarmUp() { s.record() } // want `pass context.TODO\(\)` WarmUp:`calls out in indirect.record`

func (s *shop) charge(amount int) { // want `charge needs a request's context and has none: add the parameter ctx`
	s.record() // want `record needs a context: pass ctx`
}

func (s *shop) record() { // want `record needs a request's context`
	s.db.Exec("q") // want `Exec is called without the ID`
}

func (s *shop) work() {
	for range s.jobs {
		s.record() // want `pass context.TODO\(\)`
	}
}

var _ = asValue

var _ interface{ inInterface() } = new(shop)

func asValue()               { slog.Info("a") } // want `asValue logs on a request's path`
func inTest()                { slog.Info("a") } // want `inTest logs on a request's path`
func (s *shop) inInterface() { slog.Info("a") } // want `inInterface logs on a request's path`
func Exported()              { slog.Info("a") } // want `Exported logs on a request's path` Exported:`logs in`
