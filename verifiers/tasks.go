package verifiers

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/judge"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/run"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// isExposed reports whether a command could reach the user's own data.
func (p *plan) isExposed() bool { return p.options.Sandbox == nil || p.options.settings().Network }

// guarded keeps a target that may be more than a check from running where it could do harm.
func (p *plan) guarded(check toolchain.Check, command toolchain.Command, err error) (toolchain.Command, error) {
	if err != nil || command.Risk == nil || !p.isExposed() {
		return command, err
	}
	p.cleanUpLater(run.Step{Command: command})
	return toolchain.Command{}, command.Risk.Code.Because("%s; pass --sandbox with no --network, or set commands.%s in .nuhuh.toml", command.Risk, check)
}

// orTarget takes a project's own command, and returns its target for the job where that comes first.
func (p *plan) orTarget(ctx context.Context, project toolchain.Project, r toolchain.Request, own toolchain.Command, ownErr error) (toolchain.Command, error) {
	if own.Task != nil {
		return p.guarded(r.Check, own, nil)
	}
	isQuoted := r.Stated.Command != "" && own.Runs(r.Stated.Tool)
	if ownErr == nil && (!own.IsDirect || isQuoted) || ownErr != nil && verdict.BrokenManifest.Unless(ownErr).Code != verdict.NoCommand {
		return own, ownErr
	}
	target, found, err := toolchain.Target(ctx, project, r.Check, p.options.Sandbox != nil)
	if !found && err == nil {
		return own, ownErr
	}
	allowed, refusal := p.guarded(r.Check, target, err)
	if refusal == nil || ownErr != nil {
		p.cleanUpLater(run.Step{Command: own})
		return allowed, refusal
	}
	own.Caveat = cmp.Or(target.Risk, verdict.BrokenManifest.Unless(refusal))
	return own, nil
}

// addParts returns the trials of a step: one for each project, if it is a task that spans several.
func (p *plan) addParts(ctx context.Context, project toolchain.Project, step run.Step, r toolchain.Request) []*judge.Trial {
	if step.Parts == nil {
		return []*judge.Trial{p.add(project, step, r)}
	}
	return lists.Map(step.Parts, func(part toolchain.Part) *judge.Trial {
		part.Command.IsNamed, part.Command.Cleanup = step.IsNamed, nil // the whole has it
		fitted, problem := p.fit(ctx, part.Project, part.Command, nil, r)
		if p.cleanUpLater(fitted); problem != nil {
			return &judge.Trial{Outcome: run.Outcome{Problem: problem}}
		}
		fitted.Check = step.Check
		return p.add(part.Project, fitted, r)
	})
}

// assignNamed gives a case the trials of the script or target that it names, and reports whether that settles its commands.
// With no check, the claim is about nothing else.
func (p *plan) assignNamed(ctx context.Context, c *judge.Case, check toolchain.Check) bool {
	quoted := cmp.Or(c.Run.Command, c.Subject)
	if quoted == "" || p.isConfigured(check) {
		return false
	}
	isApart := func(word string) bool { return !strings.Contains(quoted, word) }
	whole, apart := patterns.Run{Scope: c.Run.Scope}, patterns.Run{Scope: lists.Filter(c.Run.Scope, isApart)}
	p.projectsFor(ctx, &whole, check) // each takes out of its scope the projects that it names
	near := p.projectsFor(ctx, &apart, check)
	found, err := toolchain.FindNamed(ctx, p.source, quoted, check, c.Subject, p.tree.Dir, near, p.options.Sandbox != nil)
	for _, n := range found {
		p.cleanUpLater(run.Step{Command: n.Command})
	}
	if check == "" && err != nil {
		c.NoTrials = verdict.BrokenManifest.Unless(err)
	} else if check == "" {
		c.NoTrials = verdict.NoCommand.Because("found no one script or target that `%s` stands for; name its folder", quoted)
	}
	// A job's usual script or target is chosen as if no message had named it, unless it can run as named.
	if found == nil || slices.ContainsFunc(found, func(n toolchain.Named) bool {
		isHarmful := n.Risk != nil && n.Risk.Code == verdict.NotACheck && p.isExposed()
		return n.IsUsual && (n.OfPackage && !isHarmful && !slices.ContainsFunc(whole.Scope, func(word string) bool { return !isApart(word) && !slices.Contains(n.Extra, word) }) || !n.OfPackage && (n.Risk != nil && p.isExposed() || n.Err != nil))
	}) {
		return check == ""
	}
	var extra []string
	for _, n := range found {
		if problem := p.obstacleTo(n, c.Type); problem != nil {
			c.Trials = append(c.Trials, &judge.Trial{Outcome: run.Outcome{Problem: problem}})
			continue
		}
		n.IsNamed, extra = true, append(extra, n.Extra...)
		c.Trials = append(c.Trials, p.addParts(ctx, nil, run.Step{Check: n.Check, Command: n.Command}, toolchain.Request{Check: check, Stated: c.Run})...)
	}
	// What the command's own words narrowed is now all that runs.
	given := strings.Join(extra, " ")
	c.Run.Scope = slices.Concat(apart.Scope, lists.Filter(c.Run.Scope, func(word string) bool { return strings.Contains(given, word) }))
	if c.Run.Subset = c.Run.Subset && (c.Run.Scope != nil || c.Run.New || extra != nil); extra == nil {
		c.Run.Command = ""
	}
	return true
}

