package secrets_test

import (
	"bufio"
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"database/sql"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"runtime/debug"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/IBM/sarama"
	"github.com/go-sql-driver/mysql"
	"github.com/go-zookeeper/zk"
	"github.com/jackc/pgx/v5"
	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"
	"github.com/lib/pq"
	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/redis/go-redis/v9"
	kafkago "github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kerr"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"gorm.io/gorm"

	"github.com/corrid/corrid/internal/redact"
)

func errorOf[T any](_ T, err error) error { return err }

func ordinaryErrors(t *testing.T) []error {
	errs := []error{
		context.Canceled, context.DeadlineExceeded, sql.ErrNoRows, sql.ErrTxDone, http.ErrNoCookie, http.ErrHandlerTimeout,
		rsa.ErrVerification, rsa.ErrDecryption, x509.IncorrectPasswordError, x509.ErrUnsupportedAlgorithm, x509.UnknownAuthorityError{},
		errorOf(tls.X509KeyPair(nil, nil)), errorOf(base64.StdEncoding.DecodeString("!")), errorOf(os.ReadFile(t.TempDir() + "/secrets/token")),
		json.Unmarshal([]byte(`{"token":1}`), new(struct{ Token string })), json.Unmarshal([]byte(`{]`), new(int)),
		errorOf(http.ParseCookie("")), errorOf(http.ParseSetCookie("a")), fmt.Errorf("%s", debug.Stack()),
		amqp.ErrCredentials, amqp.ErrSASL, amqp.ErrClosed, amqp.ErrVhost, redis.Nil, redis.ErrClosed, redis.TxFailedErr,
		mysql.ErrCleartextPassword, mysql.ErrNativePassword, mysql.ErrOldPassword, mysql.ErrUnknownPlugin, errorOf(mysql.ParseDSN("shop")),
		pgx.ErrNoRows, pgx.ErrTxClosed, pq.ErrSSLNotSupported, pq.ErrSSLKeyHasWorldPermissions, gorm.ErrRecordNotFound, gorm.ErrDuplicatedKey,
		zk.ErrNoAuth, zk.ErrAuthFailed, zk.ErrSessionExpired, zk.ErrSessionMoved, echo.ErrUnauthorized, echo.ErrCookieNotFound, middleware.ErrCSRFInvalid,
	}
	for code := range int16(120) {
		errs = append(errs, sarama.KError(code+1), kafkago.Error(code+1), kerr.ErrorForCode(code+1))
	}
	for code := codes.Canceled; code <= codes.Unauthenticated; code++ {
		errs = append(errs, status.Error(code, "invalid token"))
	}
	return errs
}

func TestOrdinaryErrorsAreKeptUnderAnySecretWord(t *testing.T) {
	for _, err := range ordinaryErrors(t) {
		for _, wrap := range []string{"", "auth: ", "refresh token: ", "check password: ", "load api_key: ", "get session: ", "verify signature: "} {
			text := wrap + err.Error()
			if got := redact.Text(text); got != text {
				t.Errorf("%s\n got %s", text, got)
			}
		}
	}
}

func TestErrorsThatQuoteASecretLoseIt(t *testing.T) {
	secret := strings.ToLower(rand.Text()[:6]) + "x7Kq2Zp9" + rand.Text()[:14]
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer server.Close()
	get := func(path string) error {
		req, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL+path, nil)
		resp, err := server.Client().Do(req)
		if err == nil {
			_ = resp.Body.Close()
		}
		return err
	}
	read := func(header string) error {
		return errorOf(http.ReadRequest(bufio.NewReader(strings.NewReader("GET / HTTP/1.1\r\n" + header + "\r\n\r\n"))))
	}
	config := mysql.NewConfig()
	config.User, config.Passwd, config.Net, config.Addr = "app", secret, "tcp", "db:3306"
	for _, err := range []error{
		get("/hooks/" + secret), get("/a?key=" + secret), read("X-Key " + secret), read(" X-Key: " + secret), read("X-Key: \x00" + secret),
		errorOf(strconv.Atoi(secret)), errorOf(strconv.ParseBool(secret)), errorOf(time.Parse(time.RFC3339, secret)), errorOf(time.ParseDuration(secret)),
		errorOf(url.Parse("postgres://app:" + secret + "/x@db/shop")), errorOf(url.Parse("postgres://app:" + secret + "%zz@db/shop")),
		errorOf(amqp.ParseURI("amqp://app:" + secret + "#@mq/")), errorOf(redis.ParseURL("redis://:" + secret + "^ @cache")),
		fmt.Errorf("open %s", config.FormatDSN()), fmt.Errorf("%+v", config), fmt.Errorf("%#v", config),
		fmt.Errorf("%+v", redis.Options{Password: secret}),
		fmt.Errorf("%v", http.Header{"Authorization": {"Bearer " + secret}}), fmt.Errorf("%#v", http.Header{"Cookie": {"a=" + secret}}),
		fmt.Errorf("%v", url.Values{"client_secret": {secret}}), status.Errorf(codes.InvalidArgument, "bad body %q", `{"password":"`+secret+`"}`),
	} {
		if err == nil || !strings.Contains(err.Error(), secret) {
			t.Errorf("%v does not quote the secret, so it tests nothing", err)
		} else if got := redact.Text(err.Error()); strings.Contains(got, secret) {
			t.Errorf("the secret shows in %s", got)
		}
	}
}
