// Package verifiers checks claims against reality.
//
// The work is read once, before anything runs. A plan says which commands answer the
// claims, and they run. A pure judge then gives the verdicts or asks for more evidence,
// such as the same command at the base, until it needs none. Verdicts are worded and redacted last.
package verifiers

import (
	"context"
	"errors"
	"slices"

	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/inspect"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/judge"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// ErrTooManyClaims refuses a message that makes more than patterns.MaxClaims.
var ErrTooManyClaims = errors.New("the message makes over 5,000 claims; pass only the agent's final message")

// Verify returns the verdicts in the order of the claims, with the implied one last. A claim that only repeats another gets none.
// An error means that nuhuh could not do its job, and says nothing about the work.
func Verify(ctx context.Context, work *Work, claims []patterns.Claim, options Options) ([]Verdict, error) {
	if len(claims) > patterns.MaxClaims {
		return nil, ErrTooManyClaims
	}
	tree, err := work.snapshot(ctx)
	if err != nil {
		return nil, err
	}
	found, err := work.examine(ctx, claims, options, work.redactor(tree, claims))
	if err == nil {
		err = work.attribute(ctx, &found, options)
	}
	if err != nil {
		return nil, err
	}
	return present(found.verdicts, found.cases, found.redactor), nil
}

// findings are the judge's verdicts on one tree. The cases begin with one for each claim.
type findings struct {
	claims   []patterns.Claim
	cases    []judge.Case
	verdicts []judge.Verdict
	redactor Redactor
}

func (w *Work) examine(ctx context.Context, claims []patterns.Claim, options Options, redactor Redactor) (found findings, err error) {
	found = findings{claims: claims, redactor: redactor}
	tree, err := w.snapshot(ctx)
	if err != nil {
		return found, err
	}
	// All that is read comes first: a command on the host may rewrite the files that other claims are about.
	facts, err := inspect.Claims(ctx, tree, claims, options.History, options.Foreign)
	if err != nil {
		return found, err
	}
	plan := newPlan(ctx, tree, options)
	defer plan.cleanUp()
	evidence := judge.Evidence{
		Root: tree.Root, Changed: tree.Changed, Base: tree.Base, Unchanged: tree.IsAsBase(), LacksIgnored: tree.Lender != nil && slices.ContainsFunc(tree.Ignored, mayBeRead),
		Settings: options.settings(), CheckedOut: options.CheckedOut, SkipBaseTests: options.Sandbox != nil && options.Sandbox.SkipBaseTests,
	}
	if slices.ContainsFunc(claims, func(c patterns.Claim) bool { return c.Tentative || c.Git.Hash != "" }) {
		evidence.Idle = inspect.IsIdle(tree, options.History)
	}
	if w.unclear != nil {
		evidence.Cases = judge.WithoutTree(claims, facts, options.Implied, w.unclear)
	} else {
		evidence.Cases = plan.cases(ctx, claims, facts)
	}
	needsTests := slices.ContainsFunc(evidence.Cases, func(c judge.Case) bool { return checkFor(c.Type) == toolchain.Test })
	if found.cases = evidence.Cases; len(plan.steps)+len(options.Implemented)+len(options.Wired) > 0 || needsTests {
		if evidence.Edits, err = inspect.ReadEdits(ctx, tree); err == nil && needsTests {
			evidence.Work, err = inspect.ReadTestWork(ctx, tree, evidence.Edits)
		}
		if err != nil {
			return found, err
		}
		evidence.Edits.Project.Implemented, evidence.Edits.Project.Wired = options.Implemented, options.Wired
		evidence.PlanExperiments()
	}

	gatherer := newGatherer(ctx, plan, &evidence, redactor)
	defer gatherer.close()
	if len(plan.steps) > 0 && options.Sandbox == nil {
		found.verdicts, err = w.settleOnHost(ctx, gatherer)
	} else {
		found.verdicts, err = settle(ctx, gatherer)
	}
	plan.noteSlowSuites()
	if err == nil && !slices.ContainsFunc(found.verdicts, func(v judge.Verdict) bool { return v.Run != nil && v.Status == verdict.Unverifiable }) {
		gatherer.runner.Memory.Keep(redactor.Text)
	}
	return found, err
}

// settle runs the plan, and then what the judge asks for.
func settle(ctx context.Context, g *gatherer) ([]judge.Verdict, error) {
	err := g.runPlan(ctx)
	g.doWithoutServices(ctx)
	g.giveWay(ctx)
	g.dropWhatCannotWork(ctx)
	g.evidence.Edits.LeaveOut(g.plan.tree.Theirs)
	for err == nil {
		verdicts, needs := judge.Decide(*g.evidence)
		if len(needs) == 0 {
			return verdicts, nil
		}
		err = g.supply(ctx, needs)
	}
	return nil, err
}
