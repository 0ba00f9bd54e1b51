package httpmw

import (
	"cmp"
	"net"
	"net/netip"
	"net/url"
	"strings"
)

// hostPattern is one argument of [WithAllowedHosts]. An empty port is any.
type hostPattern struct {
	name, port string
	network    netip.Prefix // in place of name, if valid
}

func parseHostPattern(s string) hostPattern {
	s = strings.TrimSpace(s)
	if network, err := netip.ParsePrefix(s); err == nil {
		return hostPattern{network: network}
	}
	if u, err := url.Parse(s); err == nil && u.Host != "" {
		s = u.Host
	}
	name, port, err := net.SplitHostPort(s)
	if err != nil {
		name = strings.Trim(s, "[]")
	}
	return hostPattern{name: normalHostName(name), port: port}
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
	if p.network.IsValid() {
		addr, _ := netip.ParseAddr(name) // no network contains the zero Addr
		return p.network.Contains(addr)
	}
	if p.name == "*" || strings.HasPrefix(p.name, "*.") {
		return strings.HasSuffix(name, p.name[1:])
	}
	return name == p.name
}
