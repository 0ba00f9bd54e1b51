package follow

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/corrid/corrid/cmd/corrid/internal/disk"
	"github.com/corrid/corrid/cmd/corrid/internal/source"
	"github.com/corrid/corrid/cmd/corrid/internal/unpack"
)

// rotations finds the files that rotation makes of those followed by name. What
// was written just before a rotation may be only in one of them.
type rotations struct {
	// byPath holds the files that are followed by name, and byDir the same by
	// their real directory and the stem of their name.
	byPath map[string]*named
	byDir  map[string]*namedDir
}

type named struct {
	name string
	// rotated means that the file has been seen to be replaced or truncated.
	rotated bool
}

type namedDir struct {
	byStem map[string][]*named
	listed bool
	// old holds the rotations that were there from the start, and oldHeads how
	// their texts start, which compressing them does not change.
	old      disk.Set[oldFile]
	oldHeads map[string]bool
}

type oldFile struct {
	info fs.FileInfo
	head string
}

func (r *rotations) watch(path string) {
	if r.byPath == nil {
		r.byPath, r.byDir = make(map[string]*named), make(map[string]*namedDir)
	}
	if r.byPath[path] != nil {
		return
	}
	real := disk.RealPath(path)
	n, stem := &named{name: filepath.Base(real)}, source.Stem(real)
	d := r.byDir[filepath.Dir(real)]
	if d == nil {
		d = &namedDir{byStem: make(map[string][]*named), oldHeads: make(map[string]bool)}
		r.byDir[filepath.Dir(real)] = d
	}
	r.byPath[path], d.byStem[stem] = n, append(d.byStem[stem], n)
}

func (r *rotations) rotated(path string) {
	if n := r.byPath[path]; n != nil {
		n.rotated = true
	}
}

// list returns the rotations to follow and the directories that they are in, and
// reports whether there is one that cannot be judged yet.
func (r *rotations) list(open *disk.Set[*followed]) (files []disk.File, dirs []disk.Dir, pending bool) {
	for path, d := range r.byDir {
		dirs = append(dirs, disk.DirAt(path))
		for _, f := range disk.List(dirs[len(dirs)-1]) {
			related := d.byStem[source.Stem(f.Path)]
			if len(related) == 0 {
				continue
			}
			if f.Info, _ = os.Stat(f.Path); f.Info == nil {
				continue
			}
			if followed, isOpen := open.Get(f.Info); isOpen {
				if r.byPath[followed.file.Path] == nil || !isNamed(f.Path, related) {
					files = append(files, f)
				}
				continue
			}
			isNew, unsure := d.judge(f)
			if pending = pending || unsure; isNew && mayBeRotation(f.Path, related) {
				files = append(files, f)
			}
		}
		d.listed = true
	}
	return files, dirs, pending
}

func isNamed(path string, related []*named) bool {
	return slices.ContainsFunc(related, func(n *named) bool { return filepath.Base(path) == n.name })
}

// mayBeRotation takes app.log.1 for a rotation of app.log at once. But app-2.log
// may be another program's, so it counts only once app.log has been rotated.
func mayBeRotation(path string, related []*named) bool {
	return slices.ContainsFunc(related, func(n *named) bool { return n.rotated || strings.HasPrefix(filepath.Base(path), n.name) })
}

// judge reports whether f holds text that was not in a rotation at the start.
func (d *namedDir) judge(f disk.File) (isNew, unsure bool) {
	old, wasOld := d.old.Get(f.Info)
	if wasOld && old.info.Size() == f.Info.Size() && old.info.ModTime().Equal(f.Info.ModTime()) {
		return false, false
	}
	handle, info, err := disk.Open(f.Path)
	if err != nil {
		return false, false
	}
	defer disk.Close(handle)
	text, _ := unpack.Decode(io.NewSectionReader(handle, 0, info.Size()))
	start, err := text.Peek(disk.HeadLen)
	head := string(start)
	grew := wasOld && old.head != "" && strings.HasPrefix(head, old.head)
	if d.listed && !d.oldHeads[head] && !grew {
		// An archive that is being written may not show all its head yet.
		unsure = len(head) < disk.HeadLen && int64(len(head)) != info.Size() && disk.IsRecent(info.ModTime()) && !errors.Is(err, io.EOF)
		return head != "" && !unsure, unsure || head == "" && disk.IsRecent(info.ModTime())
	}
	d.old.Remove(info)
	d.old.Put(info, oldFile{info, head})
	if head != "" {
		d.oldHeads[head] = true
	}
	return false, false
}
