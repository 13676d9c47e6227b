package verifiers

import (
	"slices"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/redact"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/inspect"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
)

// maxCommandsBack keeps the search for a test run from reading a whole huge transcript.
const maxCommandsBack = 500

// TestRun is what the output of an agent's command says about tests.
type TestRun struct {
	Command AgentCommand
	// StartsTests is set when the command line is known to run tests.
	StartsTests bool
	// Partial is set when it picks some of them.
	Partial bool
	// Red and Green are a runner's own word, whatever the exit code.
	Red, Green bool
	// Counted is set when the output gave the three counts.
	Counted                 bool
	Passed, Failed, Skipped int
}

// ReadTestRun reads any command's output as that of a test run.
func ReadTestRun(command AgentCommand) TestRun {
	s := testoutput.Read(command.Output)
	return TestRun{
		Command: command, StartsTests: toolchain.StartsTests(command.Line), Partial: toolchain.ReadTyped(command.Line).IsPartial, Red: s.Red, Green: s.Green, Counted: s.Counted,
		Passed: s.Passed, Failed: s.Failed, Skipped: s.Skipped,
	}
}

// FailureIn returns a failing test whose name or file has all the words of a claim's scope, or "".
func (r TestRun) FailureIn(scope []string) string {
	red := testoutput.Read(r.Command.Output).With(testoutput.Failed)
	return lists.Find(red, func(test testoutput.Test) bool { return len(scope) > 0 && test.NamedByAll(scope) }).Name
}

// Bearing is what an agent's command has to do with a claim about a build, a linter or a type checker.
type Bearing struct {
	// Runs is set when the line runs that check, Alone when it runs no other, and Covers when the check holds if the line is green.
	Runs, Alone, Covers bool
	// Complains is set when the output reports a failure, whatever the exit code.
	Complains bool
}

// BearingOn reads the command as a run of the check that answers such claims.
func (c AgentCommand) BearingOn(claim patterns.Type) Bearing {
	typed, check := toolchain.ReadTyped(c.Line), checkFor(claim)
	runs := slices.Contains(typed.Checks, check)
	return Bearing{Runs: runs, Alone: runs && len(typed.Checks) == 1, Covers: slices.Contains(typed.Covers, check), Complains: runs && toolchain.Complains(redact.Plain(c.Output))}
}

// IsSource reports whether a file is in one of the languages that nuhuh knows.
func IsSource(name string) bool { return toolchain.IsSource(name) }

// lastTestRun returns the agent's newest run of tests, or nil.
func lastTestRun(history History) *inspect.AgentRun {
	if history == nil {
		return nil
	}
	seen := 0
	for command, err := range history.Commands() {
		if seen++; err != nil || seen > maxCommandsBack {
			break
		}
		if !toolchain.StartsTests(command.Line) {
			continue
		}
		if command.Unfinished {
			break // an older run would say nothing of how things ended
		}
		return &inspect.AgentRun{Line: command.Line, At: command.At, Summary: testoutput.Read(command.Output), ExitedRed: command.Failed}
	}
	return nil
}
