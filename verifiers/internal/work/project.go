// Package work reads a project and its base. A Snapshot is taken once, before anything
// runs, and all that follows goes by it.
package work

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/gitread"
	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
	"github.com/nuhuh-dev/nuhuh/internal/textfile"
)

// MaxFileBytes is the largest source file that is read whole.
const MaxFileBytes = 2 << 20

// Project is an open folder. Paths in it are slash-separated and relative to Root.
type Project struct {
	Root string
	// Dir is where the agent worked.
	Dir  string
	Disk *os.Root
	// Repo is nil outside git.
	Repo *gitread.Repo
	Base Base
	// Lender is the checkout, where this is nuhuh's own copy. It has the ignored files.
	Lender *Snapshot
	// Others reads transcripts, so it is asked only where a verdict would accuse.
	Others func() Others
}

// Base is where the work began.
type Base struct {
	// Commit is Head when the base is not Known, and "" when the work began before the first commit.
	Commit string
	// Head is "" before the first commit.
	Head  string
	Known bool
	// Named is set when the user gave the commit.
	Named bool
	// Started is when the agent began, or zero.
	Started time.Time
	// InGit is set when the history could be read; LacksGit when there is one, but no git program.
	InGit, LacksGit bool
}

// Name completes "unchanged since".
func (b Base) Name() string {
	switch {
	case b.Commit == "":
		return "the empty repository"
	case !b.Known:
		return "HEAD"
	}
	return "the base (" + Short(b.Commit) + ")"
}

// WithoutGit says why there is no history, and what to do. cure is for a folder outside git.
func (b Base) WithoutGit(cure string) string {
	if b.LacksGit {
		return "there is no git program on PATH; install it"
	}
	return "this folder is not in a git repository; " + cure
}

// Short abbreviates a commit's hash.
func Short(commit string) string { return commit[:min(7, len(commit))] }

// Open finds the project around dir. Its base is revision, else HEAD as it was at started. The caller closes Disk.
func Open(ctx context.Context, dir, revision string, started time.Time) (*Project, error) {
	dir, err := hostpath.Real(dir)
	if err != nil {
		return nil, fmt.Errorf("cannot open the project (%w); give -C a folder that exists", err)
	}
	p := &Project{Root: dir, Base: Base{Started: started}, Others: func() Others { return Others{} }}
	if p.Repo, err = gitread.Open(ctx, dir); err == nil {
		p.Root = p.Repo.Root
		p.Base, err = findBase(ctx, p.Repo, revision, started)
	} else if errors.Is(err, gitread.ErrNoRepository) {
		_, p.Base.LacksGit = gitread.Top(dir)
		if err = nil; revision != "" {
			err = fmt.Errorf("--base %s needs git, and %s", revision, p.Base.WithoutGit("drop the flag"))
		}
	}
	if err != nil {
		return nil, err
	}
	p.Dir, _ = p.Relative(dir)
	if p.Disk, err = os.OpenRoot(p.Root); err != nil {
		return nil, fmt.Errorf("cannot open the project (%w); give -C a folder that you can read", err)
	}
	return p, nil
}

func findBase(ctx context.Context, repo *gitread.Repo, revision string, started time.Time) (Base, error) {
	head, err := repo.Commit(ctx, "HEAD")
	base := Base{Commit: head, Head: head, Named: revision != "", Known: revision != "" || !started.IsZero(), Started: started, InGit: true}
	switch {
	case err != nil:
	case base.Named:
		if base.Commit, err = repo.Commit(ctx, revision); err == nil && base.Commit == "" {
			err = fmt.Errorf("--base %s names no commit here; fetch it or name another", revision)
		}
	case base.Known && head != "":
		base.Commit, err = repo.HeadAt(ctx, started)
	}
	return base, err
}

// Relative turns an absolute path into one under the root.
func (p *Project) Relative(absolute string) (name string, inside bool) {
	rel, err := filepath.Rel(p.Root, absolute)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

// Absolute is the reverse of Relative.
func (p *Project) Absolute(name string) string {
	return filepath.Join(p.Root, filepath.FromSlash(name))
}

// Exists does not follow a link.
func (p *Project) Exists(name string) bool {
	_, err := p.Disk.Lstat(name)
	return err == nil
}

// Modified returns when a file was written or, if it is gone, when its folder lost an entry.
func (p *Project) Modified(name string) time.Time {
	for ; ; name = path.Dir(name) {
		if info, err := p.Disk.Lstat(name); err == nil {
			return info.ModTime()
		} else if name == path.Dir(name) {
			return time.Time{}
		}
	}
}

// TouchedSince reports whether a file was Modified at or after a moment.
func (p *Project) TouchedSince(name string, moment time.Time) bool {
	return !p.Modified(name).Before(moment)
}

// Installed is where the project's dependencies are.
func (p *Project) Installed() fs.FS {
	if p.Lender != nil {
		return p.Lender.Installed()
	}
	return p.Disk.FS()
}

// Read returns a file as it is saved. It refuses what could hang or swamp a read, such as a named pipe.
func (p *Project) Read(name string, limit int64) ([]byte, error) {
	switch info, err := p.Disk.Stat(name); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is no ordinary text file")
	case info.Size() > limit:
		return nil, fmt.Errorf("it is over the limit of %d MiB", limit>>20)
	}
	return p.Disk.ReadFile(name)
}

// Source returns the text of a source file, or "" if it cannot be read.
func (p *Project) Source(name string) string {
	data, _ := p.Read(name, MaxFileBytes)
	return string(textfile.Decode(data))
}

// ReadBase returns those of the files that the base has, as it has them.
func (p *Project) ReadBase(ctx context.Context, names ...string) (map[string][]byte, error) {
	if p.Repo == nil {
		return nil, nil
	}
	return p.Repo.Blobs(ctx, p.Base.Commit, names)
}
