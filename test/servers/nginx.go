package servers

import (
	"fmt"
	"os"
	"testing"
)

// Nginx starts an nginx with one server block, which holds a listen directive
// followed by body. Its access log is access.log in the server's Dir, in the
// combined format followed by request_id=$request_id.
func Nginx(tb testing.TB, body string) *Server {
	tb.Helper()
	program := Program(tb, "nginx")
	s := newServer(tb, "nginx")
	s.URL = "http://" + s.Addr
	user := ""
	if os.Geteuid() == 0 {
		user = "user root;" // so that workers can enter the test's directories
	}
	// Readiness has a port of its own, to keep probes away from the test's upstream.
	probe := loopback(reservePort(tb))
	config := s.write("nginx.conf", fmt.Sprintf(`%s
daemon off;
pid nginx.pid;
error_log stderr;
events { worker_connections 1024; }
http {
	client_body_temp_path body;
	fastcgi_temp_path fastcgi;
	proxy_temp_path proxy;
	scgi_temp_path scgi;
	uwsgi_temp_path uwsgi;
	log_format with_id '$remote_addr - $remote_user [$time_local] "$request" $status $body_bytes_sent '
		'"$http_referer" "$http_user_agent" request_id=$request_id';
	access_log access.log with_id;
	server { listen %s; access_log off; return 204; }
	server {
		listen %s;
		%s
	}
}
`, user, probe, s.Addr, body))
	return s.start(daemon{
		argv:  []string{program, "-p", s.Dir, "-e", "stderr", "-c", config},
		ready: answers(probe, "GET / HTTP/1.0\r\n\r\n", "HTTP/1.1 204"),
	})
}
