// Package corrid sets up correlation IDs for a whole program, in one call.
//
//	func main() {
//		if err := corrid.Setup(slog.NewJSONHandler(os.Stdout, nil)); err != nil {
//			log.Fatal(err)
//		}
//		log.Fatal(http.ListenAndServe(addr, httpmw.Handler(mux)))
//	}
//
// Each request then has an ID in its context. The ID is in every record that is
// logged with that context, and goes with every call that is made with it.
//
// Package correlation has the settings. Packages httpmw, grpcmw, kafka and amqp
// carry the ID, and package logctx and those below it log it.
package corrid

import (
	"log/slog"
	"net/http"
	"sync"

	"github.com/corrid/corrid/correlation"
	"github.com/corrid/corrid/httpmw"
	"github.com/corrid/corrid/logctx"
)

var setupMu sync.Mutex

// Setup does three things:
//
//   - It makes the default propagator, which every adapter follows, with hop
//     records and causality, followed by opts.
//   - It makes h, wrapped by [logctx.NewHandler], slog's default handler. A nil h
//     means slog's present default.
//   - It wraps the transport of [http.DefaultClient] in [httpmw.Transport]. It leaves
//     [http.DefaultTransport] alone, since programs assert its type.
//
// If an option is wrong, Setup returns an error that names it, and changes nothing.
// Calling it again replaces the settings, and wraps nothing twice.
//
// It is safe to call while requests are served. Only the first call writes to
// http.DefaultClient, which must not be sending a request just then.
func Setup(h slog.Handler, opts ...correlation.Option) error {
	p, err := correlation.New(append([]correlation.Option{correlation.WithHopLog(nil), correlation.WithCausality()}, opts...)...)
	if err != nil {
		return err
	}
	setupMu.Lock()
	defer setupMu.Unlock()
	slog.SetDefault(slog.New(logctx.NewHandler(h)))
	correlation.SetDefault(p)
	if wrapped := httpmw.Transport(http.DefaultClient.Transport); wrapped != http.DefaultClient.Transport {
		http.DefaultClient.Transport = wrapped
	}
	return nil
}
