// Package unpack finds the texts in a file or a pipe, under any compression and
// inside any archives. It extracts nothing, and stops what unpacks without end.
package unpack

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/corrid/corrid/cmd/corrid/internal/source"
)

const (
	// maxDepth is how many archives may be one inside another.
	maxDepth = 5
	// maxHeldZip is the largest zip that is read from a pipe or another archive.
	// Its list of members is at its end, so it has to be held in memory.
	maxHeldZip = 128 << 20

	// Each member may unpack to memberAllowance, and a whole archive to
	// archiveAllowance, and beyond that to maxExpansion times its size, which is
	// more than gzip and zip can reach.
	memberAllowance  = 256 << 20
	archiveAllowance = 1 << 30
	maxExpansion     = 1100
)

// A Packed is a file, a pipe or a member of an archive, as it is stored.
type Packed struct {
	Name    string
	Written time.Time
	Data    io.Reader
	// File, unless nil, is Data again, to be read anywhere.
	File *io.SectionReader

	// size is what a zip member took before Data unpacked it.
	size  int64
	depth int
}

// Read passes to use the text in p, or that of each member, in order. It passes
// to fail the problems of members, and returns p's own.
func Read(ctx context.Context, p Packed, use func(*source.Stream) error, fail func(source.Problem)) error {
	r := &reading{ctx: ctx, use: use, fail: fail, reread: p.Rereader(ctx)}
	p.Data = Counting(p.Data, &r.total.in)
	return r.unpack(p)
}

// Rereader returns [source.Stream.Reread] for the streams in p, which is nil if p has no File.
func (p Packed) Rereader(ctx context.Context) func(use func(*source.Stream) error) {
	if p.File == nil {
		return nil
	}
	return func(use func(*source.Stream) error) {
		again := p
		again.Data = io.NewSectionReader(p.File, 0, p.File.Size())
		_ = Read(ctx, again, use, func(source.Problem) {}) // the first reading meets the same problems
	}
}

// A reading is one call of [Read].
type reading struct {
	ctx    context.Context
	use    func(*source.Stream) error
	fail   func(source.Problem)
	reread func(func(*source.Stream) error)
	total  expansion
}

// Counting returns a reader that adds to count what it reads from r.
func Counting(r io.Reader, count *atomic.Int64) io.Reader { return counting{r, count} }

type counting struct {
	io.Reader
	count *atomic.Int64
}

func (c counting) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.count.Add(int64(n))
	return n, err
}

// An expansion counts what was read, and what that unpacked to.
type expansion struct{ in, out atomic.Int64 }

func (e *expansion) exceeds(allowance int64) bool {
	return e.out.Load() > allowance+maxExpansion*e.in.Load()
}

// limited stops what unpacks to far more than any log does.
type limited struct {
	io.Reader
	own, total *expansion
}

var errExpansion = refusal(fmt.Sprintf("it unpacks to over %d times its size; unpack it yourself if that is right", maxExpansion))

func (l limited) Read(p []byte) (int, error) {
	if l.own.exceeds(memberAllowance) || l.total.exceeds(archiveAllowance) {
		return 0, errExpansion
	}
	n, err := l.Reader.Read(p)
	l.own.out.Add(int64(n))
	l.total.out.Add(int64(n))
	return n, err
}

func (r *reading) unpack(p Packed) error {
	own := new(expansion)
	if own.in.Store(p.size); p.size == 0 {
		p.Data = Counting(p.Data, &own.in)
	}
	decoded, removed := decode(p.Data)
	head, _ := decoded.Peek(tarBlock) // a read meets the same error
	tarred, zipped, cannot := isTar(head), isZip(head), Unreadable(p.Name, head)

	var text io.Reader = decoded
	// A file that is only compressed once is the user's own log, however well it packs.
	if p.depth > 0 || tarred || zipped || len(removed) > 1 || slices.Contains(removed, "xz") {
		text = limited{text, own, &r.total}
	}
	if p.depth == 0 && !zipped {
		ahead := readAhead(text)
		defer ahead.stop()
		text = ahead
	}
	switch {
	case (tarred || zipped) && p.depth == maxDepth:
		return fmt.Errorf("it is an archive inside %d others; unpack it and search that", maxDepth)
	case tarred:
		return r.untar(p, bufio.NewReaderSize(&sticky{Reader: text}, readSize))
	case zipped && p.File != nil && len(removed) == 0:
		r.total.in.Store(p.File.Size())
		return r.unzip(p, p.File)
	case zipped:
		return r.unzipHeld(p, text)
	}
	window := source.NewWindow(text)
	defer window.Release(source.Unknown)
	err := r.use(&source.Stream{
		Name: p.Name, Label: source.LabelOf(p.Name), Written: p.Written, Text: window, Window: window, Size: source.Unknown,
		Reread: r.reread, UTF16: slices.Contains(removed, utf16Layer),
	})
	return cmp.Or(cannot, err, window.Err())
}

