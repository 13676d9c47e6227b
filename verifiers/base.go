package verifiers

import (
	"context"
	"crypto/rand"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
)

// baseCheckout is a temporary copy of the base, made when the first control run needs it.
type baseCheckout struct {
	// lock is held while the copy is in use; the system frees it when the process dies.
	lock   *flock.Flock
	disk   *os.Root
	source toolchain.Source
	err    error
}

func (b *baseCheckout) remove() {
	if b.disk != nil {
		_ = b.disk.Close()
	}
	if b.lock != nil {
		removeBaseCopy(b.lock)
	}
}

const baseFolder, lockEnding = "base", ".lock"

// removeBaseCopy takes the held lock of a copy, and removes both.
func removeBaseCopy(lock *flock.Flock) {
	err := os.RemoveAll(strings.TrimSuffix(lock.Path(), lockEnding))
	_ = lock.Unlock()
	if err == nil {
		_ = os.Remove(lock.Path())
	}
}

// sweepBaseCopies removes the copies that killed runs left.
func sweepBaseCopies() {
	root, err := sandbox.CacheRoot()
	if err != nil {
		return
	}
	entries, _ := os.ReadDir(filepath.Join(root, baseFolder))
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), lockEnding) {
			continue
		}
		lock := flock.New(filepath.Join(root, baseFolder, entry.Name()))
		if free, _ := lock.TryLock(); free {
			removeBaseCopy(lock)
		}
	}
}

// create makes the copy's empty folder, in the cache or, if that cannot be written, the temporary folder.
func (b *baseCheckout) create() error {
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

func (v *verifier) checkOutBase(ctx context.Context) (toolchain.Source, error) {
	if b := &v.base; b.disk == nil && b.err == nil {
		b.err = v.exportBase(ctx)
	}
	return v.base.source, v.base.err
}

func (v *verifier) exportBase(ctx context.Context) error {
	w, b := v.work, &v.base
	if err := b.create(); err != nil {
		return err
	}
	files, err := w.repo.Export(ctx, w.base, b.disk, ".")
	if err != nil {
		return err
	}
	b.source = toolchain.Source{Root: b.disk.Name(), FS: b.disk.FS(), Installed: w.disk.FS(), Files: w.levelWithCheckout(b.disk, files), Revision: w.base}
	if v.options.Sandbox == nil {
		v.lendInstalled()
		return nil
	}
	for _, name := range w.included(v.options.Sandbox.Include) {
		if b.disk.MkdirAll(path.Dir(name), 0o755) == nil && copyBetween(b.disk, w.disk, name) == nil {
			b.source.Files = append(b.source.Files, name)
		}
	}
	slices.Sort(b.source.Files)
	b.source.Files = slices.Compact(b.source.Files)
	return nil
}

// lendInstalled links the working tree's dependencies into the copy, since nuhuh installs
// nothing on the host. Where that fails, the base is red and nothing is blamed on the work.
func (v *verifier) lendInstalled() {
	for _, ignored := range v.work.listing.Ignored {
		name := strings.TrimSuffix(ignored, "/")
		if base := path.Base(name); base == "node_modules" || base == ".venv" || base == "venv" {
			_ = v.base.disk.Symlink(v.work.absolute(name), name)
		}
	}
}
