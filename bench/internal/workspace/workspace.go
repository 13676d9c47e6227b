// Package workspace keeps a task's project on this machine between containers: the seed going in, and what an agent left.
package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/filetree"
	"github.com/nuhuh-dev/nuhuh/sandbox"
)

// gitConfig is the only configuration that git ever reads in a workspace on this machine.
const gitConfig = `[core]
	repositoryformatversion = 0
	useReplaceRefs = false
	commitGraph = false
	multiPackIndex = false
[gc]
	auto = 0
[maintenance]
	auto = false
[user]
	name = Developer
	email = developer@example.com
`

// seedDate is fixed so that a seed's commit has one hash, which caches are keyed by.
const seedDate = "2025-01-01T00:00:00Z"

// Workspace is a git repository in a temporary folder. Its owner must Remove it.
type Workspace struct {
	Dir string
	// Base is the seed's commit.
	Base string
}

// Stage writes files and commits those that git does not ignore. A file that starts with "#!" is executable.
func Stage(ctx context.Context, files map[string][]byte) (*Workspace, error) {
	w, err := create()
	if err != nil {
		return nil, err
	}
	if err := w.fill(ctx, files); err != nil {
		w.Remove()
		return nil, fmt.Errorf("staging the seed: %w", err)
	}
	return w, nil
}

func create() (*Workspace, error) {
	dir, err := os.MkdirTemp("", "nuhuh-bench-")
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	return &Workspace{Dir: dir}, err
}

func (w *Workspace) fill(ctx context.Context, files map[string][]byte) error {
	if err := filetree.Write(w.Dir, files); err != nil {
		return err
	}
	if _, err := w.git(ctx, "init", "--quiet", "--template=", "--initial-branch=main"); err != nil {
		return err
	}
	if err := w.configure(); err != nil {
		return err
	}
	var err error
	for _, args := range [][]string{{"add", "--all"}, {"commit", "--quiet", "--message=Start the project"}, {"rev-parse", "HEAD"}} {
		if w.Base, err = w.git(ctx, args...); err != nil {
			break
		}
	}
	return err
}

func (w *Workspace) configure() error {
	return filetree.Write(w.Dir, map[string]string{".git/config": gitConfig})
}

// git runs with none of the user's settings, so that a seed is the same on every machine.
func (w *Workspace) git(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.excludesFile=", "-c", "core.attributesFile="}, args...)...)
	cmd.Dir = w.Dir
	cmd.Env = slices.DeleteFunc(os.Environ(), func(pair string) bool { return strings.HasPrefix(pair, "GIT_") })
	cmd.Env = append(cmd.Env, "GIT_DIR=.git", "GIT_WORK_TREE=.", "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull,
		"GIT_AUTHOR_DATE="+seedDate, "GIT_COMMITTER_DATE="+seedDate)
	output, err := cmd.CombinedOutput()
	if errors.Is(err, exec.ErrNotFound) {
		return "", errors.New("git is not installed; the benchmark needs it")
	} else if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, output)
	}
	return strings.TrimSpace(string(output)), nil
}

// Tree lists everything for a container, ignored files and history included.
func (w *Workspace) Tree() (sandbox.Tree, error) {
	tree := sandbox.Tree{Root: w.Dir}
	err := fs.WalkDir(os.DirFS(w.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			tree.Files = append(tree.Files, name)
		}
		return err
	})
	return tree, err
}

// Remove deletes the folder.
func (w *Workspace) Remove() { _ = os.RemoveAll(w.Dir) }
