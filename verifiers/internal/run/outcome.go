// Package run carries out recipes, on the host or in a container, and says what came of each command.
package run

import (
	"time"

	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// Recipe is commands of one project that share a set-up, and the tree that they run on.
type Recipe struct {
	Project toolchain.Project
	Steps   []Step
	// Base, if set, is a copy of the base to run on in place of the work.
	Base *toolchain.Source
	// Overlay has files to lay over the tree. Only a container can take them.
	Overlay map[string][]byte
	// On names the tree among those that a check makes from one snapshot. A recipe with no name is never reused.
	On string
	// Retry, if set, is asked after the last step, and after each retry of it, whether to try it again
	// in the same place. It may name tests to run alone. left is the time that remains for retries.
	Retry func(last Outcome, left time.Duration) (alone []testoutput.Test, again bool)
}

// Step is one check's command.
type Step struct {
	Check toolchain.Check
	toolchain.Command
	Services Services
	// Borrowed names what leads from the installed dependencies to another tree's code, if anything does.
	Borrowed string
	// keep, if set, holds the command to its own tree's code, and so too any that is selected from it.
	keep func(sandbox.Step) sandbox.Step
}

// Outcome is what came of a step. The zero Outcome did not run, and is not green.
// Its JSON is what Memory keeps.
type Outcome struct {
	Step           `json:"-"`
	Toolchain, Dir string
	AtBase         bool

	// Ran is set when the step got its turn. Otherwise Problem says why not, and Output is a failed set-up's.
	Ran     bool
	Problem *verdict.Cause
	sandbox.Result
	// Obstacle is set when the output of a red step shows that the machine is to blame.
	Obstacle *verdict.Cause
	// Unprepared is set when a set-up step that the check may need failed, or was left out.
	Unprepared *verdict.Cause
	// FailedSetup is set when Result is that of this set-up line, which was to fill the services. Filled is set when one did.
	FailedSetup string
	Filled      bool
	Summary     testoutput.Summary
	// Output has both ends of what was printed, and OutputHash covers all of it.
	Output, OutputHash string
	Retries            []Retry
	// MadeAt is set for a run that an earlier check made.
	MadeAt time.Time

	// Place is nil on the host. Image is what the container was asked to have.
	Place   *sandbox.Place
	Image   images.Spec `json:"-"`
	Started []sandbox.StartedService
	// LostService names the one that Problem is about, if any.
	LostService string
}

// Retry is a further try of a red step. Alone is nil if the whole command ran.
type Retry struct {
	Outcome
	Alone []testoutput.Test
}

// Green takes both the exit code and the runner's own summary.
func (o Outcome) Green() bool {
	return o.Ran && o.Ending == sandbox.Exited && o.ExitCode == 0 && !o.Summary.Red
}

// RedTests lets a red run that names no test be weighed as one test with no name.
func (o Outcome) RedTests() []testoutput.Test {
	if red := o.Summary.With(testoutput.Failed); len(red) > 0 {
		return red
	}
	return []testoutput.Test{{Outcome: testoutput.Failed}}
}

// OutputOf returns what a red test printed, or the end of the output where the runner does not tell them apart.
func (o Outcome) OutputOf(test testoutput.Test) string {
	if test.Detail != "" {
		return test.Detail
	}
	return string(o.Tail)
}

// Where completes "ran `npm test`".
func (o Outcome) Where() (text string) {
	if o.Dir != "." {
		text = " in " + o.Dir
	}
	if o.AtBase {
		text += " at the base"
	}
	return text
}

// Program is what the step starts.
func (s Step) Program() string { return s.Step.Args[0] }
