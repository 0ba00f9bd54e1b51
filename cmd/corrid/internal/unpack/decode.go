package unpack

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	utf16Layer = "UTF-16"
	// utf32BOM starts as that of UTF-16 does.
	utf32BOM = "\xff\xfe\x00\x00"
	magicLen = 6
	// maxLayers allows for a log that was compressed twice, and stops at an
	// archive that unpacks to itself.
	maxLayers = 4
	// readSize is small enough for large reads of text to bypass the buffer.
	readSize = 16 << 10
	// maxZstdWindow is how much memory a zstd frame may ask for.
	maxZstdWindow = 512 << 20
)

// A layer is a compression or encoding that lies over text.
type layer struct {
	name   string
	magics []string
	remove func(*bufio.Reader) (io.Reader, error)
}

var layers = []layer{
	{"gzip", []string{"\x1f\x8b"}, readGzip},
	{"zstd", []string{"\x28\xb5\x2f\xfd", "\x50\x2a\x4d\x18"}, readZstd},
	{"bzip2", strings.Fields("BZh11 BZh21 BZh31 BZh41 BZh51 BZh61 BZh71 BZh81 BZh91"), readBzip2},
	{"xz", []string{"\xfd7zXZ\x00"}, readXZ},
	{utf16Layer, []string{"\xff\xfe", "\xfe\xff"}, func(r *bufio.Reader) (io.Reader, error) {
		return transform.NewReader(r, unicode.BOMOverride(transform.Nop)), nil
	}},
}

// Tools that write whole blocks, as for a tape, put zeros after compressed data.

// skipZeros reads on to the first byte that is not zero, or else returns io.EOF.
func skipZeros(r *bufio.Reader) error {
	for {
		b, err := r.ReadByte()
		if err != nil {
			return err
		} else if b != 0 {
			return r.UnreadByte()
		}
	}
}

func readGzip(r *bufio.Reader) (io.Reader, error) {
	member, err := gzip.NewReader(r)
	return gzipMembers{member, r}, err
}

// gzipMembers reads one gzip member after another, with any zeros between them.
type gzipMembers struct {
	member *gzip.Reader
	stored *bufio.Reader
}

func (g gzipMembers) Read(p []byte) (n int, err error) {
	for n == 0 && err == nil && len(p) > 0 {
		g.member.Multistream(false)
		if n, err = g.member.Read(p); !errors.Is(err, io.EOF) {
			break
		}
		if err = skipZeros(g.stored); err == nil {
			if err = g.member.Reset(g.stored); errors.Is(err, io.EOF) {
				err = io.ErrUnexpectedEOF
			}
		}
	}
	return n, err
}

// A padded reader ends where its decoder, which gives badMagic, finds only zeros.
type padded struct {
	io.Reader
	stored   *bufio.Reader
	badMagic error
}

func (z padded) Read(p []byte) (int, error) {
	n, err := z.Reader.Read(p)
	if errors.Is(err, z.badMagic) && errors.Is(skipZeros(z.stored), io.EOF) {
		err = io.EOF
	}
	return n, err
}

func readZstd(r *bufio.Reader) (io.Reader, error) {
	// With a concurrency of 1 the decoder starts no goroutine and needs no Close.
	text, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
	return padded{text, r, zstd.ErrMagicMismatch}, err
}

func readBzip2(r *bufio.Reader) (io.Reader, error) {
	return padded{bzip2.NewReader(r), r, bzip2.StructuralError("bad magic value in continuation file")}, nil
}

func readXZ(r *bufio.Reader) (io.Reader, error) {
	end := &lastBytes{Reader: r}
	text, err := xz.NewReader(bufio.NewReader(end))
	return xzReader{text, end}, err
}

// An xzReader checks for the footer, since package xz takes some cuts for the end.
type xzReader struct {
	io.Reader
	end *lastBytes
}

func (x xzReader) Read(p []byte) (int, error) {
	n, err := x.Reader.Read(p)
	if errors.Is(err, io.EOF) && string(x.end.last[:]) != "YZ" {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

// lastBytes keeps the last two bytes read that are not padding.
type lastBytes struct {
	io.Reader
	last [2]byte
}

func (l *lastBytes) Read(p []byte) (int, error) {
	n, err := l.Reader.Read(p)
	data := bytes.TrimRight(p[:n], "\x00")
	for _, b := range data[max(0, len(data)-2):] {
		l.last = [2]byte{l.last[1], b}
	}
	return n, err
}

func layerOf(head []byte) (layer, bool) {
	for _, l := range layers {
		if !startsWith(head, utf32BOM) && slices.ContainsFunc(l.magics, func(magic string) bool { return startsWith(head, magic) }) {
			return l, true
		}
	}
	return layer{}, false
}

func startsWith(head []byte, magic string) bool {
	return len(head) >= len(magic) && string(head[:len(magic)]) == magic
}

// Decode returns what is in r under any compression, and whether there was any.
func Decode(r io.Reader) (text *bufio.Reader, compressed bool) {
	text, removed := decode(r)
	return text, len(removed) > 0
}

// decode returns what is in r under any compression, and the names of the layers
// that it removed. Damaged data gives the text before the damage, then an error.
func decode(r io.Reader) (text *bufio.Reader, removed []string) {
	for range maxLayers + 1 {
		buffered := bufio.NewReaderSize(&sticky{Reader: r}, readSize)
		head, _ := buffered.Peek(magicLen) // a read meets the same error
		l, ok := layerOf(head)
		if !ok {
			return buffered, removed
		}
		inner, err := l.remove(buffered)
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		if err != nil {
			inner = failing{err}
		}
		r, removed = layerReader{inner, l.name}, append(removed, l.name)
	}
	return bufio.NewReader(failing{refusal(fmt.Sprintf("compressed more than %d times over", maxLayers))}), removed
}

// A sticky repeats the error that ended its reader, which a bufio.Reader gives once.
type sticky struct {
	io.Reader
	err error
}

func (s *sticky) Read(p []byte) (n int, _ error) {
	if s.err == nil {
		n, s.err = s.Reader.Read(p)
	}
	return n, s.err
}

type failing struct{ err error }

func (f failing) Read([]byte) (int, error) { return 0, f.err }

// A refusal is an error that is no damage.
type refusal string

func (r refusal) Error() string { return string(r) }

// A layerReader names its layer in errors.
type layerReader struct {
	io.Reader
	name string
}

func (l layerReader) Read(p []byte) (int, error) {
	n, err := l.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = damaged(l.name, err)
	}
	return n, err
}

// A damage is the error of the outermost layer that failed.
type damage struct {
	layer string
	err   error
}

func (d damage) Error() string { return d.layer + " data is cut short or damaged: " + d.err.Error() }

// IsDamage reports whether err is about packed data that is cut short or damaged.
func IsDamage(err error) bool { return errors.As(err, new(damage)) }

func damaged(layer string, err error) error {
	switch {
	case errors.As(err, new(refusal)), errors.As(err, new(damage)):
		return err
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return refusal(fmt.Sprintf("it was compressed with a window of over %d MiB (zstd --long); pipe it through zstd -dc --long=31", maxZstdWindow>>20))
	default:
		return damage{layer, err}
	}
}
