package main

import (
	"log/slog"
	"os"

	"github.com/rs/zerolog"
	"github.com/rs/zerolog/hlog"
	"github.com/sirupsen/logrus"

	"example.com/app/wiring/servers"
)

func main() { // want `this program serves requests and never calls corrid.Setup: call corrid.Setup\(nil, zerologctx.WithHopLog\(logger\)\)`
	logrus.New()                                  // want `call AddHook\(logrusctx.Hook\(\)\) on it`
	zerolog.New(os.Stdout)                        // want `add .Hook\(zerologctx.Hook\(\)\)`
	slog.New(slog.NewJSONHandler(os.Stdout, nil)) // want `give its handler to corrid.Setup`
	hlog.NewHandler(zerolog.Nop())                // want `in a middleware after this one`
	servers.Plain(nil)
}
