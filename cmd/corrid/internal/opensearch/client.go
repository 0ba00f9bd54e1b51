// Package opensearch finds documents in OpenSearch and Elasticsearch, using only
// what the two have in common.
package opensearch

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"
)

const (
	// requestTimeout bounds each request, so that a server that hangs is reported.
	requestTimeout = 2 * time.Minute
	// A busy server is asked again after firstWait, then twice that, and so on,
	// or when it says, until the waits come to longestWait.
	firstWait   = 100 * time.Millisecond
	longestWait = 30 * time.Second
)

// Credentials say who is asking. The first of APIKey, Token and Username that
// is set is used.
type Credentials struct {
	// APIKey is in the encoded form that Elasticsearch gives out.
	APIKey string
	// Token is a bearer token.
	Token              string
	Username, Password string
}

// Config says where to search.
type Config struct {
	URL string
	// Pattern is a list of indices, separated by commas, with wildcards.
	Pattern string
	// TimeField is the field that a range of time applies to.
	TimeField string
	// Fields are where to look for the ID. None means all.
	Fields      []string
	Credentials Credentials
}

// An Index is a set of indices on one cluster.
type Index struct {
	config        Config
	base          *url.URL
	authorization string
	client        *http.Client
	// received and total count the documents of the search that is running.
	received, total atomic.Int64
	// notesIgnored means that the server lists in _ignored what was over
	// ignore_above, as Elasticsearch does.
	notesIgnored atomic.Bool

	// These are found out by the first reading.
	surveyed *survey
	shards   int
	closed   error
}

// New checks config. It does not contact the server.
func New(config Config) (*Index, error) {
	base, err := url.Parse(config.URL)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		// Neither the URL nor err is quoted, since either may hold a password.
		return nil, errors.New("the server's URL must look like https://host:9200")
	}
	if strings.Trim(config.Pattern, ". ") == "" {
		return nil, errors.New("the index pattern is empty")
	}
	if password, _ := base.User.Password(); base.User != nil {
		config.Credentials = Credentials{Username: base.User.Username(), Password: password}
	}
	return &Index{
		config:        config,
		base:          &url.URL{Scheme: base.Scheme, Host: base.Host, Path: base.Path},
		authorization: config.Credentials.header(),
		client: &http.Client{ //corrid:ignore the CLI serves no request
			Timeout: requestTimeout,
			// Following a redirect would turn the search into a GET with no query.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}, nil
}

// String names the indices and the server, without credentials.
func (x *Index) String() string { return x.config.Pattern + " at " + x.base.String() }

func (c Credentials) header() string {
	switch {
	case c.APIKey != "":
		return "ApiKey " + strings.TrimSpace(c.APIKey)
	case c.Token != "":
		return "Bearer " + strings.TrimSpace(c.Token)
	case c.Username != "":
		return "Basic " + base64.StdEncoding.EncodeToString([]byte(c.Username+":"+c.Password))
	default:
		return ""
	}
}

var errBusy = errors.New("the server stayed busy")

// stalls reports whether err came only after a long wait.
func stalls(err error) bool {
	return errors.Is(err, errBusy) || errors.Is(err, context.DeadlineExceeded)
}

// call sends body as JSON to path, which is escaped already, and returns the reply.
func (x *Index) call(ctx context.Context, method, path string, body object) ([]byte, error) {
	for wait, waited := firstWait, time.Duration(0); ; wait *= 2 {
		reply, err := x.callOnce(ctx, method, path, body)
		var failure *serverError
		if !errors.As(err, &failure) || failure.status != http.StatusTooManyRequests {
			return reply, err
		}
		pause := max(wait/2+rand.N(wait/2), failure.retryAfter)
		if waited += pause; waited > longestWait {
			return nil, fmt.Errorf("%w: %w", errBusy, err)
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (x *Index) callOnce(ctx context.Context, method, path string, body object) ([]byte, error) {
	var payload []byte
	if body != nil {
		var err error
		if payload, err = json.Marshal(body); err != nil {
			return nil, err
		}
	}
	req, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(x.base.String(), "/")+path, bytes.NewReader(payload))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	if x.authorization != "" {
		req.Header.Set("Authorization", x.authorization)
	}
	resp, err := x.client.Do(req)
	var urlErr *url.Error
	if errors.As(err, &urlErr) {
		return nil, fmt.Errorf("no answer: %w", urlErr.Err)
	} else if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if resp.Header.Get("X-Elastic-Product") != "" {
		x.notesIgnored.Store(true)
	}
	reply, err := io.ReadAll(resp.Body)
	switch {
	case err != nil:
		return nil, fmt.Errorf("the answer was cut short: %w", err)
	case resp.StatusCode != http.StatusOK || gjson.GetBytes(reply, "error").Exists() && !gjson.GetBytes(reply, "error.mappings").Exists():
		cause := gjson.GetBytes(reply, "error")
		seconds, _ := strconv.ParseUint(resp.Header.Get("Retry-After"), 10, 16) // 0 if it is no number
		return nil, &serverError{resp.StatusCode, cause.Get("type").Str, cause.Get("index").Str, resp.Status + ": " + x.explain(resp, reply), time.Duration(seconds) * time.Second}
	default:
		return reply, nil
	}
}

// A serverError is an answer that is a failure.
type serverError struct {
	status            int
	kind, index, text string
	retryAfter        time.Duration
}

func (e *serverError) Error() string { return e.text }

// explain returns the cause that a failed reply gives. Its error is an object or
// a string, or it comes from a proxy and is not JSON at all.
func (x *Index) explain(resp *http.Response, reply []byte) string {
	cause := gjson.GetBytes(reply, "error")
	if root := cause.Get("root_cause.0"); root.Exists() {
		cause = root
	}
	text := cmp.Or(describe(cause), strings.Join(strings.Fields(string(reply)), " "), resp.Header.Get("Location"), "no reason given")
	return x.quote(text)
}

func describe(cause gjson.Result) string {
	if reason := cause.Get("reason"); reason.Type == gjson.String {
		return strings.TrimSuffix(reason.Str+" ("+cause.Get("type").Str+")", " ()")
	}
	return cause.String()
}

// quote makes a server's words fit for an error: short, and without the
// credentials, which some servers repeat.
func (x *Index) quote(text string) string {
	const longest = 300
	_, sent, _ := strings.Cut(x.authorization, " ")
	for _, secret := range []string{sent, x.config.Credentials.Password} {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "[hidden]")
		}
	}
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "..."
	}
	return text
}
