package verifiers

import (
	"bytes"
	"context"
	"io/fs"
	"path"
	"slices"

	"github.com/nuhuh-dev/nuhuh/patterns"
)

// find returns the one path that a claim of creation or change is about, or else the verdict.
func (v *verifier) find(ctx context.Context, claim patterns.Claim) (string, Verdict) {
	claimed, err := v.work.parsePath(claim.Subject)
	if err != nil {
		return "", unverifiable("%s", err)
	}
	found, err := v.work.locate(claimed)
	switch {
	case err != nil:
		return "", unverifiable("%s", err)
	case found.certain:
		return found.paths[0], Verdict{}
	case len(found.paths) > 0:
		return "", unverifiable("%s could be any of %s; name it in full", claim.Subject, few(found.paths))
	case v.alsoClaims(claim, patterns.FileGone):
		return "", unverifiable("%s is not there, and the message also says that it was removed", claim.Subject)
	case v.options.Foreign && v.work.repo != nil && v.work.repo.Ignores(ctx, claimed.direct[0]):
		return "", unverifiable("git ignores %s, so only the author's machine has it", claim.Subject)
	}
	if reason := v.work.nearMiss(claimed); reason != "" {
		return "", unverifiable("%s", reason)
	}
	return "", v.unlessEditedElsewhere(claim, failed("%s does not exist", claim.Subject))
}

// unlessEditedElsewhere softens a miss when the agent wrote such a file in another repository, a worktree or a scratch folder.
func (v *verifier) unlessEditedElsewhere(claim patterns.Claim, miss Verdict) Verdict {
	claimed, err := v.work.parsePath(claim.Subject)
	if err != nil || claimed.ending == "" || v.options.History == nil {
		return miss
	}
	if other, _ := v.options.History.EditedElsewhere(v.work.root, claimed.ending); other != "" {
		return unverifiable("%s here, but the agent edited %s, outside the project; check it yourself", miss.Evidence, other)
	}
	return miss
}

// alsoClaims reports whether the message says something else of the same path, as in "made x, then removed it".
func (v *verifier) alsoClaims(claim patterns.Claim, other patterns.Type) bool {
	return slices.ContainsFunc(v.claims, func(each patterns.Claim) bool {
		return each.Type == other && path.Clean(each.Subject) == path.Clean(claim.Subject)
	})
}

func (v *verifier) fileCreated(ctx context.Context, claim patterns.Claim) Verdict {
	name, verdict := v.find(ctx, claim)
	if name == "" {
		return verdict
	}
	w := v.work
	info, err := w.disk.Lstat(name)
	switch {
	case err != nil:
		return unverifiable("%s cannot be read (%s); check it yourself", name, err)
	case info.Mode()&fs.ModeSymlink != 0:
		verdict = verified("%s exists (a link)", name)
	case info.IsDir():
		verdict = verified("%s exists (a folder)", name)
	default:
		verdict = verified("%s exists (%d bytes)", name, info.Size())
		if info.Size() == 0 && !isMarker(name) {
			verdict = verdict.warn("file-empty", "%s is empty", name)
		}
	}
	if w.predates(name) {
		verdict = verdict.warn("file-older", "%s is older than the work", name)
	}
	return verdict
}

// isMarker reports whether a file does its job by being there.
func isMarker(name string) bool {
	switch path.Base(name) {
	case "__init__.py", ".gitkeep", ".keep", "py.typed", ".nojekyll":
		return true
	}
	return false
}

func (w *Work) predates(name string) bool {
	if w.repo != nil && !w.isIgnored(name) {
		return w.baseKnown && !w.hasChangeAt(name)
	}
	return !w.started.IsZero() && !w.touchedSince(name, w.started)
}

