package sandbox

import (
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
)

const (
	maxReportBytes = 64 << 20
	// reportOverhead is counted for each file, so that their number is bounded too.
	reportOverhead = 256
)

func isBadReportName(pattern string) bool {
	return !fs.ValidPath(pattern) || strings.ContainsAny(pattern, "[]{}\\\n\x00")
}

// reports gathers the files that one step wrote, from the host's disk or from a container.
type reports struct {
	patterns []string
	files    map[string]*reportFile
	spent    int64
	leftOut  bool
}

// reportFile takes no more than the size that was announced for it.
type reportFile struct {
	content []byte
	size    int
}

func (f *reportFile) Write(p []byte) (int, error) {
	f.content = append(f.content, p[:min(len(p), f.size-len(f.content))]...)
	return len(p), nil
}

// add returns where a file's content goes, or nil if the file is not wanted.
func (r *reports) add(name string, size int64) io.Writer {
	if !slices.ContainsFunc(r.patterns, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) }) {
		return nil
	}
	room := maxReportBytes - r.spent - reportOverhead - int64(len(name))
	if size < 0 || size > room {
		r.leftOut = true
		return nil
	}
	if r.files == nil {
		r.files = map[string]*reportFile{}
	}
	r.files[name], r.spent = &reportFile{make([]byte, 0, size), int(size)}, maxReportBytes-room+size
	return r.files[name]
}

// whole returns the files that arrived whole, and whether any did not.
func (r *reports) whole() (contents map[string][]byte, incomplete bool) {
	if len(r.files) > 0 {
		contents = map[string][]byte{}
	}
	for name, file := range r.files {
		if len(file.content) == file.size {
			contents[name] = file.content
		}
	}
	return contents, r.leftOut || len(contents) < len(r.files)
}

// watch notes the reports that are on the host's disk now. Its result adds those that have changed since.
func (r *reports) watch(dir string) (collect func()) {
	if len(r.patterns) == 0 {
		return func() {}
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return func() { r.leftOut = true }
	}
	before := r.list(root)
	if len(before) > 0 {
		time.Sleep(20 * time.Millisecond) // a tick of the files' clock, so that a rewrite gets another date
	}
	return func() {
		defer root.Close()
		for name, now := range r.list(root) {
			if old := before[name]; old != nil && old.Size() == now.Size() && old.ModTime().Equal(now.ModTime()) {
				continue
			}
			if content := r.add(name, now.Size()); content != nil {
				if file, err := root.Open(name); err == nil {
					_, _ = io.CopyN(content, file, now.Size()) // whole notices a short one
					file.Close()
				}
			}
		}
	}
}

func (r *reports) list(root *os.Root) map[string]fs.FileInfo {
	found := map[string]fs.FileInfo{}
	for _, pattern := range r.patterns {
		names, _ := doublestar.Glob(root.FS(), pattern, doublestar.WithNoFollow()) // only a bad pattern is an error
		for _, name := range names {
			if info, err := root.Lstat(name); err == nil && info.Mode().IsRegular() && !behindLink(root, name) {
				found[name] = info
			}
		}
	}
	return found
}

// behindLink reports whether one of a file's folders is a link. Glob follows those that a pattern spells out.
func behindLink(root *os.Root, name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if info, err := root.Lstat(dir); err != nil || !info.IsDir() {
			return true
		}
	}
	return false
}
