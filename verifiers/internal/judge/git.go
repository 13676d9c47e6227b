package judge

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/inspect"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

// withoutCommit settles a claim about a commit or a push where there is no such commit. miss is the cause of a failure.
func (j *judge) withoutCommit(hash string, h inspect.History, miss verdict.Code) (v verdict.Verdict, settled bool) {
	switch {
	case !j.Base.InGit:
		v = unverifiable(verdict.NoGit, "%s", j.Base.WithoutGit("run nuhuh in the one that was meant"))
	case h.NamedIsMissing && j.PullRequest:
		v = unverifiable(verdict.OtherMachine, "this clone has no commit %s; the branch may have been rebased since", hash)
	case h.NamedIsMissing && h.SubmoduleChanged:
		v = unverifiable(verdict.OutsideProject, "this repository has no commit %s, but a submodule may; run nuhuh inside it", hash)
	case h.NamedIsMissing:
		v = failed(miss, "there is no commit %s", hash)
	case j.Base.Head == "":
		v = failed(miss, "the repository has no commits")
	}
	return v, v.Status != 0
}

func (j *judge) committed(stated patterns.Git, c inspect.Commit) verdict.Verdict {
	if v, settled := j.withoutCommit(stated.Hash, c.History, verdict.NotCommitted); settled {
		return v
	}
	leftOut := len(c.Uncommitted) > 0 && !stated.Partial
	switch base := j.Base; {
	case !base.Known:
		return unverifiable(verdict.NoBase, "no base is known, so nuhuh cannot tell whether the work made a commit; pass --base")
	case c.Newest == "" && base.Head != base.Commit:
		return unverifiable(verdict.NoBase, "HEAD moved to %s, but no commit is dated within the work; pass --base", work.Short(base.Head))
	case c.Newest == "" && c.Named != "" && (j.Idle || len(c.Uncommitted)+len(c.Untracked) == 0):
		return unverifiable(verdict.UnclearSubject, "%s exists, but is older than the work", work.Short(c.Named))
	case c.Newest == "" && c.SubmoduleChanged:
		return unverifiable(verdict.OutsideProject, "no commit was made here, though a submodule changed; run nuhuh inside it")
	case c.Newest == "":
		return failed(verdict.NotCommitted, "no commit was made since %s", base.Name())
	case leftOut && j.CheckedOut:
		return unverifiable(verdict.MayHaveChanged, "%s was committed, but something in this checkout has since changed %s; run nuhuh before that step", work.Short(c.Newest), verdict.Few(c.Uncommitted))
	case leftOut:
		return failed(verdict.NotCommitted, "%s was committed, but the changes to %s were not", work.Short(c.Newest), verdict.Few(c.Uncommitted))
	}

	commit := work.Short(cmp.Or(c.Named, c.Newest))
	v := verified("%s was committed during the work", commit)
	if len(c.Uncommitted) > 0 {
		v = v.Warn("changes-uncommitted", "the changes to %s are not committed", verdict.Few(c.Uncommitted))
	}
	if len(c.Untracked) > 0 {
		v = v.Warn("files-uncommitted", "new files are not committed: %s", verdict.Few(c.Untracked))
	}
	if stated.Branch != "" && !j.PullRequest && !c.OnBranch {
		v = v.Warn("other-branch", "%s is not on a branch named %s", commit, stated.Branch)
	}
	return v
}

func (j *judge) pushed(stated patterns.Git, p inspect.Push) verdict.Verdict {
	if j.PullRequest {
		return unverifiable(verdict.OtherMachine, "only the author's clone knows what it pushed")
	}
	if v, settled := j.withoutCommit(stated.Hash, p.History, verdict.NotPushed); settled {
		return v
	}
	named := lists.Filter(p.Refs, func(ref string) bool {
		return (stated.Remote == "" || strings.HasPrefix(ref, stated.Remote+"/")) && (stated.Branch == "" || strings.HasSuffix("/"+ref, "/"+stated.Branch))
	})
	// A push fails only where it would have left a trace.
	switch commit := work.Short(p.Commit); {
	case len(named) > 0 && j.Base.Known && p.Commit == j.Base.Commit && len(p.Uncommitted) > 0:
		return unverifiable(verdict.NotCommitted, "%s is on %s, but holds none of the work: the changes to %s were never committed", commit, verdict.Few(named), verdict.Few(p.Uncommitted))
	case len(named) > 0:
		return verified("%s is on %s", commit, verdict.Few(named))
	case len(p.Refs) > 0:
		return unverifiable(verdict.NoTrace, "%s is on %s, but nothing here shows it on %s; run `git fetch` and try again", commit, verdict.Few(p.Refs), strings.Trim(stated.Remote+"/"+stated.Branch, "/"))
	case len(p.Remotes) == 0:
		return unverifiable(verdict.NoTrace, "the repository has no remote, so a push leaves no trace here; add one with `git remote add`")
	case p.Remote != "" && !slices.Contains(p.Remotes, p.Remote):
		return unverifiable(verdict.NoTrace, "%s is no remote of this clone, so a push there leaves no trace; add it with `git remote add`", p.Remote)
	case p.NotTracking != "":
		return unverifiable(verdict.NoTrace, "this clone does not track %s on %s, so a push leaves no trace; run `git remote set-branches %[2]s '*'` and fetch", cmp.Or(p.Branch, "every branch"), p.NotTracking)
	case p.BranchGone:
		return unverifiable(verdict.NoTrace, "%s is on no remote-tracking ref, but the remote branch is gone, as after a merge", commit)
	default:
		return failed(verdict.NotPushed, "%s is on no remote-tracking ref", commit)
	}
}
