package opensearch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"github.com/corrid/corrid/cmd/corrid/internal/source"
)

const (
	// sumsAtOnce leaves room for 100 services each, under the usual limit of 65,535 buckets.
	sumsAtOnce = 500
	mostTerms  = 10_000
)

// The scripts repeat two rules of package story: how far a hop record reaches
// back, in milliseconds, and the ranks of story.Lead.
const (
	hasFunction = `boolean has(def doc, String field) { return field != '' && doc.containsKey(field) && doc[field].size() > 0; }`
	startScript = hasFunction + `
		def end = doc[params.time].value.toInstant();
		double took = has(doc, params.kind) && has(doc, params.duration) ? doc[params.duration].value : 0;
		return end.getEpochSecond() * 1e3 + end.getNano() / 1e6 - (took > 0 && took < 3e11 ? took : 0);`
	rankScript = hasFunction + `
		if (!has(doc, params.kind) || doc[params.kind].value == '') return 2;
		if (doc[params.kind].value == 'client') return 3;
		return has(doc, params.cause) && doc[params.cause].value != '' ? 1 : 0;`
)

// aggregate returns the result of one aggregation over what query matches.
func (x *Index) aggregate(ctx context.Context, query, aggregation object) (gjson.Result, error) {
	body := object{"size": 0, "track_total_hits": false, "query": query, "aggs": object{"result": aggregation}}
	reply, err := x.call(ctx, http.MethodPost, "/"+url.PathEscape(x.config.Pattern)+"/_search?allow_no_indices=false", body)
	if err != nil {
		return gjson.Result{}, err
	}
	var p page
	result := gjson.GetBytes(reply, "aggregations.result")
	if json.Unmarshal(reply, &p) != nil || !result.Exists() {
		return result, fmt.Errorf("the answer is not an aggregation: %s", x.quote(string(reply)))
	}
	return result, x.check(p)
}

func termsOf(column string) object {
	return object{"terms": object{"field": column, "size": mostTerms}}
}

func keysOf(terms gjson.Result) (keys []string) {
	for _, bucket := range terms.Get("buckets").ForEach {
		keys = append(keys, bucket.Get("key").String())
	}
	return keys
}

// distinct returns the commonest values in a column.
func (x *Index) distinct(ctx context.Context, column string) ([]string, error) {
	terms, err := x.aggregate(ctx, allOf(), termsOf(column))
	return keysOf(terms), err
}

// sum passes on the sums of the documents that query matches, by their value of
// id. It returns the values that are no IDs, whose documents it leaves.
func (g *grouped) sum(ctx context.Context, id choice, query object) (notIDs []string, err error) {
	composite := object{"size": sumsAtOnce, "sources": []object{{"id": object{"terms": object{"field": id.column}}}}}
	aggregation := object{"composite": composite, "aggs": g.parts()}
	for {
		result, err := g.aggregate(ctx, query, aggregation)
		if err != nil {
			return nil, err
		}
		buckets := result.Get("buckets").Array()
		for _, bucket := range buckets {
			if value := bucket.Get("key.id").String(); !g.plan.IsID(value) {
				notIDs = append(notIDs, value)
			} else if err := g.add(source.Sum{Key: id.field, ID: value}, bucket); err != nil {
				return nil, err
			}
		}
		if len(buckets) < sumsAtOnce {
			return notIDs, nil
		}
		composite["after"] = json.RawMessage(result.Get("after_key").Raw)
	}
}

// parts are what is worked out for each request.
func (g *grouped) parts() object {
	params := object{
		"time": g.config.TimeField, "duration": g.columnOf(g.keys.Durations, numberTypes),
		"kind": g.columnOf(g.keys.Kinds, keywordTypes), "cause": g.columnOf(g.keys.Causes, keywordTypes),
	}
	start, rank := object{"source": startScript, "params": params}, object{"source": rankScript, "params": params}
	by := func(script object) object { return object{"_script": object{"type": "number", "script": script}} }
	parts := object{
		"from": object{"min": object{"script": start}},
		"to":   object{"max": object{"field": g.config.TimeField}},
		"lead": object{
			"filter": oneOf(exists(g.keys.Operations...), allOf(exists(g.keys.Methods...), exists(g.keys.Paths...))),
			"aggs":   object{"best": object{"top_hits": object{"size": 1, "sort": []object{by(rank), by(start)}}}},
		},
	}
	for i, service := range g.services {
		parts["service"+strconv.Itoa(i)] = object{"filter": service.query, "aggs": object{"names": termsOf(service.column)}}
	}
	return parts
}

func (g *grouped) add(sum source.Sum, bucket gjson.Result) error {
	sum.Records = int(bucket.Get("doc_count").Int())
	g.summed.Add(int64(sum.Records))
	sum.From, sum.To = fromMilliseconds(bucket.Get("from.value").Num), fromMilliseconds(bucket.Get("to.value").Num)
	for i := range g.services {
		names := bucket.Get("service" + strconv.Itoa(i) + ".names")
		if names.Get("sum_other_doc_count").Int() > 0 {
			return fmt.Errorf("the request %s touched more than %d services", sum.ID, mostTerms)
		}
		sum.Services = append(sum.Services, keysOf(names)...)
	}
	if lead := bucket.Get("lead.best.hits.hits.0"); lead.Exists() {
		var document Document
		if err := errors.Join(json.Unmarshal([]byte(lead.Raw), &document), g.useDocument(document, g.use)); err != nil {
			return err
		}
		sum.Records--
	}
	g.plan.Add(sum)
	return nil
}

func fromMilliseconds(ms float64) time.Time { return time.UnixMicro(int64(math.Round(ms * 1000))) }

// Progress implements [source.Source]. How many documents there are is not known.
func (g *grouped) Progress() string {
	return fmt.Sprintf("%d documents", g.summed.Load()+g.received.Load())
}
