package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/corrid/corrid/test/servers"
)

const (
	monthFiles   = 30
	monthLogSize = 2_000_000_000
)

func init() {
	register(
		comparison{
			name: "index, grep in 30 files of 2 GB, one pass", peer: "rg -Fn",
			setup: func(tb testing.TB) (trial, trial) {
				return grepAgainstRipgrep(tb, indexed(tb, month(tb, false, ownTrace)), "-Fn")
			},
			must: limits{ratio(0.1)}, aim: limits{ratio(0.03)},
		},
		comparison{
			name: "index, grep in the same gzipped", peer: "rg -Fnz",
			setup: func(tb testing.TB) (trial, trial) {
				return grepAgainstRipgrep(tb, indexed(tb, month(tb, true, ownTrace)), "-Fnz")
			},
			must: limits{ratio(0.02)}, aim: limits{ratio(0.005)},
		},
		comparison{
			name: "index, grep in 30 files of 2 GB, following a trace ID", peer: "rg -Fn",
			setup: func(tb testing.TB) (trial, trial) {
				return grepAgainstRipgrep(tb, indexed(tb, month(tb, false, grepTrace)), "-Fn")
			},
			must: limits{ratio(0.2)},
		},
		comparison{
			name: "index, size",
			setup: func(tb testing.TB) (trial, trial) {
				return indexShare(tb, indexed(tb, month(tb, false, ownTrace))), nil
			},
			must: limits{atMost(3)}, aim: limits{atMost(1.5)},
		},
		comparison{
			name: "index, building", peer: "rg -Fn",
			setup: func(tb testing.TB) (trial, trial) {
				logs := month(tb, false, ownTrace)
				return anew(tb, command(servers.Build(tb, "cmd/corrid"), "index", logs)),
					command(servers.Program(tb, "rg"), "--no-config", "-Fn", grepID, logs)
			},
			must: limits{ratio(10)}, aim: limits{ratio(4)},
		},
		comparison{
			name: "index, peak memory building",
			setup: func(tb testing.TB) (trial, trial) {
				return anew(tb, peakMemory(tb, "index", month(tb, false, ownTrace))), nil
			},
			must: limits{atMost(200)},
		},
		comparison{
			name: "index, peak memory of grep",
			setup: func(tb testing.TB) (trial, trial) {
				return grepPeakMemory(tb, indexed(tb, month(tb, false, ownTrace))), nil
			},
			must: limits{atMost(100)},
		},
	)
}

// month writes a directory of logs, with one request's hits in the middle of the middle one.
func month(tb testing.TB, compressed bool, hitsTrace string) string {
	dir := tb.TempDir()
	for day := range monthFiles {
		const size, apart = monthLogSize / monthFiles, 50_000
		name, firstHit := fmt.Sprintf("shop-%02d.log", day), size
		if day == monthFiles/2 {
			firstHit = size / 2
		}
		write := func(w io.Writer) error { return writeShopLog(w, byte(day), size, firstHit, apart, hitsTrace) }
		if plain := write; compressed {
			name += ".gz"
			write = func(w io.Writer) error {
				archive := gzip.NewWriter(w)
				return errors.Join(plain(archive), archive.Close())
			}
		}
		if err := os.Rename(writeFile(tb, name, write), filepath.Join(dir, name)); err != nil {
			tb.Fatal(err)
		}
	}
	return dir
}

// indexed gives logs an index that lasts as long as the comparison.
func indexed(tb testing.TB, logs string) string {
	tb.Setenv("CORRID_INDEX_DIR", tb.TempDir())
	if out, err := exec.Command(servers.Build(tb, "cmd/corrid"), "index", logs).CombinedOutput(); err != nil {
		tb.Fatalf("corrid index: %v: %s", err, bytes.TrimSpace(out))
	}
	return logs
}

// anew runs a trial with an empty index each time.
func anew(tb testing.TB, t trial) trial {
	dir := tb.TempDir()
	tb.Setenv("CORRID_INDEX_DIR", dir)
	return func(tb testing.TB) sample {
		if err := os.RemoveAll(dir); err != nil {
			tb.Fatal(err)
		}
		return t(tb)
	}
}

func indexShare(tb testing.TB, logs string) trial {
	size := func(dir string) (total float64) {
		paths, _ := filepath.Glob(filepath.Join(dir, "*")) // the pattern is sound
		for _, path := range paths {
			info, err := os.Stat(path)
			if err != nil {
				tb.Fatal(err)
			}
			total += float64(info.Size())
		}
		return total
	}
	return figure("% of the logs", func() float64 { return 100 * size(os.Getenv("CORRID_INDEX_DIR")) / size(logs) })
}
