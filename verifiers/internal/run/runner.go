package run

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

// Settings say where and how commands run.
type Settings struct {
	Timeout   time.Duration
	Deadline  time.Time
	Sandboxed bool
	// PullRequest marks work from someone else's machine, for which no credentials enter a fetch.
	PullRequest bool

	// The rest is what a container gets beyond the tree. Images maps a toolchain's name, or "" for all, to an image.
	Images             map[string]string
	Include, Variables []string
	Network            bool
	Limits             sandbox.Limits
	// Setup is the user's shell line that runs before the checks, in SetupDir.
	Setup, SetupDir string
}

// Engine is the part of a container engine that running needs.
type Engine interface {
	sandbox.Runner
	SharesDisk() bool
}

// Runner runs recipes on one snapshot. It is safe for concurrent use.
type Runner struct {
	Settings
	Tree *work.Snapshot
	// Connect is called for each sandboxed recipe.
	Connect  func() (Engine, error)
	Progress func(line string)
	Memory   *Memory
}

// Run returns an outcome for each step. It fails only when nuhuh cannot go on at all.
func (r Runner) Run(ctx context.Context, recipe Recipe) ([]Outcome, error) {
	limited, cancel := r.Limit(ctx)
	defer cancel()
	outcomes, err := r.run(limited, recipe)
	if err == nil || r.Deadline.IsZero() || ctx.Err() != nil {
		return outcomes, err
	}
	problem := verdict.RunLost.Because("%s", err)
	if limited.Err() != nil {
		cure := "run `nuhuh` yourself"
		if r.Sandboxed {
			cure = "run `nuhuh prepare` to pull and fetch ahead of time"
		}
		problem = verdict.Timeout.Because("the check outlasted the hook's time; %s, or allow longer with `nuhuh init --timeout`", cure)
	}
	for i := range outcomes {
		outcomes[i].Problem = problem
	}
	return outcomes, nil
}

// Limit ends ctx at the Deadline, if there is one.
func (s Settings) Limit(ctx context.Context) (context.Context, context.CancelFunc) {
	if s.Deadline.IsZero() {
		return ctx, func() {}
	}
	return context.WithDeadline(ctx, s.Deadline)
}

// TimeLeft is how long runs may still take.
func (s Settings) TimeLeft(ctx context.Context) (left time.Duration, isLimited bool) {
	ctx, cancel := s.Limit(ctx)
	defer cancel()
	deadline, isLimited := ctx.Deadline()
	return time.Until(deadline), isLimited
}

