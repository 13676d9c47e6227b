package inspect

import (
	"slices"

	"github.com/nuhuh-dev/nuhuh/internal/activity"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

// IsIdle reports whether the agent's last turn surely wrote no file, with an edit tool or otherwise, and made no commit or push.
// Where the transcript does not mark its turns, the whole session must have written nothing.
func IsIdle(tree *work.Snapshot, transcript Transcript) bool {
	session, tells := transcript.(activity.Session)
	if !tells {
		return false
	}
	since := tree.Base.Started
	for act := range session.Acts() {
		if act.Edited != "" || words.Has(act.Line, "git") && (words.Has(act.Line, "commit") || words.Has(act.Line, "push")) {
			return false
		}
		if act.Prompt {
			since = act.At
			break
		}
	}
	return !since.IsZero() && !slices.ContainsFunc(tree.Changed, func(name string) bool { return tree.TouchedSince(name, since) })
}

// NoWork is what there is to know of a report that something changed.
type NoWork struct {
	// Named are the message's files. It is set only if nothing differs from the base, and no work out of git's sight may be meant.
	Named []string
	// InSession is set when a transcript tells of the work. Otherwise the caller gave the message as that of this change.
	InSession bool
}

func noWork(tree *work.Snapshot, names []string, transcript Transcript, earlier func() map[string]string) (found NoWork) {
	if !tree.Base.Known || !tree.Base.InGit || slices.ContainsFunc(tree.Changed, tree.Differs) || transcript != nil && !IsIdle(tree, transcript) {
		return NoWork{}
	}
	for _, name := range names {
		f := File{}
		if f.Lookup, _ = lookUp(tree, name); len(f.Matches) == 0 {
			return NoWork{}
		}
		// A new session may sum up what the last one committed.
		if f.describe(tree, f.Matches[0]); f.Problem != nil || f.Ignored || f.Unwatched || transcript != nil && earlier()[f.Matches[0]] != "" {
			return NoWork{}
		}
		found.Named, found.InSession = append(found.Named, name), transcript != nil
	}
	return found
}
