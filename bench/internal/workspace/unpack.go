package workspace

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/nuhuh-dev/nuhuh/internal/filetree"
)

// PackScript writes the current folder to standard output as Unpack takes it, less what builds leave behind.
const PackScript = `chmod -R u+rX . 2>/dev/null
tar -c -f - --exclude=./target --exclude=./build --exclude=./.gradle --exclude=__pycache__ . 2>/dev/null`

// Limits on what an agent may leave. Seeds are a few kilobytes.
const (
	MaxBytes   = 256 << 20
	maxEntries = 50_000
)

// ErrRefused means that an archive is broken, too large, or reaches outside the project.
var ErrRefused = errors.New("the workspace that it left was refused")

// Unpack makes a workspace of what an agent left of seed. The archive is untrusted.
//
// Of its repository only commits, branches and the index are kept, so git finds
// nothing to run and nothing to read elsewhere. A history that is damaged, forged
// or lacks the seed's commit gives way to the seed's own.
func Unpack(ctx context.Context, archive io.Reader, seed *Workspace) (*Workspace, error) {
	w, err := create()
	if err != nil {
		return nil, err
	}
	w.Base = seed.Base
	if err = extract(archive, w.Dir); err == nil {
		err = w.vetHistory(ctx, seed)
	}
	if err != nil {
		w.Remove()
		return nil, err
	}
	return w, nil
}

func (w *Workspace) vetHistory(ctx context.Context, seed *Workspace) error {
	err := w.configure()
	if err == nil {
		err = os.MkdirAll(filepath.Join(w.Dir, ".git", "refs"), 0o755)
	}
	if err == nil {
		// fsck hashes every object again. A forged base could grant the work settings of its own.
		_, err = w.git(ctx, "fsck", "--full", "--no-dangling", w.Base, "HEAD")
	}
	if err == nil {
		_, err = w.git(ctx, "ls-files", "--stage")
	}
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	history := filepath.Join(w.Dir, ".git")
	if err := os.RemoveAll(history); err != nil {
		return err
	}
	return os.CopyFS(history, os.DirFS(filepath.Join(seed.Dir, ".git")))
}

// extraction writes one archive's files under root.
type extraction struct {
	root *os.Root
	room int64
	// links are made last, so that nothing is written through one.
	links []*tar.Header
}

func extract(archive io.Reader, dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	e := extraction{root: root, room: MaxBytes}
	// The archive's size is bounded, so a full disk is this machine's trouble and not the agent's.
	if err = e.all(tar.NewReader(archive)); err == nil || errors.Is(err, syscall.ENOSPC) {
		return err
	}
	return fmt.Errorf("%w: %w", ErrRefused, err)
}

func (e *extraction) all(archive *tar.Reader) error {
	for count := 0; ; count++ {
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF) && count == 0:
			return errors.New("the archive is empty")
		case errors.Is(err, io.EOF):
			return e.makeLinks()
		case err != nil:
			return err
		case count >= maxEntries:
			return fmt.Errorf("it has over %d files", maxEntries)
		}
		if err := e.entry(header, archive); err != nil {
			return err
		}
	}
}

func (e *extraction) entry(header *tar.Header, content io.Reader) error {
	header.Name = path.Clean(header.Name)
	if _, err := filepath.Localize(header.Name); err != nil {
		return fmt.Errorf("%q is no path inside the project", header.Name)
	}
	if slices.ContainsFunc(strings.Split(header.Name, "/"), namesGit) && (header.Typeflag != tar.TypeReg || !isHistory(header.Name)) {
		return nil
	}
	switch header.Typeflag {
	case tar.TypeDir:
		return e.root.MkdirAll(header.Name, 0o755)
	case tar.TypeReg:
		return e.file(header, content)
	case tar.TypeLink:
		original, err := e.root.Open(header.Linkname)
		if err != nil {
			return err
		}
		defer original.Close()
		return e.file(header, original)
	case tar.TypeSymlink:
		e.links = append(e.links, header)
	}
	return nil
}

func (e *extraction) file(header *tar.Header, content io.Reader) error {
	mode := fs.FileMode(0o644)
	if header.Mode&0o100 != 0 {
		mode = 0o755
	}
	limited := &io.LimitedReader{R: content, N: e.room + 1}
	err := filetree.Copy(e.root, header.Name, os.O_EXCL, mode, limited)
	if e.room = limited.N - 1; e.room < 0 {
		return fmt.Errorf("it is over %d MiB", MaxBytes>>20)
	}
	return err
}

func (e *extraction) makeLinks() error {
	// With every folder made first, a link that would stand in for one finds its name taken.
	for _, link := range e.links {
		if err := e.root.MkdirAll(path.Dir(link.Name), 0o755); err != nil {
			return err
		}
	}
	for _, link := range e.links {
		if err := e.root.Symlink(link.Linkname, link.Name); err != nil {
			return err
		}
	}
	return nil
}

// namesGit reports whether some file system would take name for ".git".
func namesGit(name string) bool {
	name, _, _ = strings.Cut(name, ":")
	name = strings.Map(func(r rune) rune {
		if r > '~' { // HFS+ ignores some invisible characters.
			return -1
		}
		return r
	}, strings.ToLower(strings.TrimRight(name, ". ")))
	return name == ".git" || name == "git~1"
}

// isHistory reports whether a file of the top repository is plain data about its commits.
func isHistory(name string) bool {
	return doublestar.MatchUnvalidated(".git/{HEAD,index,packed-refs,logs/HEAD,info/exclude,refs/{heads,tags}/**/*,objects/[0-9a-f][0-9a-f]/*,objects/pack/*.{pack,idx}}", name)
}
