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

// changedSiblings returns the message's other files that the work changed, if most of them are so.
// A document that names f does not count: the message may be a summary of it.
func (j *judge) changedSiblings(claim patterns.Claim, f inspect.File) (changed []string) {
	unmet := 0
	for _, c := range j.Cases {
		other, isFile := c.Facts.(inspect.File)
		switch {
		case !isFile || c.Type == patterns.FileGone || len(other.Matches) > 0 && !other.Certain:
		case c.Subject == claim.Subject || f.Certain && other.Certain && other.Matches[0] == f.Matches[0]:
		case isUnmet(c):
			unmet++
		case other.Certain && !slices.Contains(f.DescribedIn, other.Matches[0]):
			changed = append(changed, other.Matches[0])
		}
	}
	if len(changed) <= unmet {
		return nil
	}
	return changed
}

// isAmongChanges reports whether a file is one entry in a list of changes, which no mention in prose explains.
// A file named in passing is no entry, nor is one with no verb that has no folder and is no source.
func (j *judge) isAmongChanges(claim patterns.Claim, f inspect.File) bool {
	isEntry := !claim.Mentioned && !claim.Bare || claim.Bare && (strings.Contains(path.Clean(claim.Subject), "/") || f.Certain && f.EndsAsSource)
	return isEntry && claim.Type != patterns.FileGone && j.changedSiblings(claim, f) != nil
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
