package search

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"github.com/corrid/corrid/cmd/corrid/internal/record"
)

// tarred and zipped make an archive of members, given as a name and then its content.
func tarred(t testing.TB, namesAndTexts ...string) string {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for i := 0; i < len(namesAndTexts); i += 2 {
		must(t, w.WriteHeader(&tar.Header{Name: namesAndTexts[i], Size: int64(len(namesAndTexts[i+1]))}))
		_, err := io.WriteString(w, namesAndTexts[i+1])
		must(t, err)
	}
	must(t, w.Close())
	return archive.String()
}

func zipped(t testing.TB, namesAndTexts ...string) string {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for i := 0; i < len(namesAndTexts); i += 2 {
		header := &zip.FileHeader{Name: namesAndTexts[i], Method: zip.Deflate}
		if header.Name == "encrypted" {
			header.Flags = 1
		}
		member, err := w.CreateHeader(header)
		must(t, err)
		_, err = io.WriteString(member, namesAndTexts[i+1])
		must(t, err)
	}
	must(t, w.Close())
	return archive.String()
}

func xzed(t testing.TB, text string) string {
	var archive bytes.Buffer
	w, err := xz.WriterConfig{DictCap: 1 << 16}.NewWriter(&archive)
	must(t, err)
	_, err = io.WriteString(w, text)
	must(t, err)
	must(t, w.Close())
	return archive.String()
}

func sources(records []record.Record, dir string) string {
	var all []string
	for _, r := range records {
		all = append(all, fmt.Sprintf("%s:%d:%s", strings.TrimPrefix(r.Source, dir+string(filepath.Separator)), r.Line, r.Service))
	}
	return strings.Join(all, " ")
}

func TestNestedArchivesAreReadInPlace(t *testing.T) {
	bundle := xzed(t, tarred(t,
		"./web.log", "\n"+entry(1, ""),
		"old/pay.log.1.gz", gzipped(t, entry(2, "")),
		"more.zip", zipped(t, "dir/", "", "mail.csv", "time,id\n2026-03-01T12:00:03Z,"+id, "in.tgz", gzipped(t, tarred(t, "db.log", entry(4, "")))),
	)+tarred(t, "appended.log", entry(5, "")))
	dir := logs(t, "b", bundle)
	t.Setenv("TMPDIR", filepath.Join(dir, "nothing can be written here"))
	const want = "b/web.log:2:web b/old/pay.log.1.gz:1:pay b/more.zip/mail.csv:2:mail b/more.zip/in.tgz/db.log:1:db b/appended.log:1:appended"
	for name, path := range map[string]string{"b": dir, "-": "-"} {
		records, report := runOn(t, Query{}, piped(strings.NewReader(bundle), path))
		if wantNoProblems(t, report); sources(records, dir) != strings.ReplaceAll(want, "b/", name+"/") {
			t.Errorf("found %s", sources(records, dir))
		}
	}
}

