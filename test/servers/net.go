package servers

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"strconv"
	"strings"
	"testing"
)

// Ports come from below the ephemeral ranges of Linux (32768 up) and macOS
// (49152 up), so that no outgoing connection takes one while its server is down.
const firstPort, portCount = 20000, 12000

func loopback(port int) string { return "127.0.0.1:" + strconv.Itoa(port) }

// FreeAddr returns a loopback address for a program that the test starts itself.
// No other test takes it until this one ends.
func FreeAddr(tb testing.TB) string {
	tb.Helper()
	return loopback(reservePort(tb))
}

// reservePort returns a free TCP port that stays this test's until it ends. The
// UDP port of the same number is the lock: every test binary on the machine
// sees it, whatever its user, and it cannot be left behind.
func reservePort(tb testing.TB) int {
	tb.Helper()
	var err error
	for range 200 {
		port := firstPort + rand.IntN(portCount)
		var lock net.PacketConn
		if lock, err = net.ListenPacket("udp4", loopback(port)); err != nil {
			continue
		}
		tb.Cleanup(func() { _ = lock.Close() })
		var listener net.Listener
		if listener, err = net.Listen("tcp4", loopback(port)); err == nil {
			_ = listener.Close()
			return port
		}
	}
	tb.Fatalf("no free port: %v", err)
	return 0
}

// answers returns a probe that sends a request to addr and wants the reply to
// start with the given text.
func answers(addr, request, want string) func(context.Context) error {
	return func(ctx context.Context) error {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", addr)
		if err != nil {
			return err
		}
		defer conn.Close()
		defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
		if _, err := io.Copy(conn, strings.NewReader(request)); err != nil {
			return err
		}
		reply := make([]byte, len(want))
		if _, err := io.ReadFull(conn, reply); err != nil {
			return err
		}
		if string(reply) != want {
			return fmt.Errorf("the reply starts with %q, not %q", reply, want)
		}
		return nil
	}
}