// run returns an outcome for each step, also with an error.
func (r Runner) run(ctx context.Context, recipe Recipe) ([]Outcome, error) {
	shared := Outcome{Toolchain: recipe.Project.Toolchain(), Dir: recipe.Project.Dir(), AtBase: recipe.Base != nil}
	everyStep := func() (outcomes []Outcome) {
		for _, shared.Step = range recipe.Steps {
			outcomes = append(outcomes, shared)
		}
		return outcomes
	}
	runner, job := sandbox.Host(), sandbox.Job{Tree: sandbox.Tree{Root: r.Tree.Root, Files: r.Tree.Files}}
	if recipe.Base != nil {
		job.Tree = sandbox.Tree{Root: recipe.Base.Root, Files: recipe.Base.Files}
	}
	var environment toolchain.Environment
	if r.Sandboxed {
		engine, err := r.Connect()
		if err != nil {
			return everyStep(), err
		}
		if job, environment, err = r.containerJob(ctx, recipe, job.Tree, engine); err != nil {
			shared.Problem = verdict.SetupFailed.Unless(err)
			return everyStep(), ctx.Err()
		}
		runner, shared.Image = engine, job.Image
	} else {
		var standIn BaseCopy
		defer standIn.Remove()
		recipe.Steps = r.keepToOwnCode(ctx, recipe, &job.Tree, &standIn)
	}

	if r.Network {
		shared.Unprepared, environment.Prepare = leftOut(environment.Prepare), nil
	}
	installSteps := len(job.Steps)
	for _, each := range environment.Prepare {
		job.Steps = append(job.Steps, each.Step)
	}
	record := r.Memory.file(ctx, recipe, runner, job, r.Sandboxed)
	if kept, found := r.Memory.recall(record, everyStep()); found {
		return kept, nil
	}
	setupSteps := len(job.Steps)
	tries := &tries{runner: r, recipe: recipe, shared: shared, searchPath: environment.Path}
	for i := range job.Steps {
		job.Steps[i] = tries.limited(job.Steps[i], r.Timeout)
	}
	var lines []string
	for _, step := range recipe.Steps {
		job.Steps, lines = append(job.Steps, tries.start(step, r.Timeout)), append(lines, step.Line)
	}
	job.Env = append(job.Env, "CI=1", "NUHUH=1")
	if recipe.Retry != nil && recipe.Steps[len(recipe.Steps)-1].Check == toolchain.Test {
		job.More = func(last sandbox.Result) *sandbox.Step { return tries.retry(ctx, last) }
	}
	r.Progress("running " + strings.Join(lines, ", ") + shared.Where())

	report, err := runner.Run(ctx, job)
	if shared.Place, shared.Started = report.Place, report.Services; err == nil {
		err = installFailure(report.Results[:installSteps])
	}
	if err != nil {
		shared.Problem = Explain(recipe.Project, err)
		if setup, ok := errors.AsType[*sandbox.SetupError](err); ok {
			shared.Output = wholeLines(setup.Tail)
		}
		if lost, ok := errors.AsType[*sandbox.ServiceError](err); ok {
			shared.LostService = lost.Name
		}
		return everyStep(), ctx.Err()
	}
	prepared := report.Results[installSteps:setupSteps]
	shared.notePreparation(recipe.Project, environment.Prepare, prepared)
	outcomes := everyStep()
	for i := range outcomes {
		o := &outcomes[i]
		if shared.Problem == nil {
			*o = *tries.finish(i, report.Results[setupSteps+i])
			o.Place, o.Started, o.Unprepared = report.Place, report.Services, cmp.Or(shared.Unprepared, o.Services.unfilled())
		}
		if o.Check == toolchain.Test {
			o.noteFilling(recipe.Project, environment.Prepare, prepared)
		}
	}
	r.Memory.note(record, outcomes)
	return outcomes, nil
}

// Explain gives the cause behind an error from a sandbox.Runner.
func Explain(project toolchain.Project, err error) *verdict.Cause {
	setup, ok := errors.AsType[*sandbox.SetupError](err)
	if !ok {
		return verdict.RunLost.Because("the run was lost (%s); see `nuhuh doctor`, then run nuhuh again", err)
	}
	if cause := explainService(setup); cause != nil {
		return cause
	}
	if len(setup.Tail) == 0 {
		return verdict.SetupFailed.Because("%s", setup)
	}
	if obstacle := project.Obstacle(setup.Tail, 1, true); obstacle != nil {
		return obstacle.Code.Because("%s failed: %s", setup.Purpose, obstacle)
	}
	if site := testoutput.Site(string(setup.Tail)); site != "" {
		return verdict.NeedsInternet.Because("%s failed, as it could not download from %s; use --no-sandbox, or set sandbox.image to an image that has what it wants", setup.Purpose, verdict.Output(site))
	}
	return verdict.SetupFailed.Because("%s failed (%s); mend that and run `nuhuh prepare`, or use --no-sandbox", setup.Purpose, verdict.Output(toolchain.ErrorLine(setup.Tail)))
}

// CRLFScript returns a cause if a script's "#!" line ends in CRLF.
func CRLFScript(tree *work.Snapshot, name string) *verdict.Cause {
	content, _ := tree.Read(name, work.MaxFileBytes)
	if first, _, _ := bytes.Cut(content, []byte("\n")); !bytes.HasPrefix(first, []byte("#!")) || !bytes.HasSuffix(first, []byte("\r")) {
		return nil
	}
	return verdict.UnreadableFile.Because("%s has CRLF line ends, with which a script does not start here; save it with LF, and say so in .gitattributes", name)
}
