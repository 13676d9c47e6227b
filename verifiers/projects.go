package verifiers

import (
	"context"

	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
)

// Project is what nuhuh would do for one project, for showing or for preparing ahead of time.
type Project struct {
	Toolchain string
	Dir       string
	// Commands maps "test", "build", "lint" and "typecheck" to the lines that the project has.
	Commands map[string]string
	// Setup holds the image and the layers, if Options.Sandbox was set.
	Setup sandbox.Job
	// Path lists the folders that a step in Setup puts ahead of PATH.
	Path []string
	// Problem says why the project cannot be run, or is "".
	Problem string
	// Explain turns an error from building Setup into a redacted sentence with the cause and the cure.
	Explain func(err error) string
}

// Projects lists every project but examples and fixtures. It runs nothing and needs no engine.
func Projects(ctx context.Context, work *Work, options Options) ([]Project, error) {
	if err := work.survey(ctx); err != nil {
		return nil, err
	}
	v := newVerifier(ctx, work, nil, options)
	plan := v.newPlan()
	defer plan.cleanUp()

	found := plan.all()
	configured := v.configuredProject(plan.source)
	if len(found) == 0 && len(options.Commands) > 0 {
		found = []toolchain.Project{configured}
	}
	var projects []Project
	for _, each := range found {
		project := Project{Toolchain: each.Toolchain(), Dir: each.Dir(), Commands: map[string]string{}}
		project.Explain = func(err error) string { return v.redactor.Line(v.explainLoss(each, err), maxEvidenceLength) }
		var checks []toolchain.Check
		var problem error
		for _, check := range checkOrder {
			if options.Commands[string(check)] != "" && (each.Dir() != configured.Dir() || each.Toolchain() != configured.Toolchain()) {
				continue
			}
			command, err := v.command(ctx, each, check)
			plan.cleanUpLater(command)
			if err == nil {
				checks, project.Commands[string(check)] = append(checks, check), v.redactor.Line(command.Line, maxQuoteLength)
			} else if !isNoCommand(err) {
				problem = err
			}
		}
		if options.Sandbox != nil && problem == nil && len(checks) > 0 {
			var environment toolchain.Environment
			environment, problem = v.environment(ctx, each, checks)
			project.Setup = sandbox.Job{Image: environment.Image, Layers: environment.Layers, Env: environment.Env, Limits: options.Sandbox.Limits}
			project.Path = environment.Path
		}
		if problem != nil {
			project.Problem = v.redactor.Line(problem.Error(), maxEvidenceLength)
		}
		projects = append(projects, project)
	}
	return projects, nil
}
