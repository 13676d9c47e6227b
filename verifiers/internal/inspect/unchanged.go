package inspect

import (
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/activity"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

// Unchanged is what became of a path, or of the tests, that were said to be left alone.
type Unchanged struct {
	// Lookup is unset for the tests.
	Lookup
	// Changed files differ from the base by this session's hand in this turn. Earlier ones differ by another, or from before it.
	Changed, Earlier []string
	// Unsure files may not contradict the claim: they are untracked with no transcript to date them, or tests that only gained a line that may skip one.
	Unsure []string
	// Unseen is set where git would not notice a change.
	Unseen bool
}

func (c *codebase) unchanged(claim patterns.Claim) (found Unchanged, err error) {
	var differing []string
	if claim.Subject == "" {
		differing, found.Unsure, err = c.changedTests()
	} else {
		var claimed claimedPath
		if found.Lookup, claimed = lookUp(c.tree, claim.Subject); found.Problem != nil {
			return found, nil
		}
		// Of several namesakes, one that was left alone may be meant.
		paths := found.Matches
		if len(paths) == 0 {
			paths = claimed.among(c.tree.Changed)
		}
		if i := slices.IndexFunc(paths, func(path string) bool { return slices.Contains(claimed.direct, path) }); i >= 0 {
			paths = paths[i : i+1]
		}
		if found.Matches, found.Certain = paths, len(paths) == 1; found.Certain {
			differing = lists.Filter(work.Under(c.tree.Changed, paths[0]), c.tree.Differs)
			found.Unseen = len(differing) == 0 && (c.tree.IsIgnored(paths[0]) || len(work.Under(c.tree.Unwatched, paths[0])) > 0)
		}
	}
	if len(differing) == 0 {
		return found, err
	}
	turn, theirs := lists.Find(c.acts(), func(act activity.Act) bool { return act.Prompt }).At, c.tree.Theirs()
	if turn.IsZero() {
		turn = c.tree.Base.Started
	}
	for _, file := range differing {
		switch {
		case slices.Contains(theirs, file), !turn.IsZero() && !c.tree.TouchedSince(file, turn):
			found.Earlier = append(found.Earlier, file)
		case turn.IsZero() && len(work.Under(c.tree.Untracked, file)) > 0:
			found.Unsure = append(found.Unsure, file)
		default:
			found.Changed = append(found.Changed, file)
		}
	}
	return found, err
}

// changedTests returns the files whose tests lost a line. A new test, and its import, change no test.
func (c *codebase) changedTests() (changed, unsure []string, err error) {
	edits, err := c.edits()
	for _, e := range edits {
		if !isTest(e.path) {
			// Rust keeps its tests at the end of the source.
			_, before, _ := strings.Cut(e.before, "\n#[cfg(test)]")
			_, after, _ := strings.Cut(e.after, "\n#[cfg(test)]")
			e = newEdit(e.path, before, after)
		}
		switch gained, lost := e.lines(); {
		case slices.ContainsFunc(lost, func(line string) bool { return !isImport(line) && !isCommentLine(line) }):
			changed = append(changed, e.path)
		case e.before != "" && slices.ContainsFunc(gained, maySkip):
			unsure = append(unsure, e.path)
		}
	}
	return changed, unsure, err
}

func maySkip(line string) bool {
	return line == "return" || line == "return;" || words.Any(strings.ToLower(line), "skip", "ignore", "disabled", "xfail", ".only")
}
