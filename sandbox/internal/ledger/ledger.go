// Package ledger lets the processes that share a cache folder and an engine
// see each other: who is alive, who is building a layer, and who is using one.
//
// It is made of file locks, which the system releases however a process ends,
// and of empty files, which a full disk still has room for. The engine holds
// the truth about what exists. So where the folder cannot be written, runs go
// on without it, and at worst build a layer twice.
package ledger

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// Ledger is the folder for one engine.
type Ledger string

const (
	leaseFile  = ".lease"
	buildFile  = ".build"
	useFile    = ".use"
	failedFile = ".failed"
)

func (l Ledger) path(name string) string { return filepath.Join(string(l), name) }

// hold waits for a lock, or goes without one that cannot be made. The only error is ctx's.
func (l Ledger) hold(ctx context.Context, name string, try func(*flock.Flock) (bool, error), waiting func()) (release func(), err error) {
	_ = os.MkdirAll(string(l), 0o700)
	for {
		lock := flock.New(l.path(name))
		held, err := try(lock)
		if err != nil {
			return func() {}, nil
		}
		if held && current(lock) {
			return func() { _ = lock.Unlock() }, nil
		}
		_ = lock.Unlock()
		if !held && waiting != nil {
			waiting()
			waiting = nil
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(25 * time.Millisecond):
		}
	}
}

// current reports whether a locked file is still the one at its path. Its last holder may have deleted it.
func current(lock *flock.Flock) bool {
	locked, err := lock.Stat()
	if err != nil {
		return false
	}
	onDisk, err := os.Stat(lock.Path())
	return err == nil && os.SameFile(locked, onDisk)
}

// discard deletes a locked file. Windows allows that only once it is closed, and then only if nobody else has it open.
func (l Ledger) discard(name string, release func()) {
	err := os.Remove(l.path(name))
	release()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		_ = os.Remove(l.path(name))
	}
}

// Lease marks a session as alive until end is called or the process dies.
// With tidy false, the next sweep looks for what the session left.
func (l Ledger) Lease(ctx context.Context, session string) (end func(tidy bool), err error) {
	release, err := l.hold(ctx, session+leaseFile, (*flock.Flock).TryLock, nil)
	return func(tidy bool) {
		if tidy {
			l.discard(session+leaseFile, release)
		} else {
			release()
		}
	}, err
}

// Sessions maps the sessions that have a lease to whether they are alive.
func (l Ledger) Sessions() map[string]bool {
	sessions := map[string]bool{}
	entries, _ := os.ReadDir(string(l))
	for _, entry := range entries {
		if session, ok := strings.CutSuffix(entry.Name(), leaseFile); ok {
			lock := flock.New(l.path(entry.Name()), flock.SetFlag(os.O_RDONLY))
			if free, err := lock.TryRLock(); err == nil {
				sessions[session] = !free
			}
			_ = lock.Unlock()
		}
	}
	return sessions
}

// Forget drops a dead session's lease.
func (l Ledger) Forget(session string) {
	lock := flock.New(l.path(session+leaseFile), flock.SetFlag(os.O_RDONLY))
	if free, _ := lock.TryLock(); free {
		l.discard(session+leaseFile, func() { _ = lock.Unlock() })
	}
}

// Build waits for the sole right to build a layer. It calls waiting if another has it.
func (l Ledger) Build(ctx context.Context, key string, waiting func()) (done func(), err error) {
	release, err := l.hold(ctx, key+buildFile, (*flock.Flock).TryLock, waiting)
	return func() { l.discard(key+buildFile, release) }, err
}

// Use keeps a layer from being evicted until release is called, and notes the time.
func (l Ledger) Use(ctx context.Context, key string) (release func(), err error) {
	release, err = l.hold(ctx, key+useFile, (*flock.Flock).TryRLock, nil)
	now := time.Now()
	_ = os.Chtimes(l.path(key+useFile), now, now)
	return release, err
}

// LastUsed is the zero time for a layer that the ledger does not know.
func (l Ledger) LastUsed(key string) time.Time { return l.modified(key + useFile) }

// Evict calls remove unless the layer is in use. Nobody can begin to use it meanwhile.
func (l Ledger) Evict(key string, remove func() error) (evicted bool, err error) {
	_ = os.MkdirAll(string(l), 0o700)
	lock := flock.New(l.path(key + useFile))
	// With no lock to be had, the engine still refuses to remove a layer from under a container.
	if free, err := lock.TryLock(); err == nil && (!free || !current(lock)) {
		return false, lock.Unlock()
	}
	if err := remove(); err != nil {
		return false, errors.Join(err, lock.Unlock())
	}
	_ = os.Remove(l.path(key + failedFile))
	_ = os.Remove(l.path(key + buildFile))
	l.discard(key+useFile, func() { _ = lock.Unlock() })
	return true, nil
}

// Keys lists the layers that were ever asked for and not evicted since.
func (l Ledger) Keys() []string {
	var keys []string
	entries, _ := os.ReadDir(string(l))
	for _, entry := range entries {
		if key, ok := strings.CutSuffix(entry.Name(), useFile); ok {
			keys = append(keys, key)
		}
	}
	return keys
}

// NoteFailure records that a layer could not be built.
func (l Ledger) NoteFailure(key string) {
	_ = os.Remove(l.path(key + failedFile))
	_ = os.WriteFile(l.path(key+failedFile), nil, 0o600)
}

// LastFailed is the zero time for a layer that never failed.
func (l Ledger) LastFailed(key string) time.Time { return l.modified(key + failedFile) }

func (l Ledger) modified(name string) time.Time {
	info, err := os.Stat(l.path(name))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}