// obstacleTo returns why a named task is not run.
func (p *plan) obstacleTo(n toolchain.Named, claim patterns.Type) *verdict.Cause {
	isSetting := func(arg string) bool {
		return claim == patterns.CommandPass || !n.OfPackage && strings.Contains(arg, "=")
	}
	switch {
	case n.Risk != nil && (!n.IsUsual || n.Risk.Code == verdict.NotACheck && p.isExposed()):
		return n.Risk.Code.Because("%s; run it yourself", n.Risk)
	case n.Err != nil:
		return verdict.BrokenManifest.Unless(n.Err)
	case slices.ContainsFunc(n.Extra, isSetting):
		return verdict.OtherCommand.Because("the claim gives `%s` arguments, and nuhuh runs nothing from a message; run it yourself", n.Line)
	}
	return nil
}

// again returns a planned step's command for its project in another copy of the tree, or in the same.
func (p *plan) again(ctx context.Context, project toolchain.Project, planned *plannedStep) (run.Step, *verdict.Cause) {
	command, err := toolchain.Command{}, error(nil)
	if planned.Task == nil {
		command, err = p.command(ctx, project, planned.request.Check)
	} else {
		command, err = toolchain.Again(ctx, project, planned.Command, planned.Check, p.options.Sandbox != nil)
	}
	if command.Risk != nil && planned.Risk != nil && command.Risk.Code == planned.Risk.Code {
		command.Risk = nil // it was allowed for the work
	}
	command, err = p.guarded(planned.Check, command, err)
	step, problem := p.fit(ctx, project, command, err, planned.request)
	if step.Check = planned.Check; problem == nil {
		step = p.withServices(project, step, planned.request)
	}
	return step, problem
}

// giveWay lets the toolchain's command answer where a job's target turns out not to do its job here.
func (g *gatherer) giveWay(ctx context.Context) {
	for _, step := range g.plan.steps {
		o := step.trial.Outcome
		if step.Task == nil || !o.Ran || o.Green() || o.FailedSetup != "" || !toolchain.IsUsual(step.Command, step.request.Check) {
			continue
		}
		own, _ := g.plan.command(ctx, step.project, step.Check)
		if g.plan.cleanUpLater(run.Step{Command: own}); !own.IsDirect {
			continue
		}
		var why *verdict.Cause
		switch {
		case o.Obstacle != nil:
			why = o.Obstacle.Code.Because("`%s` could not do its job: %s", o.Line, o.Obstacle)
		case o.Ending == sandbox.NotStarted:
			why = verdict.MissingTool.Because("`%s` could not be started", o.Line)
		case o.Ending == sandbox.Exited && step.Check == toolchain.Test && !step.IsNamed && o.Summary.Failed == 0 && !o.Summary.Broken:
			why = verdict.OtherCommand.Because("`%s` is red, but for no test", o.Line)
			// The step that the work broke may be a linter, or tests that no runner reports.
			if g.control(ctx, g.plan.withBuild(step)).Green {
				why = verdict.UnclearScope.Because("%s, and was green at the base; run it to see which step broke", why)
			}
		default:
			continue
		}
		steps := g.plan.withBuild(step)
		steps[len(steps)-1] = &plannedStep{Step: run.Step{Check: step.Check}, project: step.project, request: step.request}
		if second := g.repeat(ctx, steps, run.Recipe{Project: step.project, Retry: g.retrying(anyTest)}, nil); second.Ran && second.Obstacle == nil {
			second.Caveat = why
			step.Step, step.trial.Outcome = second.Step, second
		}
	}
}
