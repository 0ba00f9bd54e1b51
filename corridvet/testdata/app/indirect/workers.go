package indirect

import (
	"log/slog"
	"net"
	"net/http"
)

// A request starts these workers, which then serve others. No finding may ask for its context there.

func Open(w http.ResponseWriter, r *http.Request, l net.Listener, jobs chan int) {
	start(l)
	go func() {
		for range jobs {
			served()
		}
	}()
}

func start(l net.Listener) { go accept(l) }

func accept(l net.Listener) {
	slog.Info("a")
	for {
		l.Accept()
		served()
	}
}

func served() { slog.Info("a") }
