package verifiers

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
)

// execute runs a job and fills in its runs. It fails only when nuhuh cannot go on at all.
func (v *verifier) execute(ctx context.Context, j *job) error {
	runner := sandbox.Host()
	spec := sandbox.Job{Tree: j.tree}
	var searchPath []string
	if v.options.Sandbox != nil {
		engine, err := v.connect()
		if err != nil {
			return err
		}
		runner = engine
		if spec, searchPath, err = v.containerJob(ctx, j, engine); err != nil {
			j.giveUp(err.Error(), nil)
			return ctx.Err()
		}
		j.image = spec.Image
	}
	spec.Env = append(spec.Env, "CI=1", "NUHUH=1")

	setupSteps := len(spec.Steps)
	readers := make([]*testoutput.Reader, len(j.runs))
	var lines []string
	for i, r := range j.runs {
		r.output = newCapture()
		step := r.command.Step
		step.Output = r.output
		if r.check == toolchain.Test {
			readers[i] = testoutput.NewReader()
			step.Output = io.MultiWriter(r.output, readers[i])
		}
		spec.Steps = append(spec.Steps, step)
		lines = append(lines, r.command.Line)
	}
	for i := range spec.Steps {
		spec.Steps[i].Timeout, spec.Steps[i].Path = v.options.Timeout, slices.Concat(spec.Steps[i].Path, searchPath)
	}
	v.options.Progress(v.redactor.Line("running "+strings.Join(lines, ", ")+j.where(), maxQuoteLength))

	report, err := runner.Run(ctx, spec)
	if err == nil {
		err = setupFailure(report.Results[:setupSteps])
	}
	if err != nil {
		j.giveUp(v.explainLoss(j.project, err), report.Place)
		if setup, ok := errors.AsType[*sandbox.SetupError](err); ok {
			j.setupOutput = v.save(wholeLines(setup.Tail))
		}
		return ctx.Err()
	}
	for i, r := range j.runs {
		r.result, r.place = report.Results[setupSteps+i], report.Place
		if readers[i] != nil {
			r.summary = readers[i].Summary()
		}
		r.problem = v.explainEnding(r)
	}
	return nil
}

func (j *job) giveUp(problem string, place *sandbox.Place) {
	for _, r := range j.runs {
		r.problem, r.output, r.place = problem, nil, place
	}
}

// where completes "ran `npm test`".
func (j *job) where() (text string) {
	if dir := j.project.Dir(); dir != "." {
		text = " in " + dir
	}
	if j.isBase {
		text += " at the base"
	}
	return text
}

func (v *verifier) explainLoss(project toolchain.Project, err error) string {
	var setup *sandbox.SetupError
	if !errors.As(err, &setup) {
		return fmt.Sprintf("the run was lost (%s); see `nuhuh doctor`, then run nuhuh again", err)
	}
	if len(setup.Tail) == 0 {
		return setup.Error()
	}
	if obstacle := project.Obstacle(setup.Tail, 1, true); obstacle != nil {
		return setup.Purpose + " failed: " + obstacle.String()
	}
	return fmt.Sprintf("%s failed (%s); mend that and run `nuhuh prepare`, or use --no-sandbox", setup.Purpose, v.quote(tellingLine(setup.Tail)))
}

func setupFailure(results []sandbox.Result) error {
	for _, result := range results {
		if result.Ending != sandbox.Exited || result.ExitCode != 0 {
			return &sandbox.SetupError{Purpose: "installing the project itself", Tail: result.Tail, Err: errors.New("it did not finish; use --no-sandbox")}
		}
	}
	return nil
}

// explainEnding returns why a finished run says nothing about the work, or "".
func (v *verifier) explainEnding(r *run) string {
	what := "`" + r.command.Line + "`" + r.job.where()
	sandboxed := v.options.Sandbox != nil
	const killed, hungUp, interrupted, terminated = 137, 129, 130, 143
	switch r.result.Ending {
	case sandbox.TimedOut:
		return fmt.Sprintf("%s did not finish in %s; raise --timeout", what, v.options.Timeout)
	case sandbox.OutOfMemory:
		return what + " ran out of memory; raise sandbox.memory"
	case sandbox.OutOfProcesses:
		return what + " hit the process limit; raise sandbox.processes"
	case sandbox.OutOfDisk:
		return what + " filled the disk; free space, or run `nuhuh prune`"
	}
	if r.result.Ending == sandbox.Exited && r.result.ExitCode == 0 {
		return ""
	}
	if script := path.Join(r.job.project.Dir(), r.command.Step.Args[0]); r.result.Ending == sandbox.NotStarted && v.work.isCRLFScript(script) {
		return crlfAdvice(script)
	}
	if obstacle := r.job.project.Obstacle(r.result.Tail, r.result.ExitCode, sandboxed); obstacle != nil {
		return what + " could not do its job: " + obstacle.String()
	}
	switch code := r.result.ExitCode; {
	case r.result.Ending == sandbox.NotStarted && sandboxed:
		return fmt.Sprintf("the image has no %s; set sandbox.image to one that does", r.command.Step.Args[0])
	case r.result.Ending == sandbox.NotStarted:
		return fmt.Sprintf("%s could not be started; install it, or pass --sandbox", r.command.Step.Args[0])
	case r.summary.Failed == 0 && (code < 0 || code == killed || code == hungUp || code == interrupted || code == terminated):
		return what + " was killed from outside, perhaps for want of memory; run nuhuh again"
	}
	return ""
}

// quote redacts before it cuts, so that no half of a secret is left.
func (v *verifier) quote(line string) string {
	return `"` + v.redactor.Line(line, 200) + `"`
}
