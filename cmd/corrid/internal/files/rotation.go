package files

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/corrid/corrid/cmd/corrid/internal/disk"
	"github.com/corrid/corrid/cmd/corrid/internal/source"
	"github.com/corrid/corrid/cmd/corrid/internal/unpack"
)

// This file keeps a search whole while logrotate, or the like, is at work.

// maxRounds is how often directories that keep changing are listed again.
const maxRounds = 8

var (
	errReplaced = errors.New("it was removed or replaced during the search; search again")
	errRestless = errors.New("its files were rotated faster than they could be searched; search again")
)

// A ledger says what a reading has read. The reading's mutex guards it.
type ledger struct {
	claimed   disk.Set[struct{}]
	hardLinks []disk.File
	read      []readFile
}

// A readFile is a file as it was when it was opened.
type readFile struct {
	path    string
	info    fs.FileInfo
	content disk.Content
	// busy means that it had just been written to.
	busy bool
}

// claim reports whether a file is yet to be read, and from then on, that it is not.
func (r *reading) claim(info fs.FileInfo) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	_, claimed := r.claimed.Get(info)
	if !claimed {
		r.claimed.Put(info, struct{}{})
	}
	return !claimed
}

// claimOrDefer is claim, but leaves for later a file that has other names.
func (r *reading) claimOrDefer(f disk.File, info fs.FileInfo) bool {
	if !disk.HasOtherNames(info) {
		return r.claim(info)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	f.Info = info
	r.hardLinks = append(r.hardLinks, f)
	return false
}

func (r *reading) sortedHardLinks() []disk.File {
	slices.SortFunc(r.hardLinks, func(a, b disk.File) int { return strings.Compare(a.Path, b.Path) })
	return r.hardLinks
}

func (r *reading) unclaimed(files []disk.File) []disk.File {
	return slices.DeleteFunc(files, func(f disk.File) bool { return !r.claim(f.Info) })
}

func (r *reading) note(path string, info fs.FileInfo, c disk.Content) {
	busy := disk.IsRecent(info.ModTime())
	r.mu.Lock()
	defer r.mu.Unlock()
	r.read = append(r.read, readFile{path, info, c, busy})
}

// openRenamed opens a listed file that has since got another name in its
// directory, and returns that name too.
func openRenamed(f disk.File) (*os.File, fs.FileInfo, string, error) {
	for range maxRounds { // as it may be renamed again meanwhile
		siblings := disk.List(disk.Dir{Path: filepath.Dir(disk.RealPath(f.Path))})
		i := slices.IndexFunc(siblings, func(sibling disk.File) bool {
			info, err := os.Stat(sibling.Path)
			return err == nil && os.SameFile(info, f.Info)
		})
		if i < 0 {
			continue
		}
		handle, info, err := disk.Open(siblings[i].Path)
		if err != nil {
			continue
		}
		// A new file may have been given the number of one that was removed.
		if os.SameFile(info, f.Info) && info.Size() >= f.Info.Size() && source.Stem(siblings[i].Path) == source.Stem(disk.RealPath(f.Path)) {
			return handle, info, siblings[i].Path, nil
		}
		disk.Close(handle)
	}
	return nil, nil, "", errReplaced
}

// catchUp reads what rotation has moved, copied or compressed since dirs were
// listed, and reports whether it came to the end.
func (r *reading) catchUp(dirs []disk.Dir) bool {
	copies := r.possibleCopies()
	r.late = true
	for round := 0; ; round++ {
		var changed []string
		var same []disk.Dir
		for _, d := range dirs {
			if d.Recent || d.Differs() {
				changed = append(changed, d.Path)
			} else {
				same = append(same, d)
			}
		}
		if len(changed)+len(copies) == 0 {
			return true
		}
		if round == maxRounds {
			r.fail(changed[0], errRestless)
			return true
		}
		again := disk.Walk(append(changed, copies...), same...)
		var disturbed atomic.Bool
		disturbed.Store(slices.ContainsFunc(again.Dirs, disk.Dir.Differs))
		for _, problem := range again.Problems {
			if !errors.Is(problem, fs.ErrNotExist) {
				r.fail(problem.Path, problem.Err)
			}
		}
		known := r.snapshot()
		if !r.inParallel(again.Files, func(f disk.File) {
			if f.Regular && !r.readRest(f, known) {
				disturbed.Store(true)
			}
		}) {
			return false
		}
		if !disturbed.Load() {
			return true
		}
		dirs, copies = slices.Concat(same, again.Dirs), nil
	}
}

// possibleCopies returns the files that copytruncate may have been filling when
// they were read: busy ones, beside a busy file whose name theirs extends.
func (r *reading) possibleCopies() []string {
	busy, copies := make(map[string]bool), make(map[string]bool)
	for _, old := range r.read {
		if old.busy {
			busy[old.path] = true
		}
	}
	for path := range busy {
		for i := len(path) - 1; i > 0 && !os.IsPathSeparator(path[i]); i-- {
			if strings.IndexByte(".-_", path[i]) >= 0 && busy[path[:i]] {
				copies[path] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(copies))
}

// A snapshot is the files that were read before a round.
type snapshot struct {
	all    []readFile
	latest disk.Set[*readFile]
}

func (r *reading) snapshot() *snapshot {
	s := &snapshot{all: slices.Clone(r.read)}
	for i := range slices.Backward(s.all) {
		if _, ok := s.latest.Get(s.all[i].info); !ok {
			s.latest.Put(s.all[i].info, &s.all[i])
		}
	}
	return s
}

// readRest reads f, unless it was read and has at most been logged to since. It
// reports whether f is as it was listed.
func (r *reading) readRest(f disk.File, known *snapshot) (undisturbed bool) {
	old, wasRead := known.latest.Get(f.Info)
	if wasRead && old.info.Size() == f.Info.Size() && old.info.ModTime().Equal(f.Info.ModTime()) {
		return true
	}
	handle, info, err := disk.Open(f.Path)
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			r.fail(f.Path, err)
		}
		return !errors.Is(err, fs.ErrNotExist)
	}
	defer disk.Close(handle)
	if !os.SameFile(info, f.Info) || info.Size() < f.Info.Size() {
		return false
	}
	rotated := source.IsRotated(f.Path)
	if wasRead && old.path == f.Path && !rotated && old.content.Size > 0 && old.content.IsStartOf(handle) {
		return true
	}
	from := known.prefixOf(handle, info.Size())
	// An archive that is still being written has its text in a file that is listed too.
	if err := r.readFile(f.Path, handle, info, from); !unpack.IsDamage(err) || !disk.IsRecent(info.ModTime()) {
		r.fail(f.Path, err)
	}
	return true
}

// prefixOf returns how much of the text in a file seems to have been read before.
func (s *snapshot) prefixOf(handle *os.File, size int64) (length int64) {
	text, _ := unpack.Decode(io.NewSectionReader(handle, 0, size))
	head, _ := text.Peek(disk.HeadLen) // what is wrong with it shows when it is read
	hashes := make(map[int64]uint64)
	tries := 0 // each may unpack the file
	for _, old := range s.all {
		n := min(old.content.Size, disk.HeadLen)
		if old.content.Size <= length || n > int64(len(head)) {
			continue
		}
		if _, ok := hashes[n]; !ok {
			hashes[n] = disk.Hash(head[:n])
		}
		if hashes[n] == old.content.Head && tries < maxRounds {
			if tries++; disk.Hash(textBefore(handle, size, old.content.Size)) == old.content.End {
				length = old.content.Size
			}
		}
	}
	return length
}

// textBefore returns the [disk.EndLen] bytes that end at offset, under any compression.
func textBefore(handle *os.File, size, offset int64) []byte {
	from := max(0, offset-disk.EndLen)
	text, compressed := unpack.Decode(io.NewSectionReader(handle, 0, size))
	if !compressed {
		return disk.ReadRange(handle, from, offset)
	}
	_, _ = io.CopyN(io.Discard, text, from) // the next read meets the same error
	end, _ := text.Peek(int(offset - from)) // a short read is a difference
	return end
}
