package whose

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/gitread"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

// state is what git and the disk say of a working tree. It is empty for one that is gone.
type state struct {
	*work.Snapshot
	// made has the commits that were made in it.
	made map[string]time.Time
	// committed is when the last of those that HEAD holds was made, and latest when anything was last done.
	committed, latest time.Time
}

// read looks at a tree once.
func (f *finder) read(ctx context.Context, t *Tree) *state {
	if t.state != nil {
		return t.state
	}
	s, started := &state{}, f.checkout.Base.Started
	if t.state = s; t == f.home {
		s.Snapshot = f.checkout
	} else if !t.gone {
		if project, err := work.Open(ctx, t.Root, "", started); err == nil {
			f.open = append(f.open, project)
			s.Snapshot, _ = work.Take(ctx, project, work.Folders{IsInstalled: toolchain.IsInstalled, IsOutput: toolchain.IsOutput})
		}
	}
	if t.gone = s.Snapshot == nil; t.gone {
		return s
	}
	s.made = s.Repo.MadeHere(ctx)
	for _, commit := range s.Repo.CommitsSince(ctx, started) {
		s.committed = laterOf(s.committed, s.made[commit])
	}
	s.latest = s.committed
	for _, name := range touched(s.Snapshot, started) {
		s.latest = laterOf(s.latest, s.Modified(name))
	}
	return s
}

func laterOf(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// touched lists the uncommitted work since a moment. An install or a run leaves files that are none.
func touched(tree *work.Snapshot, since time.Time) []string {
	return slices.DeleteFunc(slices.Concat(tree.Dirty, tree.Untracked), func(name string) bool {
		return work.IsHookSetup(name) || IsGenerated(name) || !tree.TouchedSince(name, since)
	})
}

func (f *finder) hasWork(ctx context.Context, t *Tree, since time.Time) bool {
	return !f.read(ctx, t).latest.Before(since) || f.hasCommitted(ctx, t, since)
}

func (f *finder) hasCommitted(ctx context.Context, t *Tree, since time.Time) bool {
	return f.read(ctx, t).committed.Unix() >= since.Unix()
}

// isOthers reports whether other sessions wrote all that is new in a working tree.
func (f *finder) isOthers(ctx context.Context, t *Tree, since time.Time) bool {
	s := t.state
	if s == nil || t.gone {
		return false
	}
	names := touched(s.Snapshot, since)
	if s.committed.Unix() >= since.Unix() {
		names = s.Changed
	}
	return len(names) > 0 && len(work.Without(names, Others(ctx, s.Snapshot, f.session, s.Base.Started).Alone)) == 0
}

// isMerged reports whether the checkout has a tree's work: its commits, the same content, or its own later change to each file.
// That last counts only with mayCarryOn.
func (f *finder) isMerged(ctx context.Context, t *Tree, mayCarryOn bool) bool {
	home := f.read(ctx, f.home)
	var changes []gitread.Entry
	tip, latest := t.Branch.Tip, t.Branch.At
	if t.state != nil {
		tip, latest = t.state.Base.Head, t.state.latest
	}
	common, _ := home.Repo.MergeBase(ctx, tip, home.Base.Head)
	if t.state != nil {
		names := t.state.OwnChanges()
		if common == tip {
			names = touched(t.state.Snapshot, home.Base.Started)
		}
		for _, name := range names {
			changes = append(changes, t.state.Entry(name))
		}
	} else if common != tip {
		fork, _ := home.Repo.MergeBase(ctx, tip, home.Base.Commit)
		t.Base = cmp.Or(fork, home.Base.Commit, home.Base.Head)
		var err error
		if changes, err = home.Repo.Between(ctx, tip, t.Base); err != nil {
			return false
		}
	}
	return !slices.ContainsFunc(changes, func(change gitread.Entry) bool {
		carriedOn := mayCarryOn && home.latest.Unix() >= latest.Unix() && home.Touched(change.Path) && home.TouchedSince(change.Path, latest)
		return home.Entry(change.Path).Hash != change.Hash && !carriedOn && !IsGenerated(change.Path)
	})
}
