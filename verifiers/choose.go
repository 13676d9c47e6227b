package verifiers

import (
	"cmp"
	"context"

	"github.com/nuhuh-dev/nuhuh/verifiers/internal/judge"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/run"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// assign gives a case the trials that can answer it.
func (p *plan) assign(ctx context.Context, c *judge.Case, check toolchain.Check) {
	if p.assignNamed(ctx, c, check) {
		return
	}
	var others []string
	projects := p.projectsFor(ctx, &c.Run, check)
	defer p.noteUncovered(c, check, projects)
	for _, project := range projects {
		request := toolchain.Request{Check: check, Stated: c.Run}
		step, problem := p.step(ctx, project, request)
		p.cleanUpLater(step)
		switch {
		case problem != nil && problem.Code == verdict.NoCommand:
			c.NoTrials = cmp.Or(c.NoTrials, problem)
		case problem != nil:
			c.Trials = append(c.Trials, &judge.Trial{Outcome: run.Outcome{Problem: problem}})
		case c.Run.Tool != "" && !step.Runs(c.Run.Tool):
			others = append(others, "`"+step.Line+"`")
		default:
			c.Trials = append(c.Trials, p.addParts(ctx, project, step, request)...)
		}
	}
	if len(others) > 0 {
		c.NoTrials = verdict.OtherCommand.Because("the claim is about %s, but the project's %s command is %s; set commands.%[2]s in .nuhuh.toml", c.Run.Tool, check, verdict.Few(others))
	}
	c.NoTrials = cmp.Or(c.NoTrials, verdict.NoCommand.Because("found no project with a %s command; set commands.%[1]s in .nuhuh.toml", check))
}

// step returns a project's command for a check. The caller sees to its Cleanup, whether it runs or not.
func (p *plan) step(ctx context.Context, project toolchain.Project, r toolchain.Request) (run.Step, *verdict.Cause) {
	command, err := p.command(ctx, project, r.Check)
	command, err = p.orTarget(ctx, project, r, command, err)
	return p.fit(ctx, project, command, err, r)
}

// fit makes a step of the command that was chosen. A task's parts are each fitted when they are added.
func (p *plan) fit(ctx context.Context, project toolchain.Project, command toolchain.Command, err error, r toolchain.Request) (run.Step, *verdict.Cause) {
	if r.IsConfigured, r.Sandboxed = p.isConfigured(r.Check), p.options.Sandbox != nil; r.Sandboxed {
		r.Passed = p.options.Sandbox.Variables
	}
	if command.Parts == nil && r.Check != "" {
		command, err = toolchain.Fit(ctx, project, command, err, r)
	}
	if err != nil {
		return run.Step{}, verdict.BrokenManifest.Unless(err)
	}
	return run.Step{Check: r.Check, Command: command}, nil
}

func (p *plan) command(ctx context.Context, project toolchain.Project, check toolchain.Check) (toolchain.Command, error) {
	sandboxed := p.options.Sandbox != nil
	if p.isConfigured(check) {
		return project.Configured(check, p.options.Commands[string(check)], cmp.Or(p.options.CommandDir, "."), sandboxed), nil
	}
	return project.Command(ctx, check, sandboxed)
}
