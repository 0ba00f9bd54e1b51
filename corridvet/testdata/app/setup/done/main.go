package main

import (
	"log/slog"
	"net/http"
	"os"

	"github.com/sirupsen/logrus"

	"github.com/corrid/corrid/httpmw"
	"github.com/corrid/corrid/logctx"
	"github.com/corrid/corrid/logctx/logrusctx"

	"example.com/app/setup/done/web"
)

func main() {
	slog.SetDefault(slog.New(logctx.NewHandler(slog.NewJSONHandler(os.Stdout, nil))))
	logrus.New().AddHook(logrusctx.Hook())
	web.Listen(httpmw.Handler(http.NewServeMux()))
}
