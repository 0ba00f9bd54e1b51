package unpack_test

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
	"golang.org/x/text/encoding/unicode"

	"github.com/corrid/corrid/cmd/corrid/internal/source"
	"github.com/corrid/corrid/cmd/corrid/internal/testlogs"
	"github.com/corrid/corrid/cmd/corrid/internal/unpack"
)

var must, gzipped, tarred, zipped = testlogs.Must, testlogs.Gzip, testlogs.Tar, testlogs.Zip

func Example() {
	saved := unpack.Packed{Name: "app.log", Data: strings.NewReader("\xff\xfeh\x00i\x00")} // UTF-16
	err := unpack.Read(context.Background(), saved, func(s *source.Stream) error {
		text, err := io.ReadAll(io.NewSectionReader(s.Text, 0, s.Size))
		fmt.Printf("%s: %s\n", s.Name, text)
		return err
	}, func(p source.Problem) { fmt.Println(p) })
	fmt.Println(err)
	// Output:
	// app.log: hi
	// <nil>
}

func xzed(t *testing.T, text string) string {
	var out strings.Builder
	w, err := xz.WriterConfig{DictCap: 1 << 20}.NewWriter(&out)
	must(t, err)
	_, err = io.WriteString(w, text)
	must(t, err)
	must(t, w.Close())
	return out.String()
}

func zstded(t *testing.T, text []byte) string {
	encoder, err := zstd.NewWriter(nil)
	must(t, err)
	return string(encoder.EncodeAll(text, nil))
}

// read returns the start of each text in a pipe named x, after its name, and the problems.
func read(t *testing.T, data io.Reader) (texts []string, problems string) {
	fail := func(p source.Problem) { problems += p.Error() + "\n" }
	err := unpack.Read(t.Context(), unpack.Packed{Name: "x", Data: data}, func(s *source.Stream) error {
		chunk := make([]byte, 4096)
		for at, n := int64(0), len(chunk); n == len(chunk); at += int64(n) {
			if n, _ = s.Text.ReadAt(chunk, at); at == 0 {
				texts = append(texts, s.Name+"="+string(chunk[:n]))
			}
			s.Passed(at)
		}
		return nil
	}, fail)
	if err != nil {
		fail(source.Problem{Path: "x", Err: err})
	}
	return texts, problems
}

func TestEveryWayOfPackingGivesTheSameText(t *testing.T) {
	const text = "paid é\n"
	bzip2, err := base64.StdEncoding.DecodeString("QlpoOTFBWSZTWTG1YKYAAALRlAAQQAAkIEAAACAIACAAMQwIIaaPSGgdJ4u5IpwoSBjasFMA") // Go has no compressor
	must(t, err)
	utf16 := func(order unicode.Endianness) string {
		encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
		must(t, err)
		return encoded
	}
	packings := map[string]string{"plain": text, "UTF-16LE": utf16(unicode.LittleEndian)}
	for name, packed := range map[string]string{
		"UTF-16BE, gzipped": gzipped(t, utf16(unicode.BigEndian)),
		"gzip twice":        gzipped(t, gzipped(t, text)),
		"gzip in two parts": gzipped(t, text[:3]) + "\x00\x00" + gzipped(t, text[3:]),
		"zstd":              zstded(t, []byte(text)),
		"bzip2":             string(bzip2),
		"xz":                xzed(t, text),
		"tar.gz":            gzipped(t, tarred(t, "a", text)),
	} {
		const tapeBlock = 10240
		packings[name], packings[name+", padded"] = packed, packed+strings.Repeat("\x00", tapeBlock-len(packed))
	}
	for name, packed := range packings {
		texts, problems := read(t, iotest.OneByteReader(strings.NewReader(packed)))
		if len(texts) != 1 || !strings.HasSuffix(texts[0], "="+text) || problems != "" {
			t.Errorf("%s: %q, %s", name, texts, problems)
		}
	}
}

