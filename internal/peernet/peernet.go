// Package peernet decides whether a peer is on a trusted network.
package peernet

import (
	"net/netip"
	"slices"
)

// Matcher returns a function that reports whether a peer's address, as
// "ip:port" or "ip", is in one of networks. Any other address is in none.
func Matcher(networks []netip.Prefix) func(peer string) bool {
	networks = slices.Clone(networks)
	return func(peer string) bool {
		withPort, err := netip.ParseAddrPort(peer)
		addr := withPort.Addr()
		if err != nil {
			addr, _ = netip.ParseAddr(peer)
		}
		addr = addr.Unmap().WithZone("")
		return slices.ContainsFunc(networks, func(network netip.Prefix) bool { return network.Contains(addr) })
	}
}
