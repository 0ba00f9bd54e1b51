package unpack

import (
	"bytes"
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// IsPlain reports whether the bytes of a file that starts with head are its text.
// The first 512 bytes tell.
func IsPlain(name string, head []byte) bool {
	_, layered := layerOf(head)
	return !layered && !isZip(head) && !isTar(head) && Unreadable(name, head) == nil
}

func isZip(head []byte) bool { return startsWith(head, "PK\x03\x04") }

const tarBlock = 512

// isTar goes by the header's checksum, since old archives have no magic.
func isTar(head []byte) bool {
	const sumAt, sumEnd = 148, 156
	if len(head) < tarBlock || head[0] == 0 || head[sumEnd-1] > ' ' {
		return false
	}
	want, err := strconv.ParseUint(string(bytes.Trim(head[sumAt:sumEnd], " \x00")), 8, 32)
	sum := uint64(' ' * (sumEnd - sumAt))
	for i, b := range head[:tarBlock] {
		if i < sumAt || i >= sumEnd {
			sum += uint64(b)
		}
	}
	return err == nil && sum == want
}

// otherFormats hold compressed data, and are known only in order to say so.
var otherFormats = []struct{ name, magic string }{
	{"lz4", "\x04\x22\x4d\x18"}, {"lz4", "\x02\x21\x4c\x18"}, {"7z", "7z\xbc\xaf\x27\x1c"}, {"rar", "Rar!\x1a\x07"},
	{"compress (.Z)", "\x1f\x9d"}, {"lzip", "LZIP\x01"}, {"lzma", "\x5d\x00\x00"}, {"lzop", "\x89LZO\x00"},
	{"zlib", "\x78\x9c"}, {"zlib", "\x78\xda"}, {"zlib", "\x78\x01"}, {"Snappy", "\xff\x06\x00\x00s"}, {"Snappy", "\x82SNAPPY"},
	{"S2", "\xff\x06\x00\x00S"}, {"split zip", "PK\x07\x08"}, {"cab", "MSCF\x00"}, {"ar", "!<arch>\n"}, {"cpio", "07070"},
	{"SquashFS", "hsqs"}, {"Parquet", "PAR1\x15"}, {"Avro", "Obj\x01"}, {"ORC", "ORC\n"},
}

// Unreadable returns why the text in a file cannot be searched, or else nil.
func Unreadable(name string, head []byte) error {
	const flagsAt, compressed = 12, 1 | 2 | 8 // xz, lz4 and zstd
	if startsWith(head, "LPKSHHRH") && len(head) > flagsAt && head[flagsAt]&compressed != 0 {
		return refusal("a journal file holds compressed messages; search the output of journalctl --all -o json --file")
	}
	kind := ""
	for _, format := range otherFormats {
		if startsWith(head, format.magic) {
			kind = format.name
		}
	}
	if ext := strings.ToLower(path.Ext(name)); ext == ".br" || ext == ".snappy" || ext == ".deflate" { // which have no magic
		kind = ext
	}
	// No text is taken for one of them by its first word.
	if kind == "" || !bytes.ContainsFunc(head[:min(len(head), 128)], isBinary) {
		return nil
	}
	return refusal(fmt.Sprintf("cannot read %s data; unpack it and search that", kind))
}

func isBinary(r rune) bool { return r < '\t' || r == utf8.RuneError }

// wideText matches letters in UTF-16 or UTF-32, from the first zero byte among them on.
var wideText = regexp.MustCompile(`^(?:(?:\x00[ -~]){8}|(?:\x00{3}[ -~]){8})`)

// Hidden returns why some of what was taken for plain text cannot be searched, or
// else nil. Compressed data may follow text, as in a self-extracting zip, and text
// may be in a wide encoding that no BOM announced. Both have zero bytes, which
// logs seldom have, so this is quick.
func Hidden(text []byte) error {
	if bytes.IndexByte(text, 0) < 0 {
		return nil
	}
	for _, format := range [][2]string{
		{"gzip", "\x1f\x8b\x08\x00"}, {"gzip", "\x1f\x8b\x08\x08"}, {"zip", "PK\x03\x04"}, {"zstd", "\x28\xb5\x2f\xfd"}, {"bzip2", "1AY&SY"}, {"xz", "\xfd7zXZ\x00"},
	} {
		if bytes.Contains(text, []byte(format[1])) {
			return refusal("it has " + format[0] + " data after its start; unpack that part and search it")
		}
	}
	const longest = 32 // of what wideText matches
	for i := 3; i+3 < len(text); i++ {
		if text[i] < ' ' || text[i] > '~' || text[i-1] != 0 || text[i+1] != 0 {
			continue
		}
		if near := text[:min(len(text), i+longest)]; wideText.Match(near[i-1:]) || wideText.Match(near[i-3:]) {
			return refusal("it has text in UTF-32, or in UTF-16 with no BOM; convert it to UTF-8, as with iconv")
		}
	}
	return nil
}
