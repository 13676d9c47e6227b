package run

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"

	"github.com/nuhuh-dev/nuhuh/internal/gitread"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

// CheckOut fills the copy with any commit and makes a working tree of it, on branch if that is set.
// The files named in over are then as tree has them. It returns the copy's folder.
func (b *BaseCopy) CheckOut(ctx context.Context, tree *work.Snapshot, settings Settings, commit, branch string, over []string) (string, error) {
	if commit == "" {
		return "", errors.New("there is no commit to copy")
	}
	project, from := *tree.Project, *tree
	project.Base.Commit, from.Project, from.Unwatched = commit, &project, nil
	if _, err := b.Fill(ctx, &from, settings); err != nil {
		return "", err
	}
	for _, name := range over {
		if slices.Contains(tree.Submodules, name) || !settings.Sandboxed && toolchain.IsLendable(name) {
			continue
		}
		err := b.disk.RemoveAll(name)
		if target, notLink := tree.Disk.Readlink(name); notLink == nil {
			err = errors.Join(b.disk.MkdirAll(path.Dir(name), 0o755), b.disk.Symlink(target, name))
		} else if mode := tree.Entry(name).Mode; mode != "" && mode != gitread.LinkMode {
			err = b.take(tree.Disk, name)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
	}
	return b.disk.Name(), tree.Repo.Adopt(ctx, b.disk.Name(), commit, branch)
}
