package servers

import (
	"context"
	"fmt"
	"strings"
	"testing"
)

// Etcd starts an etcd cluster of three members. Restart on one member returns
// once it listens to its peers, whether or not they have a quorum. It does not sync
// its writes: they outlast a kill all the same, and a busy disk would cost leases.
func Etcd(tb testing.TB) *Server {
	tb.Helper()
	program := Program(tb, "etcd")
	var (
		members        []*Server
		peers, initial []string
	)
	for i := range 3 {
		members, peers = append(members, newServer(tb, "etcd")), append(peers, loopback(reservePort(tb)))
		initial = append(initial, fmt.Sprintf("m%d=http://%s", i, peers[i]))
	}
	for i, s := range members {
		s.start(daemon{
			argv: []string{
				program, "--name", fmt.Sprint("m", i), "--data-dir", s.path("data"), "--initial-cluster", strings.Join(initial, ","),
				"--listen-client-urls", "http://" + s.Addr, "--advertise-client-urls", "http://" + s.Addr,
				"--listen-peer-urls", "http://" + peers[i], "--initial-advertise-peer-urls", "http://" + peers[i],
				"--unsafe-no-fsync",
			},
			ready: answersGet(peers[i], "/version"),
		})
	}
	return newCluster(members, func(ctx context.Context) error {
		for _, s := range members {
			if err := answersGet(s.Addr, "/health")(ctx); err != nil {
				return err
			}
		}
		return nil
	})
}

func answersGet(addr, path string) func(context.Context) error {
	return answers(addr, "GET "+path+" HTTP/1.1\r\nHost: "+addr+"\r\n\r\n", "HTTP/1.1 200")
}
