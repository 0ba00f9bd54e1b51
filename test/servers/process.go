package servers

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// A process is a child of the test binary that leads a process group.
type process struct {
	cmd    *exec.Cmd
	pid    int
	exited chan struct{}
	err    error // set before exited is closed
}

func startProcess(cmd *exec.Cmd) (*process, error) {
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &process{cmd: cmd, pid: cmd.Process.Pid, exited: make(chan struct{})}
	go func() {
		p.err = cmd.Wait()
		close(p.exited)
	}()
	return p, nil
}

// The retry covers a killed process that still writes while rm walks the tree.
const watchdogScript = `
while read -r line; do pids=$line; done
for pid in $pids; do kill -s KILL -- "$pid"; done 2>/dev/null
rm -rf "$1" 2>/dev/null || { sleep 2; rm -rf "$1"; }
`

// startWatchdog starts a shell that waits for its input to close, which happens
// at the end of the test or however else the test binary ends. It then kills the
// processes on the last line it was sent and removes dir.
func startWatchdog(tb testing.TB, dir string) io.Writer {
	tb.Helper()
	cmd := exec.Command("/bin/sh", "-c", watchdogScript, "watchdog", dir)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // out of reach of Ctrl-C
	input, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		_ = os.Remove(dir)
		tb.Fatalf("starting a watchdog: %v", err)
	}
	tb.Cleanup(func() {
		_ = input.Close()
		if err := cmd.Wait(); err != nil {
			tb.Errorf("removing %s: %v", dir, err)
		}
	})
	return input
}

func signal(pids []int, sig syscall.Signal) {
	for _, pid := range pids {
		_ = syscall.Kill(pid, sig) // it may have ended by itself
	}
}

type processInfo struct {
	pid, parent, group int
	state              string // as ps prints it: T for stopped, Z for ended
}

func listProcesses() ([]processInfo, error) {
	out, err := exec.Command("ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid=", "-o", "stat=").Output()
	if err != nil {
		return nil, fmt.Errorf("ps: %w", err)
	}
	var all []processInfo
	for line := range strings.Lines(string(out)) {
		var p processInfo
		if _, err := fmt.Sscan(line, &p.pid, &p.parent, &p.group, &p.state); err != nil {
			return nil, fmt.Errorf("ps printed %q: %w", line, err)
		}
		// A process whose first thread has ended holds its sockets until the
		// last one has; Linux marks it Zl.
		if !strings.HasPrefix(p.state, "Z") || strings.Contains(p.state, "l") {
			all = append(all, p)
		}
	}
	return all, nil
}

// withDescendants extends a list of negated process groups by their members
// and all that descend from those.
func withDescendants(pids []int) ([]int, error) {
	all, err := listProcesses()
	for i := 0; i < len(pids); i++ {
		for _, p := range all {
			if (p.parent == pids[i] || -p.group == pids[i]) && !slices.Contains(pids, p.pid) {
				pids = append(pids, p.pid)
			}
		}
	}
	return pids, err
}

func allGone(pids []int) error { return allInState(pids, "") }

// allStopped also accepts D, the state of a parent whose vfork child has stopped.
func allStopped(pids []int) error { return allInState(pids, "TD") }

// allInState fails if one of pids is alive in a state other than those given.
func allInState(pids []int, states string) error {
	if len(pids) == 0 {
		return nil
	}
	all, err := listProcesses()
	for _, p := range all {
		if slices.Contains(pids, p.pid) && !strings.Contains(states, p.state[:1]) {
			return fmt.Errorf("process %d is still in state %s", p.pid, p.state)
		}
	}
	return err
}
