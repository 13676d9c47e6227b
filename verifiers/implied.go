package verifiers

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/statefile"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/judge"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/whose"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

// slowSuite is more than a user should wait for a claim that nobody made.
var slowSuite = 2 * time.Minute

// implied returns "I broke nothing", less what the message admits.
func (p *plan) implied(claims []patterns.Claim) (c judge.Case, isMade bool) {
	c = judge.ImpliedCase(nil)
	c.Run = p.options.Admitted[patterns.TestsPass]
	for check := range p.options.Admitted {
		c.AdmitsOtherCheck = c.AdmitsOtherCheck || check != patterns.TestsPass
	}
	if c.Run.Admits && !c.Run.OnlyNamed && c.Run.AdmittedCount == 0 && c.Run.AdmittedNames == nil {
		// It does not say which tests fail. That covers them all, unless it means those that failed before.
		if !slices.ContainsFunc(claims, func(claim patterns.Claim) bool { return claim.Type == patterns.FailurePreexisting }) {
			return c, false
		}
		c.Run.Admits = false
	}
	coversSuite := func(claim patterns.Claim) bool { return claim.Type == patterns.TestsPass && !claim.Run.Subset }
	return c, p.options.Implied && len(p.tree.OwnChanges()) > 0 && !slices.ContainsFunc(claims, coversSuite)
}

// assignImplied reports whether the case stands. With no suite there is nothing to have broken.
func (p *plan) assignImplied(ctx context.Context, c *judge.Case) bool {
	claimed := len(p.steps)
	p.assign(ctx, c, toolchain.Test)
	slow := lists.Find(p.steps[claimed:], func(step *plannedStep) bool { return p.options.SkipSlow && hostpath.Exists(p.slowMark(step)) })
	if slow == nil {
		return len(c.Trials) > 0
	}
	p.steps = p.steps[:claimed]
	*c = judge.ImpliedCase(verdict.SlowSuite.Because(
		"`%s` took over two minutes, so it runs only when a message speaks of tests; set commands.test in .nuhuh.toml to a quicker suite", slow.Line))
	return true
}

// slowMark is a file that exists while the step's last run was slow.
func (p *plan) slowMark(step *plannedStep) string {
	root, _ := sandbox.CacheRoot()
	return hostpath.InFolder(root, slowFolder, statefile.Name(cmp.Or(p.tree.Lender, p.tree).Root, step.project.Dir(), step.Line, fmt.Sprint(p.options.Sandbox != nil)))
}

func (p *plan) noteSlowSuites() {
	for _, step := range p.steps {
		switch mark := p.slowMark(step); {
		case step.Check != toolchain.Test || !step.trial.Ran || mark == "":
		case step.trial.Duration > slowSuite:
			_ = statefile.Write(mark, nil, 0o600) // At worst, the suite runs once more.
		case step.trial.Green(): // A red run may have ended early.
			os.Remove(mark)
		}
	}
}

// Code names the state of the code that the session changed, and is "" if it changed none.
func (w *Work) Code(ctx context.Context) (string, error) {
	tree, err := w.snapshot(ctx)
	if err != nil || w.unclear != nil {
		return "unclear", err
	}
	own, _ := w.codeChanges()
	if len(own) == 0 {
		return "", nil
	}
	return statefile.Name(lists.Map(own, func(name string) string { return fmt.Sprint(tree.Entry(name)) })...), nil
}

// codeChanges parts the changes that may break a test into the session's own and those that were there when it began.
func (w *Work) codeChanges() (own, older []string) {
	names := slices.DeleteFunc(w.tree.OwnChanges(), func(name string) bool {
		return toolchain.IsProse(name) || whose.IsGenerated(name) || !w.tree.Differs(name) && w.tree.Base.InGit
	})
	const coarseClock = 2 * time.Second // A file's time may lag that much behind.
	older = lists.Filter(names, func(name string) bool { return !w.tree.TouchedSince(name, w.tree.Base.Started.Add(-coarseClock)) })
	if len(older) > 0 && w.session != nil {
		for act := range w.session.Acts() {
			if name, inside := w.tree.Relative(hostpath.Resolved(filepath.Clean(act.Edited))); inside {
				older = work.Without(older, []string{name})
			}
		}
	}
	if own = work.Without(names, older); len(own) > 0 {
		own = work.Without(own, w.tree.Theirs())
	}
	return own, older
}
