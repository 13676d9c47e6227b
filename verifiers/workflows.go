package verifiers

import (
	"context"
	"slices"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/textfile"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/run"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/workflow"
)

// workflowsOf reads the CI that counts: the work's own or, for a pull request, the base's.
func workflowsOf(ctx context.Context, tree *work.Snapshot, isPullRequest bool) toolchain.Workflows {
	names, isEdited := lists.AppendNew(lists.Filter(tree.Files, workflow.IsFile), lists.Filter(tree.Changed, workflow.IsFile)...), false
	found := toolchain.ReadWorkflows(names, func(name string) string {
		if !slices.Contains(tree.Changed, name) {
			return tree.Source(name)
		} else if !isPullRequest {
			isEdited = true
			return tree.Source(name)
		}
		base, _ := tree.ReadBase(ctx, name) // a file that the base lacks has no jobs
		return string(textfile.Decode(base[name]))
	})
	found.Edited = isEdited
	return found
}

// runPlainly repeats a step without what it took from a workflow, and perhaps without its services. It leaves the plan as it is.
func (g *gatherer) runPlainly(ctx context.Context, step *plannedStep, noServices bool) run.Outcome {
	request := step.request
	request.Plainly, request.NoServices = true, request.NoServices || noServices
	return g.runOtherwise(ctx, step, request)
}

func (g *gatherer) runOtherwise(ctx context.Context, step *plannedStep, request toolchain.Request) run.Outcome {
	steps := g.plan.withBuild(step)
	steps[len(steps)-1] = &plannedStep{Step: step.Step, request: request}
	return g.repeat(ctx, steps, run.Recipe{Project: step.project, Retry: g.retrying(anyTest)}, nil)
}

// dropWhatCannotWork lets the plain command answer where a workflow's option or variable needs what this place lacks.
func (g *gatherer) dropWhatCannotWork(ctx context.Context) {
	for _, step := range g.plan.steps {
		first := step.trial.Outcome
		isStopped := first.Obstacle != nil || first.Ending == sandbox.OutOfMemory
		if step.FromCI == "" || !first.Ran || first.Green() || !isStopped && (first.BlockedConnections == 0 || first.Started != nil) {
			continue
		}
		second := g.runPlainly(ctx, step, false)
		if step.trial.Plain = &second; second.Ran && second.Obstacle == nil && (isStopped || second.Green() && second.BlockedConnections < first.BlockedConnections) {
			step.Step, step.request.Plainly, step.trial.Outcome = second.Step, true, second
		}
	}
}
