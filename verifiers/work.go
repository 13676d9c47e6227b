package verifiers

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/activity"
	"github.com/nuhuh-dev/nuhuh/internal/redact"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/inspect"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/run"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/whose"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

// Start says where the work began. With neither field set, no base is known.
type Start struct {
	// Revision names the base commit.
	Revision string
	// Time is when the agent began. Without a Revision, the base is HEAD as it was then.
	Time time.Time
	// History, if nuhuh read it from a transcript, leads to the worktree or branch that
	// the agent worked in, and tells its changes from those of other sessions.
	History History
}

// Work is a project and all in it that differs from the base. It is read once: open another to see later changes.
type Work struct {
	project *work.Project
	tree    *work.Snapshot
	session activity.Session

	// checkout is the tree that was asked for, and name says what this one is, where the session worked in another.
	checkout *Work
	name     string
	// unclear is set where nobody can say which tree that was.
	unclear *verdict.Cause
	// folder holds a tree that nuhuh made.
	folder run.BaseCopy
}

// OpenWork finds the project around dir and its base. The caller closes it.
func OpenWork(ctx context.Context, dir string, start Start) (*Work, error) {
	w, err := open(ctx, dir, start)
	if err != nil || w.session == nil {
		return w, err
	}
	if w, err = w.follow(ctx, start); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

func open(ctx context.Context, dir string, start Start) (*Work, error) {
	project, err := work.Open(ctx, dir, start.Revision, start.Time)
	if err != nil {
		return nil, err
	}
	w := &Work{project: project}
	if session, tells := start.History.(activity.Session); tells && !start.Time.IsZero() {
		w.session = session
		project.Others = sync.OnceValue(func() work.Others { return whose.Others(ctx, w.tree, session, start.Time) })
	}
	return w, nil
}

func (w *Work) snapshot(ctx context.Context) (_ *work.Snapshot, err error) {
	if w.tree == nil {
		w.tree, err = work.Take(ctx, w.project, work.Folders{IsInstalled: toolchain.IsInstalled, IsOutput: toolchain.IsOutput})
	}
	return w.tree, err
}

// Close releases the project's folder.
func (w *Work) Close() error {
	err := w.project.Disk.Close()
	if w.folder.Remove(); w.checkout != nil {
		return errors.Join(err, w.checkout.Close())
	}
	return err
}

// Path is Dir as an absolute path. It is in another tree than was asked for, if Start.History led there.
func (w *Work) Path() string { return w.project.Absolute(w.project.Dir) }

// Dir is the folder that the work was opened in, slash-separated and relative to the project's root.
func (w *Work) Dir() string { return w.project.Dir }

// Untouched reports whether a file is older than the work. Without a start time that
// cannot be told, and only a file outside git is taken to be.
func (w *Work) Untouched(name string) bool {
	if started := w.project.Base.Started; !started.IsZero() {
		return !w.project.TouchedSince(name, started)
	}
	return !w.project.Base.InGit
}

// Identity says which work was checked. A field that does not apply is "".
type Identity struct {
	Base string `json:"base"`
	Head string `json:"head"`
	// Tree is git's hash of the files as they were, uncommitted changes included.
	Tree        string `json:"tree"`
	Uncommitted bool   `json:"-"`
}

// Identify comes before Verify, whose commands may write to the tree. The function that it returns may be called beside that.
func (w *Work) Identify(ctx context.Context) (func() Identity, error) {
	if !w.project.Base.InGit {
		return func() Identity { return Identity{} }, nil
	}
	tree, err := w.snapshot(ctx)
	return sync.OnceValue(func() Identity {
		return Identity{Base: tree.Base.Commit, Head: tree.Base.Head, Tree: tree.TreeHash(), Uncommitted: len(tree.Dirty)+len(tree.Untracked) > 0}
	}), err
}

// Read returns the text of a file under the project's root, or nothing.
func (w *Work) Read(name string) []byte { return []byte(w.project.Source(name)) }

// ReadBase returns those of the files that the base has, as it has them.
func (w *Work) ReadBase(ctx context.Context, names ...string) (map[string][]byte, error) {
	return w.project.ReadBase(ctx, names...)
}

// Redactor hides the values in the project's env files and those that the claims spell out, where no claim is verified.
func (w *Work) Redactor(ctx context.Context, claims []patterns.Claim) Redactor {
	// Outside git the folder may be anything, such as a home, and showing a claim is no reason to walk it.
	if w.project.Base.InGit {
		_, _ = w.snapshot(ctx) // without one, the env files at the top are still read
	}
	return w.redactor(w.tree, claims)
}

func (w *Work) redactor(tree *work.Snapshot, claims []patterns.Claim) Redactor {
	secrets := inspect.Secrets(w.project, tree, claims)
	if w.checkout != nil {
		secrets = append(secrets, inspect.Secrets(w.checkout.project, w.checkout.tree, nil)...)
	}
	return redact.New(secrets...)
}
