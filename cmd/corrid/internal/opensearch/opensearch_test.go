package opensearch_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/corrid/corrid/cmd/corrid/internal/opensearch"
	"github.com/corrid/corrid/cmd/corrid/internal/source"
)

// These tests cover answers that a real server cannot be made to give on
// demand. The tests in test/e2e use a real one.

type request struct{ method, uri, authorization, body string }

// script serves replies to searches in turn, each as "STATUS BODY", and then empty pages.
// The function that it returns gives the requests so far.
func script(t *testing.T, replies ...string) (url string, requests func() []request) {
	seen := make(chan request, 100)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if strings.HasSuffix(r.URL.Path, "/_mapping") || strings.HasSuffix(r.URL.Path, "/_count") {
			fmt.Fprint(w, "{}")
			return
		}
		reply := `200 {"hits":{"hits":[]}}`
		if n := len(seen); n < len(replies) {
			reply = replies[n]
		}
		seen <- request{r.Method, r.RequestURI, r.Header.Get("Authorization"), string(body)}
		status, _ := strconv.Atoi(reply[:3])
		w.WriteHeader(status)
		fmt.Fprint(w, reply[4:])
	}))
	t.Cleanup(server.Close)
	return server.URL, func() (all []request) {
		for len(seen) > 0 {
			all = append(all, <-seen)
		}
		return all
	}
}

func search(ctx context.Context, t *testing.T, config opensearch.Config, onPage func()) (documents int, err error) {
	t.Helper()
	index, err := opensearch.New(config)
	if err != nil {
		t.Fatal(err)
	}
	if strings.Contains(index.String(), "secret") {
		t.Errorf("the index is named %s", index)
	}
	report := index.Read(ctx, source.Want{Phrases: []string{`a"b OR *`}}, func(*source.Stream) error {
		documents++
		onPage()
		return nil
	})
	if len(report.Problems) > 0 {
		return documents, report.Problems[0]
	}
	return documents, nil
}

const oneOfOne = `"_scroll_id":"s1","hits":{"total":{"value":1},"hits":[{"_source":{"m":"a b or"}}]}}`

func TestAnIncompleteSearchIsAnError(t *testing.T) {
	for _, c := range []struct {
		replies   []string
		documents int
		want      string
	}{
		{[]string{`200 {"timed_out":true,` + oneOfOne}, 1, "timed out"},
		{[]string{`200 {"_shards":{"total":3,"failed":1,"failures":[{"reason":{"type":"io","reason":"bad disk"}}]},` + oneOfOne}, 1, "1 of 3 shards failed: bad disk (io)"},
		{[]string{`200 {"_shards":{"total":3,"successful":2,"failed":0},` + oneOfOne}, 1, "1 of 3 shards did not answer"},
		{[]string{`200 {"_clusters":{"skipped":1},` + oneOfOne}, 1, "1 of the remote clusters"},
		{[]string{`200 {"_scroll_id":"s1","hits":{"total":2,"hits":[{"_source":{"m":"a b or"}}]}}`}, 1, "after 1 of 2 documents"},
		{[]string{`200 {` + oneOfOne, `404 {"error":{"root_cause":[{"type":"gone","reason":"no context"}]}}`}, 1, "404 Not Found: no context (gone)"},
		{[]string{`405 {"error":"wrong method"}`}, 0, "wrong method"},
		{[]string{"502 <h1>Bad\nGateway</h1>"}, 0, "502 Bad Gateway: <h1>Bad Gateway</h1>"},
		{[]string{`200 <html>log in</html>`}, 0, "not a search result"},
		{[]string{`200 {}`}, 0, "not a search result"},
	} {
		url, _ := script(t, c.replies...)
		documents, err := search(t.Context(), t, opensearch.Config{URL: url, Pattern: "logs"}, func() {})
		if documents != c.documents || err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: %d documents and %v, want %d and %q", c.replies, documents, err, c.documents, c.want)
		}
	}
}

func TestAServerThatStaysBusyIsNotWaitedForAgain(t *testing.T) {
	var fields []string
	for i := range 1000 {
		fields = append(fields, fmt.Sprintf(`"f%d":{"type":"text"}`, i))
	}
	var searches atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.URL.Path, "/_search") {
			fmt.Fprintf(w, `{"logs":{"mappings":{"properties":{%s}}}}`, strings.Join(fields, ","))
			return
		}
		searches.Add(1)
		w.Header().Set("Retry-After", "60")
		w.WriteHeader(http.StatusTooManyRequests)
	}))
	defer server.Close()
	_, err := search(t.Context(), t, opensearch.Config{URL: server.URL, Pattern: "logs"}, func() {})
	if err == nil || !strings.Contains(err.Error(), "stayed busy") || searches.Load() != 1 {
		t.Errorf("%v after %d searches", err, searches.Load())
	}
}

func TestUsersTextStaysTextAndAnInterruptedScrollIsCleared(t *testing.T) {
	url, requests := script(t, `200 {`+oneOfOne)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := search(ctx, t, opensearch.Config{URL: url + "/proxy/", Pattern: "a/_delete?b"}, cancel); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	seen := requests()
	if len(seen) != 2 || !strings.HasPrefix(seen[0].uri, "/proxy/a%2F_delete%3Fb/_search?") ||
		gjson.Get(seen[0].body, "query.bool.filter.1.bool.should.0.multi_match.query").Str != `a"b OR *` ||
		seen[1] != (request{method: "DELETE", uri: "/proxy/_search/scroll", body: `{"scroll_id":["s1"]}`}) {
		t.Errorf("requests: %+v", seen)
	}
}

func TestCredentialsAreSentAndNeverPrinted(t *testing.T) {
	for _, c := range []struct {
		userinfo    string
		credentials opensearch.Credentials
		want        string
	}{
		{"", opensearch.Credentials{Username: "ann", Password: "secret"}, "Basic YW5uOnNlY3JldA=="},
		{"", opensearch.Credentials{APIKey: "secret"}, "ApiKey secret"},
		{"", opensearch.Credentials{Token: "secret\n"}, "Bearer secret"},
		{"ann:secret@", opensearch.Credentials{}, "Basic YW5uOnNlY3JldA=="},
	} {
		url, requests := script(t, `401 {"error":"refused `+c.want+` secret"}`)
		config := opensearch.Config{URL: strings.Replace(url, "//", "//"+c.userinfo, 1), Pattern: "logs", Credentials: c.credentials}
		_, err := search(t.Context(), t, config, func() {})
		if got := requests()[0].authorization; got != c.want {
			t.Errorf("sent %q, want %q", got, c.want)
		}
		if err == nil || !strings.HasSuffix(err.Error(), " [hidden] [hidden]") {
			t.Errorf("the error is %v", err)
		}
	}
	if _, err := opensearch.New(opensearch.Config{URL: "ann:secret@host", Pattern: "logs"}); err == nil || strings.Contains(err.Error(), "secret") {
		t.Errorf("for a bad URL the error is %v", err)
	}
}
