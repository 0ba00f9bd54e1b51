// Package index lets a search skip the parts of files that cannot hold a hit.
//
// An index is a directory with an entry for each log file, named for the file's
// device and inode. An entry cuts each text in the file into blocks, and has
// hashes of their words. Whatever is in doubt is scanned.
package index

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
)

// An entry's file has its tables, its manifest as a gob, and a trailer.
const (
	magic = "corrid index"
	// version must rise with any change to the format, to keys, to record.Markers or
	// record.MayHide, or to the texts that package unpack finds in a file.
	version = 2
)

type trailer struct {
	ManifestLen, ManifestSum uint32
	Magic                    [len(magic)]byte
	Version                  uint32
}

var (
	errDamaged = errors.New("damaged")
	errVersion = errors.New("made by another version of corrid")
)

// A manifest describes a log file as it was when it was indexed.
type manifest struct {
	Path  string
	Stamp stamp
	// Sum is the checksum of all the file's bytes.
	Sum uint32
	// Plain means that the file's bytes are its one text.
	Plain bool
	// Texts are in the order in which package files yields them.
	Texts []text
}

type text struct {
	Blocks []block
	Tables []table
}

func (t *text) end() block {
	if len(t.Blocks) == 0 {
		return block{}
	}
	return t.Blocks[len(t.Blocks)-1]
}

// A block is a range of a text, cut without regard to lines.
type block struct {
	// End is where it ends. Before that are Lines line ends, the last just before LineStart.
	End, LineStart int64
	Lines          int
	// Opaque means that it may hold an ID that its bytes do not show, as a fragment may.
	Opaque bool
	// Sum is the checksum of the text as far as End.
	Sum uint32
}

// DefaultDir returns where the user's index is, whether or not there is one.
func DefaultDir() (string, error) {
	if dir := os.Getenv("CORRID_INDEX_DIR"); dir != "" {
		return dir, nil
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("no place for the index, so set CORRID_INDEX_DIR: %w", err)
	}
	return filepath.Join(cache, "corrid", "index"), nil
}

const entrySuffix = ".corrid-index"

func entryPath(dir string, s stamp) string {
	return filepath.Join(dir, fmt.Sprintf("%x-%x%s", s.Device, s.Inode, entrySuffix))
}

// An entry is an open file of the index. It is replaced whole, and never changed.
type entry struct {
	manifest
	file *os.File
}

func openEntry(path string) (*entry, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	e := &entry{file: file}
	if err := e.readManifest(); err != nil {
		e.close()
		return nil, err
	}
	return e, nil
}

func (e *entry) close() { _ = e.file.Close() } // it was only read

func (e *entry) readManifest() error {
	var end trailer
	at, err := e.file.Seek(-int64(binary.Size(end)), io.SeekEnd)
	switch {
	case err != nil, binary.Read(e.file, binary.LittleEndian, &end) != nil, string(end.Magic[:]) != magic:
		return errDamaged
	case end.Version != version:
		return errVersion
	case int64(end.ManifestLen) > at:
		return errDamaged
	}
	data := make([]byte, end.ManifestLen)
	if _, err := e.file.ReadAt(data, at-int64(len(data))); err != nil {
		return err
	}
	if crc32.Checksum(data, castagnoli) != end.ManifestSum || gob.NewDecoder(bytes.NewReader(data)).Decode(&e.manifest) != nil {
		return errDamaged
	}
	return nil
}

// verify reads all the pages.
func (e *entry) verify() error {
	for _, text := range e.Texts {
		for _, t := range text.Tables {
			for page := range len(t.Pages) - 1 {
				if _, err := t.readPage(e.file, page); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// writeTo ends an entry's file.
func (m *manifest) writeTo(w io.Writer) error {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(m); err != nil {
		return err
	}
	end := trailer{uint32(data.Len()), crc32.Checksum(data.Bytes(), castagnoli), [len(magic)]byte([]byte(magic)), version}
	if _, err := data.WriteTo(w); err != nil {
		return err
	}
	return binary.Write(w, binary.LittleEndian, end)
}
