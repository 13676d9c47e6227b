package run

import (
	"cmp"
	"errors"

	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// withSetup adds the user's set-up line to the steps that a project needs.
func (s Settings) withSetup(project toolchain.Project, steps []toolchain.Preparation) []toolchain.Preparation {
	if s.Setup == "" {
		return steps
	}
	command := project.Configured(toolchain.Build, s.Setup, cmp.Or(s.SetupDir, "."), true)
	// Each project's container gets the line, and only some can run it.
	isForAnother := toolchain.IsForAnother(project, command)
	command.Step.Fills = !isForAnother
	return append(steps, toolchain.Preparation{Line: s.Setup, Step: command.Step, Optional: isForAnother})
}

// leftOut explains why steps did not run, or is nil.
func leftOut(steps []toolchain.Preparation) *verdict.Cause {
	if len(steps) == 0 {
		return nil
	}
	return verdict.NeedsSetup.Because("the set-up step `%s` is not run with --network, where it could reach your own data; run without that, or make the step part of the command in .nuhuh.toml", steps[len(steps)-1].Line)
}

func succeeded(result sandbox.Result) bool {
	return result.Ending == sandbox.Exited && result.ExitCode == 0
}

func installFailure(results []sandbox.Result) error {
	for _, result := range results {
		if !succeeded(result) {
			return &sandbox.SetupError{Purpose: "installing the project itself", Tail: result.Tail, Err: errors.New("it did not finish; use --no-sandbox")}
		}
	}
	return nil
}

// notePreparation records a step that failed. Only an optional one leaves the checks their say.
func (o *Outcome) notePreparation(project toolchain.Project, steps []toolchain.Preparation, results []sandbox.Result) {
	for i, result := range results {
		switch {
		case succeeded(result):
		case steps[i].Optional:
			o.Unprepared = cmp.Or(o.Unprepared, explainPreparation(project, steps[i].Line, result))
		default:
			o.Problem, o.Output = explainPreparation(project, steps[i].Line, result), wholeLines(result.Tail)
			return
		}
	}
}

func explainPreparation(project toolchain.Project, line string, result sandbox.Result) *verdict.Cause {
	what := "the set-up step `" + line + "`"
	if result.Ending == sandbox.TimedOut {
		return verdict.Timeout.Because("%s did not finish; raise --timeout", what)
	}
	if obstacle := project.Obstacle(result.Tail, result.ExitCode, true); obstacle != nil {
		return obstacle.Code.Because("%s failed: %s", what, obstacle)
	}
	if site := testoutput.Site(string(result.Tail)); site != "" && result.BlockedConnections > 0 {
		return verdict.NeedsInternet.Because("%s could not download from %s; run it yourself, and use --no-sandbox", what, verdict.Output(site))
	}
	return verdict.SetupFailed.Because("%s failed (%s); mend that, or use --no-sandbox", what, verdict.Output(toolchain.ErrorLine(result.Tail)))
}
