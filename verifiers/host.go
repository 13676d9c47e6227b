package verifiers

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/statefile"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/judge"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/whose"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

const (
	lockFolder = "locks"
	// quietSpell is how long a file must then stay as it is, to be taken for one that the run writes.
	quietSpell = time.Second
)

// settleOnHost is settle for runs that share the checkout with whatever else is at work in it.
func (w *Work) settleOnHost(ctx context.Context, g *gatherer) ([]judge.Verdict, error) {
	release, busy := takeTurn(ctx, w.tree, g.plan.options)
	defer release()
	if busy != nil {
		for _, step := range g.plan.steps {
			step.trial.Problem = busy
		}
		g.plan.steps = nil
		return settle(ctx, g)
	}
	began := time.Now()
	verdicts, err := settle(ctx, g)
	red := slices.ContainsFunc(verdicts, func(v judge.Verdict) bool {
		return v.Run != nil && (v.Status == verdict.Failed || v.Cause == verdict.Flaky)
	})
	if red || slices.ContainsFunc(verdicts, func(v judge.Verdict) bool { return v.Run != nil && v.Status == verdict.Verified }) {
		changed := w.changedFromOutside(ctx, g, began, red)
		for i, v := range verdicts {
			verdicts[i] = v.AfterChangeOf(changed)
		}
	}
	for i, v := range verdicts {
		verdicts[i] = v.AfterBorrowing(g.evidence.Cases[v.Case])
	}
	return verdicts, cmp.Or(err, ctx.Err())
}

// takeTurn waits until no other nuhuh runs commands in the checkout, since two runs can spoil each other's
// output and ports. It gives up in time to leave half of what ctx allows. The system frees the lock when the process dies.
func takeTurn(ctx context.Context, tree *work.Snapshot, options Options) (release func(), busy *verdict.Cause) {
	folder, err := cacheFolder(lockFolder)
	// Inside a check, the nuhuh that started it may hold the lock.
	if err != nil || os.Getenv("NUHUH") == "1" {
		return func() {}, nil
	}
	patience := max(options.Timeout, defaultTimeout)
	if left, isLimited := options.settings().TimeLeft(ctx); isLimited {
		patience = left / 2
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if options.Progress != nil {
		defer time.AfterFunc(time.Second, func() { options.Progress("waiting for another nuhuh in this checkout") }).Stop()
	}
	if release, err = statefile.Lock(ctx, filepath.Join(folder, statefile.Name(cmp.Or(tree.Lender, tree).Root))); err == nil {
		return release, nil
	} else if ctx.Err() != nil {
		busy = verdict.Busy.Because("another nuhuh was still running checks in this checkout after %s; run nuhuh again, or pass --sandbox", patience.Round(time.Second))
	}
	return func() {}, busy // A disk that has no locks is no reason to check nothing.
}

// changedFromOutside lists the files that something other than the host's runs has written since they began.
// No system says who wrote a file, so where one was written the commands run once more: what they write again is theirs.
func (w *Work) changedFromOutside(ctx context.Context, g *gatherer, began time.Time, red bool) []string {
	// A file that was changed and changed back can have made a run red, and a green run has not suffered from it.
	written := slices.DeleteFunc(whose.WrittenSince(w.tree, began), func(name string) bool {
		return red && toolchain.IsProse(name) || !red && whose.AsItWas(w.tree, name)
	})
	if w.session != nil && red {
		// Another session's transcript also tells of new files.
		theirs := whose.Others(ctx, w.tree, w.session, began).Last
		harmless := func(name string) bool {
			return toolchain.IsProse(name) || whose.IsGenerated(name) || !w.isWrittenSince(name, began)
		}
		if theirs = slices.DeleteFunc(theirs, harmless); len(theirs) > 0 {
			return theirs
		}
	}
	if left, isLimited := g.runner.TimeLeft(ctx); len(written) == 0 || isLimited && left < 2*time.Since(began) {
		return written
	}
	again := time.Now()
	for _, first := range g.plan.steps {
		if steps := g.plan.stepsOf(first.project); steps[0] == first {
			_, _ = g.runner.Run(ctx, recipeOf(steps)) // Only what it writes matters.
		}
	}
	if once := slices.DeleteFunc(slices.Clone(written), func(name string) bool { return w.isWrittenSince(name, again) }); len(once) > 0 {
		return once
	}
	ended := time.Now()
	select {
	case <-time.After(quietSpell):
	case <-ctx.Done():
	}
	return slices.DeleteFunc(written, func(name string) bool { return !w.tree.TouchedSince(name, ended) })
}

func (w *Work) isWrittenSince(name string, moment time.Time) bool {
	return w.tree.Exists(name) && w.tree.TouchedSince(name, moment)
}
