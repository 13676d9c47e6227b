package verifiers

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/gitread"
)

// Start says where the work began. With neither field set, no base is known.
type Start struct {
	// Revision names the base commit.
	Revision string
	// Time is when the agent began. Without a Revision, the base is HEAD as it was then.
	Time time.Time
}

// Work is a project and all in it that differs from the base. It is read once: open another to see later changes.
type Work struct {
	root string
	dir  string // where the agent worked, relative to root
	disk *os.Root
	repo *gitread.Repo // nil outside git

	head string // "" before the first commit
	// base is HEAD when baseKnown is false, and "" when the work began before the first commit.
	base      string
	baseKnown bool
	baseNamed bool
	started   time.Time

	surveyed bool
	listing  gitread.Listing
	// changed may differ from the base: it also has files that were changed and changed back.
	changed []string
	// hidden lists the files in ignored folders.
	hidden func() []string
	gaps   func() []gap
}

// OpenWork finds the project around dir and its base. The caller closes it.
func OpenWork(ctx context.Context, dir string, start Start) (*Work, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open the project (%w); give -C a folder that exists", err)
	}
	w := &Work{root: dir, started: start.Time}
	w.hidden, w.gaps = sync.OnceValue(w.listHidden), sync.OnceValue(w.listGaps)

	switch w.repo, err = gitread.Open(ctx, dir); {
	case err == nil:
		w.root = w.repo.Root
		err = w.findBase(ctx, start)
	case errors.Is(err, gitread.ErrNoRepository) && start.Revision != "":
		err = fmt.Errorf("--base %s needs git, and %s", start.Revision, w.withoutGit("drop the flag"))
	case errors.Is(err, gitread.ErrNoRepository):
		err = nil
	}
	if err != nil {
		return nil, err
	}
	w.dir, _ = w.relative(dir)
	if w.disk, err = os.OpenRoot(w.root); err != nil {
		return nil, fmt.Errorf("cannot open the project (%w); give -C a folder that you can read", err)
	}
	return w, nil
}

func (w *Work) findBase(ctx context.Context, start Start) (err error) {
	if w.head, err = w.repo.Commit(ctx, "HEAD"); err != nil {
		return err
	}
	w.baseNamed = start.Revision != ""
	w.base, w.baseKnown = w.head, w.baseNamed || !start.Time.IsZero()
	switch {
	case w.baseNamed:
		if w.base, err = w.repo.Commit(ctx, start.Revision); err == nil && w.base == "" {
			err = fmt.Errorf("--base %s names no commit here; fetch it or name another", start.Revision)
		}
	case w.baseKnown && w.head != "":
		w.base, err = w.repo.HeadAt(ctx, start.Time)
	}
	return err
}

// lacksGitProgram reports whether the folder is in a repository that nuhuh has no git to read.
func (w *Work) lacksGitProgram() bool {
	_, inRepository := gitread.Top(w.root)
	return w.repo == nil && inRepository
}

// withoutGit says why there is no history, and what to do. cure is for a folder outside git.
func (w *Work) withoutGit(cure string) string {
	if w.lacksGitProgram() {
		return "there is no git program on PATH; install it"
	}
	return "this folder is not in a git repository; " + cure
}

// Close releases the project's folder.
func (w *Work) Close() error { return w.disk.Close() }

// Dir is the folder that the work was opened in, slash-separated and relative to the project's root.
func (w *Work) Dir() string { return w.dir }

// Untouched reports whether a file is older than the work. Without a start time that
// cannot be told, and only a file outside git is taken to be.
func (w *Work) Untouched(name string) bool {
	if w.started.IsZero() {
		return w.repo == nil
	}
	return !w.touchedSince(name, w.started)
}

// ReadBase returns those of the files that the base has, as it has them.
func (w *Work) ReadBase(ctx context.Context, names ...string) (map[string][]byte, error) {
	if w.repo == nil {
		return nil, nil
	}
	return w.repo.Blobs(ctx, w.base, names)
}

// relative turns an absolute path into one under the root.
func (w *Work) relative(absolute string) (string, bool) {
	rel, err := filepath.Rel(w.root, absolute)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

func (w *Work) absolute(name string) string { return filepath.Join(w.root, filepath.FromSlash(name)) }

// touchedSince reports whether a file was written, or its folder lost an entry, at or after a moment.
func (w *Work) touchedSince(name string, moment time.Time) bool {
	for {
		if info, err := w.disk.Lstat(name); err == nil {
			return !info.ModTime().Before(moment)
		}
		slash := strings.LastIndexByte(name, '/')
		switch {
		case slash >= 0:
			name = name[:slash]
		case name != ".":
			name = "."
		default:
			return false
		}
	}
}
