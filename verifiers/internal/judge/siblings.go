package judge

import (
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/inspect"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// isUnmet reports whether a claim is about a file that the work left alone.
func isUnmet(c Case) bool {
	f, isFile := c.Facts.(inspect.File)
	return isFile && !f.Differs && f.Removed == "" && f.Problem == nil
}

// siblings returns the message's other files that the work changed, and counts those that it left alone.
// A document that names f is neither: the message may be a summary of it.
func (j *judge) siblings(claim patterns.Claim, f inspect.File) (changed []string, unmet int) {
	for _, c := range j.Cases {
		other, isFile := c.Facts.(inspect.File)
		switch {
		case !isFile || c.Type == patterns.FileGone || len(other.Matches) > 0 && !other.Certain:
		case c.Subject == claim.Subject || f.Certain && other.Certain && other.Matches[0] == f.Matches[0]:
		case c.Hinted && !c.Bare && isUnmet(c): // a test that was only run, or no file at all
		case isUnmet(c):
			unmet++
		case other.Certain && !slices.Contains(f.DescribedIn, other.Matches[0]):
			changed = append(changed, other.Matches[0])
		}
	}
	return changed, unmet
}

// changedSiblings returns the message's other files that the work changed, if most of them are so.
func (j *judge) changedSiblings(claim patterns.Claim, f inspect.File) []string {
	if changed, unmet := j.siblings(claim, f); len(changed) > unmet {
		return changed
	}
	return nil
}

// confirmsHint reports whether the work shows that a hint meant a file of the work.
// A label must be the only one of three or more files that did not change.
func (j *judge) confirmsHint(hint patterns.Claim, f inspect.File, v verdict.Verdict) bool {
	if v.Status == verdict.Verified || hint.Mentioned {
		return f.Differs && hint.Type == patterns.FileModified && !hint.Bare
	}
	changed, unmet := j.siblings(hint, f)
	isFile := v.Cause == verdict.NotChanged && f.Type.IsRegular() || v.Cause == verdict.FileMissing && f.HasPeers && f.Removed == ""
	return isFile && (!hint.Bare || len(changed) > 1 && unmet == 0)
}

// isAmongChanges reports whether a file is one entry in a list of changes, which no mention in prose explains.
// A file named in passing is no entry, nor is one with no verb that has no folder and is no source.
func (j *judge) isAmongChanges(claim patterns.Claim, f inspect.File) bool {
	isEntry := !claim.Mentioned && !claim.Bare || claim.Bare && (strings.Contains(path.Clean(claim.Subject), "/") || f.Certain && f.EndsAsSource)
	return isEntry && claim.Type != patterns.FileGone && j.changedSiblings(claim, f) != nil
}

// isInOtherList reports whether a label is in a list that neither its lead-in nor the work shows to be one of changes.
func (j *judge) isInOtherList(claim patterns.Claim) bool {
	return claim.Bare && claim.List != 0 && !j.Unchanged && !slices.ContainsFunc(j.Cases, func(c Case) bool {
		f, isFile := c.Facts.(inspect.File)
		return isFile && c.List == claim.List && (f.Differs || f.Removed != "")
	})
}

// isAmongSource reports whether a missing source file is listed beside changed ones in its language.
func (j *judge) isAmongSource(claim patterns.Claim, f inspect.File) bool {
	isAlike := func(name string) bool { return path.Ext(name) == path.Ext(claim.Subject) }
	return (claim.Bare || !claim.Mentioned) && !f.Foreign && f.EndsAsSource && slices.ContainsFunc(j.changedSiblings(claim, f), isAlike)
}

// coversEarlierWork reports whether the message may also sum up the commits before the base.
// One file that they changed is no sign of it, as an agent often returns to a file. Nor is any, where the work changed nothing.
func (j *judge) coversEarlierWork(claim patterns.Claim, f inspect.File) bool {
	return !j.Unchanged && (claim.OverCommits || slices.ContainsFunc(j.Cases, func(c Case) bool {
		other, isFile := c.Facts.(inspect.File)
		return isFile && other.ChangedEarlier != "" && other.Matches[0] != f.Matches[0]
	}))
}

// fileElsewhere returns the file that the message last named before a claim, if that is not one of this checkout's.
func (j *judge) fileElsewhere(claim patterns.Claim) (name string) {
	for _, c := range j.Cases {
		if c.Type == claim.Type && c.Subject == claim.Subject {
			break
		}
		if f, isFile := c.Facts.(inspect.File); isFile {
			name = ""
			if f.Foreign && c.Inferred && c.Type == patterns.FileModified || f.WouldBeIgnored || f.EditedElsewhere != "" || f.Problem != nil && f.Problem.Code == verdict.OutsideProject {
				name = c.Subject
			}
		}
	}
	return name
}
