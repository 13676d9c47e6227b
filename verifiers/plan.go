package verifiers

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/inspect"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/judge"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/run"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

// plan is the commands that one message needs, each of them once.
type plan struct {
	tree          *work.Snapshot
	options       Options
	source        toolchain.Source
	affected, all func() []toolchain.Project
	declarations  func() declarations
	steps         []*plannedStep
	cleanups      []func()
}

// plannedStep is a command, and the trial that takes its outcome.
type plannedStep struct {
	run.Step
	project toolchain.Project
	request toolchain.Request
	trial   judge.Trial
}

// checkOrder puts the build first, since the others may read what it writes.
var checkOrder = []toolchain.Check{toolchain.Build, toolchain.Typecheck, toolchain.Lint, toolchain.Format, toolchain.Test}

func checkFor(claim patterns.Type) toolchain.Check {
	return map[patterns.Type]toolchain.Check{
		patterns.TestsPass: toolchain.Test, patterns.FailurePreexisting: toolchain.Test,
		patterns.TestsAdded: toolchain.Test, patterns.FailsWithoutFix: toolchain.Test, patterns.Coverage: toolchain.Test,
		patterns.BuildPass: toolchain.Build, patterns.LintPass: toolchain.Lint, patterns.TypecheckPass: toolchain.Typecheck, patterns.FormatPass: toolchain.Format,
	}[claim]
}

func newPlan(ctx context.Context, tree *work.Snapshot, options Options) *plan {
	source := toolchain.Source{Root: tree.Root, FS: tree.Disk.FS(), Installed: tree.Installed(), Files: tree.Files, Revision: tree.Base.Commit}
	source.Workflows = sync.OnceValue(func() toolchain.Workflows { return workflowsOf(ctx, tree, options.Foreign) })
	return &plan{
		tree: tree, options: options, source: source,
		affected:     sync.OnceValue(func() []toolchain.Project { return toolchain.Affected(source, tree.OwnChanges(), tree.Dir) }),
		all:          sync.OnceValue(func() []toolchain.Project { return toolchain.All(source) }),
		declarations: sync.OnceValue(func() declarations { return declarationsOf(ctx, tree) }),
	}
}

// cases gives each claim its facts or its trials, and adds the implied claim.
func (p *plan) cases(ctx context.Context, claims []patterns.Claim, facts []inspect.Facts) (cases []judge.Case) {
	for i, claim := range claims {
		c := judge.Case{Claim: claim, Facts: facts[i]}
		if claim.Type == patterns.FailurePreexisting && p.options.Sandbox == nil {
			c.NoTrials = verdict.NeedsSandbox.Because("only the sandbox runs the suite as it was before the work; pass --sandbox")
		} else if claim.Type == patterns.CommandPass {
			p.assignNamed(ctx, &c, "")
		} else if check := checkFor(claim.Type); check != "" {
			p.assign(ctx, &c, check)
		}
		cases = append(cases, c)
	}
	if implied, isMade := p.implied(claims); isMade && p.assignImplied(ctx, &implied) {
		cases = append(cases, implied)
	}
	return cases
}

func (p *plan) isConfigured(check toolchain.Check) bool {
	return p.options.Commands[string(check)] != ""
}

// configuredProject is the project whose container suits the configured commands.
func (p *plan) configuredProject(source toolchain.Source) toolchain.Project {
	return toolchain.Nearest(source, cmp.Or(p.options.CommandDir, "."))
}

// add returns the trial of a step, which is new unless the project already has it.
func (p *plan) add(project toolchain.Project, step run.Step, request toolchain.Request) *judge.Trial {
	for _, planned := range p.steps {
		if toolchain.Same(planned.project, project) && planned.Line == step.Line && (planned.Check == toolchain.Test) == (step.Check == toolchain.Test) {
			planned.IsNamed = planned.IsNamed || step.IsNamed
			return &planned.trial
		}
	}
	added := &plannedStep{Step: p.withServices(project, step, request), project: project, request: request}
	added.trial.Toolchain, added.trial.Dir = project.Toolchain(), project.Dir()
	p.steps = append(p.steps, added)
	return &added.trial
}

// stepsOf returns a project's steps in the order in which they run.
func (p *plan) stepsOf(project toolchain.Project) []*plannedStep {
	steps := slices.DeleteFunc(slices.Clone(p.steps), func(step *plannedStep) bool { return !toolchain.Same(step.project, project) })
	slices.SortStableFunc(steps, func(a, b *plannedStep) int {
		return slices.Index(checkOrder, a.Check) - slices.Index(checkOrder, b.Check)
	})
	return steps
}

// withBuild returns a step, after the build whose output it may read.
func (p *plan) withBuild(step *plannedStep) []*plannedStep {
	return slices.DeleteFunc(p.stepsOf(step.project), func(other *plannedStep) bool { return other != step && other.Check != toolchain.Build })
}

func (p *plan) cleanUpLater(step run.Step) {
	if step.Cleanup != nil {
		p.cleanups = append(p.cleanups, step.Cleanup)
	}
}

func (p *plan) cleanUp() {
	for _, cleanup := range p.cleanups {
		cleanup()
	}
}
