package verifiers

import (
	"context"
	"slices"

	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/run"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// Project is what nuhuh would do for one project, for showing or for preparing ahead of time.
type Project struct {
	Toolchain string
	Dir       string
	// Commands maps "test", "build", "lint", "format" and "typecheck" to the lines that the project has.
	Commands map[string]string
	// Setup holds the image, the layers and the tests' services, if Options.Sandbox was set. ServicesFrom is the file that declares those.
	Setup        sandbox.Job
	ServicesFrom string
	// ServicesProblem names a compose file that cannot be read.
	ServicesProblem string
	// SetupLines run before the checks, in a sandbox with no network.
	SetupLines []string
	// Path lists the folders that a step in Setup puts ahead of PATH.
	Path []string
	// Notes say where a command is not the one that the project would have, and why there is none for its toolchain.
	// The first project's also name each CI workflow that cannot be parsed.
	Notes []string
	// Problem says why the project cannot be run, or is "".
	Problem string
	// Explain turns an error from building Setup into a redacted sentence with the cause and the cure.
	Explain func(err error) string
}

// Projects lists every project but examples and fixtures. It runs nothing and needs no engine.
func Projects(ctx context.Context, work *Work, options Options) ([]Project, error) {
	tree, err := work.snapshot(ctx)
	if err != nil {
		return nil, err
	}
	redactor, plan := work.redactor(tree, nil), newPlan(ctx, tree, options)
	defer plan.cleanUp()

	found, configured := plan.all(), plan.configuredProject(plan.source)
	if len(found) == 0 && len(options.Commands) > 0 {
		found = []toolchain.Project{configured}
	}
	var projects []Project
	for _, each := range found {
		project := Project{Toolchain: each.Toolchain(), Dir: each.Dir(), Commands: map[string]string{}}
		project.Explain = func(err error) string { return word(run.Explain(each, err).Text, redactor, nil) }
		recipe := run.Recipe{Project: each}
		for _, check := range checkOrder {
			if plan.isConfigured(check) && !toolchain.Same(each, configured) {
				continue
			}
			step, problem := plan.step(ctx, each, toolchain.Request{Check: check})
			if plan.cleanUpLater(step); problem == nil {
				step = plan.withServices(each, step, toolchain.Request{})
				recipe.Steps, project.Commands[string(check)] = append(recipe.Steps, step), redactor.Line(step.Line, maxQuoteLength)
				if step.Caveat != nil {
					project.Notes = append(project.Notes, word(step.Caveat.Text, redactor, nil))
				}
			} else if toolchain.IsForeign(each) && check == toolchain.Test {
				project.Notes = append(project.Notes, word(problem.Text, redactor, nil))
			} else if problem.Code != verdict.NoCommand {
				project.Problem = word(problem.Text, redactor, nil)
			}
		}
		if options.Sandbox != nil && project.Problem == "" && len(recipe.Steps) > 0 {
			environment, err := options.settings().Environment(ctx, recipe)
			if err != nil {
				project.Problem = redactor.Line(err.Error(), maxEvidenceLength)
			}
			project.Setup = sandbox.Job{Image: environment.Image, Layers: environment.Layers, Env: environment.Env, Services: recipe.Services().List, Limits: options.Sandbox.Limits}
			if i := slices.IndexFunc(recipe.Steps, func(step run.Step) bool { return step.Check == toolchain.Test }); i >= 0 {
				from := plan.declarations()
				if err := plan.declaredIn(from.base, from.baseJobs, each, recipe.Steps[i]).broken; err != nil {
					project.ServicesProblem = redactor.Line(err.Error()+", so no service is taken from it", maxEvidenceLength)
				}
			}
			project.Path, project.ServicesFrom = environment.Path, recipe.Services().Source
			for _, step := range environment.Prepare {
				project.SetupLines = append(project.SetupLines, redactor.Line(step.Line, maxQuoteLength))
			}
		}
		projects = append(projects, project)
	}
	if len(projects) > 0 {
		for _, err := range found[0].Sources().CI().Broken {
			projects[0].Notes = append(projects[0].Notes, redactor.Line(err.Error()+", so no options, variables or services are taken from it", maxEvidenceLength))
		}
	}
	return projects, nil
}
