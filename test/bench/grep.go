package main

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"syscall"
	"testing"
	"time"

	"github.com/oklog/ulid/v2"

	"github.com/corrid/corrid/test/servers"
)

const (
	grepLogSize = 500_000_000
	// grepID is in grepHits records, which are spread through the log.
	grepID   = "01KJMMA2G0E8X7ZQ4T9V3B5N6R"
	grepHits = 20
	// grepTrace is the trace of grepID's request, which grep follows in a second pass.
	grepTrace = "4bf92f3577b34da6a3ce929d0e0e4736"
)

func init() {
	register(
		comparison{
			name: "grep, 500 MB of JSON, one pass", peer: "rg -Fn",
			setup: func(tb testing.TB) (trial, trial) { return grepAgainstRipgrep(tb, onePassLog(tb), "-Fn") },
			must:  limits{ratio(0.7)}, aim: limits{ratio(0.5)},
		},
		comparison{
			name: "grep, the same gzipped", peer: "rg -Fnz",
			setup: func(tb testing.TB) (trial, trial) { return grepAgainstRipgrep(tb, gzipped(tb, onePassLog(tb)), "-Fnz") },
			must:  limits{ratio(0.5)}, aim: limits{ratio(0.25)},
		},
		comparison{
			name: "grep, 500 MB of JSON, following a trace ID", peer: "rg -Fn",
			setup: func(tb testing.TB) (trial, trial) { return grepAgainstRipgrep(tb, grepLog(tb, grepTrace), "-Fn") },
			must:  limits{ratio(1.4)},
		},
		comparison{
			name: "grep, 50,000 small files, one pass", peer: "rg -Fn",
			setup: func(tb testing.TB) (trial, trial) { return grepAgainstRipgrep(tb, smallFiles(tb, 50_000), "-Fn") },
			must:  limits{ratio(2)}, aim: limits{ratio(1)},
		},
		comparison{
			name:  "grep, peak memory at 500 MB",
			setup: func(tb testing.TB) (trial, trial) { return grepPeakMemory(tb, grepLog(tb, grepTrace)), nil },
			must:  limits{atMost(100)},
		},
		comparison{
			name: "grep, peak memory at 5 GB",
			setup: func(tb testing.TB) (trial, trial) {
				return grepPeakMemory(tb, repeated(tb, grepLog(tb, grepTrace), 10)), nil
			},
			must: limits{atMost(100)},
		},
	)
}

// grepAgainstRipgrep first checks that both programs find every hit, which
// also brings the file into the page cache.
func grepAgainstRipgrep(tb testing.TB, path, ripgrepFlags string) (ours, theirs trial) {
	corrid := []string{servers.Build(tb, "cmd/corrid"), "grep", grepID, path}
	ripgrep := []string{servers.Program(tb, "rg"), "--no-config", ripgrepFlags, grepID, path}
	for _, argv := range [][]string{corrid, ripgrep} {
		out, err := exec.Command(argv[0], argv[1:]...).Output()
		if lines := bytes.Count(out, []byte("\n")); err != nil || lines != grepHits {
			tb.Fatalf("%v printed %d lines, want %d; error: %v", argv, lines, grepHits, err)
		}
	}
	return command(corrid[0], corrid[1:]...), command(ripgrep[0], ripgrep[1:]...)
}

func grepPeakMemory(tb testing.TB, path string) trial { return peakMemory(tb, "grep", grepID, path) }

// peakMemory is the most memory that one run of corrid with args holds.
func peakMemory(tb testing.TB, args ...string) trial {
	corrid := servers.Build(tb, "cmd/corrid")
	return figure("MB", func() float64 {
		// On Linux a child's peak starts at its parent's, so bring that down first.
		debug.FreeOSMemory()
		_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0) // if this fails the figure is only too high
		cmd := exec.Command(corrid, args...)
		if err := cmd.Run(); err != nil {
			tb.Fatalf("%v: %v", cmd, err)
		}
		peak := float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
		if runtime.GOOS != "darwin" { // which counts bytes, not KiB
			peak *= 1024
		}
		return peak / 1e6
	})
}

