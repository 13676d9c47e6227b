// Package statefile keeps the files under ~/.nuhuh private, whole and bounded.
package statefile

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// Path returns the place of a file under ~/.nuhuh.
func Path(names ...string) (string, error) {
	home, err := os.UserHomeDir()
	if err != nil || !filepath.IsAbs(home) {
		return "", errors.New("there is no home folder for nuhuh's files; set HOME to an absolute path")
	}
	return filepath.Join(append([]string{home, ".nuhuh"}, names...)...), nil
}

// Name turns any text, such as a path or an ID from outside, into a safe file name.
func Name(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:12])
}

const draftPrefix = ".draft-"

// Write replaces a file in one step, so that no reader sees half of it.
func Write(path string, data []byte, mode os.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), draftPrefix)
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(data)
	if err := cmp.Or(err, draft.Chmod(mode), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

// RemoveDrafts removes what killed calls of Write left in dir. Nobody may be writing there.
func RemoveDrafts(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), draftPrefix) {
			os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

// Lock waits until no other process holds the lock file at path.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(path, flock.SetPermissions(0o600))
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return nil, err
	}
	now := time.Now()
	_ = os.Chtimes(path, now, now) // Keeps it from Prune while in use.
	return func() { lock.Close() }, nil
}

// Prune removes the files in dir that are older than maxAge, or beyond the
// newest keep. What cannot be removed now is tried again the next time.
func Prune(dir string, maxAge time.Duration, keep int) {
	entries, _ := os.ReadDir(dir)
	var files []os.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b os.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for i, file := range files {
		if i >= keep || time.Since(file.ModTime()) > maxAge {
			os.Remove(filepath.Join(dir, file.Name()))
		}
	}
}
