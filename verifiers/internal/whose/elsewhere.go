package whose

import (
	"context"
	"slices"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/gitread"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// testedIn returns the trees that tests ran in. An argument that leads to another tree wins over the folder, as with `go test -C`.
func (f *finder) testedIn(ctx context.Context, did effects) (trees []*Tree) {
	for _, run := range did.tests {
		f.addClones(ctx, run)
		held := f.holding(run)
		trees = append(trees, held[max(0, len(held)-1):]...)
	}
	return unique(trees)
}

// testedElsewhere says why the checkout cannot answer for a turn that tested other code, or returns nil.
// That tree is not checked in its place: it may be a stranger's branch under review, with commands of its own.
func (f *finder) testedElsewhere(ctx context.Context, last turn) *verdict.Cause {
	isCode := func(name string) bool { return !toolchain.IsProse(name) }
	for _, t := range f.testedIn(ctx, last.effects) {
		switch {
		case t == f.home:
			continue
		case f.hasWork(ctx, t, f.checkout.Base.Started):
			if f.isMerged(ctx, t, true) {
				continue
			}
		case slices.ContainsFunc(touched(f.checkout, last.began), isCode), len(f.checkout.Repo.CommitsSince(ctx, last.began)) > 0:
			continue // The run showed how things stood without the work, or what it tested has been pulled in.
		case !t.gone && t.state.TreeHash() != "" && t.state.TreeHash() == f.checkout.TreeHash():
			continue
		}
		return verdict.UnclearTree.Because("the session last ran tests in %s; run `nuhuh --message` in the tree that is meant", t.Name)
	}
	return nil
}

// addClones adds the other repositories that the paths lie in, if they share the checkout's history.
func (f *finder) addClones(ctx context.Context, paths []string) {
	for _, path := range paths {
		top, inGit := gitread.Top(f.links.of(path))
		if !inGit || slices.Contains(f.strangers, top) || slices.ContainsFunc(f.trees, func(t *Tree) bool { return t.Root == top }) {
			continue
		}
		if f.isClone(ctx, top) {
			f.trees = append(f.trees, &Tree{Root: top, Name: "the clone " + top, gone: true, clone: true})
		} else {
			f.strangers = append(f.strangers, top)
		}
	}
}

// isClone reports whether one of the two repositories has the commit that the other began the session on.
func (f *finder) isClone(ctx context.Context, top string) bool {
	repo, err := gitread.Open(ctx, top)
	if err != nil {
		return false
	}
	shared, _ := repo.Commit(ctx, f.checkout.Base.Commit)
	if shared == "" {
		began, _ := repo.HeadAt(ctx, f.checkout.Base.Started)
		shared, _ = f.checkout.Repo.Commit(ctx, began)
	}
	return shared != ""
}

// stashedFrom returns the tree whose changes a turn ended by stashing, or nil.
func (f *finder) stashedFrom(did effects, began time.Time) *Tree {
	if did.stashedIn == "" || !f.checkout.Repo.StashedSince(began) {
		return nil
	}
	if held := f.holding([]string{did.stashedIn}); len(held) > 0 {
		return held[0]
	}
	return nil
}

// onlyWrote reports whether a turn wrote in a tree but committed nothing there, and its work was found in no other.
func (f *finder) onlyWrote(ctx context.Context, t *Tree, found []*Tree, did turn) bool {
	return slices.Contains(f.holding(slices.Concat(did.wrote, did.mayHave)), t) && !f.hasCommitted(ctx, t, did.began) &&
		!slices.ContainsFunc(found, func(other *Tree) bool { return other != t })
}
