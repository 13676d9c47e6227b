package inspect

import (
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

// NoWork is what there is to know of a report that something changed.
type NoWork struct {
	// Named are the message's files. It is set only if nothing differs from the base, and no work out of git's sight may be meant.
	Named []string
	// InSession is set when a transcript tells of the work. Otherwise the caller gave the message as that of this change.
	InSession bool
}

func noWork(tree *work.Snapshot, claim patterns.Claim, transcript Transcript, earlier func() map[string]string) NoWork {
	inSession := transcript != nil
	if !tree.Base.Known || !tree.Base.InGit || !tree.IsAsBase() || inSession && !IsIdle(tree, transcript) {
		return NoWork{}
	}
	named := lists.Filter(claim.Within, func(name string) bool {
		var f File
		if f.Lookup, _ = lookUp(tree, name); len(f.Matches) == 0 {
			return false
		}
		// A new session may sum up what the last one committed.
		f.describe(tree, f.Matches[0])
		return f.Problem == nil && !f.Ignored && !f.Unwatched && (!inSession || earlier()[f.Matches[0]] == "")
	})
	if len(named) < len(claim.Within) && (inSession || !claim.Mentioned) {
		return NoWork{}
	}
	return NoWork{Named: named, InSession: inSession}
}
