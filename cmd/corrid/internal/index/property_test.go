package index

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/oklog/ulid/v2"

	"github.com/corrid/corrid/cmd/corrid/internal/search"
	"github.com/corrid/corrid/cmd/corrid/internal/search/match"
	"github.com/corrid/corrid/internal/testenv"
)

var seeds = flag.Int("seeds", 2, "how many histories to try")

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

// A history is random things that happen to logs and their index.
type history struct {
	site
	*rand.Rand
	ids []string
	now time.Time
}

func pick[T any](h *history, from []T) T { return from[h.IntN(len(from))] }

func (h *history) newID() string {
	var id ulid.ULID
	for i := range id {
		id[i] = byte(h.Uint32())
	}
	n := h.Uint32()
	return pick(h, []string{
		id.String(), id.String(), fmt.Sprintf("%016x", h.Uint64()>>4), fmt.Sprint("order-", n%100), fmt.Sprint("A-", n%100_000),
		fmt.Sprintf("job%d", n%1000), fmt.Sprintf("a/%x&é%d", n, n%10_000), fmt.Sprintf("%07dZ", n%1e7),
	})
}

// id returns an ID in any spelling: mostly a recent one, and now and then an old one.
func (h *history) id() string {
	if len(h.ids) == 0 || h.IntN(3) == 0 {
		h.ids = append(h.ids, h.newID())
	}
	from := h.ids[max(0, len(h.ids)-3):]
	if h.IntN(50) == 0 {
		from = h.ids
	}
	return pick(h, match.Spell(pick(h, from)))
}

// formats each write a record, given its time and an ID cut in two.
var formats = []func(at, a, b string) string{
	func(at, a, b string) string {
		return fmt.Sprintf(`{"time":%q,"level":"INFO","msg":"paid","correlation_id":%q}`+"\n", at, a+b)
	},
	func(at, a, b string) string {
		return fmt.Sprintf(`{"time":%q,"msg":"served","hop_kind":"server","duration_ms":%d,"correlation_id":%q}`+"\n", at, 1e6*len(a), a+b)
	},
	func(at, a, b string) string { return fmt.Sprintf("time=%s level=warn request_id=%s%s\r\n", at, a, b) },
	func(at, a, b string) string {
		return fmt.Sprintf(`{"time":%q,"msg":"failed:\n%s%s %%3D%[2]s%[3]s"}`+"\n", at, a, b)
	},
	func(at, a, b string) string {
		return fmt.Sprintf("%s %s ERROR failed\n%s\tat request_id=%s%s\n", at[:10], at[11:19], strings.Repeat("\tat Shop.pay(Shop.java:1)\n", 3*len(a)), a, b)
	},
	func(at, a, b string) string {
		return fmt.Sprintf("Mar  1 %s host shop[1]: \x1b[31m%s%s\x1b[0m\n", at[11:19], a, b)
	},
	func(at, a, b string) string {
		return fmt.Sprintf("%s stdout P request_id=%s\n%[1]s stderr F other\n%[1]s stdout F %[3]s done\n", at, a, b)
	},
	func(at, a, b string) string {
		return fmt.Sprintf(`{"log":%q,"stream":"stdout","time":%q}`+"\n"+`{"log":%q,"stream":"stdout","time":%[2]q}`+"\n", "request_id="+a, at, b+"\n")
	},
	func(_, a, b string) string {
		return `{"__REALTIME_TIMESTAMP":"1772366400000000","MESSAGE":` + strings.ReplaceAll(fmt.Sprintf("%d", []byte("request_id="+a+b)), " ", ",") + "}\n"
	},
	func(at, a, b string) string {
		return fmt.Sprintf("{\n  \"msg\": \"paid\",\n  \"request_id\": %q,\n  \"time\": %q\n}\n", a+b, at)
	},
	func(_, a, b string) string { return "no time for request_id=" + a + b + "\n" },
	func(at, a, b string) string { return fmt.Sprintf("%s,INFO,\"two\nlines\",%s%s\n", at, a, b) },
}

