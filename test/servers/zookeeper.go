package servers

import (
	"fmt"
	"os"
	"testing"
)

// ZooKeeper starts a ZooKeeper that grants sessions of 400 ms to a minute. It does
// not sync its writes: they outlast a kill all the same, and a busy disk would cost sessions.
func ZooKeeper(tb testing.TB) *Server {
	tb.Helper()
	const jar, logger = "/usr/share/java/zookeeper.jar", "/usr/share/java/slf4j-simple.jar"
	if _, err := os.Stat(jar); err != nil {
		missing(tb, jar, "Debian's zookeeper")
	}
	java := Program(tb, "java")
	s := newServer(tb, "zookeeper")
	config := s.write("zoo.cfg", fmt.Sprintf(`tickTime=200
maxSessionTimeout=60000
maxClientCnxns=0
forceSync=no
dataDir=%s
clientPortAddress=127.0.0.1
clientPort=%d
admin.enableServer=false
`, s.path("data"), s.port))
	return s.start(daemon{
		argv: append(append([]string{java, "-Xmx128m", "-Dzookeeper.preAllocSize=1024"}, jvmOptions...),
			"-cp", jar+":"+logger, "org.apache.zookeeper.server.ZooKeeperServerMain", config),
		ready: answers(s.Addr, "srvr", "Zookeeper version"),
	})
}
