package upkeep

import (
	"context"
	"os"
	"time"

	"github.com/docker/go-units"

	"github.com/nuhuh-dev/nuhuh/internal/app/check"
	"github.com/nuhuh-dev/nuhuh/internal/app/hooks"
	"github.com/nuhuh-dev/nuhuh/internal/app/receipt"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers"
)

// Doctor reports what a check would use, and starts a container of each image that is here. It runs none
// of the project's code. A missing engine is an error only if the request asks for the sandbox.
func Doctor(ctx context.Context, request check.Request) (Report, error) {
	var report Report
	needsEngine := request.Sandbox
	request.Sandbox = true
	project, err := check.Open(ctx, request)
	if err != nil {
		return report, err
	}
	defer project.Close()

	engine, engineErr := project.Engine(ctx)
	report.addEngine(ctx, engine, engineErr)

	inSandbox := project.Options()
	shown := inSandbox
	if !needsEngine {
		shown.Sandbox = nil
	}
	projects, err := verifiers.Projects(ctx, project.Work, shown)
	if err != nil {
		return report, err
	}
	containers, err := verifiers.Projects(ctx, project.Work, inSandbox)
	if err != nil {
		return report, err
	}
	if len(projects) == 0 {
		report.add("project", false, "none found here; set commands.test in .nuhuh.toml")
	}
	for i, each := range projects {
		report.addCommands(each)
		report.addSetup(containers[i], inSandbox.Sandbox.Network)
		if engineErr == nil {
			report.addImage(ctx, engine, containers[i], each.Problem)
			report.addServices(ctx, engine, containers[i])
		}
	}
	report.addHooks(request.Dir)
	if needsEngine {
		return report, engineErr
	}
	return report, nil
}

func (r *Report) addEngine(ctx context.Context, engine *sandbox.Engine, engineErr error) {
	if engineErr != nil {
		r.add("engine", false, "%s", engineErr)
		return
	}
	r.add("engine", true, "%s", engine.Describe())
	if usage, err := engine.Usage(ctx); err != nil {
		r.add("engine", false, "cannot measure the cache: %s", err)
	} else {
		r.add("engine", true, "cache: %s", describeUsage(usage))
	}
}

func topicOf(project verifiers.Project) string {
	return project.Toolchain + " project in " + project.Dir
}

func (r *Report) addCommands(project verifiers.Project) {
	for _, name := range []string{"test", "build", "lint", "format", "typecheck"} {
		if line := project.Commands[name]; line != "" {
			r.add(topicOf(project), true, "%s: %s", name, line)
		}
	}
	for _, note := range project.Notes {
		r.add(topicOf(project), false, "%s", note)
	}
	if project.Problem != "" {
		r.add(topicOf(project), false, "%s", project.Problem)
	} else if project.Commands["test"] == "" && project.Notes == nil {
		r.add(topicOf(project), false, "no test command; add one, or set commands.test in .nuhuh.toml")
	}
}

func (r *Report) addSetup(project verifiers.Project, network bool) {
	for _, line := range project.SetupLines {
		if network {
			r.add(topicOf(project), false, "set-up: %s is left out, since with the network it could reach your own data; do without that", line)
		} else {
			r.add(topicOf(project), true, "set-up, in the sandbox: %s", line)
		}
	}
}

func (r *Report) addImage(ctx context.Context, engine *sandbox.Engine, project verifiers.Project, alreadySaid string) {
	topic := topicOf(project)
	if project.Problem != "" || len(project.Commands) == 0 {
		if project.Problem != alreadySaid && project.Problem != "" {
			r.add(topic, false, "in the sandbox: %s", project.Problem)
		}
		return
	}
	switch place, err := engine.Locate(ctx, project.Setup.Image); {
	case err != nil:
		r.add(topic, false, "image: %s", err)
	case place.Digest == "":
		r.add(topic, false, "image: %s is not here yet, so no container was tried; run `nuhuh prepare`", place.Image)
	default:
		r.add(topic, true, "image: %s, %s", place.Image, place.Digest)
		r.addContainer(ctx, engine, project)
	}
}

// addContainer finds out what no question to the engine tells: whether it starts a container as the sandbox makes them.
func (r *Report) addContainer(ctx context.Context, engine *sandbox.Engine, project verifiers.Project) {
	trial := sandbox.Job{Image: project.Setup.Image, Limits: project.Setup.Limits, Steps: []sandbox.Step{{Args: []string{"sh", "-c", ":"}, Timeout: time.Minute}}}
	switch report, err := engine.Run(ctx, trial); {
	case err != nil:
		r.add(topicOf(project), false, "no container starts: %s", err)
	case report.Results[0].ExitCode != 0:
		r.add(topicOf(project), false, "a container starts, but its shell exits with %d (%s); check sandbox.image and the limits", report.Results[0].ExitCode, report.Results[0].Tail)
	default:
		r.add(topicOf(project), true, "a container starts")
	}
}

func describeUsage(usage sandbox.Usage) string {
	return units.BytesSize(float64(usage.Bytes)) + " in " + receipt.Plural(usage.Layers, "layer") + ", " + receipt.Plural(usage.Containers, "container")
}

func (r *Report) addHooks(dir string) {
	// Doctor has opened dir already; with no path to this binary, each hook is reported as another build.
	dir, _, _ = check.Locate(dir)
	self, _ := os.Executable()
	installed := hooks.Inspect(dir, self)
	if len(installed) == 0 {
		r.add("hooks", false, "none installed; `nuhuh init` checks each stop of an agent")
	}
	for _, hook := range installed {
		topic := hook.Client.Title + " hook in " + hook.Path
		if len(hook.Problems) == 0 {
			r.add(topic, true, "gate %s", hook.Mode)
		}
		for _, problem := range hook.Problems {
			r.add(topic, false, "%s", problem)
		}
	}
	if os.Getenv("NUHUH_OFF") == "1" {
		r.add("hooks", false, "NUHUH_OFF=1 turns the gate off; unset it")
	}
}