func TestNestedArchivesAreReadInPlace(t *testing.T) {
	t.Setenv("TMPDIR", "/nothing/can/be/written/here")
	texts, problems := read(t, strings.NewReader(xzed(t, tarred(t,
		"./web.log", "1", "old/pay.log.1.gz", gzipped(t, "2"),
		"more.zip", zipped(t, "dir/", "", "mail.csv", "3", "in.tgz", gzipped(t, tarred(t, "db.log", "4"))),
	)+tarred(t, "appended.log", "5"))))
	const want = "x/web.log=1 x/old/pay.log.1.gz=2 x/more.zip/mail.csv=3 x/more.zip/in.tgz/db.log=4 x/appended.log=5"
	if strings.Join(texts, " ") != want || problems != "" {
		t.Errorf("%q, %s", texts, problems)
	}
}

func TestWhatAnArchiveHoldsBackIsNamedAndTheRestIsRead(t *testing.T) {
	deep, squeezed := "a", "a"
	for range 6 {
		deep, squeezed = tarred(t, "in", deep), gzipped(t, squeezed)
	}
	broken := []byte(tarred(t, "a", "a", "b", "b", "good", "1"))
	broken[1024] ^= 1
	// A frame that asks for a window of 2 GiB, as zstd --long=31 writes from a pipe.
	const long = "\x28\xb5\x2f\xfd\x00\xa8\x09\x00\x00a"
	endless := strings.Repeat(zstded(t, bytes.Repeat([]byte{'\n'}, 4<<20)), 5000)
	for want, content := range map[string]string{
		"x/cut.gz: gzip data is cut short":                tarred(t, "cut.gz", gzipped(t, "some text")[:20], "good", "1"),
		"x/cut.xz: xz data is cut short":                  tarred(t, "cut.xz", xzed(t, "a")[:12], "good", "1"),
		"x/cut.zip: zip data is cut short":                tarred(t, "cut.zip", zipped(t, "a", "a")[:40], "good", "1"),
		"x/more.gz: gzip data is cut short":               tarred(t, "more.gz", gzipped(t, "a")+"\x00\x00text after the zeros", "good", "1"),
		"x/a.lz4: cannot read lz4":                        zipped(t, "a.lz4", "\x04\x22\x4d\x18\x00", "good", "1"),
		"x/a.br: cannot read .br":                         zipped(t, "a.br", "\x1b\x02\xf8", "good", "1"),
		"x/a.journal: a journal file":                     zipped(t, "a.journal", "LPKSHHRH\x00\x00\x00\x00\x1c", "good", "1"),
		"x/encrypted: it is encrypted":                    zipped(t, "encrypted", "a", "good", "1"),
		"x/a.zst: it was compressed with a window":        tarred(t, "a.zst", long, "good", "1"),
		"x/d/in/in/in/in: it is an archive inside 5":      tarred(t, "d", deep, "good", "1"),
		"x/s: compressed more than 4 times":               tarred(t, "s", squeezed, "good", "1"),
		"x/e: it unpacks to over 1100 times":              tarred(t, "e", endless, "good", "1"),
		"x: tar data is cut short or damaged: archive/ta": string(broken),
		"x/b: tar data is cut short":                      tarred(t, "good", "1", "b", strings.Repeat("b", 2000))[:2000],
	} {
		if texts, problems := read(t, strings.NewReader(content)); !slices.Contains(texts, "x/good=1") || !strings.Contains(problems, want) {
			t.Errorf("want %s: %.40q, %s", want, texts, problems)
		}
	}
}

func TestNoCutInAnArchiveGoesUnnoticed(t *testing.T) {
	for _, whole := range []string{xzed(t, "some text"), zipped(t, "a", "some text"), gzipped(t, tarred(t, "a", "some text"))} {
		for length := 6; length < len(whole); length++ {
			if _, problems := read(t, strings.NewReader(whole[:length])); problems == "" {
				t.Errorf("%q cut to %d of %d bytes has no problem", whole[:2], length, len(whole))
			}
		}
	}
}

func TestTextThatCannotBeSearchedIsSeenInPlainText(t *testing.T) {
	for text, hidden := range map[string]bool{
		"#!/bin/sh\n" + zipped(t, "a", "a"):    true,
		strings.Repeat("a\x00", 20):            true,
		"a log with a hole \x00\x00\x00 in it": false,
	} {
		if err := unpack.Hidden([]byte(text)); (err != nil) != hidden {
			t.Errorf("%q: %v", text, err)
		}
	}
}
