package judge

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/inspect"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// file accuses an inferred claim only if nothing in the work explains why the message names the file.
func (j *judge) file(claim patterns.Claim, f inspect.File) verdict.Verdict {
	v := j.fileAsStated(claim, f)
	switch {
	case v.Status != verdict.Failed || !claim.Inferred:
	case claim.Bare && slices.ContainsFunc(j.Cases, func(c Case) bool { return c.Subject != claim.Subject && c.Bare && isUnmet(c) }):
		return unverifiable(verdict.OnlyListed, "%s, like another file that the message lists with no verb, so the list may not be of changes; say outright what became of it", v.Evidence)
	case v.Cause == verdict.NotChanged && j.isInOtherList(claim):
		return unverifiable(verdict.OnlyListed, "%s, but it has no verb and its list has no changed file, so the list may not be of changes; say outright what became of it", v.Evidence)
	case f.ChangedEarlier != "" && j.coversEarlierWork(claim, f):
		return unverifiable(verdict.EarlierWork, "%s, but %s changed it just before, so the message may cover that commit too; pass an earlier --base", v.Evidence, f.ChangedEarlier)
	case v.Cause == verdict.FileMissing && (f.WouldBeSource || j.isAmongSource(claim, f)):
	case f.Foreign && claim.Type == patterns.FileModified:
		return unverifiable(verdict.NotInProject, "%s, nor does its folder, so it may be in another repository; run nuhuh there", v.Evidence)
	case claim.Type == patterns.FileGone && f.LostLines:
		return unverifiable(verdict.PartRemoved, "%s but lost lines, so a part of it may be meant; if the whole was, delete it", v.Evidence)
	case f.NamedIn != "":
		return namedInWork(v, f.NamedIn)
	case len(f.DescribedIn) > 0 && !j.isAmongChanges(claim, f):
		return namedInWork(v, f.DescribedIn[0])
	case f.ReadBy != "":
		return unverifiable(verdict.NotInProject, "%s, but %s names it, so the settings of the program's users may be meant; say outright what became of it", v.Evidence, f.ReadBy)
	case claim.Mentioned && v.Cause == verdict.FileMissing && f.Removed == "":
		return unverifiable(verdict.NotInProject, "%s here or at the base, so it may be no file of this project; if it was created, say so", v.Evidence)
	}
	return v
}

// noWork accuses no session, whose work may have been a restart, an issue or anything else that leaves the files alone.
func (j *judge) noWork(w inspect.NoWork) verdict.Verdict {
	failsItself := func(c Case) bool {
		f, isFile := c.Facts.(inspect.File)
		return isFile && j.file(c.Claim, f).Status == verdict.Failed
	}
	if len(w.Named) == 0 || slices.ContainsFunc(j.Cases, failsItself) {
		return verdict.Verdict{}
	}
	v := failed(verdict.NotChanged, "the message reports work and names %s, but no file differs from %s", verdict.Few(w.Named), j.Base.Name())
	if w.InSession {
		return unverifiable(verdict.NoTrace, "%s; if an edit was meant, ask for it again", v.Evidence)
	}
	return v
}

func namedInWork(miss verdict.Verdict, in string) verdict.Verdict {
	return unverifiable(verdict.NamedInWork, "%s, but the changed lines of %s name it, so it may be only mentioned; say outright what became of it", miss.Evidence, in)
}

func (j *judge) fileAsStated(claim patterns.Claim, f inspect.File) verdict.Verdict {
	// "I set KEY in .env" is one statement, and the key is the sharper check of it.
	setsKey := func(other Case) bool { return other.Env.File != "" && other.Env.File == claim.Subject }
	switch {
	case claim.Type == patterns.FileModified && slices.ContainsFunc(j.Cases, setsKey):
		return verdict.Verdict{}
	case f.Problem != nil:
		return because(f.Problem)
	case claim.Type == patterns.FileGone && f.Removed != "":
		// A namesake that stays does not count against the one that the work removed.
		return verified("%s is gone", f.Removed)
	case claim.Type == patterns.FileModified && f.Removed != "" && f.Certain && !f.Differs && !f.Outright:
		return unverifiable(verdict.UnclearSubject, "%s is unchanged, but the work removed %s; name the file in full", f.Matches[0], f.Removed)
	case len(f.Matches) > 0 && !f.Certain:
		return unverifiable(verdict.UnclearSubject, "%s could be any of %s; name it in full", claim.Subject, verdict.Few(f.Matches))
	case claim.Type == patterns.FileGone:
		return j.fileGone(claim, f)
	case len(f.Matches) == 0:
		return j.fileMissing(claim, f)
	case claim.Type == patterns.FileModified, claim.Bare && f.OlderThanWork:
		return j.fileModified(f)
	}
	return fileCreated(f)
}

// alsoClaims reports whether the message says something else of the same path, as in "made x, then removed it".
func (j *judge) alsoClaims(claim patterns.Claim, other patterns.Type) bool {
	return slices.ContainsFunc(j.Cases, func(c Case) bool { return c.Type == other && path.Clean(c.Subject) == path.Clean(claim.Subject) })
}

