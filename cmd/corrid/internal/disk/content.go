package disk

import (
	"hash/maphash"
	"io"
)

// A text is known by its first HeadLen bytes and its last EndLen.
const (
	HeadLen = 1024
	EndLen  = 256
)

// A Content tells a text from others, whatever file it is in. The zero value is
// the start of any text.
type Content struct {
	Size      int64
	Head, End uint64
}

var seed = maphash.MakeSeed()

// Hash returns what a [Content] holds for its head or its end.
func Hash(text []byte) uint64 { return maphash.Bytes(seed, text) }

// ContentOf returns the Content of the first size bytes of text. If text is
// shorter, no file starts with the result.
func ContentOf(text io.ReaderAt, size int64) Content {
	head, end := ReadRange(text, 0, min(size, HeadLen)), ReadRange(text, max(0, size-EndLen), size)
	if int64(len(end)) < min(size, EndLen) {
		return Content{Size: size}
	}
	return Content{size, Hash(head), Hash(end)}
}

// IsStartOf reports whether a file still has the text of c, and maybe more.
func (c Content) IsStartOf(file io.ReaderAt) bool {
	return c.Size == 0 || c != Content{Size: c.Size} && ContentOf(file, c.Size) == c
}

// ReadRange returns as much of a range of text as can be read.
func ReadRange(text io.ReaderAt, from, to int64) []byte {
	data := make([]byte, to-from)
	n, _ := text.ReadAt(data, from) // callers take a short read for a difference
	return data[:n]
}
