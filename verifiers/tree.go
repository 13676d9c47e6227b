package verifiers

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/judge"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/run"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/whose"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

// follow returns the work in the tree that the session worked in, which may be w itself.
func (w *Work) follow(ctx context.Context, start Start) (*Work, error) {
	checkout, err := w.snapshot(ctx)
	if err != nil {
		return w, err
	}
	var tree *whose.Tree
	if tree, w.unclear = whose.Find(ctx, checkout, w.session); tree == nil {
		return w, ctx.Err()
	}
	var there *Work
	switch {
	case tree.Root != "":
		there, err = open(ctx, w.sameFolderIn(tree.Root), start)
	case tree.Branch.Remote: // HEAD can name only a local branch.
		there, err = w.copyOf(ctx, run.Settings{}, tree.Base, tree.Branch.Tip, "", nil)
	default:
		there, err = w.copyOf(ctx, run.Settings{}, tree.Base, tree.Branch.Tip, tree.Branch.Name, nil)
	}
	if err != nil {
		w.unclear = verdict.UnclearTree.Because("the session worked in %s, which cannot be read (%s); check it out and run nuhuh again", tree.Name, err)
		return w, ctx.Err()
	}
	there.checkout, there.name = w, tree.Name
	return there, nil
}

// sameFolderIn returns the working folder's counterpart in another tree, or else that tree's top.
func (w *Work) sameFolderIn(root string) string {
	folder := filepath.Join(root, filepath.FromSlash(w.project.Dir))
	if target, err := filepath.EvalSymlinks(folder); err == nil && target == folder {
		if info, err := os.Stat(folder); err == nil && info.IsDir() {
			return folder
		}
	}
	return root
}

// copyOf opens a temporary working tree of a commit, with some of w's files laid over it.
func (w *Work) copyOf(ctx context.Context, settings run.Settings, base, commit, branch string, over []string) (*Work, error) {
	var folder run.BaseCopy
	root, err := folder.CheckOut(ctx, w.tree, settings, commit, branch, over)
	var copied *Work
	if err == nil {
		copied, err = open(ctx, w.sameFolderIn(root), Start{Revision: base, Time: w.project.Base.Started})
	}
	if err != nil {
		folder.Remove()
		return nil, err
	}
	copied.folder, copied.project.Lender = folder, w.tree
	return copied, nil
}

// attribute keeps only the failures that are surely this session's, and says which tree the verdicts are about.
func (w *Work) attribute(ctx context.Context, found *findings, options Options) error {
	tree := w.tree
	red := found.failed(func(c judge.Case) bool {
		mayBreakIt := func(name string) bool {
			return !toolchain.IsProse(name) || c.Type == patterns.LintPass || c.Type == patterns.FormatPass
		}
		return len(c.Trials) > 0 && slices.ContainsFunc(tree.Theirs(), mayBreakIt)
	})
	if len(red) > 0 {
		w.doubtUnlessRepeated(ctx, found, red, tree.Theirs(), options,
			verdict.OtherSession.Because("another session's change to %s may be the cause; give each session a worktree, or run nuhuh when that one is done", verdict.Few(tree.Theirs())))
	}
	// Nobody vouched for the uncommitted changes that the session found there.
	if red = found.failed(func(c judge.Case) bool { return c.Implied }); len(red) > 0 && tree.Base.Head != "" && w.session != nil {
		if _, older := w.codeChanges(); len(older) > 0 {
			w.doubtUnlessRepeated(ctx, found, red, older, options,
				verdict.OtherSession.Because("a change to %s from before the session may be the cause; commit or stash it", verdict.Few(older)))
		}
	}
	if w.checkout == nil {
		return ctx.Err()
	}

	// Git shows no work on an ignored file, such as .env, so the session may have done that part in the checkout.
	missing := found.failed(func(c judge.Case) bool {
		return slices.Contains([]patterns.Type{patterns.FileCreated, patterns.FileModified, patterns.EnvSet}, c.Type)
	})
	for i, second := range found.askAgain(ctx, w.checkout, missing, options) {
		found.verdicts[i] = found.verdicts[i].UnlessHeld(second)
	}
	lent := slices.DeleteFunc(slices.Clone(tree.Ignored), func(name string) bool { return tree.Lender == nil || !toolchain.IsLendable(name) })
	for i, v := range found.verdicts {
		if found.cases[v.Case].Type != patterns.EndpointWorks {
			found.verdicts[i] = v.In(w.name, lent)
		}
	}
	return ctx.Err()
}

// doubtUnlessRepeated checks the red places again, in a copy that has the work but for some files.
func (w *Work) doubtUnlessRepeated(ctx context.Context, found *findings, red []int, without []string, options Options, doubt *verdict.Cause) {
	// Where the copy cannot be made there is no second answer, and nobody is blamed.
	alone, err := w.copyOf(ctx, options.settings(), w.tree.Base.Commit, w.tree.Base.Commit, "", work.Without(w.tree.Changed, without))
	if err == nil {
		defer alone.Close()
	}
	for i, second := range found.askAgain(ctx, alone, red, options) {
		found.verdicts[i] = found.verdicts[i].UnlessRepeated(second, doubt)
	}
}

// failed returns the places of the failed verdicts whose cases are wanted.
func (f *findings) failed(wanted func(judge.Case) bool) (places []int) {
	for i, v := range f.verdicts {
		if v.Status == verdict.Failed && wanted(f.cases[v.Case]) {
			places = append(places, i)
		}
	}
	return places
}

// askAgain maps each of the places to the verdict that its claim gets in another tree, or to the zero Verdict.
func (f *findings) askAgain(ctx context.Context, there *Work, places []int, options Options) map[int]judge.Verdict {
	answers := map[int]judge.Verdict{}
	var claims []patterns.Claim
	for _, i := range places {
		answers[i] = judge.Verdict{}
		if at := f.verdicts[i].Case; at < len(f.claims) {
			claim := f.claims[at]
			claim.Hinted = false // or it could not be verified
			claims = append(claims, claim)
		}
	}
	if options.Implied, options.SkipSlow = len(claims) < len(places), false; there != nil && len(places) > 0 {
		second, _ := there.examine(ctx, claims, options, f.redactor)
		for _, v := range second.verdicts {
			answers[places[v.Case]] = v
		}
	}
	return answers
}

// mayBeRead reports whether a check may need an ignored path, as it needs no log or cache.
func mayBeRead(ignored string) bool {
	return toolchain.IsLendable(ignored) || toolchain.IsMade(strings.TrimSuffix(ignored, "/"))
}
