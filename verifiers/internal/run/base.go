package run

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/nuhuh-dev/nuhuh/internal/filetree"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

const baseFolder, lockEnding = "base", ".lock"

// BaseCopy is the base in a temporary folder, for control runs. The zero BaseCopy is ready to Fill.
type BaseCopy struct {
	// lock is held while the copy is in use; the system frees it when the process dies.
	lock *flock.Flock
	disk *os.Root
}

// Fill copies the base, and gives it what the checkout has and lacks, so that only the work sets the two apart.
func (b *BaseCopy) Fill(ctx context.Context, tree *work.Snapshot, settings Settings) (*toolchain.Source, error) {
	if tree.Repo == nil {
		return nil, errors.New("there is no git history")
	}
	if err := b.create(); err != nil {
		return nil, err
	}
	files, err := tree.Repo.Export(ctx, tree.Base.Commit, b.disk, ".")
	if err != nil {
		return nil, err
	}
	usesLFS := tree.UsesLFS()
	for _, name := range files {
		if tree.IsOutsideSparse(name) {
			_ = b.disk.Remove(name)
		} else if usesLFS && hasContent(tree.Disk, name, work.LFSObject(b.disk, name)) {
			_ = b.take(tree.Disk, name) // a test that reads a torn file is red at the base, as with the pointer
		}
	}
	files = slices.DeleteFunc(files, tree.IsOutsideSparse)

	if settings.Sandboxed {
		files = append(files, slices.DeleteFunc(tree.Included(settings.Include), func(name string) bool { return b.take(tree.Disk, name) != nil })...)
		slices.Sort(files)
	} else {
		b.lend(ctx, treesAround(tree, b.disk.Name(), slices.Sorted(slices.Values(files))))
	}
	return &toolchain.Source{Root: b.disk.Name(), FS: b.disk.FS(), Installed: tree.Installed(), Files: slices.Compact(files), Revision: tree.Base.Commit}, nil
}

// create makes the copy's empty folder, in the cache or, if that cannot be written, the temporary folder.
func (b *BaseCopy) create() error {
	parent, err := sandbox.CacheRoot()
	if parent = filepath.Join(parent, baseFolder); err != nil || os.MkdirAll(parent, 0o700) != nil {
		parent = os.TempDir()
	}
	if parent, err = filepath.EvalSymlinks(parent); err != nil {
		return err
	}
	folder := filepath.Join(parent, "nuhuh-"+rand.Text())
	lock := flock.New(folder + lockEnding)
	if err := lock.Lock(); err != nil {
		return err
	}
	b.lock = lock
	if err := os.Mkdir(folder, 0o700); err != nil {
		return err
	}
	b.disk, err = os.OpenRoot(folder)
	return err
}

// take copies a file of the working tree.
func (b *BaseCopy) take(from *os.Root, name string) error {
	source, err := from.Open(name)
	if err != nil {
		return err
	}
	defer source.Close()
	return filetree.Copy(b.disk, name, os.O_TRUNC, 0o755, source)
}

func hasContent(disk *os.Root, name, sha string) bool {
	if info, err := disk.Lstat(name); sha == "" || err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := disk.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return err == nil && fmt.Sprintf("%x", hash.Sum(nil)) == sha
}

// Remove deletes the copy, if one was made.
func (b *BaseCopy) Remove() {
	if b.disk != nil {
		_ = b.disk.Close()
	}
	if b.lock == nil {
		return
	}
	err := os.RemoveAll(strings.TrimSuffix(b.lock.Path(), lockEnding))
	if _ = b.lock.Unlock(); err == nil {
		_ = os.Remove(b.lock.Path())
	}
}

// SweepBaseCopies removes the copies that killed runs left.
func SweepBaseCopies() {
	root, err := sandbox.CacheRoot()
	if err != nil {
		return
	}
	entries, _ := os.ReadDir(filepath.Join(root, baseFolder))
	for _, entry := range entries {
		if left := (BaseCopy{lock: flock.New(filepath.Join(root, baseFolder, entry.Name()))}); strings.HasSuffix(entry.Name(), lockEnding) {
			if free, _ := left.lock.TryLock(); free {
				left.Remove()
			}
		}
	}
}
