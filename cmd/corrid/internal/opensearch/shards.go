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

// search passes to use each document that query finds. It returns an error unless
// every shard of every index gave all that it has.
func (x *Index) search(ctx context.Context, query object, use func(document)) error {
	x.received.Store(0)
	usePage := func(documents []document, total int) {
		x.received.Add(int64(len(documents)))
		x.total.Store(int64(total))
		for _, d := range documents {
			use(d)
		}
	}
	if x.shards == 0 {
		x.shards, x.closed = x.countShards(ctx, x.config.Pattern)
	}
	switch {
	case x.closed != nil && x.shards == 0:
		return x.closed // which is why there is no other index
	case x.shards > maxScrolled:
		return cmp.Or(x.scrollWide(ctx, query, usePage), x.closed)
	default:
		return cmp.Or(x.scroll(ctx, "", query, usePage), x.closed)
	}
}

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
func (x *Index) scrollWide(ctx context.Context, query object, use func([]document, int)) error {
	const maxIndices = 65_000 // under the server's limit on buckets
	body := object{"size": 0, "track_total_hits": true, "query": query, "aggs": object{"indices": object{"terms": object{"field": "_index", "size": maxIndices}}}}
	p, err := x.fetch(ctx, searchPath(x.config.Pattern), body)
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
			// The index is reached through the pattern, which may be an alias with a filter.
			options := "&pre_filter_shard_size=1" // so that other indices' shards open no context
			if shards > maxScrolled {
				options += "&preference=_shards:" + strings.Join(numbers, ",")
			}
			err := x.scroll(ctx, options, allOf(inIndices([]string{index.Key}), query), func(documents []document, _ int) { use(documents, p.total()) })
			if incomplete = cmp.Or(incomplete, err); ctx.Err() != nil || stalls(err) {
				return cmp.Or(ctx.Err(), err)
			}
		}
	}
	if counted < p.total() {
		return cmp.Or(incomplete, partway(errors.New("the server did not say where the rest are"), counted, p.total()))
	}
	return incomplete
}
