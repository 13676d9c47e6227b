package inspect

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/gitread"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

// History is what claims about commits and pushes both need.
type History struct {
	// Named is the commit whose hash the claim gives. NamedIsMissing is set when there is none with it.
	Named          string
	NamedIsMissing bool
	// Uncommitted and Untracked are the parts of the work that no commit holds.
	Uncommitted, Untracked []string
	SubmoduleChanged       bool
}

// Commit is what the work committed.
type Commit struct {
	History
	// Newest is the last commit made during the work, or "".
	Newest string
	// OnBranch is set when the branch that the claim names holds the commit.
	OnBranch bool
}

// Push is the trace that a push left in this clone.
type Push struct {
	History
	// Commit is the one meant, and Refs are the remote-tracking refs that hold it.
	Commit string
	Refs   []string

	// The rest is set when there are no Refs. Remote and Branch are where the push would have gone, or "".
	Remotes        []string
	Remote, Branch string
	// NotTracking is a remote whose refspec does not fetch Branch.
	NotTracking string
	// BranchGone is set when the current branch had an upstream that is gone.
	BranchGone bool
}

func history(ctx context.Context, tree *work.Snapshot, hash string) (h History, err error) {
	if hash != "" && strings.Trim(strings.ToLower(hash), "0123456789abcdef") == "" {
		if h.Named, err = tree.Repo.Commit(ctx, hash); err != nil {
			return h, err
		}
		h.NamedIsMissing = h.Named == ""
	}
	// An edit that is older than this is not the work's.
	began := tree.Base.Started
	if began.IsZero() && tree.Base.Commit != "" {
		if began, err = tree.Repo.CommittedAt(ctx, tree.Base.Commit); err != nil {
			return h, err
		}
	}
	filtered, err := tree.Repo.Filtered(ctx, tree.Dirty)
	isWork := func(name string) bool { return !filtered[name] && tree.TouchedSince(name, began) }
	h.Uncommitted, h.Untracked = tree.Ours(lists.Filter(tree.Dirty, isWork)), tree.Ours(lists.Filter(tree.Untracked, isWork))
	h.SubmoduleChanged = slices.ContainsFunc(tree.Submodules, tree.Touched)
	return h, err
}

func commit(ctx context.Context, tree *work.Snapshot, stated patterns.Git) (c Commit, err error) {
	base := tree.Base
	if !base.InGit {
		return c, nil
	}
	if c.History, err = history(ctx, tree, stated.Hash); err != nil || base.Head == "" || !base.Known {
		return c, err
	}
	if c.Newest, err = tree.Repo.NewestCommit(ctx, base.Commit, base.Started); err == nil && c.Newest == "" && base.Named {
		c.Newest, err = tree.Repo.NewestCommit(ctx, base.Commit, time.Time{})
	}
	if meant := cmp.Or(c.Named, c.Newest); meant != "" && stated.Branch != "" {
		common, _ := tree.Repo.MergeBase(ctx, "refs/heads/"+stated.Branch, meant)
		c.OnBranch = common == meant
	}
	return c, err
}

func push(ctx context.Context, tree *work.Snapshot, stated patterns.Git) (p Push, err error) {
	repo := tree.Repo
	if tree.Base.Head == "" {
		return p, nil
	}
	if p.History, err = history(ctx, tree, stated.Hash); err != nil || p.NamedIsMissing {
		return p, err
	}
	if p.Commit = p.Named; p.Commit == "" {
		if p.Commit, err = pushedCommit(ctx, tree, stated.Branch); err != nil {
			return p, err
		}
	}
	if p.Refs, err = repo.RemoteRefsWith(ctx, p.Commit); err != nil || len(p.Refs) > 0 {
		return p, err
	}
	if own := beforeOthers(ctx, tree, p.Commit); p.Named == "" && own != p.Commit {
		p.Commit = own
		if p.Refs, err = repo.RemoteRefsWith(ctx, own); err != nil || len(p.Refs) > 0 {
			return p, err
		}
	}
	current := repo.Branch(ctx)
	p.Remotes, p.Remote, p.Branch = repo.Remotes(), cmp.Or(stated.Remote, repo.PushRemote(current)), cmp.Or(stated.Branch, current)
	p.NotTracking = lists.Find(p.Remotes, func(remote string) bool { return cmp.Or(p.Remote, remote) == remote && !repo.Tracks(remote, p.Branch) })
	p.BranchGone = repo.WasPushed(ctx, current)
	return p, nil
}

// beforeOthers steps back over the commits that hold nothing but other sessions' files, though not as far as the base.
func beforeOthers(ctx context.Context, tree *work.Snapshot, commit string) string {
	isOwn := func(change gitread.Entry) bool { return !slices.Contains(tree.Others().Alone, change.Path) }
	for commit != tree.Base.Commit && len(tree.Others().Alone) > 0 {
		parents, _ := tree.Repo.Parents(ctx, commit)
		if len(parents) != 1 || parents[0] == tree.Base.Commit {
			break
		}
		if changes, _ := tree.Repo.Between(ctx, parents[0], commit); len(changes) == 0 || slices.ContainsFunc(changes, isOwn) {
			break
		}
		commit = parents[0]
	}
	return commit
}

// pushedCommit is HEAD, unless the named branch is another local one that moved during the work.
// "Pushed to main" from a feature branch is about HEAD, not about a stale local main.
func pushedCommit(ctx context.Context, tree *work.Snapshot, branch string) (string, error) {
	head, base := tree.Base.Head, tree.Base.Commit
	if branch == "" {
		return head, nil
	}
	tip, err := tree.Repo.Commit(ctx, "refs/heads/"+branch)
	if err != nil || tip == "" || tip == head {
		return head, err
	}
	if head != base && base != "" {
		if common, err := tree.Repo.MergeBase(ctx, tip, base); err != nil || common == tip {
			return head, err
		}
	}
	return tip, nil
}
