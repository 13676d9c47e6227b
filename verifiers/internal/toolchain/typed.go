package toolchain

import (
	"slices"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/task"
)

// Typed is what a shell line that an agent typed is for, as far as its words alone tell.
type Typed struct {
	// Checks are those that it runs. Covers are further ones that hold if it is green.
	Checks, Covers []Check
	// IsPartial is set where it picks some of the tests.
	IsPartial bool
}

var (
	picksTests = words.Pattern(`^(?:-[tkg]|--grep|--testNamePattern|--testPathPatterns?|--test-name-pattern|--tests|-Dtest)(?:=|$)|::`)
	// complaint is how a linter, a type checker or a build says that it failed, for a line whose exit code is another program's.
	complaint = words.Pattern(`(?m)problems? \([1-9]\d* errors?|^Found [1-9]\d* errors?(?: in |\.$)|\berror TS\d+: |^error: could not compile|^BUILD FAILED|BUILD FAILURE$|^make(?:\[\d+\])?: \*\*\* \[|^Failed to compile|^[1-9]\d* issues:$`)
)

// ReadTyped reads such a line.
func ReadTyped(line string) (typed Typed) {
	for _, call := range project.Empty(toolchains()).Read(".", line).Calls {
		args := call.Args[1:]
		if slices.ContainsFunc(args, func(arg string) bool {
			return slices.Contains([]string{"install", "i", "add", "--version", "--help"}, arg)
		}) {
			continue
		}
		checks := []Check{project.JobOf(call)}
		if checks[0] == "" && slices.Contains(all().TaskRunners, call.Program) {
			checks = lists.Map(project.Operands(args), task.JobOf)
		}
		typed.Checks = lists.AppendNew(typed.Checks, lists.Filter(checks, func(check Check) bool { return check != "" })...)
		if words.HasPrefix(call.Program, "go", "cargo", "gradle", "mvn") && len(typed.Checks) > 0 || slices.Contains(checks, Build) {
			typed.Covers = []Check{Build, Typecheck}
		}
		if runsTests(call) {
			_, isWhole := optionsOf(call)
			typed.IsPartial = typed.IsPartial || toolOptions(call.Tool) != nil && !isWhole ||
				slices.ContainsFunc(args, func(arg string) bool { return IsTestFile(arg) && !words.Any(arg, "*") || picksTests().MatchString(arg) })
		}
	}
	return typed
}

// Complains reports whether the output of a check other than tests says that it failed.
func Complains(output string) bool { return complaint().MatchString(output) }
