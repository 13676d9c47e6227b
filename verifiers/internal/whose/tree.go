// Package whose tells a session's work from all else in a repository: which tree holds it,
// and which files other sessions wrote. It reads commands, and runs none.
package whose

import (
	"cmp"
	"context"
	"iter"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/activity"
	"github.com/nuhuh-dev/nuhuh/internal/gitread"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

// maxActsForGone keeps it quick to look for a worktree that git has no trace of.
const maxActsForGone = 150

// Tree is a place that may hold the work: a working tree at Root, or a Branch that none has checked out.
type Tree struct {
	Root   string
	Branch gitread.Branch
	// Base is where Branch parts from the session's base.
	Base string
	// Name is for a sentence, as in "the worktree ../fix".
	Name string

	added time.Time
	// gone is set for a tree that is not read: one that is no longer there, or a clone.
	gone, clone bool
	state       *state
}

type finder struct {
	home     *Tree
	checkout *work.Snapshot
	session  activity.Session
	// trees are the working trees, home among them.
	trees, branches []*Tree
	links           resolver
	open            []*work.Project
	// strangers are the tops of other projects' repositories.
	strangers []string
}

// Find returns the tree that the session worked in, or nil for the checkout itself. Where that is unclear, it says why.
//
// A tree counts when two things agree: the session's acts could have written there, and git shows that something did.
// The latest turn with any such work decides.
func Find(ctx context.Context, checkout *work.Snapshot, session activity.Session) (*Tree, *verdict.Cause) {
	started := checkout.Base.Started
	if checkout.Base.Head == "" || started.IsZero() {
		return nil, nil
	}
	home := &Tree{Root: checkout.Root, Name: "this checkout"}
	f := finder{home: home, checkout: checkout, session: session, trees: []*Tree{home}, links: resolver{}}
	for _, tree := range checkout.Repo.Worktrees() {
		f.addWorktree(tree)
	}
	for _, branch := range checkout.Repo.LeftBranches(ctx, started) {
		f.branches = append(f.branches, &Tree{Branch: branch, Name: "the branch " + branch.Name})
	}
	acts := math.MaxInt
	if len(f.trees)+len(f.branches) == 1 {
		if (checkout.Base.Head != checkout.Base.Commit || len(touched(checkout, started)) > 0) && !checkout.Repo.StashedSince(started) {
			return nil, nil
		}
		acts = maxActsForGone
	}
	defer func() {
		for _, project := range f.open {
			project.Disk.Close()
		}
	}()

	return f.search(ctx, turns(session, started, acts))
}

func (f *finder) search(ctx context.Context, turns iter.Seq2[time.Time, effects]) (*Tree, *verdict.Cause) {
	// later has the trees that newer turns may be about, though they show no work of the session's.
	var later []*Tree
	// last is the newest turn that did more than look, and stashed the tree whose changes were last put away.
	var last turn
	var stashed *Tree
	for began, did := range turns {
		found, merged := f.workedIn(ctx, did, began)
		if len(found) > 0 && !slices.Equal(found, []*Tree{f.home}) {
			found = slices.DeleteFunc(found, func(t *Tree) bool { return f.isOthers(ctx, t, began) })
		}
		if last.isIdle() {
			last = turn{did, began}
		}
		if stashed == nil && len(later) == 0 {
			stashed = f.stashedFrom(did, began)
		}
		switch {
		case stashed != nil && f.onlyWrote(ctx, stashed, found, turn{did, began}):
			return nil, verdict.UnclearTree.Because("the session put its work in the stash; run `git stash pop` in %s, and then `nuhuh --message`", stashed.Name)
		case slices.Equal(found, []*Tree{f.home}), len(found) == 0 && merged:
			if slices.Contains(f.testedIn(ctx, last.effects), f.home) {
				return nil, nil // A run elsewhere was for comparison.
			}
			return nil, f.testedElsewhere(ctx, last)
		case len(found) > 0:
			return choose(unique(append(found, later...)))
		}
		later = append(later, f.testedIn(ctx, did)...)
		if f.hasWork(ctx, f.home, began) && !f.isOthers(ctx, f.home, began) {
			later = append(later, f.home)
		}
	}
	return nil, f.testedElsewhere(ctx, last)
}

func choose(trees []*Tree) (*Tree, *verdict.Cause) {
	var names []string
	for _, tree := range trees {
		names = append(names, tree.Name)
	}
	switch {
	case len(trees) > 1:
		return nil, verdict.UnclearTree.Because("the session worked in more than one tree (%s); merge them, or run `nuhuh --message` in the one that is meant", verdict.Few(names))
	case trees[0].clone:
		return nil, verdict.UnclearTree.Because("the session worked in %s; run `nuhuh --message` there", names[0])
	case trees[0].gone:
		return nil, verdict.UnclearTree.Because("the session worked in %s, which is gone; check out that work and run `nuhuh --message` there", names[0])
	}
	return trees[0], nil
}

// turn is what the session did between two prompts.
type turn struct {
	effects
	began time.Time
}

// turns yields the start and the effects of each turn, newest first.
func turns(session activity.Session, started time.Time, maxActs int) iter.Seq2[time.Time, effects] {
	const maxTurns = 50
	return func(yield func(time.Time, effects) bool) {
		var did effects
		count, open := 0, true
		for act := range session.Acts() {
			if maxActs--; maxActs < 0 {
				break
			} else if open = !act.Prompt; open {
				did.add(act)
			} else if count++; !yield(cmp.Or(act.At, started), did) || count == maxTurns {
				return
			} else {
				did = effects{}
			}
		}
		if open {
			yield(started, did)
		}
	}
}

// workedIn returns the trees that a turn worked in, less those whose work the checkout has taken in since.
func (f *finder) workedIn(ctx context.Context, did effects, began time.Time) (found []*Tree, merged bool) {
	written := slices.Concat(did.wrote, did.mayHave, did.byGit)
	f.addRemoved(written, slices.Concat(did.added, did.removed))
	suspects := f.holding(slices.Concat(written, did.added))
	for _, tree := range f.trees {
		if did.addedUnnamed && !tree.added.Before(began) {
			suspects = append(suspects, tree)
		}
	}
	for _, tree := range unique(suspects) {
		if f.hasWork(ctx, tree, began) {
			found = append(found, tree)
		}
	}
	for _, tree := range f.branches {
		madeIn := func(t *Tree) bool {
			// A worktree's log goes with it. Unless told otherwise, git and the clients name its branch after its folder.
			isNamed := slices.Contains(did.branches, tree.Branch.Name) || strings.HasSuffix(tree.Branch.Name, filepath.Base(t.Root))
			return !f.read(ctx, t).made[tree.Branch.Tip].IsZero() || t.gone && isNamed && (!tree.Branch.Remote || did.pushed) // One that was only fetched is someone else's.
		}
		if tree.Branch.At.Unix() >= began.Unix() && slices.ContainsFunc(suspects, madeIn) {
			found = append(found, tree)
		}
	}
	if len(found) == 0 {
		f.addClones(ctx, slices.Concat(did.wrote, did.mayHave)) // One that only git wrote to was made for reading.
		// What is gone may have come back by way of a remote.
		gone := slices.DeleteFunc(f.holding(written), func(t *Tree) bool { return !t.gone })
		if len(gone) > 0 && (f.hasWork(ctx, f.home, began) || len(f.checkout.Repo.CommitsSince(ctx, began)) > 0) {
			return nil, true
		}
		return gone, false
	}
	return slices.DeleteFunc(found, func(t *Tree) bool {
		// Two branches that each got commits, with nothing brought over, are two pieces of work even on the same files.
		isRival := t.Root == "" && !did.carried && f.hasCommitted(ctx, f.home, began)
		return t != f.home && f.isMerged(ctx, t, !isRival)
	}), true
}

func (f *finder) addWorktree(tree gitread.Worktree) {
	name, inside := f.checkout.Relative(tree.Root)
	if !inside {
		name = tree.Root
	}
	if !slices.ContainsFunc(f.trees, func(t *Tree) bool { return t.Root == tree.Root }) {
		f.trees = append(f.trees, &Tree{Root: tree.Root, Name: "the worktree " + name, added: tree.Added, gone: tree.Gone})
	}
}

// addRemoved adds the worktrees that git has forgotten: those that a command named, and those in a folder for worktrees.
func (f *finder) addRemoved(written, roots []string) {
	for _, path := range written {
		if above, below, found := strings.Cut(filepath.ToSlash(path), "worktrees/"); found {
			name, _, _ := strings.Cut(below, "/")
			if _, inside := f.checkout.Relative(f.links.of(filepath.FromSlash(above))); inside && strings.Contains(above, "/.") {
				roots = append(roots, filepath.FromSlash(above+"worktrees/"+name))
			}
		}
	}
	for _, root := range roots {
		if _, err := os.Lstat(root); err != nil {
			f.addWorktree(gitread.Worktree{Root: f.links.of(root), Gone: true})
		}
	}
}

// holding returns the working trees that the paths lie in. One may lie inside another.
func (f *finder) holding(paths []string) (trees []*Tree) {
	for _, path := range paths {
		var nearest *Tree
		for _, tree := range f.trees {
			if work.Contains(filepath.ToSlash(tree.Root), filepath.ToSlash(f.links.of(path))) && (nearest == nil || len(tree.Root) > len(nearest.Root)) {
				nearest = tree
			}
		}
		if nearest != nil && !slices.Contains(trees, nearest) {
			trees = append(trees, nearest)
		}
	}
	return trees
}

func unique(trees []*Tree) (kept []*Tree) {
	for _, tree := range trees {
		if !slices.Contains(kept, tree) {
			kept = append(kept, tree)
		}
	}
	return kept
}
