package opensearch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// maxScrolled is how many shards one scroll may cover. Each takes one of a node's
// 500 scroll contexts, which other users need too.
const maxScrolled = 100

// countShards returns how many shards the open indices of pattern have, or 0 if
// the server does not say. The error names an index that is closed.
func (x *Index) countShards(ctx context.Context, pattern string) (shards int, closed error) {
	for _, states := range []string{"open,closed", "open"} {
		reply, err := x.call(ctx, http.MethodPost, "/"+url.PathEscape(pattern)+"/_count?expand_wildcards="+states, object{"query": object{"match_none": object{}}})
		var failure *serverError
		if !errors.As(err, &failure) || failure.kind != "index_closed_exception" {
			return int(gjson.GetBytes(reply, "_shards.total").Int()), closed
		}
		closed = fmt.Errorf("the index %s is closed, and others may be; open it, or leave it out as in --index 'logs-*,-logs-old'", x.quote(failure.index))
	}
	return 0, closed
}

// scrollWide is scroll for too many shards. It asks which indices have hits, and
// scrolls those a few shards at a time.
func (x *Index) scrollWide(ctx context.Context, query object, use func([]Document, int)) error {
	const maxIndices = 65_000 // under the server's limit on buckets
	body := object{"size": 0, "track_total_hits": true, "query": query, "aggs": object{"indices": object{"terms": object{"field": "_index", "size": maxIndices}}}}
	p, err := x.fetch(ctx, "/"+url.PathEscape(x.config.Pattern)+"/_search?allow_no_indices=false", body)
	if err != nil {
		return err
	}
	incomplete, counted := x.check(p), 0
	for _, index := range p.Aggregations.Indices.Buckets {
		counted += index.Count
		shards, _ := x.countShards(ctx, index.Key) // the scroll meets the same error
		for first := 0; first < max(shards, 1); first += maxScrolled {
			var numbers []string
			for n := first; n < min(shards, first+maxScrolled); n++ {
				numbers = append(numbers, strconv.Itoa(n))
			}
			options := ""
			if shards > maxScrolled {
				options = "&preference=_shards:" + strings.Join(numbers, ",")
			}
			err := x.scroll(ctx, index.Key, options, query, func(documents []Document, _ int) { use(documents, p.total()) })
			if incomplete = cmp.Or(incomplete, err); ctx.Err() != nil {
				return ctx.Err()
			}
		}
	}
	if counted < p.total() {
		return cmp.Or(incomplete, partway(errors.New("the server did not say where the rest are"), counted, p.total()))
	}
	return incomplete
}
