package verifiers

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
)

const (
	// clockSlack allows for transcripts that record whole seconds.
	clockSlack = time.Second
	// maxCommandsBack keeps the search for a test run from reading a whole huge transcript.
	maxCommandsBack = 500
)

// TestRun is what the output of an agent's command says about tests.
type TestRun struct {
	Command AgentCommand
	// StartsTests is set when the command line is known to run tests.
	StartsTests bool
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
		Command: command, StartsTests: isTestCommand(command.Line), Red: s.Red, Green: s.Green, Counted: s.Counted,
		Passed: s.Passed, Failed: s.Failed, Skipped: s.Skipped,
	}
}

// FailureIn returns a failing test whose name or file has all the words of a claim's scope, or "".
func (r TestRun) FailureIn(scope []string) string {
	for _, test := range testoutput.Read(r.Command.Output).Tests {
		if test.Outcome == testoutput.Failed && len(scope) > 0 && !slices.ContainsFunc(scope, func(word string) bool { return !isNamed(test, word) }) {
			return test.Name
		}
	}
	return ""
}

type agentRun struct {
	AgentCommand
	summary testoutput.Summary
}

// red goes by the runner's own word first: the exit code may be that of a pipe, or of a command after it.
func (r *agentRun) red() bool { return r.summary.Red || r.Failed && !r.summary.Green }

// startsTests matches a test command at the start of a simple command, so not in `grep pytest` or `cat test.log`.
var startsTests = sync.OnceValue(func() *regexp.Regexp {
	const lead = `(?:^|[;&|(\n]|-l?c\s+['"]?)\s*(?:(?:\w+=\S*|time|env|timeout\s+\S+|npx|bunx|-y|--yes|(?:uv|poetry|pdm|hatch|pipenv)\s+run|(?:pnpm|yarn|npm)\s+exec)\s+)*(?:\S*/)?`
	return regexp.MustCompile(lead + `(?:pytest|py\.test|jest|vitest|mocha|tox|nox|gotestsum|python[\d.]*\s+-m\s+(?:pytest|unittest)|node\s[^;&|]*--test|npm\s+t|` +
		`(?:npm|pnpm|yarn|bun|go|cargo|make|just|turbo|deno|gradlew?|mvnw?)\s+(?:[^\s;&|]+\s+){0,4}?(?:[\w:]*:)?(?:test|jest|vitest|nextest)(?:s|[:_-]\S*)?)(?:[\s;&|)'"]|$)`)
})

func isTestCommand(line string) bool {
	return startsTests().MatchString(line) && !containsAny(line, " install ", " add ", "--version", "--help", "--collect-only", "--no-run")
}

func lastTestRun(history History) *agentRun {
	if history == nil {
		return nil
	}
	seen := 0
	for command, err := range history.Commands() {
		if seen++; err != nil || seen > maxCommandsBack {
			break
		}
		if !isTestCommand(command.Line) {
			continue
		}
		if command.Unfinished {
			break // an older run would say nothing of how things ended
		}
		return &agentRun{AgentCommand: command, summary: testoutput.Read(command.Output)}
	}
	return nil
}

// runsWholeSuite reports whether the agent's command asks for no less than ours: it has no argument that ours lacks, and ours no path that it lacks.
func runsWholeSuite(agent, ours string) bool {
	agent, _, _ = strings.Cut(agent, "2>&1")
	theirs, mine := strings.Fields(agent), strings.Fields(ours)
	narrows := func(word string) bool {
		return !slices.Contains(append(mine, "run", "-q", "-v", "--quiet", "--silent"), word)
	}
	omitted := func(word string) bool { return strings.Contains(word, "...") && !slices.Contains(theirs, word) }
	return !slices.ContainsFunc(theirs, narrows) && !slices.ContainsFunc(mine, omitted)
}
