// This program sends one request through two services. The test runs it once it is fixed.
package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"

	"github.com/rs/zerolog"
	"go.uber.org/zap"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"
	"gorm.io/gorm/utils/tests"

	"github.com/corrid/corrid/httpmw"
	"github.com/corrid/corrid/logctx"
	"github.com/corrid/corrid/logctx/zerologctx"
)

func main() {
	slog.SetDefault(slog.New(logctx.NewHandler(slog.NewJSONHandler(os.Stdout, nil))))
	sugar := zap.NewExample().Sugar()
	zl := zerolog.New(os.Stdout).Hook(zerologctx.Hook())
	http.DefaultClient.Transport = httpmw.Transport(nil)
	db, _ := gorm.Open(tests.DummyDialector{}, &gorm.Config{
		DryRun: true, Logger: logger.NewSlogLogger(slog.Default(), logger.Config{LogLevel: logger.Warn}),
	})

	backend := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Printf("%s type=%s body=%s id=%s\n", r.Method, r.Header.Get("Content-Type"), body, r.Header.Get("Correlation-Id"))
	}))
	defer backend.Close()

	front := httpmw.Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		slog.Info("slog")                                             // want `slog`
		sugar.Infof("zap")                                            // want `zap`
		zl.Print("zerolog")                                           // want `zerolog`
		http.Get(backend.URL)                                         // want `Get`
		http.Post(backend.URL, "text/plain", strings.NewReader("hi")) // want `Post`
		http.PostForm(backend.URL, url.Values{"k": {"v"}})            // want `PostForm`
		req, _ := http.NewRequest("PUT", backend.URL, nil)            // want `NewRequest`
		http.DefaultClient.Do(req)
		db.Delete(&tests.Toy{}) // want `GORM`
	}))

	// The caller has hung up, which must not stop the calls.
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	r := httptest.NewRequestWithContext(ctx, "GET", "/", nil)
	r.Header.Set("Correlation-Id", "order-7")
	front.ServeHTTP(httptest.NewRecorder(), r)
}
