// Package verifiers checks claims against reality.
//
// The work is read once, before anything runs. A plan says which commands answer the
// claims, and they run. A pure judge then gives the verdicts or asks for more evidence,
// such as the same command at the base, until it needs none. Verdicts are worded and redacted last.
package verifiers

import (
	"context"
	"errors"

	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/inspect"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/judge"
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
	// All that is read comes first: a command on the host may rewrite the files that other claims are about.
	redactor := work.redactor(tree, claims)
	facts, err := inspect.Claims(ctx, tree, claims, options.History, options.Foreign)
	if err != nil {
		return nil, err
	}
	plan := newPlan(tree, options)
	defer plan.cleanUp()
	evidence := judge.Evidence{
		Cases: plan.cases(ctx, claims, facts), Base: tree.Base, Unchanged: len(tree.Changed) == 0,
		Settings: options.settings(), CheckedOut: options.CheckedOut, SkipBaseTests: options.Sandbox != nil && options.Sandbox.SkipBaseTests,
	}
	if len(plan.steps) > 0 {
		if evidence.Edits, err = inspect.ReadEdits(ctx, tree); err != nil {
			return nil, err
		}
	}

	gatherer := newGatherer(ctx, plan, &evidence, redactor)
	defer gatherer.close()
	for err = gatherer.runPlan(ctx); err == nil; {
		verdicts, needs := judge.Decide(evidence)
		if len(needs) == 0 {
			return present(verdicts, evidence.Cases, redactor), nil
		}
		err = gatherer.supply(ctx, needs)
	}
	return nil, err
}
