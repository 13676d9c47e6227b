package project

import (
	"slices"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/workflow"
)

// Workflows is a repository's CI.
type Workflows struct {
	Jobs []workflow.Job
	// Broken has an error for each file that does not parse.
	Broken []error
	// Edited is set when the work changed it, so that it must not be trusted to leave tests out.
	Edited bool
}

// ReadWorkflows reads the CI among files, whose content text gives.
func ReadWorkflows(files []string, text func(name string) string) (w Workflows) {
	for _, name := range lists.Filter(files, workflow.IsFile) {
		jobs, err := workflow.Read(name, text)
		if w.Jobs = append(w.Jobs, jobs...); err != nil {
			w.Broken = append(w.Broken, err)
		}
	}
	return w
}

// CI returns the workflows that count for the checkout.
func (c *Checkout) CI() Workflows {
	if c.Workflows != nil {
		return c.Workflows()
	}
	return Remember(c, "workflows", func() Workflows { return ReadWorkflows(c.Files, c.Text) })
}

// CICommand is a command of a workflow, with all that it ends up running.
type CICommand struct {
	workflow.Command
	Job  *workflow.Job
	Runs *Scripts
}

// CICommands returns the commands whose failure fails the CI, and that work in, above or below the project's folder.
func (s Site) CICommands() []CICommand {
	all := Remember(s.Checkout, "workflow commands", func() []CICommand { return s.CommandsOf(s.CI().Jobs) })
	return lists.Filter(all, func(c CICommand) bool { return Within(c.Dir, s.dir) || Within(s.dir, c.Dir) })
}

// CommandsOf returns, in order, the commands whose failure fails one of jobs.
func (c *Checkout) CommandsOf(jobs []workflow.Job) (all []CICommand) {
	for _, job := range jobs {
		for _, command := range slices.Concat(lists.Map(job.Steps, workflow.Step.Commands)...) {
			if runs := c.Read(command.Dir); !command.MayFail {
				runs.AddCall(command.Dir, command.Args)
				all = append(all, CICommand{command, &job, runs})
			}
		}
	}
	return all
}

// CICalls returns the calls of a tool that CI makes in the project's folder.
func (s Site) CICalls(tool string) (calls []Call) {
	for _, c := range s.CICommands() {
		calls = append(calls, lists.Filter(c.Runs.Calls, func(call Call) bool { return call.Tool == tool && call.Dir == s.dir })...)
	}
	return calls
}

// BesideCI is how a command compares with what the project's CI does.
type BesideCI struct {
	// FromCI names the workflow whose options or variables it was given, and could do without.
	FromCI string
	// Secrets names the variables that CI gives it and the sandbox does not.
	Secrets []string
	// BuiltBy is a script or target with which CI builds before these tests, whose output the sandbox lacks.
	BuiltBy string
	Omits   []Omission
	// MayBeOtherVersion is set where the sandbox's linter need not be the version that the agent ran.
	MayBeOtherVersion bool
}

// Omission is a clause for the receipt on what a command does not do. Tool, if set, is the one that was not run.
type Omission struct {
	Tool string
	Text verdict.Text
	// Job, if set, is the workflow's job whose services are all that the command lacks.
	Job *workflow.Job
}

// Omit adds an Omission.
func (b *BesideCI) Omit(tool, format string, args ...any) {
	b.Omits = append(slices.Clip(b.Omits), Omission{Tool: tool, Text: verdict.Say(format, args...)})
}
