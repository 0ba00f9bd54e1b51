package main

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os/exec"
	"testing"
	"time"

	"github.com/oklog/ulid/v2"

	"github.com/corrid/corrid/test/servers"
)

const (
	listRequests = 300_000
	// One request in listFailEvery fails, with one ERROR record.
	listFailEvery = 100
	// listInFlight is how many requests have their records mixed in the log.
	listInFlight = 50
)

func init() {
	register(
		comparison{
			name: "list --failed, 1.5 million JSON lines", peer: "jq",
			setup: func(tb testing.TB) (trial, trial) { return listAgainstJQ(tb, listLog(tb, 5)) },
			must:  limits{ratio(0.15)}, aim: limits{ratio(0.07)},
		},
		comparison{
			name:  "list, peak memory at 300,000 requests",
			setup: func(tb testing.TB) (trial, trial) { return peakMemory(tb, "list", "--failed", listLog(tb, 5)), nil },
			must:  limits{atMost(200)},
		},
		comparison{
			name:  "list, the same with 4 times the records",
			setup: func(tb testing.TB) (trial, trial) { return peakMemory(tb, "list", "--failed", listLog(tb, 20)), nil },
			must:  limits{atMost(200)},
		},
	)
}

// listAgainstJQ first checks that both programs find every failure, which also
// brings the file into the page cache.
func listAgainstJQ(tb testing.TB, path string) (ours, theirs trial) {
	corrid := []string{servers.Build(tb, "cmd/corrid"), "list", "--failed", path}
	jq := []string{servers.Program(tb, "jq"), "-r", `select(.level=="ERROR").correlation_id`, path}
	for heading, argv := range [][]string{jq, corrid} {
		out, err := exec.Command(argv[0], argv[1:]...).Output()
		if rows := bytes.Count(out, []byte("\n")) - heading; err != nil || rows != listRequests/listFailEvery {
			tb.Fatalf("%v printed %d rows, want %d; error: %v", argv, rows, listRequests/listFailEvery, err)
		}
	}
	return command(corrid[0], corrid[1:]...), command(jq[0], jq[1:]...)
}

// listLog writes the records of five services, as slog does. A request's last
// one is a hop record, and no two records in a row are of one request.
func listLog(tb testing.TB, recordsEach int) string {
	return writeFile(tb, "shop.log", func(w io.Writer) error {
		seed := rand.NewChaCha8([32]byte{})
		random := rand.New(seed)
		services := []string{"orders", "inventory", "billing", "notify", "gateway"}
		messages := []string{"order received", "stock reserved", "card charged", "order confirmed"}
		now := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
		for first := 0; first < listRequests; first += listInFlight {
			var ids [listInFlight]string
			for i := range ids {
				ids[i] = ulid.MustNew(ulid.Timestamp(now), seed).String()
			}
			for step := range recordsEach {
				for i, id := range ids {
					level, message, rest := "INFO", messages[step%len(messages)], fmt.Sprintf(`"order":"A-%d"`, first+i)
					switch {
					case step == recordsEach-1 && (first+i)%listFailEvery == 0:
						level, message = "ERROR", "request failed"
						rest = fmt.Sprintf(`"hop_kind":"server","operation":"POST /orders","duration_ms":%.3f,"status":502,"error":"card declined"`, 100*random.Float64())
					case step == recordsEach-1:
						message = "request served"
						rest = fmt.Sprintf(`"hop_kind":"server","operation":"POST /orders","duration_ms":%.3f,"status":200`, 100*random.Float64())
					}
					now = now.Add(time.Duration(random.IntN(100_000)))
					if _, err := fmt.Fprintf(w, `{"time":%q,"level":%q,"msg":%q,"service":%q,%s,"correlation_id":%q,"hop_id":"%016x"}`+"\n",
						now.Format(time.RFC3339Nano), level, message, services[step%len(services)], rest, id, random.Uint64()); err != nil {
						return err
					}
				}
			}
		}
		return nil
	})
}
