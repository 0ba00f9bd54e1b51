package servers

import (
	"fmt"
	"net"
	"testing"
)

// Envoy starts a proxy to upstream, a host and port. It traces half of all requests,
// in B3, and reports them to upstream as POST /spans. settings is YAML
// for its connection manager, and logFormat is that of access.log in the server's Dir.
func Envoy(tb testing.TB, upstream, settings, logFormat string) *Server {
	tb.Helper()
	s, _ := newPeer(tb, "envoy", ".", "envoy/bin/envoy", "envoy/requirements.txt")
	host, port, err := net.SplitHostPort(upstream)
	s.check(err)
	config := s.write("envoy.yaml", fmt.Sprintf(`
static_resources:
  clusters:
  - name: upstream
    load_assignment:
      cluster_name: upstream
      endpoints: [{lb_endpoints: [{endpoint: {address: {socket_address: {address: %s, port_value: %s}}}}]}]
  listeners:
  - address: {socket_address: {address: 127.0.0.1, port_value: %d}}
    filter_chains:
    - filters:
      - name: http
        typed_config:
          "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
          stat_prefix: test
          %s
          tracing:
            random_sampling: {value: 50}
            provider:
              name: zipkin
              typed_config:
                "@type": type.googleapis.com/envoy.config.trace.v3.ZipkinConfig
                collector_cluster: upstream
                collector_endpoint: /spans
                collector_endpoint_version: HTTP_JSON
          access_log:
          - typed_config:
              "@type": type.googleapis.com/envoy.extensions.access_loggers.file.v3.FileAccessLog
              path: %q
              log_format: {text_format_source: {inline_string: %q}}
          route_config:
            virtual_hosts:
            - name: all
              domains: ["*"]
              routes:
              - {match: {path: /ready}, direct_response: {status: 200}}
              - {match: {prefix: /}, route: {cluster: upstream}}
          http_filters:
          - name: router
            typed_config: {"@type": type.googleapis.com/envoy.extensions.filters.http.router.v3.Router}
`, host, port, s.port, settings, s.path("access.log"), logFormat+"\n"))
	return s.startPeer([]string{
		peerPath("envoy/bin/envoy"), "-c", config, "--service-cluster", "test",
		"--concurrency", "1", "--disable-hot-restart", "--file-flush-interval-msec", "10",
	})
}
