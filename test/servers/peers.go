package servers

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/corrid/corrid/internal/testenv"
)

// peerPath returns the place of something that test/peers/install.sh installs.
func peerPath(name string) string { return filepath.Join(os.Getenv("CORRID_TOOLS"), "peers", name) }

// lacksPeer returns an error that says what to do, unless all files are installed.
func lacksPeer(files ...string) error {
	if !filepath.IsAbs(os.Getenv("CORRID_TOOLS")) {
		return errors.New("set CORRID_TOOLS to an absolute path and run test/peers/install.sh")
	}
	for _, file := range files {
		if _, err := os.Stat(peerPath(file)); err != nil {
			return fmt.Errorf("%s is not installed: run test/peers/install.sh", peerPath(file))
		}
	}
	return nil
}

// java returns the start of a command line that runs a small JVM.
func (s *Server) java(classPath string) []string {
	return slices.Concat([]string{peerPath("jdk/bin/java"), "-Xmx256m", "-Xmn64m", "-Djava.io.tmpdir=" + s.Dir, "-cp", classPath}, jvmOptions)
}

// newPeer prepares an HTTP service whose sources are in dir, and returns dir's absolute path.
func newPeer(tb testing.TB, name, dir string, needs ...string) (*Server, string) {
	tb.Helper()
	testenv.NotQuick(tb)
	if err := lacksPeer(needs...); err != nil {
		testenv.Missing(tb, "%v", err)
	}
	s := newServer(tb, name)
	s.URL = "http://" + s.Addr
	dir, err := filepath.Abs(dir)
	s.check(err)
	return s, dir
}

// startPeer runs a service that answers GET /ready.
func (s *Server) startPeer(argv []string) *Server {
	s.tb.Helper()
	return s.start(daemon{argv: argv, ready: answers(s.Addr, "GET /ready HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n", "HTTP/1.1 200")})
}

// SpringBoot compiles and starts the application in dir: one class of the
// package peer, and application.properties. Each property, as in "a.b=c", is
// set on top of those. What it logs is in server.log.
func SpringBoot(tb testing.TB, dir, class string, properties ...string) *Server {
	tb.Helper()
	s, dir := newPeer(tb, "spring", dir, "jdk/bin/javac", "spring/pom.xml")
	java := s.java(s.path("classes") + ":" + dir + ":" + peerPath("spring/*"))
	s.prepare(slices.Concat(java, []string{"com.sun.tools.javac.Main", "-parameters", "-proc:none", "-d", "classes", filepath.Join(dir, class+".java")})...)
	argv := slices.Concat(java, []string{"peer." + class, "--server.address=127.0.0.1", "--server.port=" + strconv.Itoa(s.port)})
	for _, property := range properties {
		argv = append(argv, "--"+property)
	}
	return s.startPeer(argv)
}

// Uvicorn serves the ASGI application named app in a Python module in dir, with
// further environment variables. What it logs is in server.log.
func Uvicorn(tb testing.TB, dir, module string, env ...string) *Server {
	tb.Helper()
	s, dir := newPeer(tb, module, dir, "python/bin/python", "python/requirements.txt")
	s.env = append(s.env, env...)
	// With -B, Python leaves no __pycache__ among the sources.
	return s.startPeer([]string{
		peerPath("python/bin/python"), "-B", "-m", "uvicorn", module + ":app",
		"--app-dir", dir, "--host", "127.0.0.1", "--port", strconv.Itoa(s.port),
	})
}