// text returns a log that is mostly of one format.
func (h *history) text(size int) string {
	var out strings.Builder
	usual := h.IntN(len(formats))
	if usual == len(formats)-1 {
		out.WriteString("time,level,message,request_id\n")
	} else if h.IntN(2) == 0 {
		usual = 0
	}
	for out.Len() < size {
		format := formats[usual]
		if h.IntN(40) == 0 {
			format = pick(h, formats)
		}
		h.now = h.now.Add(time.Duration(h.Int64N(int64(10 * time.Minute))))
		id := h.id()
		cut := h.IntN(len(id))
		out.WriteString(format(h.now.Format(time.RFC3339Nano), id[:cut], id[cut:]))
	}
	return out.String()
}

// bigEnough is more than a plain file needs to be indexed.
const bigEnough = 70_000

func (h *history) anyFile() string {
	paths, err := filesIn(h.logs, "")
	must(h, err)
	return pick(h, paths)
}

func (h *history) newPath() string { return filepath.Join(h.logs, fmt.Sprintf("f%x", h.Uint64())) }

// rewrite puts a new ID in a file, keeping its size and maybe its time.
func (h *history) rewrite(path string) {
	info, err := os.Stat(path)
	must(h, err)
	text := []byte(read(h.T, path))
	h.ids = append(h.ids, h.newID())
	copy(text[h.IntN(len(text)+1):], " "+h.ids[len(h.ids)-1]+" ")
	if write(h.T, path, string(text)); h.IntN(2) == 0 {
		must(h, os.Chtimes(path, info.ModTime(), info.ModTime()))
	}
}

func (h *history) events() []func(path string) {
	return []func(string){
		func(path string) { appendTo(h.T, path, h.text(3000)) },
		func(path string) { // in the middle of a record, which may be the middle of an ID
			text := h.text(3000)
			cut := len(text) - h.IntN(60)
			appendTo(h.T, path, text[:cut])
			h.update()
			appendTo(h.T, path, text[cut:])
		},
		func(path string) { must(h, os.Rename(path, h.newPath())); write(h.T, path, h.text(bigEnough)) },
		func(path string) { write(h.T, h.newPath(), gzipped(h.T, read(h.T, path))); must(h, os.Remove(path)) },
		func(path string) { write(h.T, path, h.text(bigEnough+h.IntN(20_000))) },
		func(path string) { text := read(h.T, path); write(h.T, path, text[:len(text)*9/10]) },
		func(path string) { must(h, os.Remove(path)); write(h.T, path, h.text(bigEnough)) },
		h.rewrite,
		func(path string) { h.rewrite(path); appendTo(h.T, path, h.text(100)) },
		func(path string) { h.rewrite(path); must(h, os.Rename(path, h.newPath())) },
		func(string) { // a run that ends early
			w := h.writer()
			defer w.Close()
			ctx, cancel := context.WithTimeout(h.Context(), time.Duration(h.IntN(20_000_000)))
			defer cancel()
			_, _ = w.Update(ctx, h.files(), testBlock)
		},
		func(string) { // damage
			for _, path := range h.entries() {
				data := []byte(read(h.T, path))
				for i := h.IntN(len(data) + 1); i < len(data); i += 1 + h.IntN(2000) {
					data[i] ^= 1 << h.IntN(8)
				}
				write(h.T, path, string(data[:len(data)-h.IntN(2)*h.IntN(len(data)+1)]))
			}
		},
	}
}

func (h *history) period() (since, until time.Time) {
	at := noon.Add(time.Duration(h.Int64N(int64(h.now.Sub(noon)))))
	return pick(h, []time.Time{{}, at}), pick(h, []time.Time{{}, at.Add(30 * time.Hour)})
}

