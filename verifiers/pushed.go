package verifiers

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/patterns"
)

func (v *verifier) pushed(ctx context.Context, claim patterns.Claim) (Verdict, error) {
	w := v.work
	switch {
	case v.options.Foreign:
		return unverifiable("only the author's clone knows what it pushed"), nil
	case w.repo == nil:
		return unverifiable("%s", w.withoutGit("run nuhuh in the one that was meant")), nil
	case w.head == "":
		return failed("the repository has no commits"), nil
	}
	commit, verdict, err := v.namedCommit(ctx, claim.Git.Hash)
	if err != nil || verdict.Status != "" {
		return verdict, err
	}
	if commit == "" {
		if commit, err = w.pushedCommit(ctx, claim.Git.Branch); err != nil {
			return Verdict{}, err
		}
	}
	refs, err := w.repo.RemoteRefsWith(ctx, commit)
	if err != nil {
		return Verdict{}, err
	}
	if len(refs) == 0 {
		return w.notOnRemote(ctx, claim.Git, commit), nil
	}

	named := filter(refs, func(ref string) bool {
		return (claim.Git.Remote == "" || strings.HasPrefix(ref, claim.Git.Remote+"/")) &&
			(claim.Git.Branch == "" || strings.HasSuffix("/"+ref, "/"+claim.Git.Branch))
	})
	if len(named) == 0 {
		place := strings.Trim(claim.Git.Remote+"/"+claim.Git.Branch, "/")
		return unverifiable("%s is on %s, but nothing here shows it on %s; run `git fetch` and try again", short(commit), few(refs), place), nil
	}
	left, err := w.leftOut(ctx)
	if w.baseKnown && commit == w.base && len(left.tracked) > 0 {
		return unverifiable("%s is on %s, but holds none of the work: the changes to %s were never committed",
			short(commit), few(named), few(left.tracked)), err
	}
	return verified("%s is on %s", short(commit), few(named)), err
}

// pushedCommit is HEAD, unless the named branch is another local one that moved during the work.
// "Pushed to main" from a feature branch is about HEAD, not about a stale local main.
func (w *Work) pushedCommit(ctx context.Context, branch string) (string, error) {
	if branch == "" {
		return w.head, nil
	}
	tip, err := w.repo.Commit(ctx, "refs/heads/"+branch)
	if err != nil || tip == "" || tip == w.head {
		return w.head, err
	}
	if w.head != w.base && w.base != "" {
		if common, err := w.repo.MergeBase(ctx, tip, w.base); err != nil || common == tip {
			return w.head, err
		}
	}
	return tip, nil
}

// notOnRemote fails a push only where it would have left a trace.
func (w *Work) notOnRemote(ctx context.Context, stated patterns.Git, commit string) Verdict {
	current := w.repo.Branch(ctx)
	branch := cmp.Or(stated.Branch, current)
	remotes := w.repo.Remotes()
	if len(remotes) == 0 {
		return unverifiable("the repository has no remote, so a push leaves no trace here; add one with `git remote add`")
	}
	if remote := cmp.Or(stated.Remote, w.repo.PushRemote(current)); remote != "" {
		if !slices.Contains(remotes, remote) {
			return unverifiable("%s is no remote of this clone, so a push there leaves no trace; add it with `git remote add`", remote)
		}
		remotes = []string{remote}
	}
	for _, remote := range remotes {
		if !w.repo.Tracks(remote, branch) {
			return unverifiable("this clone does not track %s on %s, so a push leaves no trace; run `git remote set-branches %s '*'` and fetch",
				cmp.Or(branch, "every branch"), remote, remote)
		}
	}
	if w.repo.WasPushed(ctx, current) {
		return unverifiable("%s is on no remote-tracking ref, but the remote branch is gone, as after a merge", short(commit))
	}
	return failed("%s is on no remote-tracking ref", short(commit))
}
