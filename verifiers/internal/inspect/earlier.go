package inspect

import (
	"context"
	"time"

	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

// These bound the commits before the base that may belong to the same piece of work.
const (
	maxEarlierCommits = 5
	maxEarlierAge     = 3 * time.Hour
)

// readEarlier returns the files that the commits just before the work changed, each with the newest that did.
// It stops at a merge or a root, which bring in much that is nobody's latest work, and at history that it cannot read.
func readEarlier(ctx context.Context, tree *work.Snapshot) map[string]string {
	if tree.Repo == nil || !tree.Base.Known || tree.Base.Commit == "" {
		return nil
	}
	changedBy, commit, oldest := map[string]string{}, tree.Base.Commit, timeOfWork(ctx, tree).Add(-maxEarlierAge)
	for range maxEarlierCommits {
		if at, err := tree.Repo.CommittedAt(ctx, commit); err != nil || at.Before(oldest) {
			break
		}
		parents, err := tree.Repo.Parents(ctx, commit)
		if err != nil || len(parents) != 1 {
			break
		}
		entries, err := tree.Repo.Between(ctx, parents[0], commit)
		if err != nil {
			break
		}
		for _, entry := range entries {
			if changedBy[entry.Path] == "" {
				changedBy[entry.Path] = work.Short(commit)
			}
		}
		commit = parents[0]
	}
	return changedBy
}

// timeOfWork is when the agent began, else when it last committed, else now.
func timeOfWork(ctx context.Context, tree *work.Snapshot) time.Time {
	if !tree.Base.Started.IsZero() {
		return tree.Base.Started
	}
	if tree.Base.Head != tree.Base.Commit {
		if at, err := tree.Repo.CommittedAt(ctx, tree.Base.Head); err == nil {
			return at
		}
	}
	return time.Now()
}
