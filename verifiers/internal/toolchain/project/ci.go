package project

import (
	"slices"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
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
	all := Remember(s.Checkout, "workflow commands", func() (all []CICommand) {
		for _, job := range s.CI().Jobs {
			for _, command := range slices.Concat(lists.Map(job.Steps, workflow.Step.Commands)...) {
				if runs := s.Read(command.Dir); !command.MayFail {
					runs.AddCall(command.Dir, command.Args)
					all = append(all, CICommand{command, &job, runs})
				}
			}
		}
		return all
	})
	return lists.Filter(all, func(c CICommand) bool { return Within(c.Dir, s.dir) || Within(s.dir, c.Dir) })
}
