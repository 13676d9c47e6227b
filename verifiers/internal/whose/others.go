package whose

import (
	"context"
	"slices"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/activity"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

// Others finds the files that other sessions have written since a moment.
func Others(ctx context.Context, project *work.Project, session activity.Session, since time.Time) (others work.Others) {
	links, theirs, ours := resolver{}, map[string]time.Time{}, map[string]time.Time{}
	note := func(session activity.Session, written map[string]time.Time, generously bool) {
		for act := range session.Acts() {
			if !generously && act.At.Before(since) {
				return
			}
			var e effects
			if e.add(act); generously {
				e.wrote = append(e.wrote, e.mayHave...)
			}
			for _, path := range e.wrote {
				if name, inside := project.Relative(links.of(path)); inside && !written[name].After(act.At) {
					written[name] = act.At
				}
			}
		}
	}
	for other := range session.Others(ctx, project.Root, since) {
		note(other, theirs, false)
	}
	if len(theirs) > 0 {
		note(session, ours, true)
	}
	for name, at := range theirs {
		own, shared := ours[name]
		if !shared {
			others.Alone = append(others.Alone, name)
		}
		if at.After(own) {
			others.Last = append(others.Last, name)
		}
	}
	slices.Sort(others.Alone)
	slices.Sort(others.Last)
	return others
}
