// Package treetar streams a project's files as a tar archive.
package treetar

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
)

// Tree is a set of files. All paths but Root are relative and slash-separated.
type Tree struct {
	Root  string
	Files []string
	// Optional is sorted. Such a file is left out if it cannot be opened, and padded if it shrinks.
	Optional []string
	// Added wins over Files.
	Added map[string][]byte
	// Reserved paths are already taken where the archive is unpacked. A symlink
	// there, such as a worktree's node_modules, is left out.
	Reserved []string
}

// Write adds the tree to archive under prefix. It reads nothing outside Root, and nothing through a symlink.
func Write(archive *tar.Writer, prefix string, tree Tree) error {
	w := &writer{archive: archive, prefix: prefix, tree: tree, made: map[string]bool{".": true}, buffer: make([]byte, 64<<10)}
	defer w.closeFrom(0)
	if len(tree.Files) > 0 {
		root, err := os.OpenRoot(tree.Root)
		if err != nil {
			return err
		}
		w.open = []folder{{".", root}}
	}
	for _, name := range slices.Sorted(maps.Keys(tree.Added)) {
		if err := w.add(name, tree.Added[name]); err != nil {
			return err
		}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(tree.Files))) {
		if err := w.copy(strings.TrimSuffix(name, "/")); err != nil && !vanished(err) && (!errors.Is(err, fs.ErrPermission) || !w.isOptional(name)) {
			return fmt.Errorf("reading %s: %w", name, err)
		}
	}
	return nil
}

type writer struct {
	archive *tar.Writer
	prefix  string
	tree    Tree
	// made holds the folders that the archive has so far.
	made map[string]bool
	// open runs from the root down to the last folder read. Names come sorted, so each is opened once.
	open   []folder
	buffer []byte
}

type folder struct {
	name string
	root *os.Root
}

var errOutside = errors.New("the path leaves the tree")

func local(name string) bool {
	return name != "." && name == path.Clean(name) && filepath.IsLocal(name)
}

func vanished(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func (w *writer) add(name string, content []byte) error {
	if !local(name) {
		return fmt.Errorf("adding %s: %w", name, errOutside)
	}
	mode := int64(0o644)
	if bytes.HasPrefix(content, []byte("#!")) {
		mode = 0o755
	}
	if len(w.open) > 0 {
		if info, err := w.open[0].root.Lstat(name); err == nil && info.Mode().IsRegular() {
			mode = permissions(info)
		}
	}
	if err := w.header(name, tar.Header{Typeflag: tar.TypeReg, Mode: mode, Size: int64(len(content))}); err != nil {
		return err
	}
	_, err := w.archive.Write(content)
	return err
}

func (w *writer) copy(name string) error {
	if !local(name) {
		return errOutside
	}
	if w.made[name] || w.replaced(name) {
		return nil
	}
	parent, err := w.folder(path.Dir(name))
	if err != nil {
		return err
	}
	info, err := parent.Lstat(path.Base(name))
	switch {
	case err != nil:
		return err
	case info.Mode().IsRegular():
		return w.copyFile(parent, name)
	case info.IsDir():
		return w.makeFolder(name)
	case info.Mode()&fs.ModeSymlink != 0 && !slices.Contains(w.tree.Reserved, name):
		target, err := parent.Readlink(path.Base(name))
		if err != nil {
			return err
		}
		return w.header(name, tar.Header{Typeflag: tar.TypeSymlink, Mode: 0o777, Linkname: filepath.ToSlash(target)})
	}
	return nil
}

// replaced reports whether an added file stands at name or in place of one of its folders.
func (w *writer) replaced(name string) bool {
	for ; name != "." && len(w.tree.Added) > 0; name = path.Dir(name) {
		if _, ok := w.tree.Added[name]; ok {
			return true
		}
	}
	return false
}

func (w *writer) copyFile(parent *os.Root, name string) error {
	// Without O_NONBLOCK, a file swapped for a named pipe just now would hang the open.
	file, err := parent.OpenFile(path.Base(name), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return err
	}
	if err := w.header(name, tar.Header{Typeflag: tar.TypeReg, Mode: permissions(info), Size: info.Size()}); err != nil {
		return err
	}
	copied, err := io.CopyBuffer(w.archive, io.LimitReader(file, info.Size()), w.buffer)
	if err == nil && copied < info.Size() && !w.isOptional(name) {
		return errors.New("it shrank while it was being copied; run again")
	}
	for ; err == nil && copied < info.Size(); copied += int64(len(w.buffer)) {
		_, err = w.archive.Write(bytes.Repeat([]byte("\n"), int(min(info.Size()-copied, int64(len(w.buffer))))))
	}
	return err
}

func (w *writer) isOptional(name string) bool {
	_, found := slices.BinarySearch(w.tree.Optional, name)
	return found
}

// folder opens a folder of the tree. One that has become a symlink counts as gone, as it does for git.
func (w *writer) folder(name string) (*os.Root, error) {
	for i, open := range slices.Backward(w.open) {
		if open.name == name {
			w.closeFrom(i + 1)
			return open.root, nil
		}
	}
	parent, err := w.folder(path.Dir(name))
	if err != nil {
		return nil, err
	}
	info, err := parent.Lstat(path.Base(name))
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return nil, fs.ErrNotExist
	}
	root, err := parent.OpenRoot(path.Base(name))
	if err != nil {
		return nil, err
	}
	w.open = append(w.open, folder{name, root})
	return root, nil
}

func (w *writer) closeFrom(depth int) {
	for _, open := range w.open[depth:] {
		open.root.Close()
	}
	w.open = w.open[:depth]
}

func (w *writer) makeFolder(name string) error {
	if w.made[name] {
		return nil
	}
	w.made[name] = true
	return w.header(name, tar.Header{Typeflag: tar.TypeDir, Mode: 0o755})
}

func (w *writer) header(name string, header tar.Header) error {
	if err := w.makeFolder(path.Dir(name)); err != nil {
		return err
	}
	header.Name = w.prefix + "/" + name
	// The GNU format takes names as bytes; the others have tar convert them by locale.
	header.Format = tar.FormatGNU
	return w.archive.WriteHeader(&header)
}

func permissions(info fs.FileInfo) int64 {
	if runtime.GOOS == "windows" {
		// Windows has no execute bit, and scripts such as gradlew need one.
		return 0o755
	}
	// The copy belongs to the container's user, who must be able to read it.
	return int64(info.Mode().Perm() | 0o400)
}
