package opensearch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/tidwall/gjson"
)

const (
	pageSize = 1000
	// keepAlive is how long the server keeps a scroll between two pages.
	keepAlive    = "2m"
	clearTimeout = 5 * time.Second
)

// A document is one search hit.
type document struct {
	Index  string          `json:"_index"`
	ID     string          `json:"_id"`
	Source json.RawMessage `json:"_source"`
}

type page struct {
	ScrollID string `json:"_scroll_id"`
	TimedOut bool   `json:"timed_out"`
	Shards   struct {
		Total, Failed int
		Successful    *int
		Failures      []struct{ Reason json.RawMessage }
	} `json:"_shards"`
	Clusters struct{ Skipped, Partial, Failed int } `json:"_clusters"`
	Hits     *struct {
		Total json.RawMessage // a number, or an object with a value
		Hits  []document
	}
	Aggregations struct {
		Indices struct {
			Buckets []struct {
				Key   string
				Count int `json:"doc_count"`
			}
		}
	}
}

func (p *page) total() int {
	count := gjson.ParseBytes(p.Hits.Total)
	return int(cmp.Or(count.Get("value").Int(), count.Int()))
}

func searchPath(pattern string) string {
	return "/" + url.PathEscape(pattern) + "/_search?allow_no_indices=false"
}

// scroll passes each page of documents to use, along with how many there are in
// all. It returns an error unless every shard gave all that it has.
func (x *Index) scroll(ctx context.Context, options string, query object, use func(documents []document, total int)) error {
	// Partial results are allowed, so that the hits of working shards print.
	path := searchPath(x.config.Pattern) + "&scroll=" + keepAlive + options
	body := object{"size": pageSize, "sort": []string{"_doc"}, "query": query}
	var scrollID string
	defer func() { x.clearScroll(ctx, scrollID) }()

	var incomplete error
	for received, total := 0, 0; ; {
		p, err := x.fetch(ctx, path, body)
		if err != nil {
			return cmp.Or(ctx.Err(), partway(err, received, total))
		}
		if received == 0 {
			total = p.total()
		}
		scrollID = cmp.Or(p.ScrollID, scrollID)
		incomplete = cmp.Or(incomplete, x.check(p))
		received += len(p.Hits.Hits)
		use(p.Hits.Hits, total)
		if len(p.Hits.Hits) == 0 || scrollID == "" {
			if received < total {
				return cmp.Or(incomplete, partway(errors.New("the server sent no more"), received, total))
			}
			return incomplete
		}
		path, body = "/_search/scroll", object{"scroll": keepAlive, "scroll_id": scrollID}
	}
}

func partway(err error, received, total int) error {
	if total == 0 {
		return err
	}
	return fmt.Errorf("after %d of %d documents: %w", received, total, err)
}

func (x *Index) fetch(ctx context.Context, path string, body object) (page, error) {
	var p page
	reply, err := x.call(ctx, http.MethodPost, path, body)
	if err == nil && (json.Unmarshal(reply, &p) != nil || p.Hits == nil) {
		err = fmt.Errorf("the answer is not a search result: %s", x.quote(string(reply)))
	}
	return p, err
}

// check returns the failures that come with a status of 200.
func (x *Index) check(p page) error {
	switch missing := p.Clusters.Skipped + p.Clusters.Partial + p.Clusters.Failed; {
	case p.TimedOut:
		return errors.New("the search timed out on the server")
	case p.Shards.Failed > 0:
		cause := "no reason given"
		if len(p.Shards.Failures) > 0 {
			cause = x.quote(describe(gjson.ParseBytes(p.Shards.Failures[0].Reason)))
		}
		return fmt.Errorf("%d of %d shards failed: %s", p.Shards.Failed, p.Shards.Total, cause)
	case p.Shards.Successful != nil && *p.Shards.Successful < p.Shards.Total:
		return fmt.Errorf("%d of %d shards did not answer; they may be unassigned", p.Shards.Total-*p.Shards.Successful, p.Shards.Total)
	case missing > 0:
		return fmt.Errorf("%d of the remote clusters did not answer in full", missing)
	default:
		return nil
	}
}

// clearScroll frees the server's memory, even if the search was interrupted.
func (x *Index) clearScroll(ctx context.Context, id string) {
	if id == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), clearTimeout)
	defer cancel()
	_, _ = x.call(ctx, http.MethodDelete, "/_search/scroll", object{"scroll_id": []string{id}}) // it expires anyway
}
