package check

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/agent/clients"
	"github.com/nuhuh-dev/nuhuh/internal/gitread"
)

// NewerWorktree returns the worktree that has the repository's newest session, if dir is the top of
// the main checkout and that session is not its own. Otherwise it returns "".
func NewerWorktree(ctx context.Context, dir string) (found string) {
	dir, root, err := Locate(dir)
	if err != nil || dir != root {
		return ""
	}
	if _, err := os.Stat(filepath.Join(root, ".git", "worktrees")); err != nil {
		return ""
	}
	repo, err := gitread.Open(ctx, root)
	if err != nil {
		return ""
	}
	// An older session must not stand in for one of the checkout's that cannot be read.
	newest, err := lastWritten(ctx, root)
	if err != nil && !errors.Is(err, agent.ErrNoSession) {
		return ""
	}
	for _, tree := range repo.Worktrees() {
		if at, err := lastWritten(ctx, tree.Root); err == nil && !tree.Gone && at.After(newest) {
			found, newest = tree.Root, at
		}
	}
	return found
}

func lastWritten(ctx context.Context, root string) (time.Time, error) {
	session, err := clients.All().Latest(ctx, root, root)
	if err != nil {
		return time.Time{}, err
	}
	info, err := os.Stat(session.Path)
	if err != nil {
		return time.Time{}, err
	}
	return info.ModTime(), nil
}
