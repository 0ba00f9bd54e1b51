package e2e_test

import (
	"fmt"
	"net/http"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/oklog/ulid/v2"

	"github.com/corrid/corrid/test/servers"
)

// testOpenSearchGaps covers the ways in which a cluster gives less than it has and does not fail.
func testOpenSearchGaps(t *testing.T, rig opensearchRig) {
	minted := time.Now().Add(-time.Hour)
	id := ulid.MustNewDefault(minted).String()
	timed := func(at int64, message string) string {
		return fmt.Sprintf(`{"@timestamp":%d,"message":%q,"id":%q}`, at, message, id)
	}
	rig.load(t, "time-long", `"@timestamp":{"type":"long"}`,
		timed(minted.UnixMilli(), "ms"), timed(minted.UnixNano()+2e9, "ns"), timed(minted.AddDate(0, 0, -3).UnixMilli(), "old"))
	rig.load(t, "time-int", `"@timestamp":{"type":"integer"}`, timed(minted.Unix()+5, "s"))
	rig.load(t, "time-date", `"@timestamp":{"type":"date"}`, timed(minted.Unix()+7, "s as ms"))
	rig.load(t, "time-text", `"@timestamp":{"type":"keyword"}`, timed(minted.Unix()+9, "text"))

	rig.load(t, "deep-a", `"spans":{"type":"nested","properties":{"tags":{"type":"nested"}}}`,
		`{"message":"a nested","spans":[{"id":"order-12"}]}`, `{"message":"twice","spans":[{"tags":[{"v":"order-13"}]}]}`)
	rig.load(t, "deep-b", `"spans":{"type":"object"},"note":{"type":"text","index_options":"docs"}`,
		`{"message":"no positions","note":"paid order-12 today"}`, `{"message":"other words","note":"12 in order"}`)
	rig.load(t, "blind", `"raw":{"type":"text","index":false},"body":{"enabled":false},"rest":{"dynamic":false,"type":"object"}`,
		`{"time":"2026-03-01T12:00:00Z","message":"hidden","raw":"order-12","body":{"id":"order-12"},"rest":{"id":"order-12"}}`, `{"message":"saw order-12"}`)

	rig.load(t, "typed", `"order":{"type":"long","ignore_malformed":true},"f":{"type":"float"},"s":{"type":"short"},"u":{"type":"long","index":false},"d":{"type":"date_nanos"}`,
		`{"message":"malformed","order":"order-12"}`, `{"message":"numbers","f":1017,"s":1018,"u":1019}`)

	rig.call(t, http.MethodPut, "/shut-0", `{"settings":{"number_of_replicas":0}}`)
	rig.load(t, "shut-a", "", `{"message":"open order-12"}`)
	rig.load(t, "shut-b", "", `{"message":"closed order-12"}`)
	rig.call(t, http.MethodPost, "/shut-b/_close", "")

	rig.load(t, "lost-a", "", `{"message":"assigned order-12"}`)
	rig.call(t, http.MethodPut, "/lost-b?wait_for_active_shards=0", `{"settings":{"routing.allocation.require._name":"nowhere"}}`)

	// Fewer contexts stand in for more shards, which take long to make.
	rig.call(t, http.MethodPut, "/_cluster/settings", `{"persistent":{"search.max_open_scroll_context":102}}`)
	rig.call(t, http.MethodPut, "/wide-a?timeout=5m", `{"settings":{"number_of_shards":104,"number_of_replicas":0}}`)
	rig.call(t, http.MethodPost, "/wide-a/_bulk?refresh=true", strings.Repeat(`{"index":{}}`+"\n"+`{"message":"w","id":"order-12"}`+"\n", 300))
	rig.call(t, http.MethodPost, "/wide-a/_doc?refresh=true", `{"message":"ours","id":"order-13","tenant":"a"}`)
	rig.call(t, http.MethodPost, "/wide-a/_doc?refresh=true", `{"message":"theirs","id":"order-13","tenant":"b"}`)
	rig.call(t, http.MethodPut, "/wide-a/_alias/tenant-a", `{"filter":{"term":{"tenant":"a"}}}`)
	rig.load(t, "wide-b", "", `{"message":"x order-12"}`)

	rig.expect(t, []opensearchCase{
		{"time-*", id, 0, "ms,ns,s,s as ms,text", "5 records"},
		{"time-*", "--since 4d --until 2d " + id, 0, "old", ""},
		{"deep-*", "order-12", 0, "a nested,no positions", ""},
		{"deep-*", "--field spans.tags.v order-13", 0, "twice", ""},
		{"deep-*", "--field note,spans.di order-12", 2, "no positions", `no index has a field "spans.di"`},
		{"blind", "order-12", 0, "hidden,saw order-12", ""},
		{"blind", "--field raw,rest.id order-12", 0, "hidden,saw order-12", ""},
		{"blind", "--field * order-12", 0, "saw order-12", ""},
		{"typed", "order-12", 0, "malformed", ""},
		{"typed", "1017", 0, "numbers", ""},
		{"typed", "1018", 0, "numbers", ""},
		{"typed", "1019", 0, "numbers", ""},
		{"typed", "175928847299117063", 1, "", ""},
		{"shut-*,-shut-a", "order-12", 2, "", "the index shut-b is closed"},
		{"shut-*", "order-12", 2, "open order-12", "the index shut-b is closed"},
		{"shut-*,-shut-b", "order-12", 0, "open order-12", ""},
		{"lost-*", "order-12", 2, "assigned order-12", "1 of 3 shards"},
		{"wide-*", "order-12", 0, strings.Repeat("w,", 300) + "x order-12", ""},
		{"wide-*", "order-99", 1, "", ""},
		{"tenant-a", "order-13", 0, "ours", ""},
		{"tenant-a", "order-12", 1, "", ""},
	})
}

func TestElasticsearch(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux takes a certificate from SSL_CERT_FILE")
	}
	server := servers.Elasticsearch(t)
	trusted := "SSL_CERT_FILE=" + server.CertFile
	as := func(username, password string) []string {
		return []string{trusted, "CORRID_OPENSEARCH_USERNAME=" + username, "CORRID_OPENSEARCH_PASSWORD=" + password}
	}
	rig := opensearchRig{url: server.URL, corrid: servers.Build(t, "cmd/corrid"), secured: server, env: as(server.Username, server.Password)}
	t.Run("queries", func(t *testing.T) { testOpenSearchQueries(t, rig) })

	t.Run("credentials", func(t *testing.T) {
		rig := rig
		rig.load(t, "private", "", `{"message":"paid order-12"}`)
		for _, c := range []struct {
			env []string
			opensearchCase
		}{
			{as(server.Reader, server.Password), opensearchCase{"private", "order-12", 0, "paid order-12", ""}},
			{as(server.Reader, server.Password), opensearchCase{"private", "order-99", 1, "", ""}},
			{as(server.Reader, server.Password), opensearchCase{"private", "--field * order-99", 1, "", ""}},
			{as(server.Reader, "wrong"), opensearchCase{"private", "order-12", 2, "", "401 Unauthorized"}},
			{[]string{trusted}, opensearchCase{"private", "order-12", 2, "", "401 Unauthorized"}},
			{rig.env[1:], opensearchCase{"private", "order-12", 2, "", "certificate signed by unknown authority"}},
		} {
			rig.env = c.env
			rig.expect(t, []opensearchCase{c.opensearchCase})
		}
	})
	t.Run("gaps", func(t *testing.T) { testOpenSearchGaps(t, rig) })
}