func TestWhatAnArchiveHoldsBackIsNamedAndTheRestIsFound(t *testing.T) {
	deep := entry(9, "")
	for range 6 {
		deep = tarred(t, "in", deep)
	}
	broken := []byte(tarred(t, "a", "a", "b", "b", "good.log", entry(1, "")))
	broken[1024] ^= 1
	// A frame that asks for a window of 2 GiB, as zstd --long=31 writes from a pipe.
	const long = "\x28\xb5\x2f\xfd\x00\xa8\x09\x00\x00a"
	for want, content := range map[string]string{
		"x/cut.gz: gzip data is cut short":                tarred(t, "cut.gz", gzipped(t, entry(9, ""))[:20], "good.log", entry(1, "")),
		"x/cut.xz: xz data is cut short":                  tarred(t, "cut.xz", xzed(t, "a")[:12], "good.log", entry(1, "")),
		"x/cut.zip: zip data is cut short":                tarred(t, "cut.zip", zipped(t, "a", "a")[:40], "good.log", entry(1, "")),
		"x/a.lz4: cannot read lz4":                        zipped(t, "a.lz4", "\x04\x22\x4d\x18\x00", "good.log", entry(1, "")),
		"x/a.br: cannot read .br":                         zipped(t, "a.br", "\x1b\x02\xf8", "good.log", entry(1, "")),
		"x/a.journal: a journal file":                     zipped(t, "a.journal", "LPKSHHRH\x00\x00\x00\x00\x1c", "good.log", entry(1, "")),
		"x/encrypted: it is encrypted":                    zipped(t, "encrypted", "a", "good.log", entry(1, "")),
		"x/a.zst: it was compressed with a window":        tarred(t, "a.zst", long, "good.log", entry(1, "")),
		"x/d/in/in/in/in: it is an archive inside 5":      tarred(t, "d", deep, "good.log", entry(1, "")),
		"x: tar data is cut short or damaged: archive/ta": string(broken),
		"x/b: tar data is cut short":                      tarred(t, "good.log", entry(1, ""), "b", strings.Repeat("b", 2000))[:2000],
	} {
		records, report := run(t, Query{}, logs(t, "x", content))
		wantPlaces(t, records, "good.log:1")
		wantSummary(t, report, want)
	}
}

func TestAMemberThatUnpacksWithoutEndIsCutOff(t *testing.T) {
	encoder, err := zstd.NewWriter(nil)
	must(t, err)
	frame := string(encoder.EncodeAll(bytes.Repeat([]byte{'\n'}, 4<<20), nil))
	records, report := run(t, Query{}, logs(t, "x", tarred(t, "bomb", strings.Repeat(frame, 5000), "good.log", entry(1, ""))))
	wantPlaces(t, records, "good.log:1")
	if wantSummary(t, report, "x/bomb: it unpacks to over 1100 times"); report.Bytes > 400<<20 {
		t.Errorf("%d bytes were read", report.Bytes)
	}
}

func TestNoCutInAnArchiveGoesUnnoticed(t *testing.T) {
	for _, whole := range []string{xzed(t, entry(1, "")), zipped(t, "a", entry(1, "")), gzipped(t, tarred(t, "a", entry(1, "")))} {
		for length := 6; length < len(whole); length++ {
			if _, report := runOn(t, Query{}, piped(strings.NewReader(whole[:length]))); len(report.Problems) == 0 {
				t.Errorf("%q cut to %d of %d bytes: %s", whole[:2], length, len(whole), Summary(&report))
			}
		}
	}
}

func TestAMessageThatJournalctlLeftOutIsNamed(t *testing.T) {
	for _, text := range []string{
		journal(`"MESSAGE":null`),
		"{\n\t\"__REALTIME_TIMESTAMP\" : \"1772366400120000\",\n\t\"MESSAGE\" : null\n}\n",
		"Mar 01 12:00:00 node pay[7]: [112B blob data]\n",
	} {
		records, report := run(t, Query{}, logs(t, "a.log", text+entry(1, "")))
		if wantSummary(t, report, "a.log: journalctl left out", "--all"); len(records) != 1 {
			t.Errorf("found %s", places(records))
		}
		_, report = everyRecord(t, piped(strings.NewReader(text)))
		wantSummary(t, report, "--all")
	}
	_, report := run(t, Query{}, logs(t, "a.log", `{"MESSAGE":null}`))
	wantNoProblems(t, report)
}

// FuzzStored holds that no bytes crash a search or a reading of every record.
func FuzzStored(f *testing.F) {
	text := entry(1, "")
	for _, seed := range []string{tarred(f, "a", text), zipped(f, "a.gz", gzipped(f, text)), xzed(f, text), "time;message\n1;\"" + id + "\n\"\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, stored string) {
		hits, _ := runOn(t, Query{}, piped(strings.NewReader(stored)))
		if all, _ := everyRecord(t, piped(strings.NewReader(stored))); len(hits) > 0 && len(all) == 0 && !strings.ContainsAny(stored, ",;|\t#") {
			t.Errorf("%d hits in no records", len(hits))
		}
	})
}
