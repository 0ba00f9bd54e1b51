// Package peernet decides which callers and which hosts are inside.
package peernet

import (
	"net/netip"
	"slices"
	"strings"
)

// A Caller is where a request came from.
type Caller struct {
	Peer   string                     // as "ip:port" or "ip"
	Header func(name string) []string // takes a canonical HTTP name
}

// In reports whether the peer, and every address that a proxy has noted, is in
// one of networks. What is no address is in none.
func (c Caller) In(networks []netip.Prefix) bool {
	inside := func(addr netip.Addr) bool {
		return slices.ContainsFunc(networks, func(network netip.Prefix) bool { return network.Contains(addr) })
	}
	return inside(parseAddr(c.Peer)) && c.forwardedOnlyFor(inside)
}

// IsPrivate is [Caller.In] for the private and loopback networks. A peer on a
// Unix socket or in the same process has no address, and is private too.
func (c Caller) IsPrivate() bool {
	peer := parseAddr(c.Peer)
	return (!peer.IsValid() || isPrivate(peer)) && c.forwardedOnlyFor(isPrivate)
}

func (c Caller) forwardedOnlyFor(inside func(netip.Addr) bool) bool {
	for _, line := range slices.Concat(c.Header("X-Forwarded-For"), c.Header("X-Real-Ip")) {
		for addr := range strings.SplitSeq(line, ",") {
			if !inside(parseAddr(addr)) {
				return false
			}
		}
	}
	for _, line := range c.Header("Forwarded") { // RFC 7239
		for pair := range strings.FieldsFuncSeq(line, func(r rune) bool { return r == ',' || r == ';' }) {
			if key, addr, _ := strings.Cut(pair, "="); strings.EqualFold(strings.TrimSpace(key), "for") && !inside(parseAddr(addr)) {
				return false
			}
		}
	}
	return true
}

// parseAddr returns the zero Addr for what is no address.
func parseAddr(text string) netip.Addr {
	text = strings.Trim(text, " \t\"")
	withPort, err := netip.ParseAddrPort(text)
	addr := withPort.Addr()
	if err != nil {
		addr, _ = netip.ParseAddr(strings.Trim(text, "[]"))
	}
	return addr.Unmap().WithZone("")
}

func isPrivate(addr netip.Addr) bool { return addr.IsPrivate() || addr.IsLoopback() }
