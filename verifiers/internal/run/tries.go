package run

import (
	"context"
	"path"
	"slices"
	"time"

	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
)

// tries follows the steps of one job: the recipe's own, and then the retries of its last.
type tries struct {
	runner     Runner
	recipe     Recipe
	shared     Outcome
	searchPath []string

	outcomes []*Outcome
	outputs  []*output
	// alone has the tests that the latest retry selected.
	alone []testoutput.Test
	// spent is the time that the retries took.
	spent time.Duration
}

func (t *tries) limited(step sandbox.Step, timeout time.Duration) sandbox.Step {
	step.Timeout, step.Path = timeout, slices.Concat(step.Path, t.searchPath)
	return step
}

// start returns a step as the sandbox takes it, and gets ready to read its output.
func (t *tries) start(step Step, timeout time.Duration) sandbox.Step {
	outcome, out := t.shared, newOutput(step)
	outcome.Step = step
	t.outcomes, t.outputs = append(t.outcomes, &outcome), append(t.outputs, out)
	if step.keep != nil {
		step.Step = step.keep(step.Step)
	}
	step.Step.Output, step.Step.Env = out, slices.Concat(step.Step.Env, step.Services.Env)
	return t.limited(step.Step, timeout)
}

// finish returns the outcome of step i, which it reads only once.
func (t *tries) finish(i int, result sandbox.Result) *Outcome {
	o := t.outcomes[i]
	if o.Ran {
		return o
	}
	o.Ran, o.Result = true, result
	t.outputs[i].finish(o)
	if o.Check == toolchain.Format && o.ExitCode == 0 { // gofmt and its kin exit well over the files that they list
		o.Summary.Red = slices.ContainsFunc(testoutput.FilesFaulted(o.Output), func(name string) bool { return path.Ext(name) == ".go" })
	}
	if o.Ending == sandbox.NotStarted {
		o.Obstacle = CRLFScript(t.runner.Tree, path.Join(o.Dir, o.Program()))
	}
	if o.Obstacle == nil && o.ExitCode != 0 && i < len(t.recipe.Steps) && (o.Ending == sandbox.Exited || o.Ending == sandbox.NotStarted) {
		o.Obstacle = t.recipe.Project.Obstacle(o.Tail, o.ExitCode, t.runner.Sandboxed)
	}
	return o
}

// retry takes the latest result, and returns the next retry that the recipe wants and that there is time for, or nil.
func (t *tries) retry(ctx context.Context, result sandbox.Result) *sandbox.Step {
	first, latest := t.outcomes[len(t.recipe.Steps)-1], t.finish(len(t.outcomes)-1, result)
	if latest != first {
		t.spent, first.Retries = t.spent+latest.Duration, append(first.Retries, Retry{*latest, t.alone})
		if t.alone == nil && latest.gotFurtherThan(*first) {
			*first = *latest
		}
	}
	left := t.runner.Timeout - t.spent
	if deadline, set := ctx.Deadline(); set {
		left = min(left, time.Until(deadline)-2*first.Duration) // the same command may still have to run at the base
	}
	alone, again := t.recipe.Retry(*first, left)
	if !again || left <= 0 {
		return nil
	}
	step := first.Step
	if t.alone = nil; alone != nil && step.Select != nil {
		if narrowed, ok := step.Select(alone); ok {
			step.Command, t.alone = narrowed, alone
		}
	}
	if t.alone == nil && left < first.Duration {
		return nil
	}
	t.runner.Progress("trying again: " + step.Line + first.Where())
	// What an earlier try left in a database could turn this one either way.
	step.Step.Renews = true
	// A retry that hangs must not take all the time that is left.
	return new(t.start(step, min(left, 3*first.Duration+30*time.Second)))
}

// gotFurtherThan reports whether a flake ended an earlier run, and so hid the tests that are red in this one.
func (o Outcome) gotFurtherThan(earlier Outcome) bool {
	now, then := o.Summary, earlier.Summary
	wasRun := func(test testoutput.Test) bool {
		_, found := then.Find(test)
		return found
	}
	red := now.With(testoutput.Failed)
	return o.Ending == sandbox.Exited && then.Failed > 0 && len(red) > 0 && now.Passed+now.Failed > then.Passed+then.Failed && !slices.ContainsFunc(red, wasRun)
}

// RanOtherVersion reports whether the linter that ran need not be the version that the agent has.
func (o Outcome) RanOtherVersion() bool {
	isThisMachines := o.Place != nil && o.Place.Image == images.HostToolchainName && len(o.Supplies) == 0
	return o.MayBeOtherVersion && !isThisMachines
}
