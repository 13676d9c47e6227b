package verifiers

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/nuhuh-dev/nuhuh/patterns"
)

func (v *verifier) committed(ctx context.Context, claim patterns.Claim) (Verdict, error) {
	w := v.work
	if w.repo == nil {
		return unverifiable("%s", w.withoutGit("run nuhuh in the one that was meant")), nil
	}
	named, verdict, err := v.namedCommit(ctx, claim.Git.Hash)
	switch {
	case err != nil || verdict.Status != "":
		return verdict, err
	case w.head == "":
		return failed("the repository has no commits"), nil
	case !w.baseKnown:
		return unverifiable("no base is known, so nuhuh cannot tell whether the work made a commit; pass --base"), nil
	}

	commit, err := w.repo.NewestCommit(ctx, w.base, w.started)
	if err == nil && commit == "" && w.baseNamed {
		commit, err = w.repo.NewestCommit(ctx, w.base, time.Time{})
	}
	if err != nil {
		return Verdict{}, err
	}
	left, err := w.leftOut(ctx)
	switch {
	case err != nil:
		return Verdict{}, err
	case commit == "" && w.head != w.base:
		return unverifiable("HEAD moved to %s, but no commit is dated within the work; pass --base", short(w.head)), nil
	case commit == "" && named != "" && len(left.tracked)+len(left.untracked) == 0:
		return unverifiable("%s exists, but is older than the work", short(named)), nil
	case commit == "" && len(w.listing.Submodules) > 0 && slices.ContainsFunc(w.listing.Submodules, w.hasChangeAt):
		return unverifiable("no commit was made here, though a submodule changed; run nuhuh inside it"), nil
	case commit == "":
		return failed("no commit was made since %s", w.baseName()), nil
	case len(left.tracked) > 0 && !claim.Git.Partial && v.options.CheckedOut:
		return unverifiable("%s was committed, but something in this checkout has since changed %s; run nuhuh before that step", short(commit), few(left.tracked)), nil
	case len(left.tracked) > 0 && !claim.Git.Partial:
		return failed("%s was committed, but the changes to %s were not", short(commit), few(left.tracked)), nil
	}

	if named != "" {
		commit = named
	}
	verdict = verified("%s was committed during the work", short(commit))
	if len(left.tracked) > 0 {
		verdict = verdict.warn("changes-uncommitted", "the changes to %s are not committed", few(left.tracked))
	}
	if len(left.untracked) > 0 {
		verdict = verdict.warn("files-uncommitted", "new files are not committed: %s", few(left.untracked))
	}
	if branch := claim.Git.Branch; branch != "" && !v.options.Foreign && !w.branchHas(ctx, branch, commit) {
		verdict = verdict.warn("other-branch", "%s is not on a branch named %s", short(commit), branch)
	}
	return verdict, nil
}

// namedCommit resolves a hash from the message, or else returns the verdict.
func (v *verifier) namedCommit(ctx context.Context, hash string) (string, Verdict, error) {
	if hash == "" || strings.Trim(strings.ToLower(hash), "0123456789abcdef") != "" {
		return "", Verdict{}, nil
	}
	commit, err := v.work.repo.Commit(ctx, hash)
	switch {
	case err != nil || commit != "":
		return commit, Verdict{}, err
	case v.options.Foreign:
		return "", unverifiable("this clone has no commit %s; the branch may have been rebased since", hash), nil
	case slices.ContainsFunc(v.work.listing.Submodules, v.work.hasChangeAt):
		return "", unverifiable("this repository has no commit %s, but a submodule may; run nuhuh inside it", hash), nil
	}
	return "", failed("there is no commit %s", hash), nil
}

func (w *Work) branchHas(ctx context.Context, branch, commit string) bool {
	common, _ := w.repo.MergeBase(ctx, "refs/heads/"+branch, commit)
	return common == commit
}

// uncommitted is the part of the work that no commit holds.
type uncommitted struct{ tracked, untracked []string }

func (w *Work) leftOut(ctx context.Context) (uncommitted, error) {
	since, err := w.began(ctx)
	if err != nil {
		return uncommitted{}, err
	}
	filtered, err := w.repo.Filtered(ctx, w.listing.Dirty)
	duringWork := func(name string) bool { return !filtered[name] && w.touchedSince(name, since) }
	return uncommitted{tracked: filter(w.listing.Dirty, duringWork), untracked: filter(w.listing.Untracked, duringWork)}, err
}

// began is the moment before which an edit is not the work's.
func (w *Work) began(ctx context.Context) (time.Time, error) {
	if !w.started.IsZero() || w.base == "" {
		return w.started, nil
	}
	return w.repo.CommittedAt(ctx, w.base)
}
