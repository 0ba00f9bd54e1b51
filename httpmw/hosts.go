package httpmw

import (
	"cmp"
	"net"
	"net/url"
	"strings"
)

// hostPattern is one argument of [WithAllowedHosts]. An empty port is any.
type hostPattern struct{ name, port string }

func parseHostPattern(s string) hostPattern {
	name, port, err := net.SplitHostPort(s)
	if err != nil {
		name = strings.Trim(s, "[]")
	}
	return hostPattern{normalHostName(name), port}
}

func normalHostName(name string) string { return strings.ToLower(strings.TrimSuffix(name, ".")) }

func (p hostPattern) matches(u *url.URL) bool {
	schemePort := "80"
	if u.Scheme == "https" {
		schemePort = "443"
	}
	if p.port != "" && p.port != cmp.Or(u.Port(), schemePort) {
		return false
	}
	name := normalHostName(u.Hostname())
	if strings.HasPrefix(p.name, "*.") {
		return strings.HasSuffix(name, p.name[1:])
	}
	return name == p.name
}
