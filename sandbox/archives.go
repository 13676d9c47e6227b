package sandbox

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
	"github.com/nuhuh-dev/nuhuh/sandbox/internal/backend"
)

// An archive is a layer, with all those below it, as a file in the cache folder. Layers live
// in the engine, which a CI service throws away; a folder is what it can keep between runs.

const (
	archiveSuffix = ".tar.zst"
	// archiveShare is the part of the cap that archives may fill: they are compressed, and are uploaded after each run.
	archiveShare = 4
)

func archivesWanted() bool { return os.Getenv("NUHUH_CACHE_ARCHIVES") == "1" }

func (e *Engine) archivesDir() string { return filepath.Join(e.cacheRoot, "archives") }

func (e *Engine) archivePath(content string) string {
	return filepath.Join(e.archivesDir(), content+archiveSuffix)
}

// hasArchive also marks the archive as used.
func (e *Engine) hasArchive(content string) bool {
	if !archivesWanted() {
		return false
	}
	now := time.Now()
	_ = os.Chtimes(e.archivePath(content), now, now)
	return hostpath.Exists(e.archivePath(content))
}

// saveArchive writes the top of the stack, whole or not at all.
func (e *Engine) saveArchive(ctx context.Context, s *stack) error {
	if err := os.MkdirAll(e.archivesDir(), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(e.archivesDir(), "draft")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	defer draft.Close()
	packer, err := zstd.NewWriter(draft, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	if err != nil {
		return err
	}
	err = e.runScript(ctx, backend.Container{
		Root: backend.LayerName(s.top), Labels: e.labels(grace, "", ""), User: e.user, Mounts: s.image.Mounts, Stdout: packer,
	}, "tar -c -f - -C /sandbox .sealed cache work")
	if err := errors.Join(err, packer.Close(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), e.archivePath(s.content))
}

// restoreArchive makes the layer key out of an archive. One that is damaged is deleted.
func (e *Engine) restoreArchive(ctx context.Context, s *stack, content, key string) error {
	file, err := os.Open(e.archivePath(content))
	if err != nil {
		return err
	}
	defer file.Close()
	unpacker, err := zstd.NewReader(file, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return err
	}
	input := &watchedReader{Reader: unpacker}
	err = e.runScript(ctx, backend.Container{
		Root: backend.LayerName(s.base), Labels: e.labels(grace, key, s.base), User: e.user, Mounts: s.image.Mounts,
		// The checksum comes last, so the whole stream must have been read.
		Stdin: input, Keep: input.complete.Load,
	}, "tar -x -p -o -f - -C /sandbox; cat >/dev/null; test -s /sandbox/.sealed")
	if err == nil && !input.complete.Load() {
		err = errors.New("the archive is damaged")
	}
	if err != nil && ctx.Err() == nil {
		_ = file.Close()
		_ = os.Remove(file.Name())
	}
	return err
}

// watchedReader notes whether it was read to its end without an error.
type watchedReader struct {
	io.Reader
	complete atomic.Bool
}

func (r *watchedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.complete.Store(errors.Is(err, io.EOF))
	return n, err
}

// trimArchives deletes the archives used longest ago until the rest fit in limit.
// It returns the bytes that it left and freed.
func (e *Engine) trimArchives(limit int64) (left, freed int64) {
	entries, _ := os.ReadDir(e.archivesDir())
	var files []fs.FileInfo
	for _, entry := range entries {
		// A draft that is still young may be another run's.
		if info, err := entry.Info(); err == nil && (strings.HasSuffix(info.Name(), archiveSuffix) || time.Since(info.ModTime()) > grace) {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, file := range files {
		if left+file.Size() > limit && os.Remove(filepath.Join(e.archivesDir(), file.Name())) == nil {
			freed += file.Size()
		} else {
			left += file.Size()
		}
	}
	return left, freed
}
