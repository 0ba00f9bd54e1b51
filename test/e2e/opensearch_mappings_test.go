package e2e_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"
)

// testOpenSearchMappings covers the mappings under which a plain query misses an ID that is there.
func testOpenSearchMappings(t *testing.T, rig opensearchRig) {
	const hit, other = `{"message":"paid order-12 today"}`, `{"message":"paid order-123"}`
	rig.load(t, "as-keyword", `"message":{"type":"keyword"}`, hit, other)
	rig.load(t, "as-wildcard", `"message":{"type":"wildcard"}`, hit, other)
	rig.load(t, "as-letters", `"message":{"type":"text","analyzer":"simple"}`, `{"message":"paid 1017"}`)
	rig.load(t, "as-joined", "", `{"message":"id_order12"}`)
	rig.load(t, "as-flat", `"body":{"type":"flat_object"}`, `{"message":"flat","body":{"a":{"text":"paid order-12 today"}}}`, other)
	rig.load(t, "as-short", `"message":{"type":"keyword","ignore_above":10}`, hit, other)
	rig.create(t, "as-templates", `{"mappings":{"dynamic":"false_allow_templates"}}`, hit, other)
	rig.create(t, "as-excluded", `{"mappings":{"_source":{"excludes":["ref"]}}}`, `{"message":"dropped","ref":"order-12"}`)
	rig.create(t, "as-sourceless", `{"mappings":{"_source":{"enabled":false}}}`, hit)
	rig.load(t, "as-traced", "",
		`{"@timestamp":"2026-03-01T12:00:00Z","message":"named","correlation_id":"order-12","trace_id":"4bf92f3577b34da6a3ce929d0e0e4736"}`,
		`{"@timestamp":"2026-03-01T12:00:01Z","message":"traced","trace_id":"4bf92f3577b34da6a3ce929d0e0e4736"}`)
	rig.load(t, "as-local", "", `{"@timestamp":"2026-03-01T13:00:00","message":"in Paris","id":"order-12"}`)

	const id = "01KJMMA2G0E8X7ZQ4T9V3B5N6R"
	var fields strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&fields, `"f%d":"value %[1]d",`, i)
	}
	rig.create(t, "as-broad", `{"settings":{"mapping.total_fields.limit":3000}}`, "{"+fields.String()+`"message":"broad","z":"for `+id+`"}`)

	rig.expect(t, []opensearchCase{
		{"as-keyword", "order-12", 0, "paid order-12 today", ""},
		{"as-keyword", "order-99", 1, "", ""},
		{"as-wildcard", "order-12", 0, "paid order-12 today", ""},
		{"as-letters", "1017", 0, "paid 1017", ""},
		{"as-joined", "order12", 0, "id_order12", ""},
		{"as-flat", "order-12", 0, "flat", ""},
		{"as-short", "order-12", 0, "paid order-12 today", ""},
		{"as-templates", "order-12", 0, "paid order-12 today", ""},
		{"as-templates", "order-99", 1, "", ""},
		{"as-excluded", "order-12", 2, "", "a field that its _source leaves out"},
		{"as-excluded", "order-99", 1, "", ""},
		{"as-sourceless", "order-12", 2, "", "keeps no _source"},
		{"as-traced", "order-12", 0, "named,traced", "1 record found by the request's trace ID"},
		{"as-traced", "--exact order-12", 0, "named", ""},
		{"as-local", "--tz Europe/Paris --until 2026-03-01T12:30:00Z order-12", 0, "in Paris", ""},
		{"as-local", "--until 2026-03-01T12:30:00Z order-12", 2, "", "name no zone"},
		{"as-local", "--until 2026-03-01T12:30:00Z order-99", 1, "", ""},
		{"as-traced", "--since 2026-03-01T12:00:01Z order-12", 0, "traced", "1 record left out"},
		{"as-traced", "--since 2026-03-01T13:00:00Z order-12", 1, "", "left out"},
		{"as-broad", id, 0, "broad", ""},
		{"as-broad", "0f8fad5b-d9cb-469f-a165-70867728950e", 1, "", ""},
	})

	// Past a limit, what cannot be asked for is not read either.
	filler := strings.Split(strings.Repeat("{} ", 100_000), " ")
	rig.create(t, "as-large", `{"mappings":{"dynamic":false}}`, append(filler[:100_000], hit)...)
	rig.expect(t, []opensearchCase{{"as-large", "order-12", 2, "", "not indexed, so not searched: * (unmapped)"}})

	rig.load(t, "as-strict", `"id":{"type":"keyword"}`, `{"message":"whole","id":"order-12"}`)
	rig.call(t, http.MethodPut, "/_cluster/settings", `{"transient":{"search.allow_expensive_queries":false}}`)
	rig.expect(t, []opensearchCase{{"as-strict", "order-12", 2, "whole", "allow_expensive_queries"}})
	rig.call(t, http.MethodPut, "/_cluster/settings", `{"transient":{"search.allow_expensive_queries":null}}`)
}

// testOpenSearchRemote makes the server its own remote cluster. It needs the indices of the tests before it.
func testOpenSearchRemote(t *testing.T, rig opensearchRig) {
	address := gjson.Get(rig.call(t, http.MethodGet, "/_nodes/transport", ""), "nodes.*.transport_address").Str
	rig.call(t, http.MethodPut, "/_cluster/settings", `{"transient":{"cluster.remote.far.seeds":["`+address+`"]}}`)
	rig.expect(t, []opensearchCase{
		{"far:as-keyword", "order-12", 0, "paid order-12 today", ""},
		{"far:as-keyword", "order-99", 1, "", ""},
		{"as-flat,far:as-short", "order-12", 0, "flat,paid order-12 today", ""},
		{"far:as-large", "order-12", 2, "", "a remote cluster gives none"},
		{"far:logs-b", "order-12", 0, "paid order-12 today", ""},
		{"far:as-excluded", "order-12", 2, "", "_source"},
	})
	rig.call(t, http.MethodPut, "/_cluster/settings", `{"transient":{"cluster.remote.far.seeds":null}}`)
}

// testOpenSearchBusy has the server answer 429, by a circuit breaker that no request fits under.
func testOpenSearchBusy(t *testing.T, rig opensearchRig) {
	rig.load(t, "busy", "", `{"message":"paid order-12"}`)
	limit := func(value string) {
		rig.call(t, http.MethodPut, "/_cluster/settings", `{"transient":{"network.breaker.inflight_requests.limit":`+value+`}}`)
	}
	target, err := url.Parse(rig.url)
	if err != nil {
		t.Fatal(err)
	}
	var refusals atomic.Int32
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ModifyResponse = func(resp *http.Response) error {
		if resp.StatusCode == http.StatusTooManyRequests && refusals.Add(1) == 3 {
			limit("null")
		}
		return nil
	}
	front := httptest.NewServer(proxy)
	defer front.Close()
	limit(`"1b"`)
	defer limit("null")
	opensearchRig{url: front.URL, corrid: rig.corrid}.expect(t, []opensearchCase{{"busy", "order-12", 0, "paid order-12", ""}})
	if refusals.Load() < 3 {
		t.Errorf("the server refused %d requests", refusals.Load())
	}
}
