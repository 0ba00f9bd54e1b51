package search

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/corrid/corrid/internal/testenv"
)

func TestKnownAnswersInRealLogs(t *testing.T) {
	data, err := os.ReadFile(testenv.Data(t, "logs", "cases.json"))
	must(t, err)
	var cases []struct {
		Name, Path, ID string
		First, Last    time.Time
		Order          []string
	}
	must(t, json.Unmarshal(data, &cases))
	if len(cases) == 0 {
		t.Fatal("no cases")
	}
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			records, report := run(t, Query{IDs: []string{c.ID}}, testenv.Data(t, "logs", c.Path))
			wantPlaces(t, records, strings.Join(c.Order, " "))
			if len(report.Problems) > 0 {
				t.Error(report.Problems)
			}
			if n := len(records); n > 0 && (!records[0].Time.Equal(c.First) || !records[n-1].Time.Equal(c.Last)) {
				t.Errorf("from %v to %v, want %v to %v", records[0].Time, records[n-1].Time, c.First, c.Last)
			}
		})
	}
}

// The oracle reads every line with encoding/json, and shares no code with the search.
func TestOrderOfEveryBoutiqueTrace(t *testing.T) {
	dir := testenv.Data(t, "logs", "boutique")
	files, err := os.ReadDir(dir)
	must(t, err)
	type sighting struct {
		at    time.Time
		place string
	}
	traces := make(map[string][]sighting)
	traceID := regexp.MustCompile(`TraceID: ([0-9a-f]{32})`)
	for _, file := range files {
		data, err := os.ReadFile(filepath.Join(dir, file.Name()))
		must(t, err)
		for i, line := range strings.Split(strings.TrimSpace(string(data)), "\n") {
			var envelope struct{ Time time.Time }
			must(t, json.Unmarshal([]byte(line), &envelope))
			if m := traceID.FindStringSubmatch(line); m != nil {
				traces[m[1]] = append(traces[m[1]], sighting{envelope.Time, fmt.Sprintf("%s:%d", file.Name(), i+1)})
			}
		}
	}
	if len(traces) != 116 {
		t.Fatalf("the oracle sees %d traces, want 116", len(traces))
	}
	for trace, sightings := range traces {
		slices.SortStableFunc(sightings, func(a, b sighting) int { return a.at.Compare(b.at) })
		var want []string
		for _, s := range sightings {
			want = append(want, s.place)
		}
		records, _ := run(t, Query{IDs: []string{trace}}, dir)
		wantPlaces(t, records, strings.Join(want, " "))
	}
}

func TestRecordsInRealLogs(t *testing.T) {
	for _, c := range []struct {
		path, id string
		after    int
		want     string // of the last record: line, lines of detail, service, level and time
	}{
		{"lnav/logfile_zap_console.0", "disabled_batcher.go", 0, "2 6 logfile_zap_console ERROR Apr 24 22:09:20.856"},
		{"lnav/logfile_docker_compose_with_ts.0", "593-762-075", 0, "10 0 web-1  Apr 25 05:32:35.815"},
		{"lnav/logfile_journald.json", "46.908706667", 0, "2 0 medusa-GpsLocator INFO Aug 21 14:04:21.221"},
		{"lnav/logfile_otel_collector.jsonl", "162692cf4dc66d24", 0, "2 0 order-service ERROR Nov 14 22:13:23.000"},
		{"openstack/devstack@c-vol.service.log.txt", "34715675-437c-4668-8f27-ee0f5f10cabb", 0, "1 8 cinder-volume INFO May 26 20:44:32.276"},
		{"openstack/n-api-multiline.log.gz", "aki-00000002", 0, "1 46 n-api-multiline DEBUG Sep 27 18:47:10.737"},
		{"openstack/neutron-l3-traceback.log", "Failed to fetch router", 0, "7 16 neutron-l3-traceback ERROR Mar  1 21:30:55.624"},
	} {
		records, _ := run(t, Query{IDs: []string{c.id}, After: c.after}, testenv.Data(t, "logs", c.path))
		if len(records) != 1+c.after {
			t.Errorf("%s in %s: found %s", c.id, c.path, places(records))
			continue
		}
		r := records[c.after]
		if got := fmt.Sprintf("%d %d %s %s %s", r.Line, len(r.Detail), r.Service, r.Level, r.Time.Format(time.StampMilli)); got != c.want {
			t.Errorf("%s in %s: got %q, want %q", c.id, c.path, got, c.want)
		}
	}
}