func (h *history) query(id string) search.Query {
	q := search.Query{IDs: []string{id}}
	switch h.IntN(8) {
	case 0:
		q.Before, q.After = h.IntN(20), h.IntN(20)
	case 1:
		q.IDs, q.Matching.Exact = append(q.IDs, pick(h, h.ids)), true
	case 2:
		q.IDs, q.Matching.Substring = []string{id[:len(id)-1]}, true
		fallthrough
	case 3, 4:
		q.Since, q.Until = h.period()
		q.Format.Zone = pick(h, []*time.Location{nil, nil, time.FixedZone("east", 14*3600)})
	}
	return q
}

func TestTheIndexNeverHidesAHit(t *testing.T) {
	testenv.NotQuick(t)
	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			h := &history{site: newSite(t), Rand: rand.New(rand.NewPCG(seed, 17)), now: noon}
			for _, text := range []string{
				h.text(bigEnough), h.text(bigEnough), gzipped(t, h.text(9000)),
				gzipped(t, tarred(t, "a", h.text(5000), "b", h.text(5000))), zipped(t, "a", h.text(5000), "b", "", "c", gzipped(t, h.text(5000))),
			} {
				write(t, h.newPath(), text)
			}
			var hits, skipped int64
			events := h.events()
			for _, event := range h.Perm(len(events)) {
				h.update()
				events[event](h.anyFile())
				for _, id := range []string{h.ids[len(h.ids)-1], pick(h, h.ids), pick(h, h.ids), pick(h, h.ids)} {
					report := h.grep(h.query(id))
					hits, skipped = hits+int64(report.Hits), skipped+report.Skipped
				}
			}
			if hits == 0 || skipped == 0 {
				t.Errorf("%d hits were found and %d bytes skipped", hits, skipped)
			}
		})
	}
}

// Compressing a sample makes it one that is indexed, however small it is.
func TestTheIndexHidesNothingInLogsOfOtherTools(t *testing.T) {
	const samples = "../../testdata/reported"
	var cases []struct{ Name, ID string }
	must(t, json.Unmarshal([]byte(read(t, samples+"/cases.json")), &cases))
	s, ids := newSite(t), map[string]bool{"an-ID-that-is-nowhere": true}
	for _, c := range cases {
		paths, err := filesIn(filepath.Join(samples, c.Name), "")
		must(t, err)
		for _, path := range paths {
			write(t, filepath.Join(s.logs, c.Name+filepath.Base(path)), gzipped(t, read(t, path)))
		}
		ids[c.ID] = true
	}
	if result := s.update(); result.Indexed < len(cases) {
		t.Fatalf("%+v", result)
	}
	for id := range ids {
		s.grep(search.Query{IDs: []string{id}})
		s.grep(search.Query{IDs: []string{id}, Since: noon, Until: noon.Add(time.Second)})
	}
}

func TestABlockHasTheKeysOfItsPhrases(t *testing.T) {
	random, finder := rand.New(rand.NewPCG(1, 7)), new(keyFinder)
	for range 500 {
		text := make([]byte, 1+random.IntN(300))
		for i := range text {
			const alphabet = "0189azAZ0189azAZ0189azAZ0189azAZ/:@[`{\x10\xe1"
			text[i] = alphabet[random.IntN(len(alphabet))]
		}
		has := make(map[key]bool)
		for _, k := range finder.appendKeys(nil, []byte("padding0"+string(text)+strings.Repeat("x", padAfter))) {
			has[k] = true
		}
		for end := 1; end <= len(text); end++ {
			if end < len(text) && strings.ContainsAny(string(text[end:end+1]), "0189azAZ") {
				continue
			}
			phrase := strings.ReplaceAll(string(text[random.IntN(end):end]), "a", "A")
			for _, k := range keysOf(phrase) {
				if !has[k] {
					t.Fatalf("%q lacks a key of %q", text, phrase)
				}
			}
		}
	}
}
