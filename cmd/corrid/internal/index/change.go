package index

import (
	"hash/crc32"
	"io"
	"os"
	"slices"
	"time"
)

// A stamp is what the file system says of a file. Its times are in Unix nanoseconds.
type stamp struct {
	Device, Inode uint64
	Size          int64
	// A program can set Modified, but not Changed, which renaming moves too.
	Modified, Changed int64
}

func (s stamp) sameFile(other stamp) bool { return s.Device == other.Device && s.Inode == other.Inode }

func stampAt(path string) (stamp, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() { // opening a pipe would wait
		return stamp{}, err
	}
	file, err := os.Open(path)
	if err != nil {
		return stamp{}, err
	}
	defer file.Close()
	return stampOf(file)
}

// settle waits until any write to the file would give it another stamp.
func (s stamp) settle() {
	tick := 20 * time.Millisecond
	if s.Changed%int64(tick/2) == 0 { // a file system with a coarse clock
		tick = 2 * time.Second
	}
	time.Sleep(min(tick, time.Until(time.Unix(0, s.Changed).Add(tick))))
}

// A State says how a file compares with its entry.
type State string

// The states. A search uses an entry only in the first. In the next two, an update
// keeps the entry if the file still has all its old text.
const (
	Current  State = "current"
	Renamed  State = "renamed"
	Grown    State = "grown"
	Changed  State = "changed"
	Gone     State = "gone"
	Unusable State = "unusable"
)

// stateOf says what seems to have become of the file, whose stamp is now.
func (m *manifest) stateOf(now stamp) State {
	switch was := m.Stamp; {
	case now == was:
		return Current
	case now.Size > was.Size && m.Plain:
		return Grown
	case now.Size == was.Size && now.Modified == was.Modified:
		if there, _ := stampAt(m.Path); !there.sameFile(was) {
			return Renamed
		}
	}
	return Changed
}

// isStartOf reports whether a file has all the bytes that m was made from, and
// has no more unless it is plain.
func (m *manifest) isStartOf(file io.ReaderAt, now stamp) bool {
	if now.Size < m.Stamp.Size || now.Size > m.Stamp.Size && !m.Plain {
		return false
	}
	sum, err := checksum(file, m.Stamp.Size)
	return err == nil && sum == m.Sum
}

func checksum(file io.ReaderAt, size int64) (uint32, error) {
	sum := crc32.New(castagnoli)
	_, err := io.Copy(sum, io.NewSectionReader(file, 0, size))
	return sum.Sum32(), err
}

// dropOpenEnd leaves out the blocks whose last word may have grown with the text.
func (t *text) dropOpenEnd() {
	size := t.end().End
	keep := max(0, slices.IndexFunc(t.Blocks, func(b block) bool { return b.End+margin >= size }))
	t.Blocks = t.Blocks[:keep]
	for i := range t.Tables {
		t.Tables[i].Blocks = min(t.Tables[i].Blocks, keep)
		keep -= t.Tables[i].Blocks
	}
	t.Tables = slices.DeleteFunc(t.Tables, func(t table) bool { return t.Blocks == 0 })
}