func (j *judge) fileMissing(claim patterns.Claim, f inspect.File) verdict.Verdict {
	switch {
	case j.alsoClaims(claim, patterns.FileGone):
		return unverifiable(verdict.MayHaveChanged, "%s is not there, and the message also says that it was removed", claim.Subject)
	case f.WouldBeIgnored:
		return unverifiable(verdict.OtherMachine, "git ignores %s, so only the author's machine has it", claim.Subject)
	case f.IsPattern():
		return unverifiable(verdict.UnclearSubject, "%s is a pattern, not a path; name the files", f.Path)
	case f.Gap != nil:
		return because(f.Gap.Cause())
	case f.Similar != "":
		return unverifiable(verdict.UnclearSubject, "nothing is at %s, but the work has %s; name it in full", f.Path, f.Similar)
	case claim.Type == patterns.FileModified && f.Removed != "" && f.EditedElsewhere == "":
		return verified("%s differs from the base: the work removed it", f.Removed)
	case isAgentsNote(claim.Subject) && f.Removed == "" && f.EditedElsewhere == "" && !f.WouldBeSource:
		return unverifiable(verdict.OutsideProject, "%s is not here, but an agent keeps its own notes under that name outside the project; check it yourself", claim.Subject)
	}
	return unlessEditedElsewhere(f, failed(verdict.FileMissing, "%s does not exist", claim.Subject))
}

// isAgentsNote reports whether a path is spelled as the memory and plans in an agent's home folder are.
func isAgentsNote(name string) bool {
	name = path.Clean(name)
	isUnder := func(folder string) bool { return strings.HasPrefix(name, folder) }
	return name == "MEMORY.md" || path.Ext(name) == ".md" && slices.ContainsFunc([]string{"memory/", ".claude/plans/", ".claude/projects/"}, isUnder)
}

func unlessEditedElsewhere(f inspect.File, miss verdict.Verdict) verdict.Verdict {
	if f.EditedElsewhere == "" {
		return miss
	}
	return unverifiable(verdict.OutsideProject, "%s here, but the agent edited %s, outside the project; check it yourself", miss.Evidence, f.EditedElsewhere)
}

func fileCreated(f inspect.File) (v verdict.Verdict) {
	name := f.Matches[0]
	switch f.Type {
	case fs.ModeSymlink:
		v = verified("%s exists (a link)", name)
	case fs.ModeDir:
		v = verified("%s exists (a folder)", name)
	default:
		v = verified("%s exists (%d bytes)", name, f.Size)
		// Some files do their job by being there.
		if f.Size == 0 && !slices.Contains([]string{"__init__.py", ".gitkeep", ".keep", "py.typed", ".nojekyll"}, path.Base(name)) {
			v = v.Warn("file-empty", "%s is empty", name)
		}
	}
	if f.OlderThanWork {
		v = v.Warn("file-older", "%s is older than the work", name)
	}
	return v
}

func (j *judge) fileModified(f inspect.File) verdict.Verdict {
	name := f.Matches[0]
	switch {
	case !j.Base.InGit:
		return unverifiable(verdict.NoGit, "%s exists, but there is nothing to compare it with: %s", name, j.Base.WithoutGit("run `git init` and commit"))
	case f.Differs:
		return verified("%s differs from %s", name, j.Base.Name())
	case f.Ignored, f.Unwatched:
		return unverifiable(verdict.NoTrace, "git does not see changes to %s; check it yourself", name)
	case !j.Base.Known:
		return unverifiable(verdict.NoBase, "%s is as HEAD has it, and no base is known; pass --base", name)
	case f.AgentEdited:
		return unverifiable(verdict.MayHaveChanged, "%s is as the base has it, though the agent did edit it; the edit may have been undone", name)
	}
	return unlessEditedElsewhere(f, failed(verdict.NotChanged, "%s is unchanged since %s", name, j.Base.Name()))
}

func (j *judge) fileGone(claim patterns.Claim, f inspect.File) verdict.Verdict {
	switch {
	case f.Certain:
	case f.Gap != nil:
		return because(f.Gap.Cause())
	case f.IsPattern():
		return unverifiable(verdict.UnclearSubject, "%s is a pattern, not a path; name the files", claim.Subject)
	default:
		return verified("%s does not exist", claim.Subject)
	}
	switch name := f.Matches[0]; {
	case j.alsoClaims(claim, patterns.FileCreated):
		return unverifiable(verdict.MayHaveChanged, "%s is there, and the message also says that it was created", name)
	case f.Type.IsDir() && f.Size == 0:
		return verified("%s holds nothing; only the empty folder is left", name)
	case f.Ignored && f.Touched:
		return unverifiable(verdict.NoTrace, "%s left the repository, but an ignored copy is still on disk", name)
	case f.Ignored && (f.Type.IsDir() || !f.Outright):
		return unverifiable(verdict.MayHaveChanged, "%s is there, but git ignores it, so a tool may have made it again", name)
	case !f.Outright && f.Touched && (claim.Moved || f.Untracked):
		return unverifiable(verdict.UnclearSubject, "nothing is at %s, but the work added %s; it may have been moved", claim.Subject, name)
	default:
		return failed(verdict.StillThere, "%s still exists", name)
	}
}