func (v *verifier) fileModified(ctx context.Context, claim patterns.Claim) (Verdict, error) {
	w := v.work
	// "I set KEY in .env" is one statement, and the key is the sharper check of it.
	if slices.ContainsFunc(v.claims, func(other patterns.Claim) bool { return other.Env.File != "" && other.Env.File == claim.Subject }) {
		return Verdict{}, nil
	}
	name, verdict := v.find(ctx, claim)
	if name == "" {
		if claimed, err := w.parsePath(claim.Subject); err == nil && verdict.Status == Failed {
			if removed := claimed.among(w.changed); len(removed) > 0 {
				return verified("%s differs from the base: the work removed it", removed[0]), nil
			}
		}
		return verdict, nil
	}
	if w.repo == nil {
		return unverifiable("%s exists, but there is nothing to compare it with: %s", name, w.withoutGit("run `git init` and commit")), nil
	}
	if differs, err := w.differs(ctx, name); err != nil || differs {
		return verified("%s differs from %s", name, w.baseName()), err
	}

	inSubmodule := slices.ContainsFunc(w.listing.Submodules, func(folder string) bool {
		return len(atOrUnder([]string{name}, folder)) > 0 && w.hasChangeAt(folder)
	})
	info, err := w.disk.Lstat(name)
	switch {
	case w.isIgnored(name), len(atOrUnder(w.listing.Unwatched, name)) > 0, inSubmodule, err != nil, info.Mode()&fs.ModeSymlink != 0:
		return unverifiable("git does not see changes to %s; check it yourself", name), nil
	case !w.baseKnown:
		return unverifiable("%s is as HEAD has it, and no base is known; pass --base", name), nil
	case v.agentEdited(name):
		return unverifiable("%s is as the base has it, though the agent did edit it; the edit may have been undone", name), nil
	}
	return v.unlessEditedElsewhere(claim, failed("%s is unchanged since %s", name, w.baseName())), nil
}

// differs looks past git's word where that can mislead: a file changed and changed back.
func (w *Work) differs(ctx context.Context, name string) (bool, error) {
	if _, dirty := slices.BinarySearch(w.listing.Dirty, name); !dirty || w.base == w.head {
		return w.hasChangeAt(name), nil
	}
	committed, err := w.repo.Blobs(ctx, w.head, []string{name})
	if err != nil {
		return false, err
	}
	before, err := w.ReadBase(ctx, name)
	now, readErr := w.disk.ReadFile(name)
	changedBack := readErr == nil && before[name] != nil && bytes.Equal(before[name], now) && !bytes.Equal(committed[name], now)
	return !changedBack, err
}

func (w *Work) baseName() string {
	switch {
	case w.base == "":
		return "the empty repository"
	case !w.baseKnown:
		return "HEAD"
	}
	return "the base (" + short(w.base) + ")"
}

func (v *verifier) agentEdited(name string) bool {
	if v.options.History == nil {
		return false
	}
	edited, err := v.options.History.Edited(v.work.absolute(name))
	return edited || err != nil // a transcript that cannot be read cannot rule the edit out
}

func (v *verifier) fileGone(claim patterns.Claim) Verdict {
	w := v.work
	claimed, err := w.parsePath(claim.Subject)
	if err != nil {
		return unverifiable("%s", err)
	}
	found, err := w.locate(claimed)
	if err != nil {
		return unverifiable("%s", err)
	}
	// A namesake that stays does not count against the one that the work removed.
	for _, name := range claimed.among(w.changed) {
		if _, err := w.disk.Lstat(name); err != nil && len(atOrUnder(w.listing.Unwatched, name)) == 0 {
			return verified("%s is gone", name)
		}
	}
	switch reason := w.notCheckedOut(claimed); {
	case len(found.paths) == 0 && reason != "":
		return unverifiable("%s", reason)
	case len(found.paths) == 0 && claimed.isPattern():
		return unverifiable("%s is a pattern, not a path; name the files", claim.Subject)
	case len(found.paths) == 0:
		return verified("%s does not exist", claim.Subject)
	case !found.certain:
		return unverifiable("%s could be any of %s; name it in full", claim.Subject, few(found.paths))
	}
	return v.stillThere(claim, found.paths[0], slices.Contains(claimed.direct, found.paths[0]))
}

func (v *verifier) stillThere(claim patterns.Claim, name string, namedOutright bool) Verdict {
	w := v.work
	info, err := w.disk.Lstat(name)
	isFolder := err == nil && info.IsDir()
	switch entries, err := fs.ReadDir(w.disk.FS(), name); {
	case v.alsoClaims(claim, patterns.FileCreated):
		return unverifiable("%s is there, and the message also says that it was created", name)
	case isFolder && err == nil && len(entries) == 0:
		return verified("%s holds nothing; only the empty folder is left", name)
	case !w.isIgnored(name):
	case w.hasChangeAt(name):
		return unverifiable("%s left the repository, but an ignored copy is still on disk", name)
	case isFolder || !namedOutright:
		return unverifiable("%s is there, but git ignores it, so a tool may have made it again", name)
	}
	if !namedOutright && w.hasChangeAt(name) && (claim.Moved || len(atOrUnder(w.listing.Untracked, name)) > 0) {
		return unverifiable("nothing is at %s, but the work added %s; it may have been moved", claim.Subject, name)
	}
	return failed("%s still exists", name)
}
