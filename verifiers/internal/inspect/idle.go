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
