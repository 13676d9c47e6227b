package run

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// Services are the servers that a step gets, and what goes with them. The zero Services are none.
type Services struct {
	List []sandbox.Service
	// Source is the file that declares them.
	Source string
	// Env holds NAME=value pairs, which win over the step's own.
	Env        []string
	Migrations []toolchain.Preparation
	// LeftOut is a line with which CI fills them, and that is not run.
	LeftOut string
	// Optional is set where nothing says that the tests need them.
	Optional bool
	// Edited is set where the work declares them otherwise than the base, whose they are. ScriptsEdited is for the scripts of their first start.
	Edited, ScriptsEdited bool
	// Key changes with all that decides what the tests find.
	Key string
}

// Services returns those of the recipe's tests.
func (r Recipe) Services() Services {
	return lists.Find(r.Steps, func(step Step) bool { return step.Services.List != nil }).Services
}

// prepare returns the set-up steps with the migrations after them.
func (s Services) prepare(steps []toolchain.Preparation) []toolchain.Preparation {
	if s.List == nil {
		return steps
	}
	steps = slices.Concat(steps, s.Migrations)
	for i := range steps {
		steps[i].Step.Env = slices.Concat(s.Env, steps[i].Step.Env)
	}
	return steps
}

// unfilled says why a red test may lack its data, or is nil.
func (s Services) unfilled() *verdict.Cause {
	if s.LeftOut == "" {
		return nil
	}
	return verdict.NeedsSetup.Because("CI first runs `%s`, which is no migration and was not run; set commands.setup in .nuhuh.toml to fill the database", s.LeftOut)
}

// HadStandIn reports whether a server of this machine ran in place of a service's image.
func (o Outcome) HadStandIn() bool {
	return slices.ContainsFunc(o.Started, func(s sandbox.StartedService) bool { return s.Image == images.HostToolchainName })
}

// noteFilling records what became of the set-up steps that fill the services. One that is red, where
// the machine is not to blame, takes the place of the tests, so that the base can show whether the work broke it.
func (o *Outcome) noteFilling(project toolchain.Project, steps []toolchain.Preparation, results []sandbox.Result) {
	const notExecutable = 126
	for i, result := range results {
		if !steps[i].Step.Fills || o.Started == nil {
			continue
		}
		o.Filled = o.Filled || succeeded(result)
		if cause := explainPreparation(project, steps[i].Line, result); !succeeded(result) && result.Ending == sandbox.Exited && result.ExitCode < notExecutable && cause.Code == verdict.SetupFailed {
			*o = Outcome{
				Step: o.Step, Toolchain: o.Toolchain, Dir: o.Dir, AtBase: o.AtBase, Place: o.Place, Image: o.Image, Started: o.Started,
				Ran: true, Result: result, Output: wholeLines(result.Tail), Unprepared: cause, FailedSetup: steps[i].Line,
			}
			return
		}
	}
}

// explainService gives the cause behind an error that is a service's, or nil.
func explainService(setup *sandbox.SetupError) *verdict.Cause {
	if _, isServices := errors.AsType[*sandbox.ServiceError](setup); !isServices {
		return nil
	}
	lines := strings.Split(strings.TrimSpace(string(setup.Tail)), "\n")
	line := lists.Find(lines, func(line string) bool { return words.Any(line, "FATAL", "ERROR", "Error", "error:") })
	if line = cmp.Or(line, lines[len(lines)-1]); line == "" {
		return verdict.ServiceFailed.Because("%s", setup)
	}
	return verdict.ServiceFailed.Because("%s (%s); mend its declaration, set [[sandbox.services]] in .nuhuh.toml, or use --no-sandbox", setup, verdict.Output(line))
}
