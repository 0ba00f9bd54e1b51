package peernet

import (
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// Hosts says which hosts get corrid's headers. The zero Hosts has no list.
type Hosts struct {
	listed   bool
	patterns []hostPattern
}

// Allow adds to the list, as httpmw.WithAllowedHosts describes.
func (h *Hosts) Allow(hosts ...string) {
	h.listed = true
	for _, host := range hosts {
		h.patterns = append(h.patterns, parseHostPattern(host))
	}
}

// Bars reports whether there is a list, and the host is not on it.
func (h *Hosts) Bars(name, port string) bool {
	return h.listed && !slices.ContainsFunc(h.patterns, func(p hostPattern) bool { return p.matches(normalHostName(name), port) })
}

// Confides reports whether a host that is not barred also gets baggage and the
// debug header: if it is on the list, or else is plainly inside.
func (h *Hosts) Confides(name string) bool {
	if h.listed {
		return true
	}
	name = normalHostName(name)
	if addr := parseAddr(name); addr.IsValid() {
		return isPrivate(addr)
	}
	dot := strings.LastIndexByte(name, '.')
	return dot < 0 || slices.Contains([]string{".local", ".localhost", ".internal", ".svc"}, name[dot:])
}

// hostPattern is one entry of the list. An empty port is any.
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

func (p hostPattern) matches(name, port string) bool {
	switch {
	case p.port != "" && p.port != port:
		return false
	case p.network.IsValid():
		return p.network.Contains(parseAddr(name))
	case p.name == "*" || strings.HasPrefix(p.name, "*."):
		return strings.HasSuffix(name, p.name[1:])
	default:
		return name == p.name
	}
}