// grepLog writes a busy service's log. Every request has a ULID minted at about
// the same time as grepID, and a trace ID, so near misses are as common as in life.
func grepLog(tb testing.TB, hitsTrace string) string {
	return writeFile(tb, "shop.log", func(w io.Writer) error {
		return writeShopLog(w, 0, grepLogSize, 0, grepLogSize/grepHits, hitsTrace)
	})
}

// onePassLog has a request that started its own trace, so there is no other ID to follow.
func onePassLog(tb testing.TB) string { return grepLog(tb, ownTrace) }

var ownTrace = hex.EncodeToString(ulid.MustParse(grepID).Bytes())

// writeShopLog writes the log of some day, with hits from an offset on, so many bytes apart.
func writeShopLog(w io.Writer, day byte, logSize, firstHit, apart int, hitsTrace string) error {
	seed := rand.NewChaCha8([32]byte{day})
	random := rand.New(seed)
	services := []string{"gateway", "orders", "inventory", "billing", "notify"}
	messages := []string{"request received", "stock reserved", "card charged", "order confirmed", "request finished"}
	now := ulid.MustParse(grepID).Timestamp().UTC().Add(-time.Minute).AddDate(0, 0, int(day))
	var request, trace string
	for size, hits, n := 0, 0, 0; size < logSize; n++ {
		if n%len(messages) == 0 {
			request = ulid.MustNew(ulid.Timestamp(now), seed).String()
			trace = fmt.Sprintf("%016x%016x", random.Uint64(), random.Uint64())
		}
		id, traceID := request, trace
		if hits < grepHits && size >= firstHit+hits*apart {
			id, traceID, hits = grepID, hitsTrace, hits+1
		}
		now = now.Add(time.Duration(random.IntN(100_000)))
		written, err := fmt.Fprintf(w,
			`{"time":%q,"level":"INFO","msg":%q,"service":%q,"correlation_id":%q,"trace_id":%q,"path":"/orders/%d","status":200,"elapsed_ms":%.3f}`+"\n",
			now.Format(time.RFC3339Nano), messages[n%len(messages)], services[random.IntN(len(services))],
			id, traceID, random.IntN(1e6), 100*random.Float64())
		if size += written; err != nil {
			return err
		}
	}
	return nil
}

// smallFiles writes logs of 2 kB, a hundred to a directory. Of them grepHits have a hit.
func smallFiles(tb testing.TB, count int) string {
	root := tb.TempDir()
	for i := range count {
		dir := filepath.Join(root, fmt.Sprint("node", i/100))
		text := bytes.Repeat([]byte(requestLine(i, "another")), 10)
		if i%(count/grepHits) == 0 {
			text = fmt.Appendf(text, `{"time":%q,"msg":"paid","correlation_id":%q,"trace_id":%q}`+"\n", stampOf(i), grepID, ownTrace)
		}
		if err := errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, fmt.Sprintf("pod%d.log", i)), text, 0o600)); err != nil {
			tb.Fatal(err)
		}
	}
	syscall.Sync()
	time.Sleep(2 * time.Second) // a search takes newer files for ones that are being rotated
	return root
}

func gzipped(tb testing.TB, path string) string {
	return writeFile(tb, "shop.log.gz", func(w io.Writer) error {
		archive := gzip.NewWriter(w)
		return errors.Join(copyFile(archive, path), archive.Close())
	})
}

func repeated(tb testing.TB, path string, times int) string {
	return writeFile(tb, "long.log", func(w io.Writer) (err error) {
		for i := 0; i < times && err == nil; i++ {
			err = copyFile(w, path)
		}
		return err
	})
}

func copyFile(w io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(w, file)
	return err
}

// writeFile makes a temporary file, and waits for the disk so that writing it
// does not go on during the measurement.
func writeFile(tb testing.TB, name string, write func(io.Writer) error) string {
	file, err := os.Create(filepath.Join(tb.TempDir(), name))
	if err == nil {
		buffered := bufio.NewWriterSize(file, 1<<20)
		err = errors.Join(write(buffered), buffered.Flush(), file.Sync(), file.Close())
	}
	if err != nil {
		tb.Fatal(err)
	}
	return file.Name()
}