// member reads one member of archive. It returns an error if no more should be read.
func (r *reading) member(archive, m Packed) error {
	m.Name = archive.Name + "/" + strings.TrimLeft(strings.TrimPrefix(m.Name, "./"), "/")
	m.depth = archive.depth + 1
	if m.Written.Year() <= 1980 { // an archive that was made to be reproducible
		m.Written = archive.Written
	}
	err := r.unpack(m)
	if r.total.exceeds(archiveAllowance) {
		return errExpansion
	}
	if err != nil {
		r.fail(source.Problem{Path: m.Name, Err: err})
	}
	if r.ctx.Err() != nil {
		return source.ErrInterrupted
	}
	return nil
}

// untar reads members to the end of data, past a damaged header and past the end
// of an archive that another was appended to.
func (r *reading) untar(p Packed, data *bufio.Reader) error {
	var damage error
	for {
		members := tar.NewReader(data)
		header, err := members.Next()
		for ; err == nil; header, err = members.Next() {
			if header.FileInfo().Mode().IsRegular() && header.Size > 0 && header.Typeflag != tar.TypeXGlobalHeader {
				if err := r.member(p, Packed{Name: header.Name, Written: header.ModTime, Data: layerReader{members, "tar"}}); err != nil {
					return err
				}
			}
		}
		if !errors.Is(err, io.EOF) {
			damage = cmp.Or(damage, damaged("tar", err))
		}
		for {
			block, err := data.Peek(tarBlock)
			if isTar(block) {
				break
			}
			if len(bytes.Trim(block, "\x00")) > 0 {
				damage = cmp.Or(damage, damaged("tar", tar.ErrHeader))
			}
			if errors.Is(err, io.EOF) {
				return damage
			}
			if err != nil {
				return err
			}
			_, _ = data.Discard(tarBlock) // which Peek has read
		}
	}
}

func (r *reading) unzipHeld(p Packed, data io.Reader) error {
	var held bytes.Buffer
	if n, err := held.ReadFrom(io.LimitReader(data, maxHeldZip+1)); err != nil {
		return err
	} else if n > maxHeldZip {
		return fmt.Errorf("a zip in a pipe or an archive may have at most %d MiB; save it as a file and search that", maxHeldZip>>20)
	}
	return r.unzip(p, io.NewSectionReader(bytes.NewReader(held.Bytes()), 0, int64(held.Len())))
}

// zipMethods are those that package zip lacks, by their numbers in the format.
var zipMethods = map[uint16]func(*bufio.Reader) (io.Reader, error){12: readBzip2, 93: readZstd, 95: readXZ}

func (r *reading) unzip(p Packed, file *io.SectionReader) error {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return damaged("zip", err)
	}
	for method, read := range zipMethods {
		archive.RegisterDecompressor(method, func(stored io.Reader) io.ReadCloser {
			text, err := read(bufio.NewReader(stored))
			if err != nil {
				text = failing{err}
			}
			return io.NopCloser(text)
		})
	}
	for _, f := range archive.File {
		if f.FileInfo().IsDir() {
			continue
		}
		data := openZipped(f)
		size := max(1, int64(min(f.CompressedSize64, uint64(file.Size()))))
		written := f.Modified
		if written.Location() == time.UTC { // it is a local time with no zone, so a day is allowed for
			written = written.Add(24 * time.Hour)
		}
		err := r.member(p, Packed{Name: f.Name, Written: written, Data: layerReader{data, "zip"}, size: size})
		if _ = data.Close(); err != nil {
			return err
		}
	}
	return nil
}

func openZipped(f *zip.File) io.ReadCloser {
	const encrypted = 1
	data, err := f.Open()
	switch {
	case f.Flags&encrypted != 0:
		err = refusal("it is encrypted; unpack it and search that")
	case errors.Is(err, zip.ErrAlgorithm):
		err = refusal(fmt.Sprintf("cannot read zip's compression method %d; unpack it and search that", f.Method))
	}
	if err != nil {
		return io.NopCloser(failing{err})
	}
	return data
}
